"""The exact value of a term. `check`, `eval`, `--set` and model files all go through it."""
