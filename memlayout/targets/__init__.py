"""The last stage reads the rewritten text: it does what only a back end needs, and finds what is left."""
