"""The clauses and recipes of OpenMP and OpenACC."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from ...program.program import Reader
from ...roles.carriers import Sharing
from ...roles.flow import Exit, Terminator
from ...roles.role import Role
from ...syntax.attributes import Unreadable
from ...syntax.cursor import Cursor
from ...syntax.ir import Op, Region, Value
from ...syntax.lexical import Span, without_comments
from ...syntax.lists import Binding, Entry, Typed, TypeRef
from ...syntax.types import Memref, spell_shape
from .. import func
from . import operands

# These clauses count elements or bytes, or repeat the buffer's shape.
_ABOUT_THE_SHAPE = re.compile(
    r"(?<![\w%@.$])(?:(bounds|members|aligned|linear)\s*\(|(members_index|alignments)\s*=|!(?:omp|acc)\.\w*_(bounds)_ty)"
)
_SHAPED_TYPE = re.compile(r"(?:\btensor|!llvm\.array|!llvm\.struct)\s*<")


def yields(cursor: Cursor) -> Terminator:
    found = operands.listed(cursor).operands
    if len(found) != len(cursor.op.uses):
        raise Unreadable("expected a type for each operand")
    entries = [(Entry(use.start, use.end, use=use), Entry(*ref[1:], ref=ref)) for use, ref in found]
    bindings = [Binding(cursor.op, ref.type, pair) for (_, ref), pair in zip(found, entries, strict=True)]
    return _Yield(cursor.op, bindings, fixed=bindings, name="yield")


class _Yield(Terminator):
    demand = Sharing.demand


def sharing(moves_memory: bool = False) -> Reader:
    def read(cursor: Cursor) -> Role:
        op = cursor.op
        typed, results = operands.listed(cursor)
        if op.results and len(op.results) != len(results):
            raise Unreadable("the types of its results cannot be told")
        binders = {use: after.value for use, after in pairwise(op.uses) if after.binds and after.value}
        bindings = []
        for use, ref in typed:  # `%outer -> %inner : T`
            values = (binders[use],) if use in binders else ()
            bindings.append(Binding(op, ref.type, (Entry(use.start, ref.end, use=use, ref=ref),), values))
        bindings += (_spelled(op, ref, op.results[at : at + 1]) for at, ref in enumerate(results))
        if len(typed) == sum(
            not use.binds for use in op.uses
        ):  # any other type is a recipe's or a variable's
            told = {*(ref.start for _, ref in typed), *(ref.start for ref in results)}
            bindings += (_spelled(op, cursor.types.ref_at(at), ()) for at in op.mentions if at not in told)
        entries = {at: _arguments(cursor, region) for at, region in enumerate(op.regions)}
        exits = {at: Exit("yield", _yielded(cursor, region)) for at, region in enumerate(op.regions)}
        for at in entries:
            bindings += [*entries[at], *exits[at].bindings]
        tensor = _variable_tensor(cursor, typed) if moves_memory else None
        obstacle = _obstacle(cursor, moves_memory and not tensor)
        return Sharing(
            op,
            bindings,
            entries=entries,
            exits=exits,
            obstacle=obstacle,
            moves_memory=moves_memory,
            tensor=tensor,
        )

    return read


def _spelled(op: Op, ref: TypeRef, values: Sequence[Value]) -> Binding:
    return Binding(op, ref.type, (Entry(*ref[1:], ref=ref),), tuple(values))


def _arguments(cursor: Cursor, region: Region) -> list[Binding]:
    label = region.blocks[0].label
    theirs = func.label(Cursor(cursor.types, label)).bindings if label else ()
    return [Binding(cursor.op, one.type) for one in theirs]


def _yielded(cursor: Cursor, region: Region) -> list[Binding]:
    for last in (block.ops[-1] for block in region.blocks if block.ops):
        if last.name in ("omp.yield", "acc.yield"):
            return [Binding(cursor.op, one.type) for one in yields(Cursor(cursor.types, last)).bindings]
    return []


def _variable_tensor(cursor: Cursor, typed: Sequence[Typed]) -> Span | None:
    """Where the op gives its variable the tensor type that has its buffer's shape and elements."""
    op, memref = cursor.op, typed[0].ref.type if typed else None
    if not isinstance(memref, Memref) or len(_SHAPED_TYPE.findall(cursor.text, op.name_end, op.end)) != 1:
        return None
    tensor = f"tensor<{spell_shape(memref.shape)}{memref.element.text}>"
    start = cursor.text.find(tensor, op.name_end, op.end)
    return (start, start + len(tensor)) if start >= 0 else None


def _obstacle(cursor: Cursor, has_variable_type: bool) -> str | None:
    op = cursor.op
    bounds = [op.name_end, *(at for region in op.regions for at in (region.start, region.end)), op.end]
    spans = zip(bounds[::2], bounds[1::2], strict=True)
    text = without_comments("\n".join(cursor.text[start:end] for start, end in spans))
    if found := _ABOUT_THE_SHAPE.search(text):
        return f"its '{found[found.lastindex or 0]}' clause is about the old shape"
    if has_variable_type and _SHAPED_TYPE.search(text):
        return "the type of its variable repeats the old shape"
    return None
