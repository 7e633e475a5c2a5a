"""The tree that never simplifies, and the ranges of its symbols."""
