"""`psi` and `density`: a family's closed forms, with the ranges on which they hold."""

import sympy
from flint import fmpq
from sympy import Expr, Interval, Tuple

from symnef.definitions.algebra import ONE, Algebra, Unsupported, Value, counted, plain, whole_part
from symnef.definitions.nodes import Abbreviated, AtMean, Filled, call, stand_in
from symnef.definitions.record import Bound, Definition
from symnef.exact.sign_sets import NONNEGATIVE, ONLY_ZERO, POSITIVE
from symnef.exact.signs import is_positive
from symnef.families import closed_forms
from symnef.families.basic import Gamma, HyperbolicSecant, NegativeBinomial
from symnef.families.family import MEAN, Affine, Family
from symnef.kernel.session import Term as KernelTerm
from symnef.runtime.errors import SymnefError
from symnef.terms.tree import Term, number

_POINT, _MEAN = stand_in("point"), stand_in("mean")


def _at(name: str, family: Family, formula: Expr, point: Expr, mean: Expr) -> Expr:
    filled = Filled(formula, Tuple(_POINT, _MEAN), Tuple(point, mean))
    return Abbreviated(call(name, point, mean), call("at_mean", filled, AtMean(family, mean)))


def _case_is_open(name: str) -> SymnefError:
    return SymnefError(
        f"the formula of {name} depends on which law this is; give a family of Table 1 by name"
    )


def _margin(family: Family, theta: Expr, mean: Expr) -> Expr | None:
    """What is positive while psi is finite, unless it always is."""
    if isinstance(family, Affine):
        return _margin(family.base, family.a * theta, family.preimage(mean))
    v0, v1, v2 = (*family.variance_coefficients, sympy.S.Zero, sympy.S.Zero)[:3]
    gap = sympy.expand(4 * v0 * v2 - v1**2)
    if not family.is_basic and (
        None in closed_forms.case(family.variance_coefficients)
        or (v2 != 0 and is_positive(gap) is None)
    ):
        raise _case_is_open("psi")
    slope = v1 + 2 * v2 * mean
    if not is_positive(gap):
        if not (isinstance(family, Gamma | NegativeBinomial) or is_positive(v2)):
            return None
        if gap == 0:
            return 1 - sympy.expand(slope / 2) * theta
        root = sympy.sqrt(-gap)
        return 1 - sympy.expand((slope / root - 1) / 2) * (sympy.exp(root * theta) - 1)
    angle = sympy.sqrt(gap) * theta / 2 + sympy.atan(slope / sympy.sqrt(gap))
    return sympy.pi**2 / 4 - angle**2


def _psi(family: Family, theta: Expr, mean: Expr = MEAN) -> Expr:
    formula, margin = family.psi(_POINT, _MEAN), _margin(family, _POINT, _MEAN)
    return _at(
        "psi", family, formula if margin is None else call("finite", formula, margin), theta, mean
    )


def _density(family: Family, y: Expr, mean: Expr = MEAN) -> Expr:
    family.require_quadratic("density")
    try:
        base, a, b = family.classify(_MEAN)
    except SymnefError:
        raise _case_is_open("density") from None
    formula = base.density(_POINT, _MEAN)
    if isinstance(base, HyperbolicSecant):
        modulus = call("gamma_modulus", base.r, _POINT)
        formula = formula.replace(
            lambda x: x.is_Pow and isinstance(x.base, sympy.Abs), lambda _: modulus
        )
    elif isinstance(base, Gamma):
        formula = call("where_positive", formula, _POINT)
    is_continuous = isinstance(base.support, Interval)
    formula = formula / abs(a) if is_continuous else call("where_counting", formula, _POINT)
    moved = Tuple((_POINT - b) / a, (_MEAN - b) / a)
    formula = call("as_density", Filled(formula, Tuple(_POINT, _MEAN), moved), _POINT, _MEAN)
    return _at("density", family, formula, y, mean)


def _where_counting(value: Term, y: Term) -> Term:
    on_lattice = Term("when", y - Term("floor", y), value, number(0), data=ONLY_ZERO)
    return Term("when", y, on_lattice, number(0), data=NONNEGATIVE)


def _gamma_modulus(algebra: Algebra, r: Value, y: Value) -> Value:
    """|Gamma((r + iy)/2)|^2, from the reflection formula."""
    if (shape := whole_part(r)) is None or shape < 1:
        raise Unsupported("the density of sech is worked out for a whole r; give one with --set")
    pi, times = algebra.absorb(sympy.pi), algebra.multiply
    angle = plain(times(pi, y) * fmpq(1, 2))
    if shape % 2:
        found = times(pi, algebra.inverse(algebra.apply(sympy.cosh, angle), noted=False))
    else:
        found = times(angle, algebra.inverse(algebra.apply(sympy.sinh, angle))) if y else ONE
    for j in range(2 - shape % 2, counted(shape), 2):
        found = times(found, (times(y, y) + j * j) * fmpq(1, 4))
    return found


def _kernel_modulus(r: KernelTerm, y: KernelTerm) -> KernelTerm:
    unknown: KernelTerm = ["?gamma_modulus", r, y]
    at_one: KernelTerm = ["mul", ["pi"], ["pow", ["cosh", ["mul", ["pi"], y, ["pow", 2, -1]]], -1]]
    return ["when", ["add", r, -1], ["when", ["add", 1, ["mul", -1, r]], at_one, unknown], unknown]


def _kernel_at_mean(value: KernelTerm, mean: KernelTerm, *_: KernelTerm) -> KernelTerm:
    """A mean that may leave the domain as an index grows is kept, for the kernel to see that."""
    return ["let", _MEAN.name, value, mean] if isinstance(mean, list) and "when" in mean else value


DEFINITIONS = [
    Definition("psi", "theta[, mu]", r"\psi(#1)", node=_psi, of_family=True),
    Definition(
        "density", "y[, mu]", r"\rho(#1)", elsewhere="pdf pmf", node=_density, of_family=True
    ),
    Definition("at_mean", mean=1, formula=lambda _, value, *law: value, kernel=_kernel_at_mean),
    Definition("as_density", formula=lambda _, value, *at: value, kernel=lambda value, *at: value),
    Definition(
        "finite",
        domain=lambda _, value, margin: [Bound(margin, POSITIVE, "psi is infinite there")],
        formula=lambda _, value, margin: value,
        kernel=lambda value, margin: value,
    ),
    Definition(
        "where_positive", meaning=lambda value, y: Term("when", y, value, number(0), data=POSITIVE)
    ),
    Definition("where_counting", meaning=_where_counting),
    Definition("gamma_modulus", formula=_gamma_modulus, kernel=_kernel_modulus),
]
