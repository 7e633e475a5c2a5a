"""The paper's special functions and the classical polynomials, as sympy functions."""
