"""Statements and the formulas of proofs, set as mathematics."""
