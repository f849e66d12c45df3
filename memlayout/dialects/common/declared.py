"""Ops that configuration declares: normalizable ones, and ones that take subscripts."""

from __future__ import annotations

from bisect import bisect_left

from ...program.program import Reader
from ...roles.access import IndexedAccess
from ...roles.role import Role
from ...roles.undescribed import SUBSCRIPT, Normalizable
from ...syntax.attributes import Unreadable
from ...syntax.cursor import Cursor
from ...syntax.lexical import has_type_colon
from ...syntax.splices import line_start
from ...syntax.types import Memref
from . import accesses


def _check_start(cursor: Cursor) -> None:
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
    _check_start(cursor)
    return Normalizable(cursor.op, cursor.generic() if cursor.op.generic else None)


def indexed(is_affine: bool) -> Reader:
    """Each memref operand is followed by its subscripts, and the types come in the same order."""
    map_name = "map" if is_affine else None

    def read(cursor: Cursor) -> Role:
        _check_start(cursor)
        op, generic = cursor.op, None
        if op.generic:
            generic = cursor.generic()
            positions = [at for at, type_ in enumerate(generic.inputs.types) if isinstance(type_, Memref)]
            if is_affine and len(positions) > 1:
                raise Unreadable("one 'map' attribute cannot serve several buffers")
            subscripts = [accesses.generic_subscript(generic, position, map_name) for position in positions]
        else:
            found = []
            for use in op.uses:
                if use.start >= cursor.position and SUBSCRIPT.match(cursor.text, use.end):
                    cursor.position = use.start
                    found.append(accesses.brackets(cursor, is_affine))
            refs = [ref for ref in map(cursor.types.ref_at, op.mentions) if isinstance(ref.type, Memref)]
            if len(found) != len(refs):
                raise Unreadable("it does not spell one memref type for each `%m[...]`")
            subscripts = [brackets.typed(ref, map_name) for brackets, ref in zip(found, refs, strict=True)]
        if not subscripts or any(part.has_layout for one in subscripts for part in one.buffer.ref.type.parts):
            raise Unreadable("it has no subscripts, or its elements have layouts")
        return IndexedAccess(op, subscripts, cursor.attributes, generic)

    return read
