"""The memref dialect."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from ..editing.operands import DYNAMIC
from ..layout.shape import Form
from ..program.program import Mixed, Reader
from ..roles.bulk import Bulk
from ..roles.casts import SLICE_ATTRIBUTES, Cast, Reinterpretation, Retyping, ShapeCast
from ..roles.globals import Global, GlobalUse
from ..roles.memory import Allocation, ByteView, WholeUse
from ..roles.queries import ShapeQuery
from ..roles.role import Role
from ..roles.subview import Subview
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Cursor, Generic
from ..syntax.ir import Use
from ..syntax.lexical import Span
from ..syntax.lists import Typed, TypeRef
from . import accesses, control


def _bracketed_uses(cursor: Cursor, brackets: str) -> tuple[list[Use], Span]:
    start = cursor.position + 1
    return cursor.enclosed(brackets, cursor.use), (start, cursor.last - 1)


def _allocation(cursor: Cursor) -> Role:
    if cursor.op.generic:
        generic = cursor.generic()
        ref = generic.result()
        count = getattr(ref.type, "shape", ()).count(None)
        return Allocation(cursor.op, ref, generic.uses[:count], (0, 0), generic, generic.uses[count:])
    sizes, span = _bracketed_uses(cursor, "()")
    symbols = cursor.enclosed("[]", cursor.use) if cursor.peek_any("[") else []
    symbols_span = span[1] + 1, cursor.last
    cursor.clauses("alignment")
    ref = cursor.colon_type()
    cursor.finish()
    cursor.refuse_overrides("operandSegmentSizes")
    return Allocation(cursor.op, ref, sizes, span, None, symbols, symbols_span)


def _view(cursor: Cursor) -> Role:
    if cursor.op.generic:
        generic = cursor.generic()
        return ByteView(cursor.op, generic.result(), generic.uses[2:], (0, 0), generic)
    cursor.use()
    cursor.enclosed("[]", cursor.use)
    sizes, span = _bracketed_uses(cursor, "[]")
    cursor.colon_type()
    ref = cursor.after("to", cursor.type)
    cursor.finish()
    return ByteView(cursor.op, ref, sizes, span, None)


def _buffer_and_operands(cursor: Cursor) -> tuple[Typed, Sequence[Mixed]]:
    """`%m, %others : type of %m`."""
    if cursor.op.generic:
        generic = cursor.generic()
        return generic.typed(0), generic.uses[1:]
    cursor.dictionary()
    buffer, others = cursor.use(), cursor.separated(cursor.mixed) if cursor.take(",") else []
    ref = cursor.colon_type()
    cursor.finish()
    return Typed(buffer, ref), others


def _dealloc(cursor: Cursor) -> Role:
    return WholeUse(cursor.op, _buffer_and_operands(cursor)[0])


def _shape_query(cursor: Cursor) -> Role:
    buffer, others = _buffer_and_operands(cursor)
    if len(others) != cursor.op.name.endswith("dim"):
        raise Unreadable("it has the wrong number of operands")
    return ShapeQuery(cursor.op, buffer, others[0] if others else None, cursor.attributes, cursor.last)


def _copy(cursor: Cursor) -> Role:
    if cursor.op.generic:
        generic = cursor.generic()
        buffers = [generic.typed(0), generic.typed(1)]
    else:
        source, target = cursor.use(), cursor.after(",", cursor.use)
        buffers = [Typed(source, cursor.colon_type()), Typed(target, cursor.after("to", cursor.type))]
        cursor.finish()
    return Bulk(cursor.op, buffers, None, cursor.attributes, cursor.last)


def _source_and_result(cursor: Cursor, source: Use) -> tuple[Typed, TypeRef]:
    """The rest of `%source ... : T to T`. An op that spells one type gives that type."""
    cursor.skip_to(":")
    before = after = cursor.colon_type()
    if cursor.take("to") or cursor.take("into"):
        after = cursor.type()
    cursor.finish()
    return Typed(source, before), after


def retyping(role: type[Retyping]) -> Reader:
    def read(cursor: Cursor) -> Role:
        if cursor.op.generic:
            generic = cursor.generic()
            source = generic.typed(0)
            result = generic.result() if generic.results.entries else source.ref
        else:
            source, result = _source_and_result(cursor, cursor.use())
        return role(cursor.op, source, result, cursor.attributes, cursor.last)

    return read


def _assume_alignment(cursor: Cursor) -> Role:
    role = retyping(Cast)(cursor)
    assert isinstance(role, Cast)
    form = role.before.form
    if isinstance(form, Form) and any(result.evaluate([0] * form.map.dims) for result in form.map.results):
        raise Unreadable("the element that it declares aligned would no longer be the first")
    return role


def _generic_lists(generic: Generic) -> list[list[Mixed]]:
    dynamic = generic.uses[:0:-1]
    lists = [generic.attributes.integers(name) for name in SLICE_ATTRIBUTES]
    if sum(items.count(DYNAMIC) for items in lists) != len(dynamic):
        raise Unreadable("its operands and its static lists disagree")
    return [[dynamic.pop() if item == DYNAMIC else item for item in items] for items in lists]


def _slice(
    cursor: Cursor, keywords: Sequence[Sequence[str]]
) -> tuple[Typed, TypeRef, list[list[Mixed]], Generic | None, list[Span]]:
    if cursor.op.generic:
        generic = cursor.generic()
        return generic.typed(0), generic.result(), _generic_lists(generic), generic, []
    source, lists, spans = cursor.use(), [], []
    for before in keywords:
        cursor.expect(*before)
        start = cursor.position
        lists.append(cursor.enclosed("[]", cursor.mixed))
        spans.append((start, cursor.last))
    typed, result = _source_and_result(cursor, source)
    cursor.refuse_overrides(*SLICE_ATTRIBUTES, "operandSegmentSizes")
    return typed, result, lists, None, spans


def _subview(cursor: Cursor) -> Role:
    source, result, (offsets, sizes, strides), generic, spans = _slice(cursor, [(), (), ()])
    return Subview(
        cursor.op, source, result, cursor.attributes, cursor.last, offsets, sizes, strides, generic, spans
    )


def _reinterpret_cast(cursor: Cursor) -> Role:
    keywords = ("to", "offset", ":"), (",", "sizes", ":"), (",", "strides", ":")
    source, result, (offsets, sizes, strides), generic, spans = _slice(cursor, keywords)
    return Reinterpretation(
        cursor.op, source, result, cursor.attributes, cursor.last, offsets, sizes, strides, generic, spans
    )


def _global(cursor: Cursor) -> Role:
    op, attributes = cursor.op, cursor.attributes
    if not op.generic:
        is_private = cursor.starts_with('"private"')
        cursor.skip_to("@")
        cursor.symbol()
        ref = cursor.after(":", cursor.type)
        build = partial(Global, op, ref, is_private=is_private)
        is_defined = cursor.take("=")
        initializer = cursor.atom() if is_defined and not cursor.take("uninitialized") else None
        cursor.clauses("alignment")
        cursor.skip_rest()
        cursor.refuse_overrides("initial_value", "type", "sym_name")
        if initializer and cursor.text[initializer[0]] == "#":
            start = cursor.types.expand(*initializer)[0]
            if end := cursor.types.end_of_type(start):  # `dense<...>` has the shape of a type
                return build(True, (start, end), initializer)
        return build(is_defined, initializer)
    cursor.generic()
    if "type" not in attributes:
        raise Unreadable("it has no type")
    cursor.position = attributes.entries["type"].value_start
    ref, entry = cursor.type(), attributes.entries.get("initial_value")
    build = partial(Global, op, ref, is_private="private" in attributes.value("sym_visibility"))
    if entry is None or re.fullmatch("|unit", cursor.text[entry.value_start : entry.end][:5]):
        return build(entry is not None)
    start = attributes.span("initial_value")[0]
    end = cursor.types.end_of_type(start)  # `dense<...>` has the shape of a type
    if end is None:
        raise Unreadable("its initial value is not a literal")
    return build(True, (start, end), (entry.value_start, entry.end))


def _get_global(cursor: Cursor) -> Role:
    if cursor.op.generic:
        ref = cursor.generic().result()
        return GlobalUse(cursor.op, cursor.symbol_attribute("name"), ref)
    symbol, ref = cursor.symbol(), cursor.colon_type()
    cursor.skip_rest()
    cursor.refuse_overrides("name")
    return GlobalUse(cursor.op, symbol, ref)


OPS: dict[str, Reader] = {
    "memref.alloc": _allocation,
    "memref.alloca": _allocation,
    "memref.dealloc": _dealloc,
    "memref.load": accesses.access(False, stores=False),
    "memref.store": accesses.access(False, stores=True),
    "memref.prefetch": accesses.access(False, stores=False),
    "memref.atomic_rmw": accesses.access(False, stores=True),
    "memref.generic_atomic_rmw": accesses.access(False, stores=False),
    "memref.dma_start": accesses.dma([None, None, None], count_after=1),
    "memref.dma_wait": accesses.dma([None], count_after=0),
    "memref.dim": _shape_query,
    "memref.rank": _shape_query,
    "memref.copy": _copy,
    "memref.cast": retyping(ShapeCast),
    "memref.memory_space_cast": retyping(Cast),
    "memref.assume_alignment": _assume_alignment,
    "memref.reinterpret_cast": _reinterpret_cast,
    "memref.subview": _subview,
    "memref.view": _view,
    "memref.expand_shape": retyping(Retyping),
    "memref.collapse_shape": retyping(Retyping),
    "memref.transpose": retyping(Retyping),
    "memref.global": _global,
    "memref.get_global": _get_global,
    "memref.alloca_scope": control.result_region_op("memref.alloca_scope.return", lambda _: None),
    "memref.alloca_scope.return": control.terminator("memref.alloca_scope.return"),
}
