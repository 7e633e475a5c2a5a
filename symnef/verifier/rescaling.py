"""The image of a setting under y -> (y - mu) V'/V, in which its polynomials have the fewest terms.

There V is q + q h + v2 h^2 + ..., with q = V'^2/V. That saves one symbol in every family, and two
for the gamma law, whose q is 4 v2. A row of degree k is only multiplied by (V'/V)^k.
"""

from sympy import Add, Dummy, Expr, S, Symbol

from symnef.families.general import NEF
from symnef.language.settings import Setting
from symnef.runtime.errors import SymnefError


def rescaled(setting: Setting) -> Setting | None:
    """A setting of which that image is a case; None if the data are rational, or V' is 0."""
    frame = setting.family.frame(setting.mean)
    field, local = frame.field, frame.local_variance
    if field.is_rational or not local[1]:
        return None
    scale, h, names = local[0] / local[1], Dummy("h"), dict[Expr, Symbol]()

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
