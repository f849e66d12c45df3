"""The memref dialect."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from .. import traits
from ..editing.operands import DYNAMIC
from ..program.program import Mixed, Reader
from ..roles.bulk import Bulk
from ..roles.casts import AlignmentCast, ShapeCast, SpaceCast
from ..roles.flow import Flow
from ..roles.globals import Global, GlobalUse
from ..roles.memory import Allocation, ByteView, WholeUse, memref_of
from ..roles.metadata import AlignmentHint, MemoryUse, Metadata
from ..roles.queries import ShapeQuery
from ..roles.reinterpretation import Reinterpretation
from ..roles.role import Role
from ..roles.subview import Slice, Subview
from ..roles.view_makers import SLICE_ATTRIBUTES, Collapse, Expand, Reshape, StaticReshape, Transpose
from ..syntax import grammar
from ..syntax.attributes import Attributes, Unreadable, list_counts, list_elements
from ..syntax.cursor import Cursor, defined
from ..syntax.ir import Op, Use
from ..syntax.lexical import Span
from ..syntax.lists import Listing, Typed, TypeRef, make_bindings
from .common import accesses, control, later


def _bracketed_uses(cursor: Cursor, brackets: str) -> tuple[list[Use], Span]:
    start = cursor.position + 1
    return cursor.enclosed(brackets, cursor.use), (start, cursor.last - 1)


def allocation(cursor: Cursor, kind: type[Allocation] = Allocation) -> Role:
    if cursor.op.generic:
        generic = cursor.generic()
        ref = generic.result()
        count = getattr(ref.type, "shape", ()).count(None)
        return kind(cursor.op, ref, generic.uses[:count], (0, 0), generic, generic.uses[count:])
    sizes, span = _bracketed_uses(cursor, "()")
    symbols = cursor.enclosed("[]", cursor.use) if cursor.peek_any("[") else []
    symbols_span = span[1] + 1, cursor.last
    cursor.clauses("alignment")
    ref = cursor.colon_type()
    cursor.finish()
    cursor.refuse_overrides("operandSegmentSizes")
    return kind(cursor.op, ref, sizes, span, None, symbols, symbols_span)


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


def source_and_result(cursor: Cursor) -> tuple[Op, Typed, TypeRef, Attributes, int]:
    """What every `ViewMaker` has, from the rest of `%source ... : T to T`. One type may stand for both."""
    op = cursor.op
    if op.generic:
        generic = cursor.generic()
        source = generic.typed(0)
        result = generic.result() if generic.results.entries else source.ref
        return op, source, result, cursor.attributes, cursor.last
    cursor.skip_to(":")
    before = after = cursor.colon_type()
    if cursor.take("to") or cursor.take("into"):
        after = cursor.type()
    cursor.finish()
    if not op.uses:
        raise Unreadable("expected a value")
    return op, Typed(defined(op.uses[0]), before), after, cursor.attributes, cursor.last


def _cast(cursor: Cursor) -> Role:
    role = ShapeCast(*source_and_result(cursor))
    users = [use.op for value in role.op.results for use in value.uses]
    if role.before.is_laid_out and users and all(traits.REGISTERS_MEMORY in op.traits for op in users):
        from ..roles.whole import Alike

        return role if role.after.ranked else Alike(role.op, [role.source])  # nothing reads its shape
    return role


def _distinct_objects(cursor: Cursor) -> Role:
    op, results = cursor.op, None
    if op.generic:
        generic = cursor.generic()
        values, types, results = generic.operands, generic.inputs, generic.results.entries
    else:
        values = Listing(cursor.separated(cursor.use_entry))
        cursor.dictionary()
        types = Listing(cursor.after(":", lambda: cursor.separated(cursor.type_entry)))
    bindings = make_bindings(op, types.types, types.entries, values.entries, results, results=True)
    return Flow(op, bindings, [values, types], fixed=bindings)


def _assume_alignment(cursor: Cursor) -> Role:
    role = AlignmentCast(*source_and_result(cursor))
    return role if role.op.results or not role.before.is_strided else AlignmentHint(role.op, [role.source])


def _transpose(cursor: Cursor) -> Role:
    spelled = ""
    if not cursor.op.generic:
        cursor.use()
        start = cursor.atom()[0]
        spelled = cursor.text[start : cursor.after("->", cursor.atom)[1]]
    role = Transpose(*source_and_result(cursor), groups=())
    mapping = grammar.read_map(f"affine_map<{spelled}>") if spelled else role.attributes.map("permutation")
    if not mapping.is_permutation or not mapping.dims == len(role.before.shape) == len(role.after.shape):
        raise Unreadable("its map is not a permutation of its axes")
    role.groups = [[var.position for result in mapping.results for var in result.variables()]]
    return role


def _reshape(cursor: Cursor, kind: type[Reshape]) -> Reshape:
    span, given = None, None
    if not cursor.op.generic:
        cursor.use()
        span = cursor.types.expand(*cursor.atom())
        given = cursor.enclosed("[]", cursor.mixed) if cursor.take("output_shape") else None
    role = kind(*source_and_result(cursor), groups=())
    listed = list_elements(cursor.text, span or role.attributes.span("reassociation"))
    role.groups = groups = [[count.value for count in list_counts(cursor.text, inner)] for inner in listed]
    wide, narrow = (role.after, role.before) if kind is Expand else (role.before, role.after)
    is_whole = not groups or [axis for group in groups for axis in group] == list(range(len(wide.shape)))
    if len(groups) != len(narrow.shape) or not all(groups) or not is_whole:
        raise Unreadable("its reassociation does not fit its types")
    if cursor.op.generic and "static_output_shape" in role.attributes:
        [given] = _generic_lists(cursor, ["static_output_shape"])
    if given is not None and len(given) != len(wide.shape):
        raise Unreadable("its output shape does not fit its type")
    if kind is Expand:
        role.sizes = [given[axis] if given and size is None else size for axis, size in enumerate(wide.shape)]
        for sizes in ([role.sizes[axis] for axis in group] for group in groups):
            if None in sizes and sum(isinstance(size, int) and size > 0 for size in sizes) < len(sizes) - 1:
                raise Unreadable("the sizes of its result cannot be told")
    return role


def _static_reshape(cursor: Cursor) -> Role | None:
    """A view, where plain buffers are followed and the types leave nothing to the shape operand."""
    if not cursor.types.tracks_plain:
        return None
    if cursor.op.generic:
        generic = cursor.generic()
        uses, inputs, results = generic.uses, generic.inputs, generic.results
    else:
        uses = [cursor.use(), *cursor.enclosed("()", cursor.use)]
        cursor.dictionary()
        signature = cursor.after(":", cursor.signature)
        cursor.finish()
        if not (signature.input_listing and signature.result_listing):
            return None
        inputs, results = signature.input_listing, signature.result_listing
    types = [ref.type for ref in (*inputs.refs, *results.refs)]
    if len(uses) != 2 or len(types) != 3 or not all(one.is_tracked for one in types):
        return None
    source, shape = map(Typed, uses, inputs.refs)
    role = StaticReshape(cursor.op, source, results.refs[0], cursor.attributes, cursor.last, shape)
    return role if role.before.ranked and role.after.ranked and None not in role.after.shape else None


def _metadata(cursor: Cursor) -> Role:
    source = typed_source(cursor)
    memref = memref_of(source.ref)
    if memref.has_layout and not memref.is_strided:
        raise Unreadable("its buffer has no strides")
    if len(cursor.op.results) not in (0, 2 + 2 * len(memref.shape)):
        raise Unreadable("it has the wrong number of results")
    return Metadata(cursor.op, [source])


def typed_source(cursor: Cursor) -> Typed:
    """`%m : T -> results`."""
    return cursor.generic().typed(0) if cursor.op.generic else Typed(cursor.use(), cursor.colon_type())


def _generic_lists(cursor: Cursor, names: Sequence[str]) -> list[list[Mixed]]:
    dynamic, lists = list(cursor.op.uses[:0:-1]), [cursor.attributes.integers(name) for name in names]
    if sum(items.count(DYNAMIC) for items in lists) != len(dynamic):
        raise Unreadable("its operands and its static lists disagree")
    return [[dynamic.pop() if item == DYNAMIC else item for item in items] for items in lists]


def _slice(kind: type[Slice], *keywords: Sequence[str]) -> Reader:
    def read(cursor: Cursor) -> Role:
        lists, spans = [], []
        if cursor.op.generic:
            generic = cursor.generic()
            shared = cursor.op, generic.typed(0), generic.result(), cursor.attributes, cursor.last
            lists = _generic_lists(cursor, SLICE_ATTRIBUTES)
        else:
            cursor.use()
            for before in keywords:
                cursor.expect(*before)
                start = cursor.position
                lists.append(cursor.mixed_list())
                spans.append((start, cursor.last))
            generic, shared = None, source_and_result(cursor)
            cursor.refuse_overrides(*SLICE_ATTRIBUTES, "operandSegmentSizes")
        return kind(*shared, lists[0], lists[1], lists[2], generic, spans)

    return read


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


_any_reshape = later.whole(gives=True)

OPS: dict[str, Reader] = {
    "memref.alloc": allocation,
    "memref.alloca": allocation,
    "memref.realloc": later.whole(gives=True),
    "memref.tensor_store": later.dense(writes=[1]),
    "memref.distinct_objects": _distinct_objects,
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
    "memref.cast": _cast,
    "memref.memory_space_cast": lambda cursor: SpaceCast(*source_and_result(cursor)),
    "memref.assume_alignment": _assume_alignment,
    "memref.reinterpret_cast": _slice(
        Reinterpretation, ("to", "offset", ":"), (",", "sizes", ":"), (",", "strides", ":")
    ),
    "memref.subview": _slice(Subview, (), (), ()),
    "memref.view": _view,
    "memref.expand_shape": partial(_reshape, kind=Expand),
    "memref.collapse_shape": partial(_reshape, kind=Collapse),
    "memref.reshape": lambda cursor: _static_reshape(cursor) or _any_reshape(Cursor(cursor.types, cursor.op)),
    "memref.transpose": _transpose,
    "memref.extract_strided_metadata": _metadata,
    "memref.extract_aligned_pointer_as_index": lambda cursor: MemoryUse(cursor.op, [typed_source(cursor)]),
    "memref.global": _global,
    "memref.get_global": _get_global,
    "memref.alloca_scope": control.result_region_op("memref.alloca_scope.return", lambda _: None),
    "memref.alloca_scope.return": control.terminator("memref.alloca_scope.return"),
}
