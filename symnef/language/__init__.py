"""What users type, parsed into unevaluated sympy expressions."""
