"""The ways to find the parts of a norm at a total degree. Each module lists its `ENGINES`."""
