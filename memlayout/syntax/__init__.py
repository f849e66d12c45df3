"""MLIR text to ops, values and types with source spans, and edits back onto the text."""
