"""The syntax that the ops of several dialects share."""
