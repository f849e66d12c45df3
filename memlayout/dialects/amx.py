"""The amx dialect."""

from __future__ import annotations

from ..program.program import Description, Reader
from ..syntax.cursor import Cursor
from ..syntax.types import Memref
from .common import buffers, operands


def _tile_access(others: int) -> Reader:
    """Beside its indices it has `others` operands. One more is a pitch, which otherwise the type gives."""

    def read(cursor: Cursor) -> Description:
        types = [ref.type for ref in operands.memref_refs(cursor)]
        rank = next((len(type_.shape) for type_ in types if isinstance(type_, Memref)), 0)
        return buffers.block("address" if len(cursor.op.uses) > rank + others else "rows")(cursor)

    return read


OPS: dict[str, Reader] = {"amx.tile_load": _tile_access(1), "amx.tile_store": _tile_access(2)}
