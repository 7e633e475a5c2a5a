"""Tables of p_k and tau_k, and of their normalised forms (27) and (31)."""

from collections.abc import Iterator
from functools import partial
from itertools import islice, repeat
from math import factorial
from typing import Literal

from flint import fmpq
from sympy import Expr, Rational, S, Symbol

from symnef.exact.digits import require_numbers
from symnef.exact.polynomials import Scalar
from symnef.families.frames import Frame, require_room
from symnef.language.settings import Setting
from symnef.models.arguments import FamilyChoices, Subs
from symnef.render.cell_math import Difference, Math, OverRoot, Powers, plain
from symnef.render.sheet import Cell, Column, Sheet
from symnef.runtime.errors import SymnefError
from symnef.runtime.progress import tracked
from symnef.tables.kind import (
    K,
    Kind,
    Y,
    about,
    described,
    index_column,
    one_setting,
    rounded,
)
from symnef.tables.normalisers import normalisers

# The recurrence holds a few rows, and a row's text is copied several times on its way out.
_ROWS_HELD = 24

_NAMES = {
    ("p", False): "Monic orthogonal polynomials ",
    ("tau", False): "Translation polynomials ",
    ("p", True): "Orthonormal polynomials ",
    ("tau", True): "Normalised translation polynomials ",
}


def _symbol(name: str, hat: bool) -> Math:
    letter = "p" if name == "p" else r"\tau"
    if hat:
        return Math(f"{name}_hat_k(y)", rf"\widehat{{{letter}}}_k(y)")
    return Math(f"{name}_k(y)", f"{letter}_k(y)")


def _caption(name: str, hat: bool, setting: Setting) -> Cell:
    words = _NAMES[name, hat]
    if name == "p" and not setting.family.is_quadratic:
        words = "Monic polynomials "
    normalisation: Cell = None
    if hat:
        root = Math("sqrt(a_k(v2)*V(mu)**k)", r"\sqrt{a_k(v_2) V(\mu)^k}")
        normalisation = (": the monic ", _symbol(name, False), " divided by ", root)
    elif name == "tau":
        normalisation = ", normalised to be monic"
    return (words, _symbol(name, hat), " of ", described(setting), normalisation, ".")


def _last_degree(frame: Frame, order: int) -> int:
    """The order or, if that is lower, the m of a Binomial(m): beyond it the norm is 0."""
    v = frame.field.express(frame.local_variance[2])
    return min(order, int(-1 / v)) if isinstance(v, Rational) and v.p == -1 else order


def _in_local_terms(frame: Frame) -> tuple[Frame, dict[Symbol, Expr]]:
    """The centered frame in V, V' and v2, and what those are. A cubic V has V'' and V'''."""
    generic, meaning = frame.generic()
    local = [generic.field.express(c) for c in generic.variance.coeffs()]
    named: dict[Symbol, Expr] = {}
    for j, w in enumerate(local):
        if w in meaning:
            is_v2 = j == 2 == len(local) - 1
            symbol, scale = Symbol("v2" if is_v2 else "V" + "'" * j), 1 if is_v2 else factorial(j)
            local[j], named[symbol] = symbol / scale, meaning[w] * scale
    return Frame.at(local, S.Zero), named


def build(
    name: Literal["p", "tau"],
    hat: bool,
    family: FamilyChoices | None,
    order: int,
    subs: Subs | None,
    *,
    centered: bool = False,
    short: bool = False,
    digits: int | None = None,
) -> Sheet:
    setting = one_setting(family, subs)
    require_numbers(digits, setting.family, setting.mean)
    frame, last, notes = setting.family.frame(setting.mean), order, list[Cell]()
    if hat:
        setting.family.require_quadratic(f"{name}-hat")
        if (last := _last_degree(frame, order)) < order:
            notes.append(f"The table ends at degree {last}: polynomials beyond it have norm 0.")
    meaning: dict[Symbol, Expr] = {}
    if short:
        if hat or (centered and name == "tau"):
            raise SymnefError("the short form is for the table p, and for tau in powers of y")
        (frame, meaning), centered = _in_local_terms(frame), name == "p"
        said = [(x, w) for x, w in meaning.items() if str(x) != str(w)]
        pairs = [(", " * bool(n), x, " = ", w) for n, (x, w) in enumerate(said)]
        notes += [("Here ", *pairs, ".")] * bool(pairs)
    centered = centered and setting.mean is not S.Zero
    y = frame.y + frame.mean if centered else frame.y
    base = Difference(Y, setting.mean) if centered else Y
    require_room(frame.rows(name, y), last, _ROWS_HELD, overhead=100)

    def computed() -> Iterator[tuple[int, list[Scalar], Scalar, Scalar]]:
        """The degree, the coefficients, and the scale and radicand that divide them."""
        roots = normalisers(setting, frame) if hat else repeat((1, 1))
        pairs = zip(islice(frame.rows(name, y), last + 1), roots, strict=False)
        for k, (row, (scale, radicand)) in enumerate(tracked(pairs, name, last + 1)):
            if hat and radicand == 1 and isinstance(scale, fmpq):
                row, scale = row / scale, 1
            yield k, row.coeffs(), scale, radicand

    def values(coefficients: list[Scalar], scale: Scalar, radicand: Scalar) -> list[Scalar]:
        if (scale, radicand) != (1, 1):
            coefficients = [OverRoot(c, scale, radicand) for c in coefficients]
        if digits is None:
            return coefficients
        return [rounded(c, digits) for c in coefficients]

    def polynomial(coefficients: list[Scalar], scale: Scalar, radicand: Scalar) -> Cell:
        if digits is not None:
            return Powers(values(coefficients, scale, radicand), base)
        if (scale, radicand) == (1, 1):
            return Powers(coefficients, base)
        return OverRoot(Powers(coefficients, base), scale, radicand)

    variable = f"({plain(base, strict=True)})" if centered else "y"
    index = index_column(K, last)
    grid = (
        [index, *(Column(f"{variable}**{n}") for n in range(last + 1))],
        lambda: ([k, *values(*row), *[0] * (last - k)] for k, *row in computed()),
    )
    payload = {
        **about(setting),
        "variable": Y - setting.mean if centered else Y,
        "rows": lambda: ({"k": k, "coefficients": values(*row)} for k, *row in computed()),
        **({"notes": notes} if notes and not short else {}),
        **({"where": {x.name: w for x, w in meaning.items()}} if short else {}),
    }
    return Sheet(
        [index, Column(_symbol(name, hat))],
        lambda: ([k, polynomial(*row)] for k, *row in computed()),
        payload,
        _caption(name, hat, setting),
        notes,
        layouts={"csv": grid},
    )


KINDS = [
    Kind("p", "the monic orthogonal polynomials", partial(build, "p", False)),
    Kind("tau", "the translation polynomials", partial(build, "tau", False)),
    Kind("p-hat", "the orthonormal polynomials", partial(build, "p", True)),
    Kind("tau-hat", "the translation polynomials, over the norms", partial(build, "tau", True)),
]
