"""Claims, proofs, the identity checker and their verdicts."""
