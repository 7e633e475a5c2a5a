"""Proofs for every degree: a recurrence for the difference of the sides, and its start."""
