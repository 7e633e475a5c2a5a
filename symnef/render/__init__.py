"""Printers, and one writer per format. Knows no statistics."""
