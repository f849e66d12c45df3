"""The read module: its functions, symbols and calls, and what is known about each index. Read-only."""
