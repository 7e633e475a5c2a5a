"""Results in factors, as a person would write them."""

from collections.abc import Iterable

from sympy import Add, Expr, Mul, S

from symnef.exact import factoring
from symnef.exact.fields import Field
from symnef.exact.operands import operands
from symnef.exact.polynomials import Scalar
from symnef.exact.to_sympy import rational


def product(factors: Iterable[Expr]) -> Expr:
    """The product, with no number multiplied into a sum, and -(mu - 1) turned into 1 - mu.

    >>> from sympy import Symbol
    >>> mu = Symbol("mu")
    >>> product([S(-2), mu - 1])
    2*(1 - mu)
    """
    parts = [factor.as_coeff_Mul() for factor in factors]
    number = Mul(*(number for number, _ in parts))
    more, rest = Mul(*(rest for _, rest in parts)).as_coeff_Mul()
    number *= more
    if number.is_negative:
        others: list[Expr] = list(Mul.make_args(rest))
        for place, (base, power) in enumerate(other.as_base_exp() for other in others):
            if (
                isinstance(base, Add)
                and power.is_odd
                and any(t.as_coeff_Mul()[0] < 0 for t in operands(base))
            ):
                others[place] = (-base) ** power
                number, rest = -number, Mul(*others)
                break
    if isinstance(rest, Add) and not rest.is_number and abs(number) not in (S.Zero, S.One):
        return Mul(number, rest, evaluate=False)
    return number * rest


def in_factors(field: Field, value: Scalar) -> Expr:
    """A scalar in factors, irreducible unless they are long. 2 + 2 sqrt(2) is left as a sum."""
    if field.is_rational or (
        all(generator.is_number for generator in field.generators) and value.denominator.is_one()
    ):
        return field.express(value)
    if not value:
        return S.Zero
    written = []
    for polynomial, sign in ((value.numerator, 1), (value.denominator, -1)):
        content, pieces = factoring.factors(polynomial)
        written.append(rational(content) ** sign)
        written += [field.express(field.element(piece)) ** (sign * n) for piece, n in pieces]
    return product(written)


def readable(field: Field, value: Scalar) -> Expr:
    """The same, unless factoring would do no more than take one symbol out of a polynomial."""
    factored = in_factors(field, value)
    if factored.is_Mul and len(factored.args) == 2:
        first, second = factored.args
        if first.is_Symbol and second.is_Add:
            return field.express(value)
    return factored


def tidy(value: Expr) -> Expr:
    """The value over one denominator, in factors."""
    field = Field([value])
    return in_factors(field, field.convert(value))
