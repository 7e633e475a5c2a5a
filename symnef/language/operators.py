"""What the language has and sympy lacks, as unevaluated sympy objects."""

from typing import Any

from flint import fmpz
from sympy import Expr, Function, Integer, sympify


class Coefficient(Expr):
    """The coefficient of variable^power in a polynomial or a power series."""

    is_commutative = True

    def __new__(cls, series: Any, variable: Any, power: Any) -> Any:
        return Expr.__new__(cls, series, variable, sympify(power, strict=True))

    @property
    def free_symbols(self) -> set[Any]:
        series, variable, power = self.args
        return series.free_symbols - {variable} | power.free_symbols


class stirling1(Function):
    """The number of permutations of n things that have k cycles."""

    @classmethod
    def eval(cls, *args: Any) -> Any:
        return _stirling(fmpz.stirling_s1, *args)


class stirling2(Function):
    """The number of partitions of n things into k blocks."""

    @classmethod
    def eval(cls, *args: Any) -> Any:
        return _stirling(fmpz.stirling_s2, *args)


def _stirling(count: Any, n: Any, k: Any) -> Any:
    if n.is_Integer and k.is_Integer and n >= 0:
        return Integer(abs(int(count(n.p, k.p))) if 0 <= k <= n else 0)
    return None


class norm(Function):
    """A model's squared norm up to a degree."""


class part(Function):
    """The part of one degree of a model's squared norm."""
