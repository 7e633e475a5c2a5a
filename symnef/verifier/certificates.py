"""Proofs for every order, as identities between rational functions that are cancelled in the run.

They are built from the very P and Q that generate users' polynomials, where Q G' = P G for
G(s) = sum p_k s^k/k!, and likewise for T(s) = sum tau_k s^k/k!.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sympy import Add, Dummy, S, exp

from symnef.exact.fields import cancels
from symnef.families.frames import Frame, Kind
from symnef.verifier.results import Outcome, Verdict

s, t, x, y = (Dummy(name) for name in "stxy")


@dataclass(frozen=True)
class Step:
    """A sentence of a proof, and the identity `left = right` that backs it."""

    text: str
    left: Any
    right: Any

    def holds(self) -> bool:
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


def _in_powers(frame: Frame, coefficients: Sequence[Any], variable: Any) -> Any:
    return Add(*(frame.field.express(c) * variable**n for n, c in enumerate(coefficients)))


def logarithmic_derivative(frame: Frame, kind: Kind) -> Any:
    """P/Q as an expression in s and y."""
    P, Q = frame.equation(kind, frame.y)
    terms = (_in_powers(frame, (frame.y * 0 + p).coeffs(), y) * s**j for j, p in enumerate(P))
    return Add(*terms) / _in_powers(frame, Q, s)


def _parts(frame: Frame) -> tuple[Any, Any, Any]:
    """The function V, the mean, and V at the mean."""

    def variance(mean: Any) -> Any:
        return _in_powers(frame, frame.variance.coeffs(), mean)

    mu = frame.field.express(frame.mean)
    return variance, mu, variance(mu)


def likelihood_ratio(frame: Frame) -> list[Step]:
    """G(s) tilts the mean mu to M(s) = mu + V s, because d theta = dM/V(M)."""
    variance, mu, V = _parts(frame)
    M = mu + V * s
    text = "G'/G = (y - M) V/V(M) with M = mu + V s, so G(s) is the likelihood ratio of the mean M"
    return [Step(text, logarithmic_derivative(frame, "p"), (y - M) * V / variance(M))]


def translation(frame: Frame) -> list[Step]:
    """G(s; x + y) = T(s; x) G(s; y): both sides are 1 at s = 0."""
    G, T = logarithmic_derivative(frame, "p"), logarithmic_derivative(frame, "tau")
    text = "G(s; x + y) and T(s; x) G(s; y) have the same logarithmic derivative, so they are equal"
    return [Step(text, G.xreplace({y: x + y}), T.xreplace({y: x}) + G)]


def product_mean(mu: Any, V: Any, slope: Any, v: Any) -> Any:
    """The mean to which G(s) G(t) tilts the law. `product_expectation` certifies it."""
    return mu + V * (s + t + slope * s * t) / (1 - v * V * s * t)


def product_expectation(frame: Frame) -> list[Step]:
    """E[G(s) G(t)] = f(V s t; v2) = sum a-hat_k (V s t)^k/k!."""
    variance, mu, V = _parts(frame)
    slope, v = (frame.field.express(frame.local_variance[n]) for n in (1, 2))
    N, G = product_mean(mu, V, slope, v), logarithmic_derivative(frame, "p")
    return [
        *likelihood_ratio(frame),
        Step(
            "N = mu + V (s + t + V' s t)/(1 - v2 V s t) is M(t) at s = 0",
            N.xreplace({s: S.Zero}),
            mu + V * t,
        ),
        Step(
            "dN/ds = V(N) V/V(M(s)), so G(s) G(t) tilts the law to the mean N",
            N.diff(s),
            variance(N) * V / variance(mu + V * s),
        ),
        Step(
            "d/ds log E[G(s) G(t)] is G'/G at y = N, which is V t/(1 - v2 V s t); "
            "so by (23) E[G(s) G(t)] = sum a_hat(k) (V s t)^k/k!",
            G.xreplace({y: N}),
            V * t / (1 - v * V * s * t),
        ),
    ]
