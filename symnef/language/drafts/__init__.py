"""LaTeX documents: their displayed equations, as statements. TeX is never run."""
