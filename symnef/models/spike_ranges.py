"""Whether a kin spike that is a polynomial in its labels stays a mean of its family.

Each gap to an end of the range must not be negative. Points and rays of the labels' support may
refute that, and bounds on the monomials or a sign may show it.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from math import prod

from sympy import Add, Dummy, Expr, Poly, Rational, S, Symbol, oo, sqrt

from symnef.exact.constraints import Constraint
from symnef.exact.sign_sets import NONNEGATIVE
from symnef.exact.signs import is_positive
from symnef.families.domains import mean_gaps
from symnef.models.blocks import Block
from symnef.models.kinds import VertexKind
from symnef.runtime.errors import SymnefError, UndecidedError

_MOST_POINTS = 500
_FAR = Dummy("t", positive=True)


def require_in_range(block: Block, kinds: Sequence[VertexKind]) -> list[Constraint]:
    """Refuse a spike that can leave the range. Returns some of what its symbols must keep."""
    on, family = [kinds[k] for k in block.on], block.noise.oriented
    labels = [Dummy(f"s{i}", real=True) for i in range(1, len(on) + 1)]
    if not mean_gaps(family, block.noise.mean):
        return []
    known = [c for kind in on for c in kind.domain if c.value.free_symbols]
    needed: dict[Expr, None] = {}
    points = list(islice(_points(on, labels), _MOST_POINTS))
    for spike in _spikes(block, on, labels):
        for gap in mean_gaps(family, spike):
            found, is_whole = [gap], True
            if gap.has(*labels):
                found = list(dict.fromkeys(_far_value(gap.subs(x.items())) for x in points))
                is_whole = _is_listed_by(points, gap, on, labels)
            for x in found:
                # To keep both c and -c, the symbols would have to switch the labels off.
                if is_positive(-x, known) or (x != 0 and -x in (*found, *needed)):
                    raise SymnefError(
                        f"the spiked mean {_shown(spike, labels)} can leave the range of "
                        f"{block.noise.family}; use listed labels or additive spiking, or change "
                        "the signal"
                    )
            is_open = any(x.free_symbols for x in found) or gap.free_symbols - {*labels}
            if not (is_whole or is_open or _is_shown(gap, on, labels)):
                raise UndecidedError(
                    f"could not show that the spiked mean {_shown(spike, labels)} stays in the "
                    f"range of {block.noise.family}"
                )
            needed |= dict.fromkeys(x for x in found if x.free_symbols)
    return [Constraint(x, NONNEGATIVE) for x in needed]


def _shown(spike: Expr, labels: Sequence[Dummy]) -> Expr:
    return spike.subs([(s, Symbol(s.name)) for s in labels])


def _spikes(block: Block, on: Sequence[VertexKind], labels: Sequence[Dummy]) -> list[Expr]:
    """The polynomial at each choice of the labels that are listed."""
    found = block.polynomials([None if k.labels else s for k, s in zip(on, labels, strict=True)])
    places = product(*(range(len(kind.labels)) for kind in on if kind.labels))
    return list(dict.fromkeys(found.get(place, S.Zero) for place in places))


def _some_labels(kind: VertexKind) -> list[Expr]:
    """Values of one drawn label, from the ends inwards."""
    assert kind.law
    (low, high), (base, a, b) = kind.ends, kind.law[0].classify(kind.law[1])
    values = [-_FAR if low is -oo else low, _FAR if high is oo else high]
    steps = [S(j) for j in range(4)] + [Rational(1, 2), S.NegativeOne, Rational(-1, 2)]
    if (width := (high - low) / abs(a)).is_Integer:
        steps = [S(j) for j in range(min(int(width), _MOST_POINTS))]
    values += [a * x + b for x in steps if base.support.contains(x) is S.true]
    return list(dict.fromkeys(values))


def _points(on: Sequence[VertexKind], labels: Sequence[Dummy]) -> Iterator[dict[Dummy, Expr]]:
    """Some labels that an observation can have. `_FAR` stands for a large number."""
    choices = []
    for kind in dict.fromkeys(kind for kind in on if not kind.labels):
        own = [s for s, other in zip(labels, on, strict=True) if other == kind]
        if kind.law:
            rows = product(_some_labels(kind), repeat=len(own))
        else:
            signs = product((1, -1, 0), repeat=len(own))
            rows = (
                [x * sqrt(kind.count / (sum(map(abs, row)) or 1)) for x in row]
                for row in signs
                if any(row) or kind.count != len(own)
            )
        choices.append([dict(zip(own, row, strict=True)) for row in islice(rows, _MOST_POINTS)])
    return ({s: x for part in parts for s, x in part.items()} for parts in product(*choices))


def _far_value(value: Expr) -> Expr:
    return Add(Poly(value, _FAR).LC()) if value.has(_FAR) else value


def _is_listed_by(
    points: Sequence[Mapping[Dummy, Expr]],
    gap: Expr,
    on: Sequence[VertexKind],
    labels: Sequence[Dummy],
) -> bool:
    """Whether the least value of the gap is at one of the points."""
    free = [(kind, s) for kind, s in zip(on, labels, strict=True) if not kind.labels]
    if len(points) == _MOST_POINTS or not all(k.law and Add(*k.ends).is_finite for k, _ in free):
        return False
    return all(Poly(gap, s).degree() < 2 or Add(*k.ends).is_number for k, s in free)


def _is_shown(gap: Expr, on: Sequence[VertexKind], labels: Sequence[Dummy]) -> bool:
    """Whether a polynomial with numbers for coefficients is shown never to be negative."""
    least = S.Zero
    for powers, c in Poly(gap, *labels).terms():
        slots = [(kind, int(p)) for kind, p in zip(on, powers, strict=True) if p]
        if not slots:
            least += c
        elif not (c > 0 and all(p % 2 == 0 or k.ends[0].is_nonnegative for k, p in slots)):
            least -= abs(c) * prod(_largest(k, p, slots) for k, p in slots)
    if least.is_finite and is_positive(-least, []) is False:
        return True
    box = [
        Constraint(side, NONNEGATIVE)
        for kind, s in zip(on, labels, strict=True)
        for side in (s - kind.ends[0], kind.ends[1] - s)
        if not side.has(oo, -oo)
    ]
    return is_positive(-gap, box) is False


def _largest(kind: VertexKind, power: int, slots: Sequence[tuple[VertexKind, int]]) -> Expr:
    """The size of one factor of a monomial, where the monomial is largest."""
    size = max(map(abs, kind.ends)) if all(end.is_number for end in kind.ends) else oo
    if kind.law:
        return size**power
    return (size * sqrt(Rational(power, sum(p for k, p in slots if k == kind)))) ** power
