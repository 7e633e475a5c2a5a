"""The classes that `srepr` names. The family is the first argument of each.

    p(family, k, y, mu)    tau(...)    p_hat(...)    tau_hat(...)    expectation(family, q, y, mu)
    cumulant(family, k, mu)

Each takes `evaluate=False`. The members of `Family` build them, after checking the mean.
"""

from symnef.families.cumulants import cumulant
from symnef.families.expectation_nodes import expectation, expectation_derivative
from symnef.families.polynomial_nodes import FamilyPolynomial, p, p_hat, tau, tau_hat
from symnef.families.waiting_formulas import psi, tilt, tilted_psi

__all__ = [
    "FamilyPolynomial",
    "cumulant",
    "expectation",
    "expectation_derivative",
    "p",
    "p_hat",
    "psi",
    "tau",
    "tau_hat",
    "tilt",
    "tilted_psi",
]
