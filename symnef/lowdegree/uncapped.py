"""The entrywise and the untruncated norm, exactly or to some digits."""

from typing import Any

from sympy import oo

from symnef.exact.balls import decimal
from symnef.exact.digits import checked_digits, digits_of, require_numbers
from symnef.exact.fields import cancels
from symnef.lowdegree import norms
from symnef.lowdegree.channels import Channel
from symnef.lowdegree.finite import Product, require_kin, where_positive
from symnef.lowdegree.spiked import Spiked
from symnef.runtime.limits import whole_number

MAX_ENTRYWISE_DEGREE = 2000
MAX_SYMBOLIC_ENTRYWISE_DEGREE = 100


def checked_entrywise(degree: Any, is_symbolic: bool) -> int | None:
    """An entrywise degree within its limit, or None."""
    if degree is None:
        return None
    if is_symbolic:
        name = "the entrywise degree, while symbols are unset,"
        return whole_number(degree, name, most=MAX_SYMBOLIC_ENTRYWISE_DEGREE)
    return whole_number(degree, "the entrywise degree", most=MAX_ENTRYWISE_DEGREE)


def _prepared(model: Spiked, entrywise_degree: Any) -> tuple[int | None, bool]:
    """The degree, and whether it admits a polynomial of norm 0."""
    degree = checked_entrywise(entrywise_degree, bool(model.free_symbols))
    if degree is None:
        require_kin(model, "without a total or an entrywise degree, the norm (Theorem 3.11)")
    return degree, degree is not None and Channel(model, degree).has_null_polynomials


def exact(model: Spiked, entrywise_degree: Any) -> Any:
    """The squared norm at an entrywise degree or, for None, untruncated."""
    degree, is_degenerate = _prepared(model, entrywise_degree)
    if is_degenerate and norms.up_to_degree(model, min(degree or 0, 1 - 2 / model.family.v2)) is oo:
        return oo
    value = Product(model, degree).exact()
    if is_degenerate and not cancels(value - Product(model, degree, null_weight=1).exact()):
        return oo
    return value


def product_digits(product: Product, digits: Any) -> str:
    """The value of a product to certified digits."""
    digits = checked_digits(digits, product.model)
    return "oo" if where_positive(product.gaps(), int) is oo else decimal(product.ball, digits)


def to_digits(model: Spiked, entrywise_degree: Any, digits: Any) -> str:
    """The same to certified digits, which do not need the exact value."""
    require_numbers(digits, model)
    degree, is_degenerate = _prepared(model, entrywise_degree)
    if is_degenerate:
        return digits_of(exact(model, degree), digits)
    return product_digits(Product(model, degree), digits)
