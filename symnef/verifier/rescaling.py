"""The image of a setting under y -> (y - mu)/scale in which its polynomials cost least.

With symbols the scale is V/V'. Then V is q + q h + v2 h^2 + ..., with q = V'^2/V, which saves one
symbol in every family, and two for the gamma law, whose q is 4 v2. With rational data the scale
makes every coefficient of a row whole; above degree 2 that would lengthen V's own by more than it
saves. A row of degree k is only divided by the k-th power of the scale.
"""

from flint import fmpq
from sympy import Add, Dummy, Expr, S, Symbol

from symnef.families.frames import Frame
from symnef.families.general import NEF
from symnef.language.settings import Setting
from symnef.runtime.errors import SymnefError


def rescaled(setting: Setting) -> Setting | None:
    """A setting of which that image is a case; None where there is nothing to gain."""
    frame = setting.family.frame(setting.mean)
    field, local = frame.field, frame.local_variance
    if field.is_rational:
        if local.degree() > 2 or ((scale := _whole_scale(frame)) == 1 and not frame.mean):
            return None
    elif local[1]:
        scale = local[0] / local[1]
    else:
        return None
    h, names = Dummy("h"), dict[Expr, Symbol]()

    def named(value: Expr) -> Expr:
        number, rest = value.as_coeff_Mul()
        if rest.is_number and rest.is_algebraic:
            return value
        return number * names.setdefault(rest, Symbol(f"w{len(names)}"))

    coefficients = (field.factored(w * scale ** (j - 2)) for j, w in enumerate(local.coeffs()))
    V = Add(*(named(w) * h**j for j, w in enumerate(coefficients)))
    try:
        return Setting(setting.name, NEF(V, h), S.Zero)
    except SymnefError:
        return None


def _whole_scale(frame: Frame) -> fmpq:
    """If y grows by d, then V grows by d^2, and the coefficient of s^j in Q by d^j."""
    _, Q = frame.equation("p", frame.y)
    d = 1
    for power, value in (*enumerate(Q[1:], 1), (2, frame.local_variance[0])):
        lower = (value * d**power).q
        root = lower.root(power)
        d *= root if root**power == lower else lower
    return fmpq(1, d)
