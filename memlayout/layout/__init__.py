"""Affine arithmetic and what it says about a layout. Knows nothing of MLIR text."""
