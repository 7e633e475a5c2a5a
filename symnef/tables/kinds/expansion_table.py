"""A polynomial's coefficients in the basis p_k: linearisation and connection coefficients."""

from dataclasses import dataclass

from sympy import Basic, Expr

from symnef.evaluation.selection import read_values
from symnef.exact.digits import require_numbers
from symnef.exact.inputs import exact
from symnef.families.family import MEAN
from symnef.language.settings import setting_of, symbols_of
from symnef.models.arguments import FamilyChoices, Subs
from symnef.render.cell_math import Math, plain, written
from symnef.render.notation import CellMath, Notation
from symnef.render.sheet import Sheet
from symnef.runtime.errors import SymnefError
from symnef.tables.kind import (
    K,
    Kind,
    Y,
    about,
    assigned,
    described,
    one_setting,
    only,
    values_sheet,
)

# A longer expression would fill the caption, which cannot break across pages.
_LONGEST_IN_CAPTION = 300


@dataclass(frozen=True)
class _AsTyped(CellMath):
    """The user's own text, and in LaTeX the mathematics that it was read as."""

    text: str
    expression: Basic

    def write(self, notation: Notation) -> str:
        return notation.choose(self.text, written(_tidied(self.expression), notation))


def _tidied(node: Basic) -> Basic:
    """A parsed expression with its arithmetic done, and p_k and other functions left standing."""
    return (
        node.func(*map(_tidied, node.args)) if node.is_Add or node.is_Mul or node.is_Pow else node
    )


def build(
    family: FamilyChoices | None,
    _order: int,
    subs: Subs | None,
    *,
    expression: Expr | str,
    digits: int | None = None,
) -> Sheet:
    # Every table loads this module, and only this kind needs the checker.
    from symnef.checker.value_api import exact_value
    from symnef.language.statements import Typed

    values = read_values(subs)
    if Y.name in values:
        raise SymnefError("y is the variable of the expansion, so it takes no value")
    setting = one_setting(family, subs, values)  # exact_value refuses names that nothing uses
    value = exact_value(expression, only(family), subs=subs)
    # Symbols of one name are one symbol, whatever their assumptions.
    own = {s.name: s for s in symbols_of(setting.family) | symbols_of(setting.mean)}
    own = {Y.name: Y, MEAN.name: setting.mean} | own
    value = value.xreplace({s: own.get(s.name, s) for s in symbols_of(value)})
    coefficients = setting.family.p_coefficients(value, Y, setting.mean)
    require_numbers(digits, *coefficients)

    shown = expression.strip() if isinstance(expression, str) else exact(expression, "expression")
    if len(plain(shown)) > _LONGEST_IN_CAPTION:
        shown = "the polynomial"
    elif isinstance(shown, str):
        shown = _AsTyped(
            shown, Typed.parse(shown, set(values), False).expression(setting.family).claim.left
        )
    p = Math("p_k(y)", "p_k(y)")
    others = assigned(values, values.keys() - setting_of(only(family)).names)
    basis = (" in the monic basis ", p, " of ", described(setting))
    caption = ("Coefficients of ", shown, basis, others, ".")
    facts = {**about(setting), "coefficients": coefficients}
    titles = [K, ("coefficient of ", p)]
    return values_sheet(titles, lambda: coefficients, len(coefficients) - 1, digits, caption, facts)


KINDS = [
    Kind("expansion", 'coefficients in the basis p_k, as in: expansion "y^3"', build, "expression")
]
