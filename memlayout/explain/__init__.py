"""Verdicts to reasons, their impact, and proofs."""
