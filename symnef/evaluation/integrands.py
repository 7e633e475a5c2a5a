"""The body of an expectation as a sum of products, each of which has a closed form in some law."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from itertools import product, zip_longest

from symnef.definitions.algebra import Algebra, Mixed, Value
from symnef.definitions.registry import DEFINITIONS
from symnef.evaluation import calculus
from symnef.evaluation.evaluator import Evaluator
from symnef.exact.meter import Meter
from symnef.exact.sign_sets import NONNEGATIVE, NONZERO, ONLY_ZERO, POSITIVE
from symnef.runtime.errors import SymnefError
from symnef.terms.building import (
    HALF,
    ONE,
    ZERO,
    exp,
    folded,
    minus,
    over,
    plus,
    raised,
    scaled,
    times,
)
from symnef.terms.problems import Problem
from symnef.terms.substitution import with_values_in
from symnef.terms.tree import COUNTERS, Term, is_whole, linear, name, number

COUNTING = ("poisson", "binomial", "negative-binomial")

_MAX_PIECES, _MAX_DEGREE, _ALLOWANCE = 128, 24, 5e8
# The place of the argument in which a function is a polynomial.
_POLYNOMIAL_IN = {
    **dict.fromkeys(("add", "mul", "list", "let", "diff", "sequence"), slice(None)),
    **dict.fromkeys(("binomial", "rf", "ff", "sum", "prod"), slice(1)),
    "E": slice(2),
    "a_hat": slice(1, 2),
}


class NoClosedForm(Exception):
    """The body is of no kind that is known here."""


def evaluated(term: Term) -> tuple[Algebra, Value]:
    """The value of a term, in all of its names."""
    evaluator = Evaluator(Problem(term, "=", ZERO, (), {}, (), term.free, {}), Meter(_ALLOWANCE))
    return evaluator.algebra, evaluator.value(term, evaluator.scope({}))


@dataclass(frozen=True)
class Piece:
    """factor polynomial(y) exp(rate y + curvature y^2) base^y y^power, and these if it has them:

    a `wave`, sin or cos of a frequency times y; a `corner` (c, s), for |y - c|^s; an `atom` j, for
    delta(y, j); and `carriers`, which are positive on the support, each with an exponent.
    """

    factor: Term = ONE
    polynomial: Term = ONE
    rate: Term = ZERO
    curvature: Term = ZERO
    base: Term = ONE
    power: Term = ZERO
    wave: tuple[str, Term] | None = None
    corner: tuple[Term, Term] | None = None
    atom: Term | None = None
    carriers: tuple[tuple[Term, Term], ...] = ()


@dataclass
class Integrand:
    """Reads bodies in the variable `y`, under a law of Table 1 with this `kind` and `shape`.

    `wholes` are the names that count, and `values` those that are set. `margins` gathers what the
    expectations inside need to be finite.
    """

    y: str
    kind: str
    shape: Term
    wholes: Collection[str]
    values: Mapping[str, Term]
    margins: list[Term] = field(default_factory=list[Term])

    def settled(self, term: Term) -> Term:
        """The term with the values that are set."""
        return folded(with_values_in(term, self.values))

    def vanishes(self, term: Term) -> bool:
        """Whether it is shown to be 0 for all values of its names."""
        if (form := linear(term := self.settled(term))) is not None:
            return not any(form.values())
        with suppress(SymnefError):
            algebra, value = evaluated(term)
            return algebra.is_zero(value)
        return False

    def cancels_to_polynomial(self, term: Term) -> bool:
        """Whether it is one once its divisors have cancelled."""
        bases = (x.args[0] for x in term.walk() if x.op == "pow" and self.y in x.args[1].free)
        if not all(b.op == "number" and b.number > 0 for b in map(self.settled, bases)):
            return False  # whether such a power is defined depends on the support
        with suppress(SymnefError):
            algebra, value = evaluated(self.settled(term) + name(self.y))
            own = (need for need in algebra.needs if algebra.involves(need.value, self.y))
            if all(need.allowed == NONZERO for need in own):
                return (
                    type(value) is not Mixed and calculus.degree(algebra, value, self.y) is not None
                )
        return False

    def is_whole(self, term: Term) -> bool:
        """Whether it is plainly a whole number."""
        return is_whole(self.settled(term), self.wholes)

    def _counts(self, exponent: Term, wholes: Collection[str]) -> bool:
        """Whether an exponent is whole, and not plainly negative."""
        if not {*wholes}.issuperset((exponent := self.settled(exponent)).free):
            return False
        if (form := linear(exponent)) is None:
            return not any(x.op == "constant" for x in exponent.walk())
        return is_whole(exponent, wholes) and (max(form.values()) > 0 or not any(form.values()))

    def is_polynomial(self, term: Term, wholes: Collection[str] = ()) -> bool:
        """Whether it is built as a polynomial is. The evaluator and the kernel make sure of it."""
        if self.y not in term.free or term.op in ("name", "coeff", "inside"):
            return True
        wholes = {*wholes, *self.wholes, *[term.label] * (term.op in COUNTERS)}
        places = _POLYNOMIAL_IN.get(term.op)
        if term.op == "trusted" or (term.op == "pow" and self._counts(term.args[1], wholes)):
            places = slice(1)
        elif term.op == "when":
            places = slice(1, None)
        elif places is None and (record := DEFINITIONS.get(term.op)):
            is_classical = record.degrees == (0,) or term.op == "hyper"
            places = slice(len(record.degrees), None) if is_classical else None
        inner = range(len(term.args))[places or slice(0)]
        return all(
            self.is_polynomial(part, wholes) if place in inner else self.y not in part.free
            for place, part in enumerate(term.args)
        )

    def coefficients(self, term: Term, origin: Term = ZERO) -> list[Term]:
        """Those of a polynomial that is written out, in powers of y - origin."""
        if self.y not in term.free:
            return [term]
        if term.op == "name":
            return [origin, ONE]
        if term.op == "inside":
            return self.coefficients(term.args[0], origin)
        if term.op == "pow" and (n := self.natural(term.args[1])) is not None:
            return reduce(_convolved, [self.coefficients(term.args[0], origin)] * n, [ONE])
        if term.op not in ("add", "mul"):
            raise NoClosedForm
        rows = [self.coefficients(part, origin) for part in term.args]
        if term.op == "mul":
            return reduce(_convolved, rows)
        return [plus(*column) for column in zip_longest(*rows, fillvalue=ZERO)]

    def _up_to(self, degree: int, term: Term) -> list[Term]:
        found = self.coefficients(term)
        if not all(map(self.vanishes, found[degree + 1 :])):
            raise NoClosedForm
        return [*found, ZERO, ZERO][: degree + 1]

    def natural(self, term: Term) -> int | None:
        """The term as an int, if it is a small one and not negative."""
        n = self.settled(term)
        return int(n.number.p) if n.op == "number" and n.number in range(_MAX_DEGREE) else None

    def pieces(self, term: Term) -> list[Piece]:
        """The pieces that add up to the term on the support."""
        op, args = term.op, term.args
        if self.y not in term.free:
            return [Piece(term)]
        if op == "name" and self.kind == "gamma":
            return [Piece(power=ONE)]
        if self._is_carrier(term):
            return [Piece(carriers=((term, ONE),))]
        if op not in ("mul", "pow") and self.is_polynomial(term):
            return [Piece(polynomial=term)]
        match op:
            case "add":
                return [piece for part in args for piece in self.pieces(part)]
            case "mul":
                return reduce(self._products, map(self.pieces, args))
            case "pow":
                return self._power(term)
            case "exp":
                constant, rate, curvature = self._up_to(2, args[0])
                return [Piece(exp(constant), rate=rate, curvature=curvature)]
            case "sinh" | "cosh":
                up, down = Term("exp", args[0]), Term("exp", args[0] * -1)
                return self.pieces((up + down if op == "cosh" else up - down) * HALF)
            case "sin" | "cos":
                return _waves(op, *self._up_to(1, args[0]))
            case "log":
                return [self._logarithm(self._single(args[0]))]
            case "abs":
                return self._absolute(*self._up_to(1, args[0]))
            case "max" | "min" if len(args) == 2:
                gap = Term("abs", minus(*args)) * (1 if op == "max" else -1)
                return self.pieces((args[0] + args[1] + gap) * HALF)
            case "delta" if self.kind in COUNTING:
                constant, slope = self._up_to(1, args[0] - args[1])
                if slope in (ONE, number(-1)):
                    return [Piece(atom=scaled(constant, times(number(-1), slope)))]
            case "trusted" if not any(self.y in margin.free for margin in args[1:]):
                self.margins += args[1:]
                return self.pieces(args[0])
            case "at_mean" | "as_density" if not any(self.y in x.free for x in args[2:]):
                return self.pieces(args[0]) if op == "as_density" else self._at_mean(term)
            case "when" if self._holds_on_support(term):
                return self.pieces(args[1])
        raise NoClosedForm

    def _at_mean(self, term: Term) -> list[Piece]:
        """The mean stays in each factor, since it must lie in the domain."""
        if self.y in term.args[1].free:
            raise NoClosedForm
        return [
            replace(piece, factor=Term("at_mean", piece.factor, *term.args[1:]))
            for piece in self.pieces(term.args[0])
        ]

    def _holds_on_support(self, case: Term) -> bool:
        y, counts = name(self.y), self.kind in COUNTING
        if case.signs == ONLY_ZERO:
            return counts and case.args[0] == y - Term("floor", y)
        is_positive = self.kind == "gamma" and case.signs >= POSITIVE
        return case.args[0] == y and (is_positive or (counts and case.signs >= NONNEGATIVE))

    def _is_carrier(self, term: Term) -> bool:
        """Whether it is the part of the law's density that no tilt changes."""
        y = name(self.y)
        if term.op == "gamma_modulus":
            return self.y not in term.args[0].free
        if self.kind not in COUNTING or term.args[-1:] != (y,):
            return False
        top = self.shape if self.kind == "binomial" else y + self.shape - 1
        if term.op == "binomial" and self.kind != "poisson":
            return self.vanishes(term.args[0] - top)
        return term.op == "factorial"

    def _absolute(self, constant: Term, slope: Term) -> list[Piece]:
        if self.vanishes(slope):
            return [Piece(Term("abs", constant))]
        size = ONE if slope == ONE else Term("abs", slope)
        if self.kind == "gaussian":
            return [Piece(size, corner=(scaled(constant, over(number(-1), slope)), ONE))]
        if self.kind == "sech" or constant != ZERO:
            raise NoClosedForm
        return self._products([Piece(size)], self.pieces(name(self.y)))

    def _power(self, term: Term) -> list[Piece]:
        base, exponent = term.args
        if self.y in exponent.free:
            if self.y in base.free:
                raise NoClosedForm
            constant, slope, curvature = self._up_to(2, exponent)
            factor, log = ONE if constant == ZERO else base**constant, Term("log", base)
            if self.kind in COUNTING and curvature == ZERO:
                return [Piece(factor, base=raised(base, slope))]
            return [Piece(factor, rate=scaled(slope, log), curvature=scaled(curvature, log))]
        n = self.natural(exponent)
        if base.op == "abs" and n is not None and n % 2 == 0:
            return self.pieces(base.args[0] ** exponent)
        if self.is_polynomial(term) and (base.op != "name" or self.kind != "gamma"):
            return [Piece(polynomial=term)]
        if n:
            return reduce(self._products, [self.pieces(base)] * n)
        if base.op == "cosh":
            self._up_to(1, base.args[0])
            return [Piece(carriers=((base, exponent),))]
        return [_raised(self._single(base), exponent)]

    def _single(self, term: Term) -> Piece:
        """The one piece of a term that has one sign on the support."""
        piece, *others = self.pieces(term)
        if others or piece.polynomial != ONE or piece.wave or piece.atom is not None:
            raise NoClosedForm
        return piece

    def _logarithm(self, piece: Piece) -> Piece:
        if piece.corner or not self.vanishes(piece.power) or self.has_carriers(piece):
            raise NoClosedForm
        y = name(self.y)
        rate = piece.rate if piece.base == ONE else plus(piece.rate, Term("log", piece.base))
        parts = Term("log", piece.factor), scaled(rate, y), scaled(piece.curvature, y**2)
        return Piece(polynomial=plus(*parts))

    def has_carriers(self, piece: Piece) -> bool:
        """Whether some do not cancel."""
        totals = (
            plus(*(n for other, n in piece.carriers if other == carrier))
            for carrier, _ in piece.carriers
        )
        return not all(map(self.vanishes, totals))

    def _products(self, left: list[Piece], right: list[Piece]) -> list[Piece]:
        found = [piece for a, b in product(left, right) for piece in self._product(a, b)]
        if len(found := self.collected(found)) > _MAX_PIECES:
            raise NoClosedForm
        return found

    def _product(self, a: Piece, b: Piece) -> list[Piece]:
        corner, atom, factor = a.corner or b.corner, a.atom or b.atom, times(a.factor, b.factor)
        if a.corner and b.corner:
            if not self.vanishes(a.corner[0] - b.corner[0]):
                raise NoClosedForm
            corner = a.corner[0], plus(a.corner[1], b.corner[1])
        if a.atom and b.atom and a.atom != b.atom:
            factor = times(factor, Term("delta", a.atom, b.atom))
        both = Piece(
            factor,
            times(a.polynomial, b.polynomial),
            plus(a.rate, b.rate),
            plus(a.curvature, b.curvature),
            times(a.base, b.base),
            plus(a.power, b.power),
            a.wave or b.wave,
            corner,
            atom,
            a.carriers + b.carriers,
        )
        if not (a.wave and b.wave):
            return [both]
        (first, u), (second, v) = sorted((a.wave, b.wave), key=lambda wave: wave[0] != "sin")
        op, sign = "cos" if first == second else "sin", -1 if second == "sin" else 1
        halves = (minus(u, v), HALF), (plus(u, v), times(number(sign), HALF))
        return [
            replace(both, factor=times(factor, half), wave=None if w == ZERO else (op, w))
            for w, half in halves
            if w != ZERO or op == "cos"
        ]

    def collected(self, pieces: list[Piece]) -> list[Piece]:
        """The same with one piece for each shape. What cancels need not converge, and goes."""
        groups: dict[Piece, list[Piece]] = {}
        for piece in pieces:
            groups.setdefault(self._shape(piece), []).append(piece)
        found = []
        for first, *others in groups.values():
            if others and all(piece.polynomial == first.polynomial for piece in others):
                first = replace(first, factor=plus(*(x.factor for x in (first, *others))))
            elif others:
                addends = (times(x.factor, x.polynomial) for x in (first, *others))
                first = replace(first, factor=ONE, polynomial=plus(*addends))
            scale = times(first.factor, first.polynomial)
            is_gone = self.vanishes(scale) if others else self.settled(first.factor) == ZERO
            found.append(_cancelled(first) if is_gone else first)
        return found

    def _shape(self, piece: Piece) -> Piece:
        """All but its factor and its polynomial, with the values that are set."""
        at, wave, corner = self.settled, piece.wave, piece.corner
        return Piece(
            rate=at(piece.rate),
            curvature=at(piece.curvature),
            base=at(piece.base),
            power=at(piece.power),
            wave=wave and (wave[0], at(wave[1])),
            corner=corner and (at(corner[0]), at(corner[1])),
            atom=piece.atom,
            carriers=piece.carriers,
        )


def _cancelled(piece: Piece) -> Piece:
    """A piece that is 0 needs no law, but is still undefined where its parts are."""
    parts = piece.rate, piece.curvature, piece.base, piece.power, *(piece.corner or ())
    factor = piece.factor
    for part in (*parts, *(piece.wave or ())[1:]):
        if linear(part) is None:
            factor = Term("defined_with", factor, part)
    return Piece(factor, piece.polynomial)


def _convolved(a: list[Term], b: list[Term]) -> list[Term]:
    if len(a) + len(b) > _MAX_DEGREE:
        raise NoClosedForm
    found = [ZERO] * (len(a) + len(b) - 1)
    for (i, u), (j, v) in product(enumerate(a), enumerate(b)):
        found[i + j] = plus(found[i + j], ZERO if ZERO in (u, v) else times(u, v))
    return found


def _waves(op: str, phase: Term, frequency: Term) -> list[Piece]:
    if phase == ZERO:
        return [Piece(wave=(op, frequency))]
    other, sign = ("cos", 1) if op == "sin" else ("sin", -1)
    return [
        Piece(Term("cos", phase), wave=(op, frequency)),
        Piece(Term("sin", phase) * sign, wave=(other, frequency)),
    ]


def _raised(piece: Piece, s: Term) -> Piece:
    by = partial(scaled, by=s)
    return Piece(
        raised(piece.factor, s),
        rate=by(piece.rate),
        curvature=by(piece.curvature),
        base=raised(piece.base, s),
        power=by(piece.power),
        corner=piece.corner and (piece.corner[0], by(piece.corner[1])),
        carriers=tuple((carrier, by(n)) for carrier, n in piece.carriers),
    )
