"""exp and log of a power series that is cut at a degree, as lists of coefficients from u^1 on."""

from collections.abc import Callable, Sequence

from flint import fmpq, fmpq_series

from symnef.exact.polynomials import Scalar
from symnef.exact.precision import series_length


def _by_flint(
    function: Callable[[fmpq_series], fmpq_series], coefficients: Sequence[fmpq | int]
) -> list[fmpq]:
    with series_length(len(coefficients)):
        result = function(fmpq_series(coefficients)).coeffs()
    return result[1:] + [fmpq(0)] * (len(coefficients) - max(len(result), 1))


def exponential(logs: Sequence[Scalar]) -> list[Scalar]:
    """F_1, F_2, ... of F = exp(L_1 u + L_2 u^2 + ...), by F' = L' F.

    >>> exponential([fmpq(1), fmpq(0), fmpq(0)])
    [1, 1/2, 1/6]
    """
    if logs and isinstance(logs[0], fmpq):
        return _by_flint(fmpq_series.exp, [0, *logs])
    slopes, series = [L * j for j, L in enumerate(logs, 1)], []
    for d, last in enumerate(slopes, 1):
        series.append(sum((a * b for a, b in zip(slopes, series[::-1], strict=False)), last) / d)
    return series


def logarithm(series: Sequence[Scalar]) -> list[Scalar]:
    """L_1, L_2, ... of L = log(1 + F_1 u + F_2 u^2 + ...), by the same equation.

    >>> logarithm([fmpq(1), fmpq(0), fmpq(0)])
    [1, -1/2, 1/3]
    """
    if series and isinstance(series[0], fmpq):
        return _by_flint(fmpq_series.log, [1, *series])
    slopes = []
    for d, F in enumerate(series, 1):
        slopes.append(F * d - sum(a * b for a, b in zip(series, slopes[::-1], strict=False)))
    return [slope / j for j, slope in enumerate(slopes, 1)]
