"""The two forms of bad input: at an offset inside the core, at a line and column for users."""

from __future__ import annotations


class SourceError(Exception):
    """Malformed text at a character offset. The API turns it into an `InputError`."""

    def __init__(self, offset: int, message: str) -> None:
        super().__init__(offset, message)
        self.offset = offset
        self.message = message


class InputError(ValueError):
    """Malformed MLIR or configuration. `line` and `column` count from 1."""

    def __init__(self, message: str, line: int = 1, column: int = 1, path: str | None = None) -> None:
        super().__init__(message, line, column, path)
        self.message = message
        self.line = line
        self.column = column
        self.path = path

    def __str__(self) -> str:
        return f"{self.path or '<input>'}:{self.line}:{self.column}: error: {self.message}"
