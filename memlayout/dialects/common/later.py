"""Rows of data in the dialects that nearly every module has. Their roles load with the first such op."""

from __future__ import annotations

from collections.abc import Collection

from ...program.program import Description, Reader
from ...syntax.cursor import Cursor


def whole(gives: bool = False) -> Reader:
    def read(cursor: Cursor) -> Description:
        from . import buffers

        return buffers.whole("first", gives)(cursor)

    return read


def dense(writes: Collection[int]) -> Reader:
    """For an op whose buffers are its last operands."""

    def read(cursor: Cursor) -> Description:
        from . import buffers

        return buffers.dense(writes, "last")(cursor)

    return read
