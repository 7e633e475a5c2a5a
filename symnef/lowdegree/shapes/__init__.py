"""The squared norm as a sum over the shapes of multigraphs on a model's vertices."""
