"""The roles that the `[ops]` table gives. An op whose shape does not fit its role is unreadable."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...program.program import Reader
from ...roles.allocators import DeclaredAllocation
from ...roles.flow import Flow
from ...roles.role import Role
from ...syntax.attributes import Unreadable
from ...syntax.cursor import Cursor, defined
from ...syntax.lists import Binding, Entry, Listing, Typed
from ...syntax.types import Memref
from .. import func
from . import buffers, control, declared, operands

_NEEDS_GENERIC = "its custom syntax does not tell which type is whose, so print it in the generic form"


def reader(role: str, writes: Sequence[int]) -> Reader:
    def read(cursor: Cursor) -> Role:
        declared.check_start(cursor)
        try:
            found = _dense(cursor, writes) if role == "dense" else _READERS[role](cursor)
        except Unreadable as problem:
            raise Unreadable(f"it does not fit the role '{role}': {problem}") from None
        if isinstance(found, Flow) and cursor.attributes.segments_name in cursor.attributes:
            return replace(found, fixed=found.bindings)  # nothing says which segment would grow
        assert isinstance(found, Role)
        return found

    return read


def _buffers(cursor: Cursor) -> list[Typed]:
    op, refs = cursor.op, operands.memref_refs(cursor)
    if not op.generic and not op.results and len(refs) == len(op.uses):
        return operands.placed(cursor, "first").operands
    typed, results = operands.listed(cursor)
    found = [one for one in typed if isinstance(one.ref.type, Memref)]
    if any(ref.type.is_laid_out for ref in results):
        raise Unreadable("it gives a buffer with a layout")
    if not op.generic and set(refs) - {one.ref for one in found} - set(results):
        raise Unreadable(_NEEDS_GENERIC)
    return found


def _dense(cursor: Cursor, writes: Sequence[int]) -> Role:
    found, uses = _buffers(cursor), cursor.op.uses
    for position in writes:
        if position >= len(uses) or not any(buffer.use is uses[position] for buffer in found):
            raise Unreadable(f"operand {position} is listed in 'writes', and is no buffer")
    if any(use.binds for use in uses):
        raise Unreadable("it has a region")
    return buffers.dense_role(cursor, found, writes)


def _allocation(cursor: Cursor) -> Role:
    op, generic = cursor.op, cursor.generic() if cursor.op.generic else None
    refs = generic.results.refs if generic else operands.memref_refs(cursor)
    if len(refs) != 1 or len(op.results) > 1 or op.regions or not isinstance(memref := refs[0].type, Memref):
        raise Unreadable("it does not give just one buffer")
    has_indices = not generic or all(type_.spelling == "index" for type_ in generic.inputs.types)
    if len(op.uses) != memref.shape.count(None) or not has_indices:
        raise Unreadable("its operands are not one size for each '?' of its type")
    sizes = [defined(use) for use in op.uses]
    return DeclaredAllocation(op, refs[0], sizes, (0, 0), generic)


def _region(cursor: Cursor) -> Role:
    op = cursor.op
    if len(op.regions) != 1:
        raise Unreadable("it does not have just one region")
    label, given = op.regions[0].blocks[0].label, [use for use in op.uses if not use.binds]
    arguments = [use for use in (label or op).uses if use.binds]
    if len(arguments) != len(given):
        raise Unreadable(f"it has {len(given)} operands for {len(arguments)} arguments of its region")
    if op.generic:
        generic = cursor.generic()
        bindings = control.operand_bindings(op, generic)
        return Flow(op, bindings, [generic.operands, generic.inputs], entries={0: bindings})
    typed = operands.listed(cursor).operands
    if [one.use for one in typed] != given:
        raise Unreadable(_NEEDS_GENERIC)
    entries = [Entry(use.start, use.end, use=use) for use in given]
    bindings = [
        Binding(
            op, ref.type, (entry, Entry(*ref[1:], ref=ref)), () if label or not own.value else (own.value,)
        )
        for entry, (_, ref), own in zip(entries, typed, arguments, strict=True)
    ]
    why = "an index can travel beside it only in the generic form"
    return Flow(op, bindings, [Listing(entries)], entries={0: bindings}, fixed=bindings, why_fixed=why)


_READERS: dict[str, Reader] = {
    "function": func.OPS["func.func"],
    "call": func.direct_call,
    "return": func.OPS["func.return"],
    "region": _region,
    "allocation": _allocation,
    "block": buffers.block("rows"),
}
