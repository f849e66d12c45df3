"""The arm_sme dialect. Its lowering depends on the rank of the buffer."""

from __future__ import annotations

from ..layout.affine import AffineMap
from ..program.program import Description, Reader
from ..roles.access import Subscript
from ..roles.blocks import Block
from ..syntax.cursor import Cursor
from .common import buffers


def _load_tile_slice(cursor: Cursor) -> Description:
    """In the generic form a mask and a tile stand between its buffer and its indices."""
    if not cursor.op.generic:
        return buffers.block("rank")(cursor)
    generic = cursor.generic()
    indices = generic.uses[3:-1]
    subscript = Subscript(generic.typed(0), AffineMap.identity(len(indices)), indices, None)
    return Block(cursor.op, [subscript], cursor.attributes, generic, needs="rank")


OPS: dict[str, Reader] = {
    "arm_sme.tile_load": buffers.block("rank"),
    "arm_sme.tile_store": buffers.block("rank"),
    "arm_sme.load_tile_slice": _load_tile_slice,
    "arm_sme.store_tile_slice": buffers.block("rank"),
}
