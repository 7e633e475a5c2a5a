"""What `check` and `verify` return, and how their checks are run."""
