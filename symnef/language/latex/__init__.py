"""LaTeX, translated to the typed language. What has two readings is refused."""
