"""What a model is: its file, its prior, and reading and checking it."""
