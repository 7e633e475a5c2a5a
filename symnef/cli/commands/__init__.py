"""The commands: each module here lists its own in `COMMANDS`, and imports the library lazily."""
