"""Exact arithmetic on FLINT, and its bridge to sympy. Knows no statistics."""
