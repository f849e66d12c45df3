"""Building new ops, and placing them in the text."""
