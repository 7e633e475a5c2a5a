"""The sums c(k, l) of (58), over the compositions of k into l parts, and their bounds."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from math import log2

from flint import arb, fmpq, fmpz, fmpz_poly

from symnef.evaluation.selection import require_used, select
from symnef.exact.balls import decimal
from symnef.functions.sequences import stirling_rows
from symnef.models.arguments import FamilyChoices, Subs
from symnef.render.cell_math import Digits, Listing, Math
from symnef.render.content import Layout
from symnef.render.sheet import Cell, Column, Sheet
from symnef.runtime.limits import require_memory
from symnef.runtime.progress import tracked
from symnef.tables.kind import K, Kind, index_column

_DEFAULT_DIGITS = 6
# Past this order, a column for each l no longer fits on a page.
_WIDEST_GRID = 8

_L, _C = Math("l", r"\ell"), Math("c(k, l)", r"c(k, \ell)")
_SUM = Math("1/(a_1*...*a_l)", r"1/(a_1 \cdots a_\ell)")
_PARTS = Math("a_1 + ... + a_l = k", r"a_1 + \dots + a_\ell = k")
_DEFINITION = ("The sums ", _C, " of ", _SUM, " over the positive integers with ", _PARTS)
_SHARP = Math("l*H(k - 1)**(l - 1)/k", r"\ell H_{k-1}^{\ell-1}/k")
_BOUND = Math("(2*log(e*k))**(l - 1)/k", r"(2 \log(ek))^{\ell-1}/k")


def _rows(order: int) -> Iterator[tuple[int, list[fmpq]]]:
    """k, and c(k, 0), ..., c(k, k), as l!/k! times the Stirling numbers of the first kind."""
    rows = islice(stirling_rows(fmpz_poly([0, 1])), order + 1)
    for k, row in enumerate(tracked(rows, "c", order + 1)):
        falling, entries = fmpz(1), []
        for l in range(k, -1, -1):
            entries.append(fmpq(row[l], falling))
            falling *= l
        yield k, entries[::-1]


def _digits(enclosure: Callable[[], arb], digits: int) -> Digits:
    return Digits(decimal(enclosure, digits))


def _compared(k: int, l: int, value: fmpq, harmonic: fmpq, digits: int) -> list[Digits]:
    """c(k, l), the sharper bound and the paper's, for 1 <= l <= k."""
    return [
        _digits(lambda: arb(value), digits),
        _digits(lambda: l * arb(harmonic) ** (l - 1) / k, digits),
        _digits(lambda: (2 + 2 * arb(k).log()) ** (l - 1) / k, digits),
    ]


def _with_bounds(order: int, digits: int) -> Sheet:
    def computed() -> Iterator[tuple[int, list[fmpq], list[list[Digits]]]]:
        for k, row in _rows(order):
            H = fmpq.harmonic(max(k - 1, 0))
            yield k, row, [_compared(k, l, row[l], H, digits) for l in range(1, k + 1)]

    def rows() -> Iterator[list[Cell]]:
        for k, row, compared in computed():
            yield from ([k, l, row[l], *decimals] for l, decimals in enumerate(compared, 1))

    def records() -> Iterator[dict[str, object]]:
        for k, row, compared in computed():
            keys = enumerate(["decimals", "sharp_bounds", "bounds"])
            lists = {key: [None, *(entry[n] for entry in compared)] for n, key in keys}
            yield {"k": k, "coefficients": row, **lists}

    widest = Digits("0." + "0" * (digits - 1) + "e+100")
    columns = [index_column(K, order), index_column(_L, order), Column(_C)]
    columns += [Column(title, widest=widest) for title in ("decimal", _SHARP, _BOUND)]
    H = Math("H(n) = 1 + 1/2 + ... + 1/n", r"H_n = 1 + 1/2 + \dots + 1/n")
    caption = (_DEFINITION, ", beside two upper bounds, where ", H, ".")
    return Sheet(columns, rows, {"rows": records}, caption)


def build(
    family: FamilyChoices | None,
    order: int,
    subs: Subs | None,
    *,
    bounds: bool = False,
    digits: int | None = None,
) -> Sheet:
    select(family, None)  # c is the same in every family, but a wrong name is still wrong
    require_used(subs, ())
    require_memory(lambda k: 3 * k * (k * log2(k + 1) + 100 + (digits or 0)), order, "order")
    if bounds:
        return _with_bounds(order, digits or _DEFAULT_DIGITS)

    def entries() -> Iterator[tuple[int, Sequence[fmpq | Digits]]]:
        for k, row in _rows(order):
            yield k, [_digits(partial(arb, c), digits) for c in row] if digits else row

    index, heads = index_column(K, order), range(order + 1)
    layouts: dict[str, Layout] = {
        "csv": (
            [index, *(Column(f"c(k, {l})") for l in heads)],
            lambda: ([k, *row, *[0] * (order - k)] for k, row in entries()),
        )
    }
    if order > _WIDEST_GRID or digits:
        title = Math("c(k, 0), ..., c(k, k)", r"c(k, 0), \dots, c(k, k)")
        layouts["latex"] = (
            [index, Column(title)],
            lambda: ([k, Listing(row)] for k, row in entries()),
        )
    return Sheet(
        [index, *(Column((_L, " = ", l) if l == 0 else l, "right") for l in heads)],
        lambda: ([k, *row, *[None] * (order - k)] for k, row in entries()),
        {"rows": lambda: ({"k": k, "coefficients": row} for k, row in entries())},
        (_DEFINITION, "."),
        layouts=layouts,
    )


KINDS = [Kind("c", "the sums c(k, l), or with --bounds beside their bounds", build)]
