"""Generators of random MLIR programs whose result is known. Each is a function of its seed alone."""
