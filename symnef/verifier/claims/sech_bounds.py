"""Section 4.3: bounds on c(k, l) and on the translation polynomials of the sech law (16).

Each inequality is decided by balls. Where they overlap, as at an equality, the exact values decide.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from math import factorial, isqrt
from typing import TypeVar

import sympy
from flint import arb, arb_poly, fmpq, fmpq_poly, fmpz, fmpz_poly
from sympy import Expr

from symnef.exact.polynomials import Scalar
from symnef.exact.signs import sign
from symnef.exact.to_sympy import rational, univariate
from symnef.families.basic import HyperbolicSecant
from symnef.families.frames import require_room
from symnef.functions import c
from symnef.functions.sequences import stirling_rows
from symnef.runtime.progress import degrees
from symnef.verdicts.outcomes import Outcome, Verdict
from symnef.verifier.claim import Claim
from symnef.verifier.results import refuted, unordered
from symnef.verifier.stating import Assertion

# c(k, l) is enclosed entry by entry for l below this. Blocks settle the rest of a row.
_HEAD = 32
# Users' exact c(k, l) is compared with the sum (58) up to this k.
_DEFINITION_ORDER = 16
_LAW = "for the sech law with r = 1 and mu = 0"


# A bound is written once, and evaluated first on balls and then, if need be, exactly.
Real = TypeVar("Real", arb, Expr)


def log_ek(log_k: Real) -> Real:
    """The right side of (59), from log k as a ball or as a sympy number."""
    return 1 + log_k


@dataclass(frozen=True)
class Majorant:
    """c(k, l) <= weight(l) base^(l - 1)/k. The weight must be log-concave.

    `base` takes log k and the harmonic number H_(k-1), as balls or as sympy numbers.
    """

    name: str
    weight: Callable[[int], int]
    base: Callable[[Scalar, Scalar], Scalar]

    def exact(self, k: int, l: int, harmonic: fmpq) -> Expr:
        return self.weight(l) * self.base(sympy.log(k), rational(harmonic)) ** (l - 1) / k


PAPER = Majorant("the paper's bound", lambda l: 1, lambda log_k, _: 2 * log_ek(log_k))
SHARPER = Majorant("the sharper bound", lambda l: l, lambda _, harmonic: harmonic)


def harmonic_bound(order: int) -> Outcome:
    harmonic = arb(0)
    for k in degrees(order, "harmonic-bound", first=1):
        harmonic += fmpq(1, k)
        if not harmonic <= log_ek(arb(k).log()):
            sides = rational(fmpq.harmonic(k)), log_ek(sympy.log(k))
            if found := unordered({"k": k}, *sides):
                return found
    return Outcome(Verdict.VERIFIED)


def _definition(order: int) -> Outcome | None:
    """By (58), c(k, l) is the coefficient of t^k in (t + t^2/2 + t^3/3 + ...)^l."""
    series = fmpq_poly([0, *(fmpq(1, a) for a in range(1, order + 1))])
    powers = [series.pow_trunc(l, order + 1) for l in range(order + 1)]
    for k in range(1, order + 1):
        for l in range(1, k + 1):
            if c(k, l) != (defined := rational(powers[l][k])):
                return refuted({"k": k, "l": l}, c(k, l), defined, "c(k, l) against the sum (58)")
    return None


def c_bound(order: int) -> Outcome:
    """k c(k, l)/l! is the coefficient of x^l in R(x) = x (x + 1) ... (x + k - 1)/(k - 1)!."""
    if found := _definition(min(order, _DEFINITION_ORDER)):
        return found
    heads, exact_heads = stirling_rows(arb_poly([0, 1]), _HEAD), stirling_rows(fmpz_poly([0, 1]), 3)
    heads, exact_heads = islice(heads, 1, None), islice(exact_heads, 1, None)
    screens = [_Screen(PAPER), _Screen(SHARPER)]
    total, scale = fmpz(0), fmpz(1)  # (k - 1)! H_(k-1) and (k - 1)!
    rows = zip(degrees(order, "c-bound", first=1), heads, exact_heads, strict=False)
    for k, head, exact_head in rows:
        unit = 1 / arb(scale)
        logs = arb(k).log(), total * unit
        for screen in screens:
            bound = screen.bound
            for l in screen.doubtful(k, bound.base(*logs), head, unit):
                if l < len(exact_head) and _wholly_holds(bound, l, exact_head[l], scale, total):
                    continue
                at, right = {"k": k, "l": l}, bound.exact(k, l, fmpq(total, scale))
                if found := unordered(at, c(k, l), right, bound.name):
                    return found
        total, scale = total * k + scale, scale * k
    return Outcome(Verdict.VERIFIED, "the paper's bound, and c(k, l) <= l H_(k-1)^(l-1)/k")


def _wholly_holds(bound: Majorant, l: int, entry: fmpz, scale: fmpz, total: fmpz) -> bool:
    """Settles the equalities at l = 1 and, where the base is H_(k-1), at l = 2, in integers."""
    harmonic = arb(1)
    if l == 2 and bound.base(arb.nan(), harmonic) is not harmonic:
        return False
    return entry * l <= bound.weight(l) * (scale if l == 1 else total)


class _Screen:
    """Finds the few l of each row at which balls do not show the bound.

    R grows with k. So blocks that are settled for a later row, with this row's base, are settled
    for every row up to that one whose base is no smaller.
    """

    def __init__(self, bound: Majorant) -> None:
        self.bound = bound
        self._weights = [bound.weight(l) / arb.fac_ui(l) for l in range(_HEAD)]
        self._reach, self._floor, self._open = 0, arb(0), []

    def doubtful(self, k: int, base: arb, head: arb_poly, unit: arb) -> list[int]:
        """`head` times `unit` has the first coefficients of R."""
        if k > self._reach or not base >= self._floor:
            self._reach, self._floor = k + k // 8, base.lower()
            self._open = list(_unsettled(self.bound, self._floor, self._reach))
        weights, known = self._weights, len(head)
        return [
            l
            for l in self._open
            if l <= k and (l >= known or not head[l] * unit < weights[l] * base ** (l - 1))
        ]


def _unsettled(bound: Majorant, base: arb, k: int) -> Iterator[int]:
    """The l from 1 to k that no block settles, in order.

    No coefficient is negative, so that of x^l is at most R(x)/x^l, for any x > 0. The logarithm
    of x^l times the bound is concave in l, so the two ends of a block decide all of it.
    """
    blocks = [(1, k)]
    while blocks:
        low, high = blocks.pop()
        x = ((low + high) / (2 * base)).mid()
        limit = base * (x + k).gamma() / (x.gamma() * arb(k).gamma())
        ends = (bound.weight(l) * (base * x) ** l / arb(l + 1).gamma() for l in (low, high))
        if x > 0 and all(limit < end for end in ends):
            continue
        if low == high:
            yield low
        else:
            middle = isqrt(low * high)
            blocks += [(middle + 1, high), (low, middle)]


def _sech_rows(order: int, label: str) -> Iterator[tuple[int, fmpq_poly]]:
    """k and tau_k, for k from 1. For this law tau-hat_k = tau_k/k!."""
    frame = HyperbolicSecant(1).frame(0)
    require_room(frame.rows("tau"), order, 8)
    return zip(degrees(order, label, first=1), islice(frame.rows("tau"), 1, None), strict=False)


def coefficient_bound(k: int, l: int, log_k: Real) -> Real | int:
    """k l! times the right side of (56)."""
    return (2 * log_ek(log_k)) ** (l - 1) if l > 0 and (k - l) % 2 == 0 else 0


def tau_coefficient_bound(order: int) -> Outcome:
    for k, tau in _sech_rows(order, "tau-coefficient-bound"):
        log_k, scale = arb(k).log(), arb.fac_ui(k - 1)
        for l, coefficient in enumerate(tau.coeffs()):
            scale /= max(l, 1)
            if coefficient and not abs(arb(coefficient)) < scale * coefficient_bound(k, l, log_k):
                left = rational(abs(coefficient) / factorial(k))
                right = sympy.sympify(coefficient_bound(k, l, sympy.log(k))) / (k * factorial(l))
                if found := unordered({"k": k, "l": l}, left, right):
                    return found
    return Outcome(Verdict.VERIFIED, _LAW)


def pointwise_bound(k: int, log_k: Real) -> tuple[int, Real | int, Real]:
    """The right side of (60) is factor x^power exp(rate x)/k: gives power, factor and rate."""
    rate = 2 * log_ek(log_k)
    return (1, 1, rate) if k % 2 else (2, rate, rate)


def tau_pointwise_bound(order: int) -> Outcome:
    """If each coefficient of tau-hat_k is dominated by that of the bound, (60) holds for x > 0."""
    for k, tau in _sech_rows(order, "tau-pointwise-bound"):
        power, factor, rate = pointwise_bound(k, arb(k).log())
        bound = arb.fac_ui(k - 1) * factor
        for l, coefficient in enumerate(tau.coeffs()):
            if l > power:
                bound *= rate / (l - power)
            plainly = not coefficient or (l >= power and abs(arb(coefficient)) < bound)
            if not (plainly or _exactly_dominated(k, l, abs(coefficient))):
                return _pointwise_counterexample(k, tau)
    return Outcome(Verdict.VERIFIED, f"{_LAW}, and all x > 0")


def _exactly_dominated(k: int, l: int, coefficient: fmpq) -> bool:
    power, factor, rate = pointwise_bound(k, sympy.log(k))
    if l < power:
        return False
    bound = factor * rate ** (l - power) / factorial(l - power)
    return sign(bound - rational(coefficient / factorial(k - 1))) in (0, 1)


def _pointwise_counterexample(k: int, tau: fmpq_poly) -> Outcome:
    power, factor, rate = pointwise_bound(k, sympy.log(k))
    for exponent in sorted(range(-64, 65), key=abs):
        x = sympy.S(2) ** exponent
        left = abs(univariate(tau, x)) / factorial(k)
        right = factor * x**power * sympy.exp(rate * x, evaluate=False) / k
        if sign(right - left) == -1:
            return refuted({"k": k, "x": x}, left, right)
    return Outcome(Verdict.UNDECIDED, f"at k = {k} the bound's series does not dominate")


def _of_the_sech_law(*texts: str) -> tuple[Assertion, ...]:
    return tuple(Assertion(text, law=HyperbolicSecant(1)) for text in texts)


CLAIMS = (
    Claim(
        name="harmonic-bound",
        statement="1 + 1/2 + ... + 1/k <= log(e k) for k >= 1",
        typeset=r"For $k \ge 1$, $1 + 1/2 + \dots + 1/k \le \log(ek)$",
        source="(59)",
        section="4.3.3",
        assertions=(Assertion("harmonic(k) <= log(e k) for k >= 1"),),
        check=harmonic_bound,
        per_family=False,
    ),
    Claim(
        name="c-bound",
        statement="c(k, l) <= (2 log(e k))^(l-1)/k, and c(k, l) <= l H_(k-1)^(l-1)/k, "
        "for k, l >= 1",
        typeset=(
            r"For $k, l \ge 1$, $c(k, l) \le (2 \log(ek))^{l-1}/k$ and $c(k, l) \le l "
            r"H_{k-1}^{l-1}/k$"
        ),
        source="proof of Proposition 4.1, (58)",
        section="4.3.2",
        assertions=(
            Assertion("c(k, l) <= (2 log(e k))^(l - 1)/k for k >= 1, l >= 1"),
            Assertion("c(k, l) <= l harmonic(k - 1)^(l - 1)/k for k >= 1, l >= 1"),
        ),
        check=c_bound,
        per_family=False,
    ),
    Claim(
        name="tau-coefficient-bound",
        aliases=("prop-4.1",),
        statement="for the sech law and k >= 1, |[x^l] tau-hat_k(x)| <= (2 log(e k))^(l-1)/(k l!), "
        "and it is 0 unless l > 0 and k - l is even",
        typeset=(
            r"For the sech law and $k \ge 1$, $\lvert [x^l] \hat{\tau}_k(x)\rvert \le (2 "
            r"\log(ek))^{l-1}/(k\, l!)$, and it is 0 unless $l > 0$ and $k - l$ is even"
        ),
        source="Proposition 4.1, (56)",
        section="4.3.1",
        assertions=_of_the_sech_law(
            "abs(coeff(tau_hat(k, x, 0), x, l)) <= (2 log(e k))^(l - 1)/(k l!) for k >= 1, l >= 1",
            "tau_hat(k, 0, 0) = 0 for k >= 1",
            "tau_hat(k, -x, 0) = (-1)^k tau_hat(k, x, 0)",
        ),
        conclusion=r"A polynomial with the parity of $k$ has no $x^l$ for odd $k - l$.",
        check=tau_coefficient_bound,
        per_family=False,
    ),
    Claim(
        name="tau-pointwise-bound",
        aliases=("cor-4.2",),
        statement="for the sech law, k >= 1 and x > 0, |tau-hat_k(x)| <= x (e k)^(2x)/k "
        "for odd k, and x^2 2 log(e k) (e k)^(2x)/k for even k",
        typeset=(
            r"For the sech law, $k \ge 1$ and $x > 0$, $\lvert\hat{\tau}_k(x)\rvert$ is at most $x"
            r" (ek)^{2x}/k$ for odd $k$, and $2 x^2 \log(ek) (ek)^{2x}/k$ for even $k$"
        ),
        source="Corollary 4.2, (60)",
        section="4.3.4",
        assertions=_of_the_sech_law(
            "abs(tau_hat(k, x, 0)) <= x (e k)^(2x)/k for k odd, x > 0",
            "abs(tau_hat(k, x, 0)) <= 2 x^2 log(e k) (e k)^(2x)/k for k even, k >= 2, x > 0",
        ),
        check=tau_pointwise_bound,
        per_family=False,
    ),
)
