"""What every job needs and that knows no mathematics: errors, limits, progress, processes."""
