"""Typed text as sympy objects that never evaluate."""

from typing import Any, Self, cast

from sympy import Basic, Expr, Symbol, sympify
from sympy.core.symbol import Str
from sympy.printing.latex import LatexPrinter
from sympy.printing.printer import Printer

from symnef.families.expectation_nodes import expectation
from symnef.families.family import Family


class Held(Expr):
    """Nothing but its arguments."""

    is_commutative = True

    def __new__(cls, *args: Basic | int, evaluate: bool = False) -> Self:
        return Expr.__new__(cls, *(sympify(x, strict=True) for x in args))


class Call(Held):
    """The name of a function of the language, and its arguments."""

    def _latex(self, printer: LatexPrinter) -> str:
        name, *arguments = self.args
        shown = ", ".join(
            printer._print(x.parts[1] if isinstance(x, AtMean) else x) for x in arguments
        )
        return rf"\operatorname{{{name}}}\left({shown}\right)"


class Abbreviated(Held):
    """A call, as it is shown, and the formula that it stands for."""

    def _latex(self, printer: LatexPrinter) -> str:
        return printer._print(self.args[0])


class AtMean(Held):
    """A family and a mean. As an argument, it stands for the mean and the coefficients of V."""

    @property
    def parts(self) -> tuple[Family, Expr]:
        return cast(tuple[Family, Expr], self.args)


class Binder(Held):
    """A body, the name that is bound in it, and further arguments."""

    @property
    def free_symbols(self) -> set[Basic]:
        body, name, *rest = self.args
        return (body.free_symbols - {name}).union(*(x.free_symbols for x in rest))


class Coefficient(Binder):
    """A polynomial or a power series, its variable, and the power whose coefficient is meant."""


class Recurrence(Binder):
    """The rule, its index, the first values and a place, as in the term `sequence`."""


class Filled(Held):
    """A formula, a tuple of names in it, and a tuple of the values that those have."""

    @property
    def free_symbols(self) -> set[Basic]:
        body, names, values = self.args
        return body.free_symbols - set(names.args) | values.free_symbols


class CertifiedMean(expectation):
    """An expectation with no symbols that is shown to be finite. It is a constant, as pi is."""

    def __new__(cls, *args: Any, **options: object) -> Self:
        return Expr.__new__(cls, *args)

    def _sympystr(self, printer: Printer) -> str:
        return f"expectation({', '.join(map(printer._print, self.args))})"


def call(name: str, *arguments: Basic) -> Call:
    return Call(Str(name), *arguments)


def stand_in(name: str) -> Symbol:
    """A symbol that nobody can type."""
    return Symbol(f"{name}'")
