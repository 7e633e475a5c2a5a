"""An expression as a polynomial in one of its symbols, on FLINT."""

from collections import defaultdict
from collections.abc import Sequence

from flint import fmpq
from sympy import Expr

from symnef.exact.extents import extent
from symnef.exact.fields import Field
from symnef.exact.polynomials import Scalar
from symnef.exact.quotients import Quotient
from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import require_memory, whole_number

Powers = tuple[tuple[Expr, int], ...]

_BYTES_PER_TERM = 64


def split(
    expression: Expr, y: Expr, others: Sequence[Expr]
) -> tuple[Field, dict[Powers, list[Scalar]]] | None:
    """A field that holds `others`, and the expression as a sum of polynomials in y times products.

    A key lists the other factors that depend on y, each with its exponent. Its value is the
    coefficients, lowest power first. None if y occurs in a denominator.

    >>> from sympy import sin
    >>> from sympy.abc import y
    >>> split((y + 2) * sin(y) ** 2 + 3, y, [])[1]
    {((sin(y), 2),): [2, 1], (): [3]}
    """
    degrees, terms, bits = extent(expression)
    whole_number(degrees.get(y, 0), f"the degree in {y}")
    require_memory(lambda count: count * 4 * (_BYTES_PER_TERM + bits // 8), terms, "term count")
    try:
        field = Field([expression, y, *others])
        value, generators = field.convert(expression), field.generators
    except ZeroDivisionError:
        raise SymnefError(f"{expression} divides by 0") from None
    moving = [place for place, x in enumerate(generators) if y in x.free_symbols]
    if any(value.denominator.degrees()[place] > 0 for place in moving):
        return None
    groups: dict[Powers, dict[int, dict[tuple[int, ...], fmpq]]] = defaultdict(
        lambda: defaultdict(dict)
    )
    place_of_y = generators.index(y)
    opaque = [place for place in moving if place != place_of_y]
    for exponents, coefficient in value.numerator.terms():
        key = tuple((generators[n], int(exponents[n])) for n in opaque if exponents[n])
        rest = tuple(0 if n in moving else e for n, e in enumerate(exponents))
        groups[key][int(exponents[place_of_y])][rest] = coefficient
    rational = len(moving) == len(generators)

    def scalar(part: dict[tuple[int, ...], fmpq]) -> Scalar:
        if rational:
            return sum(part.values(), plain.zero)
        return Quotient.cancelled(field, field.context.from_dict(part), value.denominator)

    plain = Field()
    return plain if rational else field, {
        key: [scalar(powers[n]) for n in range(max(powers) + 1)] for key, powers in groups.items()
    }
