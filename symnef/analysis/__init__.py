"""Infinite sums and integrals, rewritten as terms that the evaluator and the kernel know."""
