"""An expression as a polynomial in one of its symbols, on FLINT."""

from collections import defaultdict
from collections.abc import Sequence
from math import comb, prod
from typing import Any

from symnef.exact.fields import Field
from symnef.exact.polynomials import Scalar
from symnef.exact.quotients import Quotient
from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import require_memory, whole_number

_BYTES_PER_TERM = 64


def _extent(node: Any, known: dict[Any, Any]) -> tuple[dict[Any, int], int, int]:
    """Bounds, once `node` is multiplied out, on each degree, the terms and a coefficient's bits."""
    if node.is_Rational:
        return {}, 1, node.p.bit_length() + node.q.bit_length()
    if node in known:
        return known[node]
    if node.is_Pow and node.exp.is_Integer:
        (degrees, terms, bits), n = _extent(node.base, known), abs(node.exp.p)
        whole_number(n, "an exponent")
        degrees = {x: degree * n for x, degree in degrees.items()}
        terms, bits = comb(n + terms - 1, n), n * (bits + terms.bit_length())
    elif node.is_Add or node.is_Mul:
        parts, degrees = [_extent(argument, known) for argument in node.args], defaultdict(int)
        for x, degree in (pair for part in parts for pair in part[0].items()):
            degrees[x] = degrees[x] + degree if node.is_Mul else max(degrees[x], degree)
        terms = (prod if node.is_Mul else sum)(part[1] for part in parts)
        bits = (sum if node.is_Mul else max)(part[2] for part in parts)
    elif node.is_Atom and node.is_number and not node.is_finite:
        raise SymnefError(f"the expression must be finite, but contains {node}")
    else:
        degrees, terms, bits = {node: 1}, 1, 0
    known[node] = degrees, min(terms, prod(degree + 1 for degree in degrees.values())), bits
    return known[node]


def split(
    expression: Any, y: Any, others: Sequence[Any]
) -> tuple[Field, dict[tuple[Any, ...], list[Scalar]]] | None:
    """A field that holds `others`, and the expression as a sum of polynomials in y times products.

    A key lists the other factors that depend on y, each with its exponent. Its value is the
    coefficients, lowest power first. None if y occurs in a denominator.

    >>> from sympy import sin
    >>> from sympy.abc import y
    >>> split((y + 2) * sin(y) ** 2 + 3, y, [])[1]
    {((sin(y), 2),): [2, 1], (): [3]}
    """
    degrees, terms, bits = _extent(expression, {})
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
    groups: dict[Any, dict[int, dict[Any, Any]]] = defaultdict(lambda: defaultdict(dict))
    place_of_y = generators.index(y)
    opaque = [place for place in moving if place != place_of_y]
    for exponents, coefficient in value.numerator.terms():
        key = tuple((generators[n], int(exponents[n])) for n in opaque if exponents[n])
        rest = tuple(0 if n in moving else e for n, e in enumerate(exponents))
        groups[key][int(exponents[place_of_y])][rest] = coefficient
    rational = len(moving) == len(generators)

    def scalar(part: dict[Any, Any]) -> Scalar:
        if rational:
            return sum(part.values(), plain.zero)
        return Quotient.cancelled(field, field.context.from_dict(part), value.denominator)

    plain = Field()
    return plain if rational else field, {
        key: [scalar(powers[n]) for n in range(max(powers) + 1)] for key, powers in groups.items()
    }
