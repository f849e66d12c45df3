"""A program to facts, and facts to verdicts."""
