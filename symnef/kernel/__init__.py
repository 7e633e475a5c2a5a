"""Decides that a certificate is a proof, and searches for nothing. See docs/trust.md."""
