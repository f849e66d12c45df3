"""The bufferization dialect."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .. import facts
from ..program.program import Description, Program, Reader
from ..program.usage import usage
from ..roles.casts import Clone
from ..roles.metadata import MemoryUse
from ..roles.role import Examination
from ..roles.whole import Whole
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Cursor
from ..syntax.ir import Op
from ..syntax.lists import Typed
from ..syntax.types import Memref
from ..walk import reach
from .common import buffers, operands
from .memref import source_and_result

_TO_TENSOR = "bufferization.to_tensor"
_READ_ONLY = re.compile(r"[\s{,]read_only\b")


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


@dataclass(eq=False)
class _ToBuffer(Whole):
    """Bufferization copies a window to give it the plain type, and a write would then miss the window."""

    def examine(self, exam: Examination) -> None:
        super().examine(exam)
        op, program = self.op, exam.program
        node = exam.graph.values.get(op.results[0]) if op.results else None
        if not (node and node.memref.is_laid_out) or _READ_ONLY.search(program.text, op.name_end, op.end):
            return
        if usage(program, op.results[0]).is_written and _may_be_a_window(program, op):
            detail = "it is written, and its tensor may be a window of another buffer"
            exam.note(node, facts.Unsupported(op.name), op, detail)


def _to_buffer(cursor: Cursor) -> Description:
    taken, results = operands.placed(cursor, "first", gives=True)
    if taken or not results or not isinstance(results[0].type, Memref):
        raise Unreadable("it does not make a memref of a tensor")
    return _ToBuffer(cursor.op, (), results[0])


def _may_be_a_window(program: Program, op: Op) -> bool:
    """Whether the op's tensor is made from a buffer, other than directly from a plain one."""

    def sources(user: Op) -> list[Op]:
        return [] if user.name == _TO_TENSOR else [use.value.op for use in user.uses if use.value]

    found = [one for one in reach([op], sources) if one.name == _TO_TENSOR]
    is_plain = not any(program.types.type_at(at).is_laid_out for one in found for at in one.mentions)
    return bool(found) and not (is_plain and found == sources(op))


OPS: dict[str, Reader] = {
    _TO_TENSOR: buffers.whole(),
    "bufferization.to_buffer": _to_buffer,
    "bufferization.to_memref": _to_buffer,  # its name before LLVM 21
    # The deallocation passes refuse a `memref.dealloc` that is not marked so.
    "bufferization.materialize_in_destination": buffers.dense(
        [1], "last", mark=" {bufferization.manual_deallocation}"
    ),
    "bufferization.clone": lambda cursor: Clone(*source_and_result(cursor)),
    "bufferization.dealloc": _dealloc,
}
