"""The families as sympy objects, with their polynomials and moments."""
