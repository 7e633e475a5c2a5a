"""The square roots V^(k/2) sqrt(a_k(v2)) of (27), with their square factors taken out."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import count

from flint import fmpq, fmpz
from sympy import Dummy, Expr

from symnef.exact.factoring import factors
from symnef.exact.fields import Field
from symnef.exact.polynomials import Scalar
from symnef.exact.quotients import Quotient
from symnef.exact.signs import is_positive
from symnef.families.basic import TABLE_1
from symnef.families.frames import Frame
from symnef.language.settings import Setting

_TRIAL_PRIMES = 2000


def normalisers(setting: Setting, frame: Frame) -> Iterator[tuple[Scalar, Scalar]]:
    """For k = 0, 1, ... a positive s and an r with s^2 r = a_k(v2) V^k, until that is 0."""
    V, v = frame.local_variance[0], frame.local_variance[2]
    field, positive = frame.field, _positivity(setting)
    scale, radicand = field.one, field.one
    for k in count():
        if k % 2:
            part, rest = _take_out_squares(radicand * V, field, positive)
            yield scale * part, rest
            scale = scale * V
        else:
            yield scale, radicand
        if not (step := (v * k + 1) * (k + 1)):  # a_(k+1)/a_k
            return
        part, radicand = _take_out_squares(radicand * step, field, positive)
        scale = scale * part


def _positivity(setting: Setting) -> Callable[[Expr], bool | None]:
    """A test of positivity that knows the domains of the family's parameters and mean."""
    family, known = setting.family, []
    if isinstance(family, TABLE_1):
        known = [*family.args, *([setting.mean] if family.mean_domain.inf == 0 else [])]
    # With a rational multiple, such as nu/2, the symbol has the multiple's sign.
    pairs = (value.as_coeff_Mul() for value in known)
    signs = {s: Dummy(positive=True) for number, s in pairs if s.is_Symbol and number > 0}
    return cache(lambda value: is_positive(value.xreplace(signs)))


def _take_out_squares(
    value: Scalar, field: Field, positive: Callable[[Expr], bool | None]
) -> tuple[Scalar, Scalar]:
    """A positive s, and value/s^2. A factor of unknown sign stays under the root."""
    scale, number = field.one, value
    if isinstance(value, Quotient):
        (above, upper), (below, lower) = factors(value.numerator), factors(value.denominator)
        number = above / below
        for factor, n in [*upper, *((factor, -n) for factor, n in lower)]:
            element = field.element(factor)
            if n // 2 and positive(field.express(element)):
                scale = scale * element ** (n // 2)
    # sqrt(p/q) = sqrt(p q)/q leaves a whole number under the root.
    scale = scale * fmpq(_square_part(abs(number.p) * number.q), number.q)
    return scale, value / (scale * scale)


def _square_part(number: fmpz) -> fmpz:
    """A root of a square that divides the number: of the largest, unless that needs hard work."""
    root = fmpz(1)
    for factor, n in number.factor(trial_limit=_TRIAL_PRIMES):
        root *= factor.isqrt() ** n if factor.is_square() else factor ** (n // 2)
    return root
