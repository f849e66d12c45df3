"""The commands, batches of files, and the language server."""
