"""The claims of the paper: their statements, their proofs, and their checks up to an order."""
