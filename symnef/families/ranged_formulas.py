"""The formula of an expectation with the range in which it is finite."""

from typing import Any

import sympy
from sympy import And, Basic, Expr, ordered

from symnef.functions import cases
from symnef.runtime.errors import SymnefError


class Piecewise(cases.Piecewise):
    """One case on an open range. It keeps sympy's name, by which the printers know it.

    >>> from sympy import log
    >>> from sympy.abc import t
    >>> log(Piecewise((1 / (1 - t), t < 1))).series(t, 0, 3)
    t + t**2/2 + O(t**3)
    """

    @property
    def margins(self) -> list[Expr]:
        """What is positive on the range."""
        parts: Any = And.make_args(self.args[0].args[1])
        return [part.gts - part.lts for part in ordered(parts)]

    def _eval_subs(self, old: Basic, new: Basic) -> Any:
        try:
            return super()._eval_subs(old, new)
        except TypeError:
            raise SymnefError(
                f"the range of this formula is for real values, but {old} = {new}; "
                "put that value in before you take the expectation"
            ) from None


def ranged(value: Expr) -> Expr:
    """The same value, as this module's `Piecewise` if it is one case on an open range."""
    if isinstance(value, sympy.Piecewise) and len(value.args) == 1:
        parts = And.make_args(value.args[0].args[1])
        if all(isinstance(part, sympy.Lt | sympy.Gt) for part in parts):
            return Piecewise(*value.args)
    return value
