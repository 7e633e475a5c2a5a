"""The paper's special functions and the classical polynomials, as sympy functions."""

import symnef.functions.binders  # noqa: F401  (it guards sympy's limits and series)
from symnef.functions.classical import charlier, krawtchouk, meixner, meixner_pollaczek
from symnef.functions.constants import a, a_hat, c
from symnef.functions.overlap import f, f_truncated

__all__ = [
    "a",
    "a_hat",
    "c",
    "charlier",
    "f",
    "f_truncated",
    "krawtchouk",
    "meixner",
    "meixner_pollaczek",
]
