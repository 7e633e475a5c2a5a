"""The low-degree norms of a model, their limits and its thresholds."""
