"""The expectation of one piece of a body, as a closed factor times that of a polynomial.

An exponential tilts a law to another of its family: E[exp(t y) q(y)] = exp(psi(t)) E[q, psi'(t)].
In the same way exp(c y^2) changes the variance of a Gaussian, and y^s the shape of a gamma law.
"""

from dataclasses import dataclass, replace
from itertools import product
from math import factorial

from flint import fmpq

from symnef.evaluation.integrands import COUNTING, Integrand, NoClosedForm, Piece
from symnef.exact.sign_sets import NONNEGATIVE, ONLY_ZERO
from symnef.terms.building import HALF, ONE, PI, ZERO, exp, minus, over, plus, raised, scaled, times
from symnef.terms.substitution import substituted
from symnef.terms.tree import Term, linear, name, number

_TWO, _MINUS = number(2), number(-1)
_MEAN, _MAX_TURNS, _MAX_MOMENT = "x'", 4, 12


@dataclass(frozen=True)
class Member:
    """A law of Table 1. Its `shape` is the family's parameter."""

    kind: str
    shape: Term
    mean: Term

    @property
    def variance(self) -> list[Term]:
        """The coefficients of V."""
        v2 = over(_MINUS if self.kind == "binomial" else ONE, self.shape)
        return {
            "gaussian": [self.shape],
            "poisson": [ZERO, ONE],
            "gamma": [ZERO, ZERO, v2],
            "sech": [self.shape, ZERO, v2],
        }.get(self.kind, [ZERO, ONE, v2])

    def mass(self, j: Term) -> Term:
        """The probability of a count j that is at least 0, and at most m in a binomial law."""
        m, mu = self.shape, self.mean
        if self.kind == "poisson":
            return times(exp(mu * -1), mu**j, Term("factorial", j) ** -1)
        if self.kind == "binomial":
            return times(Term("binomial", m, j), over(mu, m) ** j, (ONE - over(mu, m)) ** (m - j))
        return times(Term("binomial", j + m - 1, j), over(mu, m + mu) ** j, over(m, m + mu) ** m)


def mean_of(piece: Piece, law: Member, reader: Integrand) -> Term:
    """The expectation of a piece. What it needs to be finite is added to the reader's margins."""
    if reader.has_carriers(piece):
        raise NoClosedForm
    if law.kind != "gaussian" and not reader.vanishes(piece.curvature):
        raise NoClosedForm
    if piece.atom is not None:
        return _at_atom(piece, piece.atom, law, reader)
    factor, law = _tilted(piece, law, reader)
    q, power = piece.polynomial, piece.power
    if (n := reader.natural(power)) is not None:
        q = times(q, raised(name(reader.y), number(n)) if n else ONE)
    elif not reader.vanishes(power):
        q, power = _without_root(q, power, reader)
        more, law = _reshaped(power, law, reader.margins)
        factor = times(factor, more)
    if piece.corner:
        if piece.wave:
            raise NoClosedForm
        corner, s = piece.corner
        if reader.vanishes(offset := minus(law.mean, corner)):
            rest = _absolute_moments(reader.coefficients(q, corner), s, law, reader)
        else:
            rest = _off_centre(reader.coefficients(q, corner), reader.natural(s), offset, law.shape)
    elif piece.wave:
        rest = _of_wave(reader.coefficients(q), *piece.wave, law, reader)
    else:
        rest = Term("E", q, law.mean, *law.variance, data=reader.y) if reader.y in q.free else q
    return times(piece.factor, factor, rest)


def has_pole(piece: Piece, law: Member, reader: Integrand) -> bool:
    """Whether its power of y or of |y - c| is plainly too low to integrate, at some index."""
    if not piece.corner and law.kind != "gamma":
        return False
    margin = plus(piece.corner[1], ONE) if piece.corner else plus(law.shape, piece.power)
    if (form := linear(reader.settled(margin))) is None:
        return False
    return form.keys() <= {"", *reader.wholes} and (form[""] <= 0 or min(form.values()) < 0)


def _tilted(piece: Piece, law: Member, reader: Integrand) -> tuple[Term, Member]:
    """The expectation of the piece's exponential, and the law that it leads to."""
    t, c, shape, mu = piece.rate, piece.curvature, law.shape, law.mean
    margins = reader.margins
    if (t, c, piece.base) == (ZERO, ZERO, ONE):
        return ONE, law
    if law.kind == "gaussian":
        margins.append(gap := minus(ONE, scaled(c, times(_TWO, shape))))
        exponent = plus(scaled(t, mu), scaled(t, times(shape, t, HALF)), scaled(c, mu**2))
        factor = times(raised(gap, times(_MINUS, HALF)), exp(over(exponent, gap)))
        return factor, Member(law.kind, over(shape, gap), over(plus(mu, scaled(t, shape)), gap))
    if law.kind == "sech":
        slope, (cos, sin, quarters) = over(mu, shape), _turned(t)
        gap, top = cos - slope * sin, times(shape, sin + slope * cos)
        if reader.vanishes(mu) and quarters is None:
            margins += [PI * HALF - t, PI * HALF + t]
        else:  # together these say that |t + atan(slope)| < pi/2
            margins += [gap] if quarters is not None and quarters <= 2 else [gap, PI - t, PI + t]
    elif law.kind == "gamma":
        margins.append(gap := minus(ONE, over(times(mu, t), shape)))
        top = mu
    else:
        b = times(piece.base, exp(t))
        top = times(mu, b)
        if law.kind == "poisson":
            return exp(top - mu), replace(law, mean=top)
        if law.kind == "binomial":
            gap = ONE + over(top - mu, shape)
            if piece.base != ONE and reader.vanishes(gap):
                raise NoClosedForm  # the tilted weights add up to 0, so they are no law
            return gap**shape, replace(law, mean=over(top, gap))
        margins.append(gap := ONE - over(top - mu, shape))
        margins += [ONE + over(top + mu, shape)] * (piece.base != ONE)  # b may be negative
    return gap ** times(_MINUS, shape), replace(law, mean=over(top, gap))


def _turned(t: Term) -> tuple[Term, Term, int | None]:
    """cos t and sin t. They are algebraic if t is a sum of arctangents, whose count is given."""
    slopes: dict[Term, str] = {}

    def masked(term: Term) -> Term:
        if term.op == "atan":
            return name(slopes.setdefault(term.args[0], f"atan'{len(slopes)}"))
        return Term(term.op, *map(masked, term.args), data=term.data)

    form = linear(masked(t)) or {"": fmpq(1)}
    counts = {u: form.pop(key, fmpq(0)) for u, key in slopes.items()}
    if any(form.values()) or any(n.q != 1 or abs(n) > _MAX_TURNS for n in counts.values()):
        return Term("cos", t), Term("sin", t), None
    cos, sin, size = ONE, ZERO, ONE
    for u, n in counts.items():
        size = times(size, (u**2 + 1) ** number(-abs(n) / 2))
        for v in [u if n > 0 else u * -1] * abs(int(n.p)):
            cos, sin = minus(cos, scaled(sin, v)), plus(sin, times(cos, v))
    return times(cos, size), times(sin, size), sum(abs(int(n.p)) for n in counts.values())


def _without_root(q: Term, power: Term, reader: Integrand) -> tuple[Term, Term]:
    """Move a root of the polynomial at 0 to the power of y, where it helps the convergence."""
    try:
        found = reader.coefficients(q)
    except NoClosedForm:
        return q, power
    if not (order := _order(found, reader)):
        return q, power
    y = name(reader.y)
    return plus(*(c * y**n for n, c in enumerate(found[order:]))), plus(power, number(order))


def _order(coefficients: list[Term], reader: Integrand) -> int:
    return next((n for n, c in enumerate(coefficients) if not reader.vanishes(c)), 0)


def _reshaped(s: Term, law: Member, margins: list[Term]) -> tuple[Term, Member]:
    """E[y^s] in a gamma law, and the law that it leads to."""
    alpha, scale = law.shape, over(law.mean, law.shape)
    margins.append(shape := plus(alpha, s))
    factor = times(over(Term("Gamma", shape), Term("Gamma", alpha)), raised(scale, s))
    return factor, Member(law.kind, shape, times(scale, shape))


def _absolute_moments(q: list[Term], s: Term, law: Member, reader: Integrand) -> Term:
    """E[|h|^s q(h)], for a Gaussian h of mean 0."""
    order = _order(q, reader)
    reader.margins.append(plus(s, number(order + 1)))
    addends = []
    for n in range(order + order % 2, len(q), 2):
        half = times(plus(s, number(n)), HALF)
        moment = times(times(_TWO, law.shape) ** half, Term("Gamma", plus(half, HALF)))
        addends.append(scaled(q[n], over(moment, PI**HALF)))
    return plus(*addends)


def _off_centre(q: list[Term], s: int | None, mean: Term, variance: Term) -> Term:
    """E[|h|^s q(h)] for a Gaussian h, from the recurrence of E[h^n sign(h)^s]."""
    if s is None:
        raise NoClosedForm
    score = over(mean, times(_TWO, variance) ** HALF)
    first = Term("erf", score) if s % 2 else ONE
    jump = times(over(times(_TWO, variance), PI) ** HALF, exp(score**2 * -1)) if s % 2 else ZERO
    by_first, by_jump = [ONE, mean], [ZERO, ONE]
    if s + len(q) > _MAX_MOMENT:
        raise NoClosedForm
    for n, row in product(range(1, s + len(q) - 1), (by_first, by_jump)):
        row.append(plus(times(mean, row[n]), scaled(row[n - 1], times(number(n), variance))))
    return plus(
        *(
            scaled(c, plus(times(by_first[n], first), scaled(jump, by_jump[n])))
            for n, c in enumerate(q, s)
        )
    )


def _of_wave(q: list[Term], op: str, frequency: Term, law: Member, reader: Integrand) -> Term:
    """E[q(y) sin(w y)], or the same with cos, from the tilt by i w.

    That moves the mean to some a + i b, where each moment is given by its Taylor series about a.
    """
    is_long = law.kind in ("negative-binomial", "sech") and not reader.vanishes(law.mean)
    if is_long and len(q) > _MAX_MOMENT + 1:
        raise NoClosedForm
    size, angle, a, b = _characteristic(frequency, law)

    def derivative(n: int, j: int) -> Term:
        moment = Term("E", name(reader.y) ** n, name(_MEAN), *law.variance, data=reader.y)
        return Term("let", Term("diff", moment, number(j), data=_MEAN), a, data=_MEAN) if n else ONE

    addends = []
    for j in range(len(q)):
        turns = (j - (op == "sin")) % 4
        weight = number(fmpq(-1 if turns in (1, 2) else 1, factorial(j)))
        slope = plus(*(scaled(c, derivative(n, j)) for n, c in enumerate(q[j:], j)))
        wave = Term("sin" if turns % 2 else "cos", angle)
        addends.append(times(weight, wave, b**j if j else ONE, slope))
    return times(size, plus(*addends))


def _characteristic(w: Term, law: Member) -> tuple[Term, Term, Term, Term]:
    """The modulus and an argument of E[exp(i w y)], and the two parts of the tilted mean."""
    shape, mu, cos, sin = law.shape, law.mean, Term("cos", w), Term("sin", w)
    slope = over(mu, shape)
    match law.kind:
        case "gaussian":
            return exp(times(_MINUS, HALF, shape, w**2)), times(mu, w), mu, times(shape, w)
        case "poisson":
            return exp(mu * (cos - 1)), mu * sin, mu * cos, mu * sin
        # The rest are (u - i v)^-shape, with u > 0. The mean is (c + i d)/(u - i v).
        case "gamma":
            u, v, c, d = ONE, times(slope, w), mu, ZERO
        case "negative-binomial":
            u, v = ONE + slope * (ONE - cos), slope * sin
            c, d = mu * cos, mu * sin
        case "sech":
            u, v = Term("cosh", w), slope * Term("sinh", w)
            c, d = mu * u, shape * Term("sinh", w)
        case _:
            raise NoClosedForm
    norm, angle = u**2 + v**2, times(shape, Term("atan", over(v, u)))
    a, b = over(c * u - d * v, norm), over(c * v + d * u, norm)
    return norm ** times(_MINUS, HALF, shape), angle, a, b


def _at_atom(piece: Piece, j: Term, law: Member, reader: Integrand) -> Term:
    """The probability of j, times the rest of the piece there."""
    assert law.kind in COUNTING
    q = substituted(piece.polynomial, {reader.y: j})
    wave = Term(piece.wave[0], times(piece.wave[1], j)) if piece.wave else ONE
    found = times(law.mass(j), q, exp(scaled(piece.rate, j)), raised(piece.base, j), wave)
    if law.kind == "binomial" and j != ZERO:
        found = Term("when", law.shape - j, found, ZERO, data=NONNEGATIVE)
    found = Term("when", j, found, ZERO, data=NONNEGATIVE)
    if not reader.is_whole(j):
        found = Term("when", j - Term("floor", j), found, ZERO, data=ONLY_ZERO)
    return times(piece.factor, found)
