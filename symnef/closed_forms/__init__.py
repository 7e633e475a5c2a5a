"""Candidates for the closed form of an expression. The checker proves one before it is shown."""
