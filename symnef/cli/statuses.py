"""The exit statuses. Nothing but a refutation exits with 1."""

REFUTED = 1
BAD_INPUT = 2
UNDECIDED = 3
INTERNAL_ERROR = 70
INTERRUPTED = 130
CLOSED_PIPE = 141
