"""Ops that give another type to the same memory: casts, reshapes and reinterpretations."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from .. import facts
from ..editing.conversion import Conversion
from ..editing.operands import Operand, Size, indices, spell_mixed, spell_static
from ..editing.patch import Patch
from ..groups.builder import GraphBuilder
from ..groups.nodes import Node
from ..layout.affine import AffineMap
from ..layout.shape import Shape, Strided, are_compatible, as_map, as_strided, row_major_strides
from ..program.program import Mixed, Program
from ..program.validity import must_stay_a_symbol
from ..syntax.attributes import Attributes, Unreadable
from ..syntax.cursor import Generic
from ..syntax.ir import Value
from ..syntax.lexical import Span
from ..syntax.lists import Typed, TypeRef
from ..syntax.types import Memref
from .memory import folded_size, memref_of, static_part
from .role import Folding, Role

SLICE_ATTRIBUTES = ("static_offsets", "static_sizes", "static_strides")


@dataclass(eq=False)
class Retyping(Role):
    """A view whose layout follows from its source's, such as `expand_shape`. It is never rewritten."""

    known_as: ClassVar = "described"
    source: Typed
    result: TypeRef
    attributes: Attributes
    end: int

    def __post_init__(self) -> None:
        self.before, self.after = memref_of(self.source.ref), memref_of(self.result)

    def nodes(self, graph: GraphBuilder, force: bool = False) -> tuple[Node | None, Node | None]:
        source, result = graph.operand(self.source), graph.result(self.op, self.after, self.result, force)
        if source and result:
            graph.merge_parts(source, result)
        return source, result

    def connect(self, graph: GraphBuilder) -> None:
        self.note_unfolded(graph, "only a subview can be folded into its accesses")

    def note_unfolded(self, graph: GraphBuilder, why: str) -> None:
        source, result = self.nodes(graph)
        laid_out = source is not None and source.is_buffer
        graph.note(source, facts.Viewed(self.op.name, "escapes"), self.op, why)
        graph.note(result, facts.ViewOf(self.op.name, "laid-out" if laid_out else "plain"), self.op, why)

    def reinterpret(self, out: Conversion, sizes: Sequence[Size], strides: Sequence[Size]) -> None:
        """Become a `memref.reinterpret_cast` at offset 0."""
        out.before(self.op).reinterpret(out.operand(self.source), sizes, strides, out.type_at(self.result))
        own = frozenset({*SLICE_ATTRIBUTES, self.attributes.segments_name})
        out.become_last_written(self.op, self.end, self.attributes.spell(leave_out=own))


@dataclass(eq=False)
class Cast(Retyping):
    """The same elements under another type, as after `memory_space_cast` or `assume_alignment`."""

    @property
    def relation(self) -> Literal["same map", "row-major", "other"]:
        before, after = self.before, self.after
        if not (before.ranked and after.ranked and are_compatible(before.shape, after.shape)):
            return "other"
        if before.layout and after.layout:
            maps = as_map(before.layout, len(before.shape)), as_map(after.layout, len(after.shape))
            same = before.layout == after.layout or (maps[0] == maps[1] and isinstance(maps[0], AffineMap))
            return "same map" if same else "other"
        layout, packed = before.layout or after.layout, row_major_strides(self.shape)
        is_packed = None not in packed and as_strided(layout, self.shape) == Strided(packed, 0)
        return "row-major" if is_packed or layout == AffineMap.identity(len(packed)) else "other"

    @property
    def shape(self) -> Shape:
        return tuple(b if a is None else a for a, b in zip(self.before.shape, self.after.shape, strict=True))

    def size(self, axis: int) -> Typed:
        return self.source

    def connect(self, graph: GraphBuilder) -> None:
        source, result = self.nodes(graph)
        relation = self.relation
        detail = f"from {self.before.text} to {self.after.text}"
        graph.note(source, facts.Cast("operand", relation), self.op, detail)
        graph.note(result, facts.Cast("result", relation), self.op, detail)
        if source and result and relation == "same map":
            graph.tie(source, result)
            graph.same_sizes[result] = source
        elif relation == "row-major":
            self._connect_flattening(graph, source, source if self.before.layout else result)

    def _connect_flattening(self, graph: GraphBuilder, source: Node | None, laid_out: Node | None) -> None:
        for axis, size in enumerate(self.shape):
            if source and size is None:
                graph.need(self.op, [(source, axis)])
        if laid_out and laid_out is not source and None not in self.shape:
            graph.sizes[laid_out] = [size or 0 for size in self.shape]
        if (
            laid_out
            and not (laid_out.form and laid_out.form.map.is_identity)
            and must_stay_a_symbol(graph.program, self.op)
        ):
            detail = "an affine op in a loop needs a size of its result as a symbol"
            graph.note(laid_out, facts.Misread(self.op.name), self.op, detail)

    def rewrite(self, out: Conversion) -> None:
        node = out.graph.node_at(self.source.ref if self.before.layout else self.result)
        if self.relation != "row-major" or not (node and node.form and out.moves(node)):
            return
        code, shape = out.before(self.op), self.shape
        sizes = [
            out.size_of(self.source, axis, code) if size is None else size for axis, size in enumerate(shape)
        ]
        if self.after.layout:
            self.reinterpret(out, out.extents(self.op, node.form, sizes), [1])
            return

        def as_typed(items: Sequence[Size | None], typed: Shape) -> list[Size]:
            """Where the result's type says `?`, the op must give a value."""
            return [
                code.value(item or 0) if static is None else static
                for item, static in zip(items, typed, strict=True)
            ]

        wanted = self.after.shape
        self.reinterpret(
            out, as_typed(sizes, wanted), as_typed(row_major_strides(shape), row_major_strides(wanted))
        )


@dataclass(eq=False)
class ShapeCast(Cast):
    """`memref.cast`, whose two sides may differ in what is static."""

    def sharpened(self, types: Mapping[Value, Memref]) -> Sequence[Typed]:
        new, after = types.get(self.source.use.value) if self.source.use.value else None, self.after
        if new is None:
            return ()
        mine, theirs = as_strided(new.layout, new.shape), as_strided(after.layout, after.shape)
        if mine and theirs:
            fits = are_compatible((mine.offset, *mine.strides), (theirs.offset, *theirs.strides))
        else:
            fits = new.layout == after.layout
        return [self.source] if not after.ranked or (fits and are_compatible(new.shape, after.shape)) else ()


@dataclass(eq=False)
class Slice(Retyping):
    offsets: Sequence[Mixed]
    sizes: Sequence[Mixed]
    strides: Sequence[Mixed]
    generic: Generic | None
    spans: Sequence[Span]  # a custom op's three lists

    def set_lists(self, patch: Patch, source: Memref, lists: Sequence[Sequence[Mixed]]) -> None:
        spelled = [[item if isinstance(item, int) else patch.name(item) for item in items] for items in lists]
        if not self.generic:
            for span, items in zip(self.spans, spelled, strict=True):
                patch.replace(span, spell_mixed(items))
            return
        names = [[item for item in items if isinstance(item, str)] for items in spelled]
        first = Operand(patch.name(self.source.use), source.text)
        patch.set_operands(self.generic, [first, *indices([name for group in names for name in group])])
        changes = self.attributes.resized_segments([1, *map(len, names)])
        patch.set_attributes(
            self.attributes, changes | dict(zip(SLICE_ATTRIBUTES, map(spell_static, spelled), strict=True))
        )


@dataclass(eq=False)
class Reinterpretation(Slice):
    """Counts from the start of the source's memory, which normalizing the source does not move."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.after.layout is None:
            return
        typed = as_strided(self.after.layout, self.after.shape)
        given = static_part([*self.offsets, *self.strides])
        if (
            not typed
            or len(self.sizes) != len(self.after.shape)
            or not are_compatible(given, (typed.offset, *typed.strides))
        ):
            raise Unreadable("its offset and strides are not those of its result's layout")

    def size(self, axis: int) -> Mixed | None:
        return self.sizes[axis] if axis < len(self.sizes) else None

    def fold(self, program: Program, types: Mapping[Value, Memref]) -> Folding | None:
        after, typed = self.after, self.after.strides
        offsets, sizes = (
            [folded_size(program, item) for item in items] for items in (self.offsets, self.sizes)
        )
        lists = offsets, sizes, [program.constant(stride) or stride for stride in self.strides]
        if lists == (self.offsets, self.sizes, self.strides) or not typed or len(offsets) != 1:
            return None
        (offset,), shape, strides = map(static_part, lists)
        if not are_compatible((offset, *shape, *strides), (typed.offset, *after.shape, *typed.strides)):
            return None
        layout = Strided(strides, offset)
        if after.layout is None and layout != Strided(row_major_strides(shape), 0):
            return None  # it would gain a layout
        new = after.reshaped(shape, None if after.layout is None or layout == typed else layout)
        return Folding(self.result, new, lambda patch: self.set_lists(patch, self.before, lists))

    def connect(self, graph: GraphBuilder) -> None:
        source, result = self.nodes(graph)
        graph.expose(source)
        graph.expose(result)
        if result:
            graph.sizes[result] = self.sizes

    def rewrite(self, out: Conversion) -> None:
        node = out.graph.node_at(self.result)
        if node and node.form and out.moves(node):
            self.reinterpret(
                out, out.extents(self.op, node.form, [out.mixed(size) for size in self.sizes]), [1]
            )
