"""Where an elementary function of s, as it is written, is analytic on the disc |s| <= 1.

There its Taylor series converges at s = 1. No base of a root or a logarithm changes sign on
0 <= s <= 1, so the sum is the value of the formula, and not that of another branch.
"""

from collections.abc import Iterator
from contextlib import suppress

from symnef.analysis.sites import Site, Unfit, Valuation, coefficients, variable_of, written
from symnef.exact.sign_sets import NONNEGATIVE
from symnef.kernel.rational import Value
from symnef.kernel.taylor import start_of
from symnef.terms.tree import Term, name, number

_ENTIRE = ("name", "add", "mul", "exp", "sin", "cos", "sinh", "cosh", "erf")
_ELEMENTARY = (*_ENTIRE, "pow", "log", "atan", "f", "tan", "tanh")


def disc_margins(f: Term, s: str, site: Site) -> tuple[Term, ...]:
    """What must be positive for that, if it is analytic at 0."""
    found = []
    with site.with_real(s).algebra() as valuation:
        bases = list(dict.fromkeys(_bases(f, s, site)))
        for polynomial in _polynomials(bases, s, valuation):
            found += _without_zeros(polynomial, site)
    return tuple(dict.fromkeys(found))


def is_analytic_at_zero(f: Term, s: str, site: Site) -> bool:
    """A divisor s must cancel, as in sin(s)/s, and s must be under no root or logarithm."""
    with suppress(Unfit), site.with_real(s).algebra() as valuation:
        start_of(variable_of(valuation, s), valuation(f))
        return all(node.op in _ELEMENTARY for node in f.walk() if s in node.free)
    return False


def _bases(f: Term, s: str, site: Site) -> Iterator[Term]:
    """It is analytic where none of these is 0."""
    if s not in f.free:
        return
    if f.op == "pow":
        yield from () if site.is_count(f.args[1]) else _factors(f.args[0], s)
    elif f.op == "log":
        yield from _factors(f.args[0], s)
    elif f.op == "atan":
        yield f.args[0] ** 2 + 1
    elif f.op == "f" and s not in f.args[1].free:
        yield number(1) - f.args[0] * f.args[1]
    elif f.op not in _ENTIRE:
        raise Unfit(f"the singularities of {f.op} are not known")
    for part in f.args:
        yield from _bases(part, s, site)


def _factors(base: Term, s: str) -> Iterator[Term]:
    if s in base.free and base.op in ("mul", "pow"):
        for part in base.args if base.op == "mul" else base.args[:1]:
            yield from _factors(part, s)
    elif s in base.free and base.op != "exp":
        yield base


def _polynomials(bases: list[Term], s: str, valuation: Valuation) -> Iterator[list[Value]]:
    """The irreducible factors apart from s, each as its coefficients, of which the first is 1."""
    x, seen = variable_of(valuation, s), {valuation(name(s))}
    for base in bases:
        for factor, _ in valuation(base).factors()[1]:
            if x in factor.free and factor not in seen:
                seen.add(factor)
                found = coefficients(factor, x)
                yield [c / found[0] for c in found]


def _without_zeros(q: list[Value], site: Site) -> list[Term]:
    """The test of Schur and Cohn, for a polynomial that is 1 at 0."""
    last = q[-1]
    if not any(q[1:-1]):
        return [written(1 - last), written(1 + last)]
    if len(q) == 3:
        is_complex = site.signs(written(4 * last - q[1] * q[1])) <= NONNEGATIVE
        ends = [] if is_complex else [1 + q[1] + last, 1 - q[1] + last]
        return [*map(written, [1 - last, *ends])]
    if not (scale := 1 - last * last):
        return [number(0)]
    lower = [(a - last * b) / scale for a, b in zip(q[:-1], q[:0:-1], strict=True)]
    return [written(1 - last), written(1 + last), *_without_zeros(lower, site)]
