"""Models, their low-degree norms and their thresholds."""
