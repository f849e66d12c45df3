"""Runs the stages in order, on one text or on several."""
