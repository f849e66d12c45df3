"""The bufferization dialect."""

from __future__ import annotations

from ..program.program import Description, Reader
from ..roles.casts import Clone
from ..roles.metadata import MemoryUse
from ..syntax.cursor import Cursor
from ..syntax.lists import Typed
from ..syntax.types import Memref
from .memref import source_and_result


def _dealloc(cursor: Cursor) -> Description:
    """`(%a, %b : A, B) if (%c, %d) retain (%e : E)`."""
    if cursor.op.generic:
        generic = cursor.generic()
        operands = list(map(generic.typed, range(len(generic.uses))))
    else:
        operands = []
        while cursor.take("(") or (cursor.take("retain") and cursor.take("(")):
            values, types = cursor.values_and_types()
            operands += (
                Typed(one.use, ref) for one, ref in zip(values.entries, types.refs, strict=False) if one.use
            )
            cursor.expect(")")
            if cursor.take("if"):
                cursor.atom()
    return MemoryUse(cursor.op, [operand for operand in operands if isinstance(operand.ref.type, Memref)])


OPS: dict[str, Reader] = {
    "bufferization.clone": lambda cursor: Clone(*source_and_result(cursor)),
    "bufferization.dealloc": _dealloc,
}
