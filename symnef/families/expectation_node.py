"""An expectation as a sympy object, for what does not reduce."""

from __future__ import annotations

from typing import Any

from flint import acb, ctx
from sympy import Add, Dummy, Expr, Integral, Order, Piecewise, PoleError, S, Sum, factorial
from sympy.core.function import AppliedUndef
from sympy.core.parameters import global_parameters

from symnef.exact.ball_table import NAN
from symnef.exact.inputs import variable
from symnef.families.cases import density
from symnef.families.supports import require_covering
from symnef.functions.base import ExactNode, argument
from symnef.functions.binders import Binder, bound_piecewise

# A search for the sign of a number that holds an expectation stops at this precision.
_MAX_INNER_BITS = 1024
_MAX_LEADING_ORDER = 8


class OverLaw(ExactNode, Binder):
    """What an expectation and its derivatives share."""

    is_commutative = True

    @property
    def is_number(self: Any) -> bool:
        return not self.free_symbols and not self.atoms(AppliedUndef)

    def series(self: Any, *args: Any, **options: Any) -> Any:
        """As in sympy, but the node stays as it is where it is not shown to be smooth."""
        try:
            return Expr.series(self, *args, **options)
        except PoleError:
            return self

    def _eval_as_leading_term(self: Any, x: Any, logx: Any, cdir: Any) -> Any:
        for n in range(1, _MAX_LEADING_ORDER + 1):
            if (terms := self._eval_nseries(x, n, logx, cdir).removeO()) != 0:
                # sympy takes whatever does not cancel for non-zero, and so would an expectation.
                if terms.atoms(OverLaw):
                    break
                return terms.as_leading_term(x, logx=logx, cdir=cdir)
        raise PoleError(f"the leading term of {self} at {x} = 0 has no closed form")

    def _enclosure(self) -> acb:
        return NAN if ctx.prec > _MAX_INNER_BITS else super()._enclosure()

    def _converges(self) -> bool:
        # As everywhere in sympy, an undefined function stands for one that has a value.
        return self.has(AppliedUndef) or (self.is_number and self._eval_evalf(1) is not None)


class expectation(OverLaw):
    """The expectation of an expression over y, in the law of mean mu. The symbol y is bound.

    >>> from sympy.abc import k, mu, y
    >>> from symnef import Poisson
    >>> moment = expectation(Poisson(), y**k, y, mu)
    >>> moment.subs(y, 7).subs(k, 2)
    mu**2 + mu
    """

    args: tuple[Any, ...]  # pyright: ignore[reportIncompatibleMethodOverride]

    def __new__(cls, family: Any, integrand: Any, y: Any, mu: Any, **options: Any) -> Any:
        args = family, argument(integrand), variable(y, "y"), argument(mu)
        if options.get("evaluate", global_parameters.evaluate):
            from symnef.families.expectations import reduced
            from symnef.families.germs import sifted

            require_covering(family, *args[2:])
            _, integrand, y, mu = args = _on_support(*_opened(*args))
            for rule in (reduced, sifted):
                if (value := rule(*args)) is not None:
                    return value
            args = family, integrand.replace(Piecewise, bound_piecewise), y, mu
        return Expr.__new__(cls, *args)

    @property
    def parts(self) -> tuple[Any, ...]:
        """The family, the integrand, y and the mean: `args`, with each `Piecewise` restored."""
        return _opened(*self.args)

    @property
    def bound_symbols(self) -> list[Any]:
        return [self.args[2]]

    @property
    def free_symbols(self) -> set[Any]:
        family, integrand, y, mu = self.args
        return (integrand.free_symbols - {y}) | family.free_symbols | mu.free_symbols

    def doit(self, **hints: Any) -> Any:
        from symnef.families.integration import finite_sum

        args = [x.doit(**hints) for x in self.args] if hints.get("deep", True) else self.args
        value = self.func(*args)
        total = finite_sum(*value.parts) if isinstance(value, expectation) else None
        return value if total is None else total

    def _converges(self) -> bool:
        from symnef.families.germs import germ

        return germ(self, {}, {}) is not None or super()._converges()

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
        clash = clash or image.assumptions0 != y.assumptions0
        # Nor may a formula in it be given a name, as `integrate` would do to exp(t*y).
        formulas = (x for x in integrand.atoms(Expr) - integrand.atoms(AppliedUndef) if x.args)
        named = (x for x in formulas if x in rule and y in x.free_symbols)
        clash = clash or any(y not in S(rule[x]).free_symbols for x in named)
        node = self._renamed() if clash and self not in rule else self
        return Expr._xreplace(node, rule)

    def _eval_derivative(self, s: Any) -> Any:
        from symnef.families.expectation_derivatives import derivative_of

        return derivative_of(self, s) if s in self.free_symbols else S.Zero

    def _eval_evalf(self, prec: int) -> Any:
        from symnef.families.integration import integrate_numerically

        value = self._evaluated_float(prec)
        return (
            integrate_numerically(prec, *self.parts) if value is None and self.is_number else value
        )

    def _eval_nseries(self, x: Any, n: Any, logx: Any, cdir: Any = 0) -> Any:
        from symnef.families.germs import germ

        if x not in self.free_symbols:
            return self
        s, count = Dummy("s", real=True), max(0, int(S(n).ceiling()))
        node, point = self.subs(x, s), {s: S.Zero}
        if not isinstance(node, expectation):
            return node.subs(s, x).nseries(x, n=n, logx=logx, cdir=cdir)
        if (found := germ(node, point, {s: count})) is None:
            raise PoleError(f"{self} is not shown to be smooth at {x} = 0")
        terms = []
        for j in range(count):
            found = found.diff(s) if j else found
            terms.append(_without_zeros(found.value(point)) * x**j / factorial(j))
        return Add(*terms) + Order(x**count, x)

    def _eval_rewrite(self, rule: Any, args: Any, **hints: Any) -> Any:
        from symnef.families.integration import over_support

        return over_support(*_opened(*args)) if rule in (Integral, Sum) else None

    def _latex(self, printer: Any) -> str:
        _, integrand, y, mu = map(printer._print, self.args)
        return rf"\mathbb{{E}}_{{{y} \sim \widetilde{{\rho}}_{{{mu}}}}}\left[{integrand}\right]"


def _opened(family: Any, integrand: Any, y: Any, mu: Any) -> tuple[Any, ...]:
    return family, integrand.replace(bound_piecewise, Piecewise), y, mu


def _on_support(family: Any, integrand: Any, y: Any, mu: Any) -> tuple[Any, ...]:
    """With its formula for each density of y whose support is that of the law."""
    nodes = (x for x in integrand.atoms(density) if x.args[1] == y and family.is_basic)
    rule = {x: x.doit(deep=False) for x in nodes if x.args[0].support == family.support}
    return family, integrand.xreplace(rule), y, mu


def _without_zeros(coefficient: Any) -> Any:
    """Adds up each finite support, and drops each expectation that is shown to be 0."""
    coefficient = coefficient.xreplace(
        {x: x.doit(deep=False) for x in coefficient.atoms(expectation) if x.is_number}
    )
    held = (x for x in coefficient.atoms(expectation) if x.is_number)
    return coefficient.xreplace({x: S.Zero for x in held if x._eval_evalf(1) is S.Zero})
