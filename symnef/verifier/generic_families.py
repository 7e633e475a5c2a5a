"""The families in which an assertion is proved. A setting's family must be a case of one of them.

The kernel shows that two sides agree outside a set of no volume. Polynomials then agree everywhere,
but a closed form that divides by v2 says nothing at v2 = 0, so each formula has its own family.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import cast

from sympy import Symbol

from symnef.exact.fields import cancels
from symnef.families.family import MEAN, Affine, Family
from symnef.families.general import Morris
from symnef.language.settings import Setting, names_in
from symnef.proving.failures import OutOfReach
from symnef.runtime.errors import SymnefError

Families = Callable[[Setting], Sequence[Family]]

EVERY_QUADRATIC = Morris()

# Assertions and their forms use these names, so a family's parameters may not.
_VARIABLES = frozenset(("j", "k", "l", "s", "x", "y", "theta", "G", "T", "psi", "w", "form"))


def any_variance(setting: Setting) -> list[Family]:
    """The family whose V has symbols for its coefficients, if the setting's is one of those."""
    return quadratic_only(setting) or above_degree_2(setting)


def quadratic_only(setting: Setting) -> list[Family]:
    return [EVERY_QUADRATIC] if setting.family.is_quadratic else []


def above_degree_2(setting: Setting) -> list[Family]:
    return [] if setting.family.is_quadratic else _generalised(setting.family)


def each_formula(setting: Setting) -> list[Family]:
    """One family for each closed form that the setting's family may have, if V is quadratic."""
    return _generalised(setting.family) if setting.family.is_quadratic else []


def its_law(setting: Setting) -> list[Family]:
    """The image of Table 1 that the setting is, with symbols for all values, if V fixes it."""
    try:
        basic, a, b = setting.family.classify(setting.mean)
    except SymnefError:
        return []
    law, x = basic.affine(a, b), MEAN.as_dummy()
    if not cancels(law.variance(x) - setting.family.variance(x)):
        raise OutOfReach(f"V was not shown to be that of {law}")
    return _generalised(law)


def _generalised(family: Family) -> list[Family]:
    if isinstance(family, Affine):
        return [x.affine(_new("a", x), _new("b", x)) for x in _generalised(family.base)]
    if family.is_basic:
        return [type(family)()]
    if family.is_quadratic:
        return _quadratics()
    clashes = (x for x in family.atoms(Symbol) if x.name in _VARIABLES)
    return [
        cast(Family, family.xreplace({x: _new(x.name, family, x.assumptions0) for x in clashes}))
    ]


def _quadratics() -> list[Family]:
    """V has degree 0, degree 1, a double root, no real root, or two."""
    v0, v1, v2 = EVERY_QUADRATIC.variance_coefficients
    d = Symbol("d", positive=True)
    return [
        Morris(v0, 0, 0),
        Morris(v0, v1, 0),
        Morris(v1**2 / (4 * v2), v1, v2),
        Morris((v1**2 + d**2) / (4 * v2), v1, v2),
        EVERY_QUADRATIC,
    ]


def _new(name: str, family: Family, assumptions: Mapping[str, bool] | None = None) -> Symbol:
    while name in {*_VARIABLES, *names_in(family)}:
        name += "_"
    return Symbol(name, **(assumptions or {}))
