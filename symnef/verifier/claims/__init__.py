"""The catalogue: each module here lists its claims in `CLAIMS`."""
