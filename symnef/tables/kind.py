"""What a kind of table is, and what the kinds share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sympy import Expr, Symbol

from symnef.evaluation.selection import select
from symnef.exact.digits import digits_of
from symnef.families.basic import TABLE_1
from symnef.families.family import MEAN, Affine
from symnef.language.settings import NAMED, Setting, names_in
from symnef.models.arguments import FamilyChoice, FamilyChoices, Subs
from symnef.render.cell_math import Digits, Math, expressed
from symnef.render.content import Mathematics
from symnef.render.sheet import Cell, Column, Sheet
from symnef.runtime.errors import SymnefError

Y, K = Symbol("y"), Symbol("k")


@dataclass(frozen=True)
class Kind:
    """A name on the command line, a line that says what it lists, and its sheet.

    `build(family, order, subs, ...)` takes the kind's own options as keywords. `argument` names
    the option that follows the kind on the command line.
    """

    name: str
    summary: str
    build: Callable[..., Sheet]
    argument: str | None = None


def only(family: FamilyChoices | None) -> FamilyChoice | None:
    """The family, given alone or in a list, of a table that takes at most one."""
    if isinstance(family, str) or not isinstance(family, Sequence):
        return family
    if len(family) > 1:
        raise SymnefError("this table takes one family; give one --family or --variance")
    return family[0] if family else None


def one_setting(
    family: FamilyChoices | None, subs: Subs | None, other_names: Iterable[str] = ()
) -> Setting:
    """The family, at its mean, of a table that needs exactly one."""
    if (family := only(family)) is None:
        raise SymnefError(f"this table needs a family; give --family, one of {', '.join(NAMED)}")
    (setting,) = select(family, subs, set(other_names)).settings
    require_free(setting, Y)
    return setting


def require_free(setting: Setting, *variables: Symbol) -> None:
    """Refuse a mean or a parameter that uses the name of one of the table's variables."""
    for name in names_in(*variables) & names_in(setting.family, setting.mean):
        raise SymnefError(f"{name} is a variable of this table; use another name in the values")


def described(setting: Setting) -> Cell:
    """Words for a caption: the family, the parameters that are set, V and the mean."""
    family, values = setting.family, []
    if isinstance(family, TABLE_1):
        pairs = zip(type(family)().args, family.args, strict=True)
        values = [(name, " = ", value, ", ") for name, value in pairs if name != value]
    title = "transformed " + family.base.title if isinstance(family, Affine) else family.title
    x = Symbol("x") if MEAN in family.free_symbols else MEAN
    V = (Math(f"V({x})", r"V(\mu)" if x == MEAN else "V(x)"), " = ", family.variance(x))
    mean = MEAN if setting.mean == MEAN else (MEAN, " = ", setting.mean)
    return (f"the {title} family with ", *values, V, ", at the mean ", mean)


def assigned(values: Mapping[str, Expr], names: Iterable[str]) -> Cell:
    """Words for a caption: a comma and `name = value` for each of these names that has a value."""
    return tuple(
        (", ", Symbol(name), " = ", values[name]) for name in sorted(values.keys() & names)
    )


def about(setting: Setting) -> dict[str, object]:
    """The same for JSON."""
    variance = setting.family.variance(setting.mean)
    return {"family": setting.name, "mean": setting.mean, "variance": variance}


def index_column(title: Cell, last: int) -> Column:
    """The first column, which counts up to `last`."""
    return Column(title, "right", widest=last)


def rounded(value: Mathematics, digits: int) -> Cell:
    """A FLINT scalar or a sympy number to `digits` certified significant digits."""
    number = expressed(value)
    if number.is_infinite:
        return number
    return Digits(digits_of(number, digits))


def values_sheet(
    titles: Sequence[Cell],
    values: Callable[[], Iterable[Mathematics]],
    last: int,
    digits: int | None,
    caption: Cell,
    facts: dict[str, object],
    notes: Sequence[Cell] = (),
) -> Sheet:
    """One value for each index from 0 to `last`, with its decimal if `digits` is given.

    `titles` head the index and the value.
    """
    columns = [index_column(titles[0], last), Column(titles[1])]
    if digits is not None:
        columns.append(Column("decimal", widest=Digits("-0." + "0" * digits + "e-100")))

    def records() -> Iterator[dict[str, Cell]]:
        for k, value in enumerate(values()):
            decimal = {} if digits is None else {"decimal": rounded(value, digits)}
            yield {"k": k, "value": value, **decimal}

    def rows() -> Iterator[list[Cell]]:
        return (list(record.values()) for record in records())

    return Sheet(columns, rows, {**facts, "rows": records}, caption, notes)
