"""Floating point: sampling, spectral tests, AMP and plots."""
