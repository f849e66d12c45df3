"""The ops that `--remove-views` reads in its own way, wherever their buffers have strides."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..editing.operands import DYNAMIC
from ..groups.views import StepKind
from ..layout import views
from ..layout.affine import Var, number
from ..layout.shape import symbolic_strides
from ..layout.view_forms import may_be_identity
from ..program.program import Description, Mixed, Reader
from ..roles.casts import Reinterpretation, Retyping
from ..roles.memory import Allocation, memref_of
from ..roles.metadata import AlignmentHint, MemoryRun, MemoryUse, Metadata
from ..roles.subview import Subview
from ..roles.view_makers import ViewMaker
from ..syntax import grammar
from ..syntax.attributes import Unreadable, list_counts, list_elements
from ..syntax.cursor import Cursor
from ..syntax.lexical import Span, skip_group, skip_space
from ..syntax.lists import Typed
from ..syntax.types import Memref, Type
from . import accesses, memref

_Lists = Sequence[Sequence[Mixed | None]]
_Groups = Sequence[Sequence[int]]


def _has_strides(type_: Type) -> bool:
    return isinstance(type_, Memref) and bool(type_.strides) and not type_.element.has_layout


def _again(cursor: Cursor) -> Cursor:
    return Cursor(cursor.types, cursor.op)


def _maker(
    kind: StepKind, read: Reader, details: Callable[[Cursor, Retyping], tuple[_Lists, _Groups]] | None = None
) -> Reader:
    def reader(cursor: Cursor) -> Description:
        role = read(cursor)
        assert isinstance(role, Retyping)
        takes_any = kind == "reinterpret" and not role.before.element.has_layout
        gives_any = kind == "cast" and not role.after.ranked
        if not ((takes_any or _has_strides(role.before)) and (gives_any or _has_strides(role.after))):
            if kind == "clone":
                raise Unreadable("its buffers have no strides")
            return role
        lists, groups = details(_again(cursor), role) if details else ((), ())
        if not details and role.after.ranked and len(role.before.shape) != len(role.after.shape):
            raise Unreadable("it changes the rank")
        return ViewMaker(
            role.op, kind, role.source, role.result, role.attributes, role.end, role, lists, groups
        )

    return reader


def _subview(_: Cursor, role: Retyping) -> tuple[_Lists, _Groups]:
    assert isinstance(role, Subview)
    return (role.offsets, role.sizes, role.strides), (role.kept,)


def _reinterpret_cast(_: Cursor, role: Retyping) -> tuple[_Lists, _Groups]:
    assert isinstance(role, Reinterpretation) and role.after.strides
    if len(role.offsets) != 1 or not len(role.sizes) == len(role.strides) == len(role.after.shape):
        raise Unreadable("it does not give one offset, and a size and a stride for each axis")
    typed = role.after.strides
    offsets, sizes, strides = (
        [item if static is None else static for item, static in zip(items, statics, strict=True)]
        for items, statics in (
            (role.offsets, [typed.offset]),
            (role.sizes, role.after.shape),
            (role.strides, typed.strides),
        )
    )
    if all(isinstance(item, int) for item in (*offsets, *sizes, *strides)):
        (offset,), *rest = (
            tuple(number(item) for item in items if isinstance(item, int))
            for items in (offsets, strides, sizes)
        )
        if (span := views.reach(offset, *rest)) and span[0] < 0:
            raise Unreadable("it reaches before the start of its memory")
    return (offsets, sizes, strides), ()


def _transpose(cursor: Cursor, role: Retyping) -> tuple[_Lists, _Groups]:
    if cursor.op.generic:
        mapping = cursor.generic().attributes.map("permutation")
    else:
        cursor.use()
        start = cursor.position
        end = skip_group(cursor.text, skip_space(cursor.text, skip_space(cursor.text, cursor.atom()[1]) + 2))
        mapping = grammar.read_map(f"affine_map<{cursor.text[start:end]}>")
    if not mapping.is_permutation or not mapping.dims == len(role.before.shape) == len(role.after.shape):
        raise Unreadable("its map is not a permutation of its axes")
    return (), ([atom.position for result in mapping.results if isinstance(atom := result.atom, Var)],)


def _reassociation(cursor: Cursor, wide: Memref, narrow: Memref) -> _Groups:
    if cursor.op.generic:
        span: Span = cursor.generic().attributes.span("reassociation")
    else:
        cursor.use()
        span = cursor.types.expand(*cursor.atom())
    groups = [
        [count.value for count in list_counts(cursor.text, inner)]
        for inner in list_elements(cursor.text, span)
    ]
    is_whole = not groups or [axis for group in groups for axis in group] == list(range(len(wide.shape)))
    if len(groups) != len(narrow.shape) or not all(groups) or not is_whole:
        raise Unreadable("its reassociation does not fit its types")
    return groups


def _collapse_shape(cursor: Cursor, role: Retyping) -> tuple[_Lists, _Groups]:
    return (), _reassociation(cursor, role.before, role.after)


def _expand_shape(cursor: Cursor, role: Retyping) -> tuple[_Lists, _Groups]:
    groups, shape = _reassociation(cursor, role.after, role.before), role.after.shape
    given: Sequence[Mixed | None] = shape
    if cursor.op.generic and "static_output_shape" in cursor.attributes:
        dynamic = iter(cursor.op.uses[1:])
        given = [
            next(dynamic, None) if size == DYNAMIC else size
            for size in cursor.attributes.integers("static_output_shape")
        ]
    elif cursor.take("output_shape"):
        given = cursor.enclosed("[]", cursor.mixed)
    sizes = [item if static is None else static for item, static in zip(given, shape, strict=False)]
    if len(given) != len(shape):
        raise Unreadable("its output shape does not fit its type")
    for group in groups:
        known = [sizes[axis] for axis in group if sizes[axis] is not None]
        if len(known) < len(group) and (
            len(known) < len(group) - 1 or not all(isinstance(one, int) and one for one in known)
        ):
            raise Unreadable("the sizes of its result cannot be told")
    return (sizes,), groups


def _clone(_: Cursor, role: Retyping) -> tuple[_Lists, _Groups]:
    assert role.after.strides
    if len(role.before.shape) != len(role.after.shape) or not may_be_identity(
        role.after.shape, role.after.strides
    ):
        raise Unreadable("its result cannot be a new plain buffer")
    return (), ()


def _assume_alignment(cursor: Cursor) -> Description:
    role = memref.retyping(Retyping)(cursor)
    assert isinstance(role, Retyping)
    if not _has_strides(role.before):
        return memref.OPS["memref.assume_alignment"](_again(cursor))
    return (
        _maker("hint", lambda _: role)(cursor) if role.op.results else AlignmentHint(role.op, [role.source])
    )


def _allocation(cursor: Cursor) -> Description:
    role = memref.OPS["memref.alloc"](cursor)
    assert isinstance(role, Allocation)
    type_ = role.memref
    bound = symbolic_strides(type_.layout, len(type_.shape)) if type_.layout and _has_strides(type_) else None
    symbols = [var.position for item in bound or () for var in item.variables()]
    if not symbols:
        return role
    if max(symbols) >= len(role.symbols):
        raise Unreadable("it does not give each symbol of its layout")
    return ViewMaker(
        role.op, "allocate", None, role.ref, cursor.attributes, cursor.last, role, (role.sizes, role.symbols)
    )


def _strided_source(cursor: Cursor) -> Typed:
    """`%m : T -> results`."""
    source = cursor.generic().typed(0) if cursor.op.generic else Typed(cursor.use(), cursor.colon_type())
    if source.ref.type.has_layout and not _has_strides(source.ref.type):
        raise Unreadable("its buffer has no strides")
    return source


def _metadata(cursor: Cursor) -> Description:
    source = _strided_source(cursor)
    if len(cursor.op.results) not in (0, 2 + 2 * len(memref_of(source.ref).shape)):
        raise Unreadable("it has the wrong number of results")
    return Metadata(cursor.op, [source])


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


def _memory_run(cursor: Cursor) -> Description:
    if cursor.op.generic:
        generic = cursor.generic()
        subscript = accesses.generic_subscript(generic, 0, None)
    else:
        generic, brackets = None, accesses.brackets(cursor, is_affine=False)
        cursor.skip_to(":")
        subscript = brackets.typed(cursor.after(":", cursor.type), None)
    if not _has_strides(subscript.buffer.ref.type):
        raise Unreadable("its buffer has no strides")
    return MemoryRun(cursor.op, [subscript], cursor.attributes, generic)


OPS: dict[str, Reader] = {
    "memref.subview": _maker("slice", memref.OPS["memref.subview"], _subview),
    "memref.reinterpret_cast": _maker(
        "reinterpret", memref.OPS["memref.reinterpret_cast"], _reinterpret_cast
    ),
    "memref.transpose": _maker("permute", memref.OPS["memref.transpose"], _transpose),
    "memref.expand_shape": _maker("expand", memref.OPS["memref.expand_shape"], _expand_shape),
    "memref.collapse_shape": _maker("collapse", memref.OPS["memref.collapse_shape"], _collapse_shape),
    "memref.cast": _maker("cast", memref.OPS["memref.cast"]),
    "memref.memory_space_cast": _maker("move", memref.OPS["memref.memory_space_cast"]),
    "memref.assume_alignment": _assume_alignment,
    "memref.alloc": _allocation,
    "memref.alloca": _allocation,
    "memref.extract_strided_metadata": _metadata,
    "memref.extract_aligned_pointer_as_index": lambda cursor: MemoryUse(cursor.op, [_strided_source(cursor)]),
    "bufferization.clone": _maker("clone", memref.retyping(Retyping), _clone),
    "bufferization.dealloc": _dealloc,
    **dict.fromkeys(
        ("vector.gather", "vector.scatter", "vector.expandload", "vector.compressstore"), _memory_run
    ),
}
