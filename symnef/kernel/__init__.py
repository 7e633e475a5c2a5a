"""The kernel decides that a certificate is a proof. docs/trust.md says what that means.

It imports the standard library and FLINT, and searches for nothing.
"""
