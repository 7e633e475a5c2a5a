"""The formula of an expectation with the range in which it is finite."""

from typing import Any, cast

import sympy
from sympy import And, Basic, Expr, PoleError, ordered

from symnef.functions.binders import Binder
from symnef.runtime.errors import SymnefError


class Piecewise(Binder, sympy.Piecewise):
    """One case on an open range. Series and limits are taken inside that only.

    sympy's own has no leading term, and so gives 0 for the series of its logarithm. This one
    keeps the name, by which the printers know it.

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

    def _near_zero(self, x: Expr) -> Expr:
        if not all(margin.subs(x, 0).is_positive for margin in self.margins):
            raise PoleError(f"{self} is not shown to be finite near {x} = 0")
        return cast(Expr, self.args[0].args[0])

    def _eval_nseries(self, x: Expr, n: int, logx: Expr | None, cdir: int = 0) -> Any:
        return self._near_zero(x).nseries(x, n=n, logx=logx, cdir=cdir) if self.has(x) else self

    def _eval_as_leading_term(self, x: Expr, logx: Expr | None, cdir: int) -> Any:
        return self._near_zero(x).as_leading_term(x, logx=logx, cdir=cdir) if self.has(x) else self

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
