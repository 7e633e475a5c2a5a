"""How symnef's sympy functions print."""

from typing import Any

from sympy import Expr
from sympy.printing.pretty.stringpict import prettyForm
from sympy.printing.printer import Printer


def raised(latex: str, exp: str | None) -> str:
    """The LaTeX to the power `exp`, if there is one."""
    return latex if exp is None else f"{latex}^{{{exp}}}"


def applied(printer: Printer, head: str, groups: list[list[Expr]], exp: str | None) -> str:
    """LaTeX for head(a, b; c), `raised` to `exp`."""
    inside = "; ".join(", ".join(map(printer._print, group)) for group in groups)
    return raised(rf"{head}\left({inside}\right)", exp)


def pretty_factor(printer: Any, shown: Expr) -> prettyForm:
    """What a node shows of itself in `pprint`, bracketed inside a larger expression."""
    form = printer._print(shown)
    return form if printer._print_level == 1 else prettyForm(*form.parens())
