"""Values: rational functions of atoms, in lowest terms.

An atom is a variable, or an operation on values that arithmetic cannot carry out, such as x^k. So
two values that are equal here are equal. At each whole-number point of the region a value is a
function of the real variables, and only one that is 0 on a set of no volume may be divided by.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from math import lcm, prod
from typing import ClassVar, TypeAlias, cast

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from symnef.kernel import session
from symnef.kernel.regions import Form, combined
from symnef.kernel.session import Malformed, Rejected, Stuck, charge, current, holds, remembered

Operand: TypeAlias = "Value | int | fmpq"
Atoms: TypeAlias = tuple["Atom", ...]
Monomial: TypeAlias = tuple[tuple["Atom", int], ...]
Substitution: TypeAlias = Mapping["Variable", "Value"]
# Atoms of one family differ by a whole shift. The last `reach` places of it are independent.
Position: TypeAlias = tuple[Hashable, int, int]
_STEP = 5000


class Atom:
    """`label` applied to `args`, in which the variable `bound` is not free."""

    at: Callable[..., Value]  # the atom made anew, with values for some variables
    stepped: Callable[..., Value]  # it in terms of those before it in one of its `positions`
    radicand: Callable[..., Value]  # its power of `order`, if that is not 0
    order = 0

    def __init__(self, label: str, args: tuple[Value, ...], bound: Variable | None) -> None:
        self.label, self.args, self.bound = label, args, bound
        self.serial = len(current().atoms)
        self.free = frozenset[Variable]().union(*(x.free for x in args)) - {bound}
        self.height = max((x.height for x in args), default=0) + (bound is not None)

    @classmethod
    def made(cls, label: str, *args: Value, bound: Variable | None = None) -> Value:
        """The atom as a value. Equal atoms are one object."""
        if (key := (cls, label, args, bound)) not in (atoms := current().atoms):
            atoms[key] = cls(label, args, bound).value
        return cast(Value, atoms[key])

    @classmethod
    def binding(cls, label: str, x: Variable, *args: Value) -> Value:
        """The same with x bound, and renamed by the depth of the binders inside."""
        bound = variable(f"#{max(arg.height for arg in args)}{x.kind}", x.kind)
        return cls.made(label, *(arg.renamed(x, bound) for arg in args), bound=bound)

    @cached_property
    def value(self) -> Value:
        return Value((self,), ring(1).gen(0), ring(1).constant(1))

    def opened(self, body: Value, values: Substitution | None = None) -> Callable[[Value], Value]:
        """An argument as a function of the bound variable."""
        return lambda x: body.at({**(values or {}), cast(Variable, self.bound): x})

    def require_nonzero(self) -> None:
        _trust_nonzero(self.value)

    def sign(self) -> int:
        """1 if it is never negative, or -1 if it is never positive."""
        raise Rejected(f"the sign of {self.label} is not known")

    def positions(self) -> Sequence[Position]:
        return ()


class Variable(Atom):
    """Of the kind "whole", "real", or "formal": the variable of a series or of `E`."""

    # Rejects a value whose series in this variable may be 0. taylor.py defines it.
    require_series: ClassVar[Callable[[Variable, Value], object]]

    def __init__(self, label: str, kind: str) -> None:
        super().__init__(label, (), None)
        self.kind, self.free = kind, frozenset([self])

    def at(self, values: Substitution) -> Value:
        return values[self]

    def sign(self) -> int:
        is_known = self.kind == "whole" or {self.value, -self.value} & current().positive
        return self.value.sign() if is_known else super().sign()


def variable(name: str, kind: str) -> Variable:
    return cast(Variable, current().atoms.setdefault((name, kind), Variable(name, kind)))


@contextmanager
def fresh(kind: str) -> Iterator[Variable]:
    """A variable that is free in no value from outside the block."""
    current().binders += 1
    try:
        yield variable(f"#{current().binders}", kind)
    finally:
        current().binders -= 1


@cache
def ring(size: int) -> fmpq_mpoly_ctx:
    return fmpq_mpoly_ctx.get(("x", size or 1), "lex")


def _moved(polynomial: fmpq_mpoly, old: Sequence[object], new: Sequence[object]) -> fmpq_mpoly:
    if old == new:
        return polynomial
    if polynomial.is_constant():
        return ring(len(new)).constant(polynomial.leading_coefficient() if polynomial else 0)
    places = {place: new.index(atom) for place, atom in enumerate(old) if atom in new}
    return polynomial.project_to_context(ring(len(new)), mapping={**places})


def _together(*values: Value) -> tuple[Atoms, list[fmpq_mpoly]]:
    """The atoms of some values, and each numerator and denominator in all of those."""
    atoms = tuple(sorted({a for x in values for a in x.atoms}, key=lambda a: a.serial))
    return atoms, [_moved(part, x.atoms, atoms) for x in values for part in (x.top, x.bottom)]


def _size(polynomial: fmpq_mpoly) -> int:
    """About its size in machine words."""
    return len(polynomial) + sum(map(fmpq.height_bits, polynomial.coeffs())) // 64


class Value:
    """top/bottom, in the variables `atoms`, all of which occur. The bottom is monic."""

    def __init__(self, atoms: Atoms, top: fmpq_mpoly, bottom: fmpq_mpoly) -> None:
        self.atoms, self.top, self.bottom = atoms, top, bottom

    @staticmethod
    def of(x: Operand) -> Value:
        return x if isinstance(x, Value) else Value((), ring(0).constant(x), ring(0).constant(1))

    @staticmethod
    def reduced(atoms: Atoms, top: fmpq_mpoly, bottom: fmpq_mpoly | None = None) -> Value:
        """The quotient in lowest terms, with each root below its order."""
        bottom = top.context().constant(1) if bottom is None else bottom
        if not bottom:
            raise Rejected("it divides by 0")
        charge(6 * _STEP + 20 * len(top) + len(atoms) ** 2 * (300 + len(top)))
        if not bottom.is_one():
            if len(bottom) > 1:  # the quotients may be dense in the atoms that both have
                pairs = zip(top.degrees(), (bottom / bottom.term_content()).degrees(), strict=True)
                spans = [int(max(pair)) for pair in pairs if min(pair) > 0]
                charge(20 * sum(spans) ** 2 + (prod(spans) // 5000) ** 3)
                charge(200 * (_size(top) + _size(bottom)))
            common = top.gcd(bottom) if top else bottom
            common *= (bottom / common).leading_coefficient()
            top, bottom = top / common, bottom / common
        degrees = list(map(max, top.degrees(), bottom.degrees()))
        used = tuple(atom for atom, degree in zip(atoms, degrees, strict=False) if degree > 0)
        for root, degree in zip(atoms, degrees, strict=False):
            if 0 < root.order <= degree:
                whole = Value(atoms, top, bottom)
                atoms, (*parts, a, b, x, _) = _together(whole, root.radicand(), root.value)
                (top, m), (bottom, n) = (_substituted(f, x**root.order, a, b) for f in parts)
                return Value.reduced(atoms, _times(top, n), _times(bottom, m))
        return Value(used, _moved(top, atoms, used), _moved(bottom, atoms, used))

    @cached_property
    def _key(self) -> Hashable:
        charge(100 * (_size(self.top) + _size(self.bottom)))
        return self.atoms, str(self.top), str(self.bottom)

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Value) and self._key == other._key

    def __bool__(self) -> bool:
        return bool(self.top)

    def __add__(self, other: Operand) -> Value:
        if not (other := Value.of(other)).atoms:
            charge(_STEP + 20 * _size(self.top) + _size(other.top))
            top = self.top + self.bottom * other.constant
            return Value(self.atoms, top, self.bottom) if other else self
        if not self.atoms:
            return other + self
        atoms, (a, b, c, d) = _together(self, other)
        if b == d:
            return Value.reduced(atoms, a + c, b)
        mine, theirs = b / (common := b.gcd(d)), d / common
        return Value.reduced(atoms, _times(a, theirs) + _times(c, mine), _times(b, theirs))

    def __mul__(self, other: Operand) -> Value:
        if not (other := Value.of(other)).atoms:
            charge(_STEP)
            top = _times(self.top, _moved(other.top, (), self.atoms))
            return other and (self if top is self.top else Value(self.atoms, top, self.bottom))
        if not self.atoms:
            return other * self
        atoms, (a, b, c, d) = _together(self, other)
        return Value.reduced(atoms, _times(a, c), _times(b, d))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Value:
        return Value(self.atoms, -self.top, self.bottom)

    def __sub__(self, other: Operand) -> Value:
        return self + -other

    def __rsub__(self, other: Operand) -> Value:
        return -self + other

    def over(self, divisor: Value) -> Value:
        """The quotient, where the caller knows that the divisor is not 0."""
        atoms, (a, b, c, d) = _together(self, divisor)
        return Value.reduced(atoms, _times(a, d), _times(b, c))

    def __truediv__(self, other: Operand) -> Value:
        (divisor := Value.of(other)).require_nonzero()
        return self.over(divisor)

    def __rtruediv__(self, other: Operand) -> Value:
        return Value.of(other) / self

    def __pow__(self, n: int) -> Value:
        if n <= 1:
            return (1 / self) ** -n if n < 0 else self if n else Value.of(1)
        return (half := self ** (n // 2)) * half * (self if n % 2 else 1)

    @cached_property
    def free(self) -> frozenset[Variable]:
        return frozenset[Variable]().union(*(atom.free for atom in self.atoms))

    @cached_property
    def height(self) -> int:
        return max((atom.height for atom in self.atoms), default=0)

    @cached_property
    def denominator(self) -> Value:
        return Value.reduced(self.atoms, self.bottom)

    @property
    def constant(self) -> fmpq:
        """The constant term of the numerator."""
        return self.top[(0,) * (len(self.atoms) or 1)]

    @property
    def number(self) -> fmpq | None:
        return None if self.atoms else self.constant

    @cached_property
    def atom(self) -> Atom | None:
        """The value, if it is one atom."""
        is_one = len(self.atoms) == 1 and self.bottom.is_one() and self.top == ring(1).gen(0)
        return self.atoms[0] if is_one else None

    @cached_property
    def is_whole(self) -> bool:
        """Whether it is a polynomial in whole variables with whole coefficients."""
        is_polynomial = self.is_in("whole") and self.bottom.is_one()
        return is_polynomial and all(c.q == 1 for c in self.top.coeffs())

    def is_in(self, *kinds: str) -> bool:
        """Whether all of its atoms are variables of these kinds."""
        return all(isinstance(atom, Variable) and atom.kind in kinds for atom in self.atoms)

    @cached_property
    def form(self) -> Form | None:
        """A positive multiple of it, if it is linear in whole variables; itself if `is_whole`."""
        if not (self.is_in("whole") and self.bottom.is_one() and self.top.total_degree() <= 1):
            return None
        scale = lcm(*(int(c.q) for c in self.top.coeffs()))
        terms = ((e.index(1) if any(e) else None, int(c * scale)) for e, c in self.top.terms())
        return {"": 0} | {"" if n is None else self.atoms[n].label: c for n, c in terms}

    def shifted(self) -> tuple[Value, int]:
        """What it has in common with all that differ from it by a whole number, and the rest."""
        return self - (whole := int(self.top[self.bottom.monomial(0)].floor())), whole

    def collected(self, is_chosen: Callable[[Atom], bool]) -> dict[Monomial, Value]:
        """The numerator, as a coefficient for each monomial in the chosen atoms."""
        charge(500 * len(self.top) * (1 + len(self.atoms)))
        chosen = [place for place, atom in enumerate(self.atoms) if is_chosen(atom)]
        groups: dict[Monomial, dict[tuple[int, ...], fmpq]] = defaultdict(dict)
        for exponents, c in self.top.terms():
            monomial = tuple((self.atoms[n], int(exponents[n])) for n in chosen if exponents[n])
            groups[monomial][tuple(0 if n in chosen else e for n, e in enumerate(exponents))] = c
        ring = self.top.context()
        return {key: Value.reduced(self.atoms, ring.from_dict(x)) for key, x in groups.items()}

    def powers_of(self, x: Atom) -> dict[int, Value]:
        """The coefficient in the numerator of each power of one atom."""
        return {dict(key).get(x, 0): c for key, c in self.collected(lambda a: a is x).items()}

    def factors(self) -> tuple[fmpq, list[tuple[Value, int]]]:
        """A rational and powers of irreducible polynomials, whose product it is."""
        number, found = fmpq(1), []
        for polynomial, side in ((self.top, 1), (self.bottom, -1)):
            if len(polynomial) > 1:
                charge(_size(polynomial) * (2000 + 30 * int(polynomial.total_degree()) ** 2))
            content, irreducibles = polynomial.factor()
            number *= content**side
            for x, n in ((Value.reduced(self.atoms, f), int(n)) for f, n in irreducibles):
                turn = -1 if -x in current().positive else 1
                number, found = number * turn**n, [*found, (x * turn, side * n)]
        return number, found

    def replaced(self, new: Mapping[Atom, Value], *, is_safe: bool = True) -> Value:
        """The value with some atoms replaced. Unless that `is_safe`, the divisor is checked."""
        if new.keys().isdisjoint(self.atoms):
            return self
        values = [new.get(atom, atom.value) for atom in self.atoms]
        top = composed(self.top, values)
        if self.bottom.is_one():
            return top
        bottom = composed(self.bottom, values)
        return top.over(bottom) if is_safe else top / bottom

    def at(self, values: Substitution) -> Value:
        """The value with some variables replaced."""
        new = {atom: atom.at(values) for atom in self.atoms if not atom.free.isdisjoint(values)}
        return self.replaced(new, is_safe=False)

    def renamed(self, old: Variable, new: Variable) -> Value:
        def moved(atom: Atom) -> Value:
            args = (arg.renamed(old, new) for arg in atom.args)
            return new.value if atom is old else atom.made(atom.label, *args, bound=atom.bound)

        own = (atom for atom in self.atoms if old in atom.free)
        return remembered((self, old, new), lambda: self.replaced({x: moved(x) for x in own}))

    def require_nonzero(self) -> None:
        """At each whole-number point of the region, it is 0 only on a set of no volume."""
        if not self:
            raise Rejected("it divides by 0")
        if not self.is_in("real", "formal"):
            above = [x for x, n in remembered((self, "factors"), self.factors)[1] if n > 0]
            remembered((current().region, self), lambda: [*map(_require_factor_nonzero, above)])

    def sign(self) -> int:
        """1 if it is never negative, or -1 if it is never positive, by the signs of its factors."""
        self.require_real()
        number, factors = remembered((self, "factors"), self.factors)
        return prod((_factor_sign(x) for x, n in factors if n % 2), start=-1 if number < 0 else 1)

    def require_real(self) -> None:
        """Each root and logarithm in it is of what is not negative."""
        for atom in self.atoms:
            for x in atom.args:
                remembered((current().region, x, "real"), x.require_real)
            is_root = atom.label in ("pow", "split") and not atom.args[1].is_whole
            if (is_root or atom.label == "log") and atom.args[0].sign() < 0:
                raise Rejected("it takes a root or the logarithm of a negative number")


def monomial(powers: Monomial) -> Value:
    return prod((atom.value**n for atom, n in powers), start=Value.of(1))


def _times(a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq_mpoly:
    if a.is_one() or b.is_one():
        return b if a.is_one() else a
    m, n, degree = _size(a), _size(b), int(a.total_degree() + b.total_degree())
    charge(2 * min(m * n, len(a) * len(b) * (m + n) * 200) + 20 * (m + n) + 1000 * max(degree, 0))
    return a * b


def composed(polynomial: fmpq_mpoly, values: Sequence[Value]) -> Value:
    """A polynomial at some values. Each that is no atom first gets a spare variable."""
    atoms = tuple(sorted({a for x in values for a in x.atoms}, key=lambda a: a.serial))
    names = (*atoms, *(n for n, x in enumerate(values) if not x.atom))
    names += (None,) * (len(names) == len(values))  # FLINT moves nothing within one ring
    places = {n: names.index(x.atom or n) for n, x in enumerate(values)}
    top = polynomial.project_to_context(wide := ring(len(names)), {**places})
    bottom = wide.constant(1)
    for n, x in ((n, x) for n, x in enumerate(values) if not x.atom):
        parts = (_moved(part, x.atoms, names) for part in (x.top, x.bottom))
        top, scale = _substituted(top, wide.gen(places[n]), *parts)
        bottom = _times(bottom, scale)
    return Value.reduced(atoms, _moved(top, names, atoms), _moved(bottom, names, atoms))


def _substituted(f: fmpq_mpoly, x: fmpq_mpoly, a: fmpq_mpoly, b: fmpq_mpoly) -> list[fmpq_mpoly]:
    """f with a/b for the monomial x, by Horner's rule."""
    parts, scale = [f], b**0
    while (pair := divmod(parts[-1], x))[0]:
        charge(_STEP + 50 * len(parts[-1]))
        parts[-1:] = pair[::-1]
    found = parts.pop()
    for part in reversed(parts):
        found = _times(found, a) + _times(part, scale := _times(scale, b))
    return [found, scale]


def _trust_nonzero(value: Value) -> None:
    """What has the variable of a series is not trusted, but expanded in the innermost one."""
    if any(x.kind == "whole" for x in value.free):
        raise Rejected("it divides by a function of an index whose zeros are not known")
    if formal := [x for x in value.free if x.kind == "formal"]:
        max(formal, key=lambda x: (len(x.label), x.label)).require_series(value)
    else:
        session.trust(value, "!=")


def _require_factor_nonzero(factor: Value) -> None:
    """For an irreducible polynomial."""
    if factor.is_in("real", "formal"):
        return None
    if (form := factor.form) is not None:
        if not session.is_void(current().region, form, combined((-1, form))):
            raise Stuck("it divides by what may be 0", form)
        return None
    others = [atom for atom in factor.atoms if not isinstance(atom, Variable)]
    if (atom := factor.atom) is not None:
        return atom.require_nonzero()
    if root := next((atom for atom in reversed(others) if atom.order), None):
        # The product over all branches of the root is a multiple of the factor.
        atoms, (x, _, top, bottom, gen, _) = _together(factor, root.radicand(), root.value)
        charge(1000 * (_size(x) * _size(top) * _size(bottom)) ** min(root.order, 20) * root.order)
        if norm := x.resultant(gen**root.order * bottom - top, atoms.index(root)):
            return Value.reduced(atoms, norm).require_nonzero()
    # It is enough that one coefficient is not 0, in variables that occur in no other atom. The
    # same goes for pi or for e, each of which is transcendental.
    inner = frozenset[Variable]().union(*(atom.free for atom in others))
    lone = others if [atom.label for atom in others] in (["pi"], ["e"]) else []
    chosen = {*lone, *(x for x in factor.free - inner if x.kind != "whole")}
    if not chosen.isdisjoint(factor.atoms):
        coefficients = factor.collected(chosen.__contains__).values()
        *simple, last = sorted(coefficients, key=lambda c: (len(c.atoms), len(c.top)))
        for c in simple:
            with suppress(Rejected):
                return c.require_nonzero()
        return last.require_nonzero()
    # In one variable an irreducible polynomial of degree 2 or more has no rational root.
    with suppress(Rejected if others else Malformed):
        if (len(factor.atoms) == 1 and not others) or (factor.constant and factor.sign()):
            return None
    return _trust_nonzero(factor)


def _factor_sign(factor: Value) -> int:
    if factor in current().positive:
        return 1
    if (form := factor.form) is not None:
        if not (is_positive := holds(form)) and not holds(combined((-1, form))):
            raise Stuck("the sign of a factor is not known", form)
        return 1 if is_positive else -1
    terms = factor.collected(lambda _: True).items()
    signs = {prod(x.sign() for x, n in key if n % 2) * c.constant > 0 for key, c in terms}
    if len(signs) > 1:
        raise Rejected("the sign of a factor is not known")
    return 1 if signs.pop() else -1
