"""State evolution: the law of AMP's iterates in Z2 synchronization, as n tends to infinity.

For x_(t+1) = M f_t(x_t) - b_t f_(t-1)(x_(t-1)), an entry of x_t is mu_t s + sigma_t Z, with

    mu_(t+1) = lambda E[s f_t(mu_t s + sigma_t Z)],    sigma_(t+1)^2 = E[f_t(mu_t s + sigma_t Z)^2].

Here s is a uniform sign. The expectations are by quadrature, good to about ten decimal places.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from math import exp, isfinite, pi, sqrt, tanh
from typing import NamedTuple, SupportsFloat

from symnef.runtime.errors import SymnefError, UndecidedError
from symnef.runtime.limits import whole_number

Denoiser = Callable[[float], SupportsFloat]

_REACH = 12  # standard deviations; the normal density is below 1e-31 beyond
_TOLERANCE = 1e-12
_MAX_PANELS = 10**5


class State(NamedTuple):
    """mu_t and sigma_t^2.

    >>> State(mean=3, variance=2).snr
    4.5
    """

    mean: float
    variance: float

    @property
    def snr(self) -> float:
        """g_t = mu_t^2/sigma_t^2: the mean and the variance of the field mu_t x_t/sigma_t^2."""
        return self.mean**2 / self.variance if self.variance else 0.0


def state_evolution(
    lamda: SupportsFloat,
    steps: int,
    denoiser: Denoiser | Sequence[Denoiser] | None = None,
    start: tuple[SupportsFloat, SupportsFloat] | None = None,
) -> list[State]:
    """The states at t = 0, ..., `steps`.

    `denoiser` is a function of one number, or a list of one for each step. The default is Bayes's,
    tanh(mu_t x/sigma_t^2). `start` is (mu_0, sigma_0^2); the default is the top eigenvector's,
    mu_0^2 = 1 - 1/lambda^2 and sigma_0^2 = 1/lambda^2, which needs lambda > 1.

    >>> [round(state.snr, 4) for state in state_evolution(1.5, 3)]
    [1.25, 1.3991, 1.4807, 1.5215]
    >>> round(state_evolution(1.5, 3, lambda x: x)[-1].snr, 4)     # power iteration gains nothing
    1.25
    """
    steps = whole_number(steps, "the number of steps")
    try:
        lamda = float(lamda)
    except (TypeError, ValueError):
        raise SymnefError(f"lambda must be a number, such as 1.5, but is {lamda!r}") from None
    if not (isfinite(lamda) and lamda >= 0):
        raise SymnefError(f"lambda must be a number, 0 or more, but is {lamda}")
    if start is None and lamda <= 1:
        raise SymnefError("the top eigenvector has no signal unless lambda > 1; give a start")
    mean, variance = (sqrt(1 - lamda**-2), lamda**-2) if start is None else map(float, start)
    if not (isfinite(mean) and isfinite(variance) and variance > 0):
        raise SymnefError("start is a mean and a positive variance, such as (0.1, 1)")
    denoisers = denoiser if isinstance(denoiser, Sequence) else [denoiser] * steps
    if len(denoisers) < steps:
        raise SymnefError(f"{steps} steps need as many denoisers, but there are {len(denoisers)}")
    states = [State(mean, variance)]
    try:
        for f in denoisers[:steps]:
            states.append(_step(lamda, states[-1], f))
    except OverflowError:
        raise UndecidedError(f"step {len(states)} is beyond the range of floating point") from None
    return states


def _step(lamda: float, state: State, denoiser: Denoiser | None) -> State:
    mu, sigma = state.mean, sqrt(state.variance)
    weight = mu / state.variance if sigma else 0.0
    f = denoiser or (lambda x: tanh(weight * x))

    def expectation(s: int, power: int) -> float:
        return _normal_mean(lambda z: float(f(mu * s + sigma * z)) ** power)

    overlap = (expectation(1, 1) - expectation(-1, 1)) / 2
    return State(lamda * overlap, (expectation(1, 2) + expectation(-1, 2)) / 2)


def _normal_mean(h: Callable[[float], float]) -> float:
    """E h(Z), by Simpson's rule on panels that are halved until that changes nothing.

    Denoisers have kinks and jumps, and a rule that leaves out a panel's ends can miss them.
    """

    @cache
    def integrand(z: float) -> float:
        return h(z) * exp(-z * z / 2)

    def simpson(a: float, b: float) -> float:
        return (b - a) * (integrand(a) + 4 * integrand((a + b) / 2) + integrand(b)) / 6

    pending = list(pairwise(k / 8 for k in range(-8 * _REACH, 8 * _REACH + 1)))
    tolerance, total = _TOLERANCE * sum(abs(simpson(a, b)) for a, b in pending), 0.0
    for _ in range(_MAX_PANELS):
        a, b = pending.pop()
        middle = (a + b) / 2
        halves = simpson(a, middle) + simpson(middle, b)
        if not isfinite(change := halves - simpson(a, b)):
            raise OverflowError
        if abs(change) <= tolerance:
            total += halves + change / 15  # Richardson's step
        else:
            pending += [(a, middle), (middle, b)]
        if not pending:
            return total / sqrt(2 * pi)
    raise UndecidedError("the denoiser is too rough to integrate")
