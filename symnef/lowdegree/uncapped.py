"""The entrywise and the untruncated norm, exactly or to some digits."""

from sympy import Expr, oo

from symnef.exact.balls import decimal
from symnef.exact.constraints import Constraint
from symnef.exact.digits import checked_digits, digits_of, require_numbers
from symnef.exact.sign_sets import NONZERO
from symnef.lowdegree import conditions, total_degree
from symnef.lowdegree.finite import Product, require_kin
from symnef.models.spiked import Spiked
from symnef.runtime.limits import whole_number

MAX_ENTRYWISE_DEGREE = 2000
MAX_SYMBOLIC_ENTRYWISE_DEGREE = 100


def checked_entrywise(degree: int | None, is_symbolic: bool) -> int | None:
    """An entrywise degree within its limit, or None."""
    if degree is None:
        return None
    if is_symbolic:
        name = "the entrywise degree, while symbols are unset,"
        return whole_number(degree, name, most=MAX_SYMBOLIC_ENTRYWISE_DEGREE)
    return whole_number(degree, "the entrywise degree", most=MAX_ENTRYWISE_DEGREE)


def _prepared(model: Spiked, entrywise_degree: int | None) -> tuple[int | None, bool]:
    """The degree, and whether it admits a polynomial of norm 0."""
    degree = checked_entrywise(entrywise_degree, bool(model.free_symbols))
    if degree is None:
        require_kin(model, "without a total or an entrywise degree, the norm (Theorem 3.11)")
    return degree, degree is not None and total_degree.has_null_polynomials(model, degree)


def exact_norm(model: Spiked, entrywise_degree: int | None) -> tuple[Expr, list[Constraint]]:
    """The squared norm at an entrywise degree or, for None, untruncated; and what it assumes."""
    degree, is_degenerate = _prepared(model, entrywise_degree)
    if is_degenerate:
        enough = 1 - 2 / max(total_degree.degenerate_v2s(model, degree or 0))
        parts, assumed = total_degree.graded(model, int(min(degree or 0, enough)))
        if oo in parts:
            return oo, assumed[:1]
    value = Product(model, degree).exact()
    if is_degenerate:
        gap = Product(model, degree, null_weight=1).exact() - value
        if not conditions.is_always_zero(gap, model.domain):
            return oo, [Constraint(gap, NONZERO)]
    assumed = conditions.of_formula(model, degree or 0, is_total=False)
    if value.has(oo):  # a spike of chance 0 does no harm
        assumed += [Constraint(share, NONZERO) for share in model.shares]
    return value, assumed


def product_digits(product: Product, digits: int) -> str:
    """The value of a product to certified digits."""
    digits = checked_digits(digits, product.model)
    return "oo" if product.is_infinite() else decimal(product.ball, digits)


def to_digits(model: Spiked, entrywise_degree: int | None, digits: int) -> str:
    """The same to certified digits, which do not need the exact value."""
    require_numbers(digits, model)
    degree, is_degenerate = _prepared(model, entrywise_degree)
    if is_degenerate:
        return digits_of(exact_norm(model, degree)[0], digits)
    return product_digits(Product(model, degree), digits)
