"""Ops that configuration declares: normalizable ones, and ones that take subscripts."""

from __future__ import annotations

from bisect import bisect_left

from ...program.program import Reader
from ...roles.access import IndexedAccess
from ...roles.role import Role
from ...roles.undescribed import Normalizable
from ...syntax.attributes import Unreadable
from ...syntax.cursor import Cursor
from ...syntax.lexical import has_type_colon
from ...syntax.splices import line_start
from . import accesses


def check_start(cursor: Cursor) -> None:
    """In `acme.use zlow.fast %m`, the second name may be a keyword of the first op."""
    op = cursor.op
    if not (op.generic or op.results) and line_start(cursor.text, op.start) is None:
        position = bisect_left(op.block.ops, op.start, key=lambda other: other.start)
        previous = op.block.ops[position - 1] if position else None
        if (
            previous
            and not previous.regions
            and not has_type_colon(cursor.text, previous.name_end, previous.end)
        ):
            raise Unreadable(f"it may be a part of the {previous.name} before it")


def normalizable(cursor: Cursor) -> Role:
    check_start(cursor)
    return Normalizable(cursor.op, cursor.generic() if cursor.op.generic else None)


def indexed(is_affine: bool, takes_views: bool = True) -> Reader:
    def read(cursor: Cursor) -> Role:
        check_start(cursor)
        subscripts, generic = accesses.subscripts(cursor, is_affine)
        return IndexedAccess(cursor.op, subscripts, cursor.attributes, generic, takes_views=takes_views)

    return read
