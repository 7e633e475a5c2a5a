"""A family's polynomials and expectations as sympy objects. The family is the first argument.

    p(family, k, y, mu)    tau(...)    p_hat(...)    tau_hat(...)    expectation(family, q, y, mu)

Each takes `evaluate=False`. The members of `Family` build them, after checking the mean.
`cse` puts a symbol for a family that occurs twice; the node then waits for the family.
"""

from __future__ import annotations

from typing import Any, ClassVar

from sympy import Basic, Dummy, Expr, Integral, S, Sum
from sympy.core.function import AppliedUndef
from sympy.core.parameters import global_parameters

from symnef.exact.inputs import variable
from symnef.families import values
from symnef.families.frames import Frame, Kind
from symnef.functions.base import ExactNode, IndexedPolynomial, applied, argument, index


class FamilyPolynomial(IndexedPolynomial):
    """What p, tau and their normalised forms share."""

    nargs = 4
    leading_objects = 1
    sequence: ClassVar[Kind]
    head: ClassVar[str]

    @classmethod
    def eval(cls, *args: Any) -> Any:
        return None if args[0].is_Symbol else super().eval(*args)

    @classmethod
    def _numbers(cls, *args: Any) -> tuple[Any, ...]:
        family, *rest = args
        return args if family.is_Symbol else (*family.variance_coefficients, *rest)

    @classmethod
    def _expanded(cls, *args: Any) -> Any:
        family, k, y, mu = args
        return values.expanded_row(family, cls.sequence, k.p, y, mu)

    @classmethod
    def _ball(cls, field: Any, *args: Any) -> Any:
        family, k, y, mu = args
        frame = Frame.over(field, family.variance_coefficients, mu)
        return frame.row(cls.sequence, k.p, field.convert(y))

    def _eval_is_extended_real(self) -> bool | None:
        family, _, y, mu = self.args
        return all(x.is_real for x in self._numbers(family, y, mu)) or None

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        _, k, y, mu = self.args
        return applied(printer, f"{self.head}_{{{printer._print(k)}}}", [[y], [mu]], exp)


class p(FamilyPolynomial):
    """The monic polynomial p_k(y; mu) of (25).

    >>> from sympy.abc import k, y
    >>> from symnef import Poisson
    >>> p(Poisson(), k, y, 1).subs(k, 2)
    y**2 - 3*y + 1
    """

    sequence = "p"
    head = "p"

    def _closed_derivative(self, slot: int) -> Any:
        family, k, y, mu = self.args
        last = len(self._slots()) - 1
        if slot == last and family.is_quadratic:
            # Rodrigues' formula (25), less the three-term recurrence.
            return -k * (1 + (k - 1) * family.v2) * p(family, k - 1, y, mu)
        if slot == last - 1 and not any(family.variance_coefficients[1:]):
            return k * p(family, k - 1, y, mu)
        return None

    def _eval_rewrite_as_classical(self, *args: Any, **hints: Any) -> Any:
        from symnef.families.bridges import classical_form

        return classical_form(*args)


class tau(FamilyPolynomial):
    """The translation polynomial tau_k(y; mu) of Definition 3.6.

    >>> from sympy.abc import k, y
    >>> from symnef import Poisson
    >>> tau(Poisson(), k, y, 1).subs(k, 2)
    y**2 - y
    """

    sequence = "tau"
    head = r"\tau"


class _Normalised(FamilyPolynomial):
    monic: ClassVar[type[FamilyPolynomial]]

    @classmethod
    def eval(cls, *args: Any) -> Any:
        family, k, _, mu = args
        if family.is_Symbol:
            return None
        family.require_quadratic(cls.__name__)
        degree = index(k)
        if degree is None or degree < 0:
            return None if degree is None else S.Zero
        return values.inverse_norm(family, k, mu) * cls.monic(*args)

    def doit(self, **hints: Any) -> Any:
        value = Basic.doit(self, **hints)
        value = value.func(*value.args) if isinstance(value, _Normalised) else value
        held = value.is_number and not isinstance(value, _Normalised)
        return value.doit(**hints) if held else value

    def _eval_evalf(self, prec: int) -> Any:
        return self._evaluated_float(prec)

    def _eval_is_extended_real(self) -> None:
        return None

    def _eval_expand_func(self, **hints: Any) -> Any:
        family, k, _, mu = self.args
        return values.inverse_norm(family, k, mu) * self.monic(*self.args)

    def _eval_rewrite_as_classical(self, *args: Any, **hints: Any) -> Any:
        return self._eval_expand_func().rewrite("classical") if self.monic is p else None


class p_hat(_Normalised):
    """p_k over its norm, by (27).

    >>> from sympy.abc import y
    >>> from symnef import Poisson
    >>> p_hat(Poisson(), 1, y, 4)
    y/2 - 2
    """

    sequence = "p"
    head = r"\widehat{p}"
    monic = p


class tau_hat(_Normalised):
    """tau_k over the norm of p_k, by (31).

    >>> from sympy.abc import y
    >>> from symnef import HyperbolicSecant
    >>> tau_hat(HyperbolicSecant(1), 3, y, 0)
    y**3/6 - y/3
    """

    sequence = "tau"
    head = r"\widehat{\tau}"
    monic = tau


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
