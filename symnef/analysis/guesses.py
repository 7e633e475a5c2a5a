"""Closed forms that a power series may have. Each is proved afterwards, or dropped."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from math import factorial
from typing import NamedTuple

import sympy
from flint import fmpq

from symnef.analysis.primitives import logarithmic_slope, primitive, rational_fit, signed_root
from symnef.analysis.sites import Site, Unfit, at, variable_of
from symnef.kernel.discrete import aligned
from symnef.kernel.rational import Value, Variable
from symnef.language.lowering import Lowering
from symnef.proving.expressions import expression
from symnef.terms.substitution import substituted
from symnef.terms.tree import Term, name, number

_COUNTS, _FEW_TERMS = (6, 8, 10, 12, 16), 6
# Terms that keep bringing new roots or functions fit nothing.
_MAX_FUNCTIONS = 4

# The parts of a `Guess`, and what finds them from the first terms.
_Fit = tuple[sympy.Expr, int, int]
_Method = Callable[[list[Value], Variable, Site], _Fit]


class Guess(NamedTuple):
    """That f is the sum of a(k) s^(step k + start).

    `scaled` names t, if f is the other side at s t and the sum is a power series in t.
    """

    f: Term
    step: int = 1
    start: int = 0
    scaled: str = ""


def from_other_side(body: Term, k: str, other: Term, s: str, site: Site) -> Iterator[Guess]:
    """What the sum is said to be, at s t, for each t in which it is a power series."""
    for t in (x for x in body.free if x in site.problem.reals and x in other.free):
        powers, pole = [], 0
        with suppress(Unfit), site.algebra() as valuation:
            pole = min(valuation(other).denominator.powers_of(variable_of(valuation, t)))
            terms = ((n, valuation(at(body, k, n))) for n in range(_FEW_TERMS))
            powers = [(n, _power(c, variable_of(valuation, t))) for n, c in terms if c]
        if len(powers) > 1:
            (m, low), (n, high) = powers[:2]
            step = (high - low) // (n - m)
            start, f = low - step * m, at(other, t, name(t) * name(s))
            if step > 0 and all(power == step * n + start for n, power in powers):
                is_series = _is_homogeneous(body, k, t, name(k) * step + start, s, site)
                late = max(pole, -start)  # so that s is no divisor
                f = f * name(s) ** late if late else f
                yield Guess(f, step, start + late, t if is_series else "")


def _is_homogeneous(body: Term, k: str, t: str, power: Term, s: str, site: Site) -> bool:
    """Whether each term, and not only the first few, is shown to be a multiple of t^power."""
    gap = at(body, t, name(t) * name(s)) - body * name(s) ** power
    with suppress(Unfit), site.with_index(k).with_real(s).algebra() as valuation:
        return not aligned([valuation(gap)])[0]
    return False


def _power(c: Value, t: Variable) -> int:
    """The n of a value that is t^n times what has no t."""
    if any(t in atom.free for atom in c.atoms if atom is not t):
        raise Unfit("it is no power")
    above, below = c.powers_of(t), c.denominator.powers_of(t)
    if len(above) > 1 or len(below) > 1:
        raise Unfit("it is no power")
    return max(above) - max(below)


def from_first_terms(body: Term, k: str, s: str, site: Site) -> Iterator[Guess]:
    """Those that fit the first terms. A failure is costly in symbols, so numbers go first."""
    methods: list[_Method] = [
        _rational,
        _exponential,
        *(partial(_integrated, *pair) for pair in ((1, 1), (2, 1), (1, 0), (1, 2))),
        *(partial(_trigonometric, start) for start in (0, 1)),
    ]
    symbols = (x for x in body.free if x in site.problem.reals)
    numbers = {x: number(fmpq(n + 3, 4 * n + 19)) for n, x in enumerate(symbols)}
    special = substituted(body, numbers)

    def fitted(method: _Method, summand: Term, count: int) -> _Fit | None:
        with suppress(Unfit), site.with_real(s).algebra() as valuation:
            terms = aligned([valuation(at(summand, k, n)) for n in range(count)])
            if len({x for c in terms for x in c.atoms if x.args}) > _MAX_FUNCTIONS:
                return None
            return method(terms, variable_of(valuation, s), site)
        return None

    for method in methods:
        if (longest := fitted(method, special, _COUNTS[-1])) is None:
            continue
        count = next(n for n in _COUNTS if fitted(method, special, n) == longest)
        if found := fitted(method, body, count):
            yield Guess(Lowering()(found[0]), *found[1:])


def _rational(terms: list[Value], s: Variable, _: Site) -> _Fit:
    return expression(rational_fit(terms, s)), 1, 0


def _exponential(terms: list[Value], s: Variable, site: Site) -> _Fit:
    """A series with a rational logarithmic derivative."""
    first = next((n for n, c in enumerate(terms[:_FEW_TERMS]) if c), None)
    if first is None:
        raise Unfit("its first terms are 0")
    part, logarithms = primitive(rational_fit(logarithmic_slope(terms[first:]), s), s, site)
    powers = sympy.Mul(*(q**c for c, q in logarithms))
    return expression(terms[first] * s.value**first) * sympy.exp(part) * powers, 1, 0


def _integrated(step: int, start: int, terms: list[Value], s: Variable, site: Site) -> _Fit:
    """A series with a rational derivative."""
    fit = rational_fit([c * (step * n + start) for n, c in enumerate(terms)], s)
    slope = fit.at({s: s.value**step}) * s.value ** (start - 1)
    part, logarithms = primitive(slope, s, site)
    part += sympy.Add(*(c * sympy.log(q) for c, q in logarithms))
    return part + (0 if start else expression(terms[0])), step, start


def _trigonometric(start: int, terms: list[Value], s: Variable, site: Site) -> _Fit:
    scaled = [c * factorial(2 * n + start) for n, c in enumerate(terms)]
    ratio = scaled[1].over(scaled[0])
    if any(c - scaled[0] * ratio**n for n, c in enumerate(scaled)):
        raise Unfit("no sine or cosine fits")
    side, w = signed_root(ratio, site)
    function = ((sympy.cos, sympy.sin), (sympy.cosh, sympy.sinh))[side > 0][start]
    scale = sympy.cancel(expression(terms[0]) / w**start)
    return scale * function(w * expression(s.value)), 2, start
