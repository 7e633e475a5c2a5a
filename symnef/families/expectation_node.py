"""An expectation as a sympy object, for what does not reduce."""

from __future__ import annotations

from typing import Any

from sympy import Dummy, Expr, Integral, S, Sum
from sympy.core.function import AppliedUndef
from sympy.core.parameters import global_parameters

from symnef.exact.inputs import variable
from symnef.functions.base import ExactNode, argument


class expectation(ExactNode, Expr):
    """The expectation of an expression over y, in the law of mean mu. The symbol y is bound.

    >>> from sympy.abc import k, mu, y
    >>> from symnef import Poisson
    >>> moment = expectation(Poisson(), y**k, y, mu)
    >>> moment.subs(y, 7).subs(k, 2)
    mu**2 + mu
    """

    is_commutative = True
    args: tuple[Any, ...]  # pyright: ignore[reportIncompatibleMethodOverride]

    def __new__(cls, family: Any, integrand: Any, y: Any, mu: Any, **options: Any) -> Any:
        args = family, argument(integrand), variable(y, "y"), argument(mu)
        if options.get("evaluate", global_parameters.evaluate) and not family.is_Symbol:
            from symnef.families.expectations import reduced

            if (value := reduced(*args)) is not None:
                return value
        return Expr.__new__(cls, *args)

    @property
    def bound_symbols(self) -> list[Any]:
        return [self.args[2]]

    @property
    def free_symbols(self) -> set[Any]:
        family, integrand, y, mu = self.args
        return (integrand.free_symbols - {y}) | family.free_symbols | mu.free_symbols

    @property
    def is_number(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        return not self.free_symbols and not self.atoms(AppliedUndef)

    def doit(self, **hints: Any) -> Any:
        from symnef.families.integration import finite_sum

        args = [x.doit(**hints) for x in self.args] if hints.get("deep", True) else self.args
        value = self.func(*args)
        total = finite_sum(*value.args) if isinstance(value, expectation) else None
        return value if total is None else total

    def _renamed(self) -> expectation:
        """The same with a new bound variable, which nothing that is put in can contain."""
        family, integrand, y, mu = self.args
        fresh = Dummy(y.name, **y.assumptions0)
        return expectation(family, integrand.xreplace({y: fresh}), fresh, mu, evaluate=False)

    def _eval_subs(self, old: Any, new: Any) -> Any:
        family, integrand, y, mu = self.args
        if isinstance(old, AppliedUndef) and y in old.free_symbols:  # g(y) is given a formula
            integrand = integrand._subs(old, new)
        elif not (isinstance(old, Expr) and y in old.free_symbols):
            if isinstance(new, Expr) and y in new.free_symbols and integrand.has(old):
                _, integrand, y, _ = self._renamed().args
            integrand = integrand._subs(old, new)
        args = family._subs(old, new), integrand, y, mu._subs(old, new)
        return self if args == self.args else self.func(*args)

    def _xreplace(self, rule: Any) -> Any:
        """Simultaneous `subs` ends here. Only a plain renaming may touch the bound variable."""
        _, integrand, y, _ = self.args
        images = [S(rule[s]) for s in integrand.free_symbols - {y} if s in rule]
        image = S(rule[y]) if y in rule else y
        clash = not image.is_Symbol or any(image in x.free_symbols for x in images)
        clash = clash or (image != y and image in integrand.free_symbols)
        node = self._renamed() if clash and self not in rule else self
        return Expr._xreplace(node, rule)

    def _eval_derivative(self, s: Any) -> Any:
        family, integrand, y, mu = self.args
        if s in family.free_symbols:
            return None
        if y in {s} | mu.free_symbols | family.free_symbols:
            _, integrand, y, _ = self._renamed().args
        # The likelihood's derivative in the mean is (y - mu)/V times itself.
        score = mu.diff(s) * (y - mu) / family.variance(mu) if mu.has(s) else S.Zero
        return self.func(family, integrand.diff(s) + integrand * score, y, mu)

    def _eval_evalf(self, prec: int) -> Any:
        from symnef.families.integration import integrate_numerically

        value = self._evaluated_float(prec)
        return (
            integrate_numerically(prec, *self.args) if value is None and self.is_number else value
        )

    def _eval_nseries(self, x: Any, n: Any, logx: Any, cdir: Any = 0) -> Any:
        return self._taylor_series(x, n)

    def _eval_rewrite(self, rule: Any, args: Any, **hints: Any) -> Any:
        from symnef.families.integration import over_support

        return over_support(*args) if rule in (Integral, Sum) else None

    def _latex(self, printer: Any) -> str:
        _, integrand, y, mu = map(printer._print, self.args)
        return rf"\mathbb{{E}}_{{{y} \sim \widetilde{{\rho}}_{{{mu}}}}}\left[{integrand}\right]"
