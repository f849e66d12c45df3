"""The value-flow graph: which values change together, and what travels between them."""
