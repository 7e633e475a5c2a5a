"""Proofs for every order, as identities between rational functions that are cancelled in the run.

They are built from the very P and Q that generate users' polynomials, where Q G' = P G for
G(s) = sum p_k s^k/k!, and likewise for T(s) = sum tau_k s^k/k!.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sympy import Add, Dummy, S, exp

from symnef.exact.fields import cancels
from symnef.exact.jets import Jet
from symnef.exact.polynomials import Scalar
from symnef.exact.quotients import Quotient
from symnef.families.frames import Frame, Kind
from symnef.verdicts.outcomes import Outcome, Verdict

s, t, x, y = (Dummy(name) for name in "stxy")


@dataclass(frozen=True)
class Step:
    """A sentence of a proof, and the identity behind it, in sympy or on FLINT."""

    text: str
    left: Any
    right: Any

    def holds(self) -> bool:
        if isinstance(self.left, Quotient):
            return self.left == self.right
        try:
            return cancels(S(self.left) - self.right)
        except ZeroDivisionError:
            return False


def conclude(steps: Sequence[Step], conclusion: str, detail: str = "") -> Outcome:
    """The outcome of a claim that has passed up to the order: proved if every step holds."""
    if not all(step.holds() for step in steps):
        return Outcome(Verdict.VERIFIED, "the proof for every order fails, so a higher one may too")
    return Outcome(Verdict.PROVED, detail, proof=(*(step.text for step in steps), conclusion))


def log_derivative_of(product: Any, variable: Any) -> Any:
    """f'/f for a closed form, factor by factor, so that no high power is multiplied out."""
    if product.is_Mul:
        return Add(*(log_derivative_of(factor, variable) for factor in product.args))
    if product.func is exp:
        return product.exp.diff(variable)
    if product.is_Pow and not product.exp.has(variable):
        return product.exp * log_derivative_of(product.base, variable)
    return product.diff(variable) / product


class _Law:
    """A frame over a field that also holds s, t, x and y."""

    def __init__(self, frame: Frame) -> None:
        mean, *coefficients = map(frame.field.express, (frame.mean, *frame.variance.coeffs()))
        self.frame = Frame.at(coefficients, mean, s, t, x, y)
        self.s, self.t, self.x, self.y = map(self.frame.field.convert, (s, t, x, y))
        self.mu, self.variance = self.frame.mean, self.frame.variance
        self.V, self.slope, self.v = (self.frame.local_variance[n] for n in range(3))
        self.M = self.mu + self.V * self.s

    def rate(self, kind: Kind, point: Scalar) -> Scalar:
        """P/Q, which is G'/G or T'/T, with `point` for y."""
        P, Q = map(self.frame.field.polynomial, self.frame.equation(kind, point))
        return P(self.s) / Q(self.s)


def logarithmic_derivative(frame: Frame, kind: Kind) -> Any:
    """P/Q as a sympy expression in s and y."""
    law = _Law(frame)
    return law.frame.field.express(law.rate(kind, law.y))


def likelihood_ratio(frame: Frame) -> list[Step]:
    """G(s) tilts the mean mu to M(s) = mu + V s, because d theta = dM/V(M)."""
    return _tilt(_Law(frame))


def _tilt(law: _Law) -> list[Step]:
    text = "G'/G = (y - M) V/V(M) with M = mu + V s, so G(s) is the likelihood ratio of the mean M"
    return [Step(text, law.rate("p", law.y), (law.y - law.M) * law.V / law.variance(law.M))]


def translation(frame: Frame) -> list[Step]:
    """G(s; x + y) = T(s; x) G(s; y): both sides are 1 at s = 0."""
    law = _Law(frame)
    text = "G(s; x + y) and T(s; x) G(s; y) have the same logarithmic derivative, so they are equal"
    return [Step(text, law.rate("p", law.x + law.y), law.rate("tau", law.x) + law.rate("p", law.y))]


def product_mean(s: Jet, t: Scalar, mu: Scalar, V: Scalar, slope: Scalar, v: Scalar) -> Jet:
    """The mean to which G(s) G(t) tilts the law. `product_expectation` certifies it."""
    return (s + t + s * slope * t) * V / (1 - s * v * V * t) + mu


def product_expectation(frame: Frame) -> list[Step]:
    """E[G(s) G(t)] = f(V s t; v2) = sum a-hat_k (V s t)^k/k!."""
    law = _Law(frame)
    t, mu, V, v, field = law.t, law.mu, law.V, law.v, law.frame.field
    N, start = (
        product_mean(Jet(at, field.one), t, mu, V, law.slope, v) for at in (law.s, field.zero)
    )
    return [
        *_tilt(law),
        Step(
            "N = mu + V (s + t + V' s t)/(1 - v2 V s t) is M(t) at s = 0", start.value, mu + V * t
        ),
        Step(
            "dN/ds = V(N) V/V(M(s)), so G(s) G(t) tilts the law to the mean N",
            N.slope,
            law.variance(N.value) * V / law.variance(law.M),
        ),
        Step(
            "d/ds log E[G(s) G(t)] is G'/G at y = N, which is V t/(1 - v2 V s t); "
            "so by (23) E[G(s) G(t)] = sum a_hat(k) (V s t)^k/k!",
            law.rate("p", N.value),
            V * t / (1 - v * V * law.s * t),
        ),
    ]
