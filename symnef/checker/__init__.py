"""Checking and proving the statements that users type."""
