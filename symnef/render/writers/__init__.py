"""One module for each format. Its `write` turns a sheet into pieces of text."""
