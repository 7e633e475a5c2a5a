"""The kernel's values as balls at a few points. They steer the search, and prove nothing."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from math import inf, prod
from typing import cast

from flint import arb, fmpq

from symnef.exact.precision import working_bits
from symnef.kernel.discrete import Recurrent, Sum
from symnef.kernel.elementary import COUNTED, Cases, InverseGamma, Power
from symnef.kernel.rational import Atom, Value, Variable, variable
from symnef.kernel.regions import EVERYWHERE, Form, Region, narrowed
from symnef.kernel.session import charge, current, within
from symnef.proving.failures import trying
from symnef.proving.implications import is_empty, span

Point = Mapping[Variable, fmpq]

_BITS = 192
# How far each index is taken from its bound, by the number of indices.
_OFFSETS = {1: (0, 1, 2, 3, 4, 5, 6, 8, 11, 16, 25, 40, 100, 400), 2: (0, 1, 2, 4, 9, 30)}
_FEW_OFFSETS, _MAX_POINTS = (0, 1, 5), 100
_SIZES = (fmpq(5, 7), fmpq(1, 64), fmpq(47, 3), fmpq(7, 3))
_MAX_REALS, _MAX_TRIES = 5, 600
# The longest sum or recurrence that is run, the same if it has a parameter, and the largest index
# that is left to the kernel.
_MAX_LENGTH, _MAX_SHORT, _MAX_EXACT = 500, 45, 12
_UNARY = ("log", "sin", "cos", "atan", "erf", "floor")


def height(form: Form, point: Point) -> int:
    """The value of a form."""
    return sum(c * int(point[variable(x, "whole")].p) if x else c for x, c in form.items())


def whole_points(region: Region, names: Sequence[str], offsets: Sequence[int]) -> Iterator[Point]:
    """Points of the region, at these distances from its edges."""
    if not names:
        yield from [] if is_empty(region) else [{}]
        return
    name, *others = names
    least, most = span(region, name, others)
    ends = [(int(end), side) for end, side in ((least, 1), (most, -1)) if abs(end) < inf]
    places = (end + side * n for n in offsets for end, side in ends or [(0, 1), (0, -1)])
    for n in dict.fromkeys(n for n in places if least <= n <= most):
        fixed = ({**f, name: 0, "": f[""] + f.get(name, 0) * n} for f in map(dict, region))
        for point in whole_points(narrowed(EVERYWHERE, fixed), others, offsets):
            yield {variable(name, "whole"): fmpq(n), **point}


def _candidates(x: Variable, signed: Sequence[Value]) -> list[fmpq]:
    """Values that keep the conditions which are linear in x alone. No two symbols share one."""
    lines = [f.powers_of(x) for f in signed if f.atoms == (x,) and f.top.total_degree() == 1]
    ends = [(-f[0].constant / f[1].constant if 0 in f else fmpq(0), f[1].constant) for f in lines]
    low = max((end for end, slope in ends if slope > 0), default=None)
    high = min((end for end, slope in ends if slope < 0), default=None)
    sizes = [c * fmpq(101 + x.serial, 101) for c in _SIZES]
    if low is None:
        return [y for c in sizes for y in (c, -c)] if high is None else [high - c for c in sizes]
    return [low + (c if high is None else (high - low) * c / (1 + c)) for c in sizes]


class Sampler:
    """`reals` has values of the real symbols that strictly keep the signs in the conditions."""

    def __init__(self, symbols: Sequence[Variable]) -> None:
        self._balls: dict[object, arb] = {}
        self._runs: dict[object, list[arb]] = {}
        self._points: dict[object, list[Point]] = {}
        signed = [x for x in current().positive if isinstance(x, Value)]
        tries = islice(product(*(_candidates(x, signed) for x in symbols)), _MAX_TRIES)
        points = (dict(zip(symbols, row, strict=True)) for row in tries)
        kept = [at for at in points if all(self.ball(x, at) > 0 for x in signed)]
        self.reals: Sequence[Point] = kept[:: max(len(kept) // _MAX_REALS, 1)]

    def points(self, region: Region, names: Sequence[str]) -> list[Point]:
        if (key := (region, *names)) not in self._points:
            found = whole_points(region, names, _OFFSETS.get(len(names), _FEW_OFFSETS))
            self._points[key] = [*islice(found, _MAX_POINTS)]
        return self._points[key]

    def signs(self, value: Value, point: Point) -> set[int]:
        """Those that it is seen to have at these indices. 0 stands for any that is not seen."""
        has_reals = any(x.kind == "real" for x in value.free)
        balls = (self.ball(value, {**point, **at}) for at in (self.reals if has_reals else [{}]))
        return {(x > 0) - (x < 0) for x in balls}

    def ball(self, value: Value, point: Point) -> arb:
        with working_bits(_BITS):
            return self._of_value(value, point)

    def _of_value(self, value: Value, point: Point) -> arb:
        charge(500 * (len(value.top) + len(value.bottom)))
        if value.is_in("whole", "real") and value.free <= point.keys():
            exact = self._rational(value, point)
            return arb.nan() if exact is None else arb(exact)
        atoms = [self._of_atom(atom, point) for atom in value.atoms]
        top, bottom = (
            sum(
                prod((x for x, n in zip(atoms, powers, strict=False) for _ in range(n)), start=c)
                for powers, c in part.terms()
            )
            for part in (value.top, value.bottom)
        )
        return arb(top) / arb(bottom)

    def _rational(self, value: Value, point: Point) -> fmpq | None:
        if not (value.is_in("whole", "real") and value.free <= point.keys()):
            return None
        at = [point[x] for x in value.atoms if isinstance(x, Variable)] or [fmpq(0)]
        return value.top(*at) / below if (below := value.bottom(*at)) else None

    def _of_atom(self, atom: Atom, point: Point) -> arb:
        if not atom.free <= point.keys():
            return arb.nan()
        if isinstance(atom, Variable):
            return arb(point[atom])
        if (key := (atom, *((point[x].p, point[x].q) for x in atom.free))) not in self._balls:
            self._balls[key] = self._worked_out(atom, point)
        return self._balls[key]

    def _worked_out(self, atom: Atom, point: Point) -> arb:
        exact = [self._rational(x, point) for x in atom.args]
        whole = [int(x.p) for x in exact if x is not None and x.q == 1]

        def ball(place: int) -> arb:
            return self._of_value(atom.args[place], point)

        if isinstance(atom, Cases):
            return ball(1 if ball(0) >= 0 else 2)
        if isinstance(atom, Power):
            n = exact[1]
            return ball(0) ** (int(n.p) if n is not None and n.q == 1 else ball(1))
        if isinstance(atom, InverseGamma):
            return ball(0).rgamma()
        if isinstance(atom, Sum | Recurrent):
            return self._run(atom, point, whole)
        if atom.label in COUNTED and 0 <= whole[0] <= _MAX_LENGTH:
            return arb(COUNTED[atom.label](*whole))
        if atom.label in _UNARY:
            return getattr(ball(0), atom.label)()
        if atom.label in ("e", "pi", "abs"):
            return abs(ball(0)) if atom.args else arb.pi() if atom.label == "pi" else arb.const_e()
        return self._by_the_kernel(atom, point) if atom.label in ("coeff", "E") else arb.nan()

    def _run(self, atom: Sum | Recurrent, point: Point, whole: Sequence[int]) -> arb:
        """By the list of the partial sums or the terms so far, which other atoms may share."""
        is_sum = isinstance(atom, Sum)
        start, n = (whole[-2], whole[-1] - whole[-2] + 1) if is_sum else (0, whole[0])
        fixed = atom.args[:2] if is_sum else atom.args[1:]
        others = [x for value in fixed for x in value.free if x is not atom.bound]
        if n > (_MAX_SHORT if others or atom.height > 1 else _MAX_LENGTH):
            return arb.nan()
        key = atom.label, fixed, *((point[x].p, point[x].q) for x in others)
        first = [Value.of(0)] if is_sum else atom.first
        known = self._runs.setdefault(key, [self._of_value(x, point) for x in first])
        for i in range(len(known) - 1, n):
            inside = {**point, cast(Variable, atom.bound): fmpq(start + i)}
            rule = [Value.of(1), atom.args[0]] if is_sum else atom.rule
            *weights, extra = (self._of_value(x, inside) for x in rule)
            known.append(sum(map(arb.__mul__, weights, reversed(known)), extra))
        return known[n] if n >= 0 else arb(0)

    def _by_the_kernel(self, atom: Atom, point: Point) -> arb:
        indices = {x: point[x] for x in atom.free if x.kind == "whole"}
        if not indices or any(abs(n) > _MAX_EXACT for n in indices.values()):
            return arb.nan()
        with trying():
            with within(EVERYWHERE):
                found = atom.at({x: Value.of(n) for x, n in indices.items()})
            return self._of_value(found, point)
        return arb.nan()
