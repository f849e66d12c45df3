"""Ops that give another type to the same memory: casts, subviews and reinterpretations."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from .. import facts
from ..errors import SourceError
from ..layout.affine import AffineMap
from ..layout.shape import Shape, Strided, are_compatible, as_map, as_strided, row_major_strides
from ..model.cells import Cell, Mixed, View
from ..model.editor import Editor
from ..model.observer import Observer
from ..model.program import Program
from ..model.rewriter import Rewriter
from ..model.role import Folding, Role
from ..model.writer import Operand, Size, indices, spell_mixed, spell_static
from ..syntax.attributes import Attributes, Unreadable
from ..syntax.cursor import Generic
from ..syntax.ir import Use, Value
from ..syntax.lexical import Span
from ..syntax.lists import Typed, TypeRef
from ..syntax.types import Memref
from .memory import folded_size, memref_of, static_part

SLICE_ATTRIBUTES = ("static_offsets", "static_sizes", "static_strides")


@dataclass(eq=False)
class Retyping(Role):
    """A view whose layout follows from its source's, such as `expand_shape`. It is never rewritten."""

    trait: ClassVar = "described"
    source: Typed
    result: TypeRef
    attributes: Attributes
    end: int

    def __post_init__(self) -> None:
        self.before, self.after = memref_of(self.source.ref), memref_of(self.result)

    def cells(self, seen: Observer, force: bool = False) -> tuple[Cell | None, Cell | None]:
        source, result = seen.operand(self.source), seen.result(self.op, self.after, self.result, force)
        if source and result:
            source.unify_parts(result)
        return source, result

    def observe(self, seen: Observer) -> None:
        self.note_unfolded(seen, "only a subview can be folded into its accesses")

    def note_unfolded(self, seen: Observer, why: str) -> None:
        source, result = self.cells(seen)
        laid_out = source is not None and source.is_buffer
        seen.note(source, facts.Viewed(self.op.name, "escapes"), self.op, why)
        seen.note(result, facts.ViewOf(self.op.name, "laid-out" if laid_out else "plain"), self.op, why)

    def reinterpret(self, out: Rewriter, sizes: Sequence[Size], strides: Sequence[Size]) -> None:
        """Become a `memref.reinterpret_cast` at offset 0."""
        out.before(self.op).reinterpret(out.operand(self.source), sizes, strides, out.type_at(self.result))
        own = frozenset({*SLICE_ATTRIBUTES, self.attributes.segments_name})
        out.become_last_written(self.op, self.end, self.attributes.spell(leave_out=own))


@dataclass(eq=False)
class Cast(Retyping):
    """The same elements under another type: `memref.cast`, `memory_space_cast`, `assume_alignment`."""

    @property
    def relation(self) -> Literal["same map", "row-major", "other"]:
        before, after = self.before, self.after
        if not (before.ranked and after.ranked and are_compatible(before.shape, after.shape)):
            return "other"
        if before.layout and after.layout:
            maps = as_map(before.layout, len(before.shape)), as_map(after.layout, len(after.shape))
            same = before.layout == after.layout or (maps[0] == maps[1] and isinstance(maps[0], AffineMap))
            return "same map" if same else "other"
        strided = as_strided(before.layout or after.layout, self.shape)
        packed = row_major_strides(self.shape)
        return "row-major" if None not in packed and strided == Strided(packed, 0) else "other"

    @property
    def shape(self) -> Shape:
        return tuple(b if a is None else a for a, b in zip(self.before.shape, self.after.shape, strict=True))

    def size(self, axis: int) -> Typed:
        return self.source

    def sharpened(self, types: Mapping[Value, Memref]) -> Sequence[Typed]:
        new = types.get(self.source.use.value) if self.source.use.value else None
        fits = new and new.layout == self.before.layout and are_compatible(new.shape, self.after.shape)
        return (
            [self.source]
            if self.op.name.endswith(("memref.cast", "memref_cast")) and (fits or not self.after.ranked)
            else []
        )

    def observe(self, seen: Observer) -> None:
        source, result = self.cells(seen)
        relation = self.relation
        detail = f"from {self.before.text} to {self.after.text}"
        seen.note(source, facts.Cast("operand", relation), self.op, detail)
        seen.note(result, facts.Cast("result", relation), self.op, detail)
        if source and result and relation == "same map":
            source.tie(result)
            result.same_as = source
        elif source and relation == "row-major":
            for axis in (axis for axis, size in enumerate(self.shape) if size is None):
                seen.sizes.need(self.op, [source], axis)

    def rewrite(self, out: Rewriter) -> None:
        cell = out.seen.cell_at(self.source.ref if self.before.layout else self.result)
        if (
            self.relation != "row-major"
            or not (cell and out.goes(cell) and cell.form)
            or cell.form.map.is_identity
        ):
            return
        code, shape = out.before(self.op), self.shape
        sizes = [
            out.size_of(self.source, axis, code) if size is None else size for axis, size in enumerate(shape)
        ]
        if self.after.layout:
            self.reinterpret(out, out.extents(self.op, cell.form, sizes), [1])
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
class Slice(Retyping):
    offsets: Sequence[Mixed]
    sizes: Sequence[Mixed]
    strides: Sequence[Mixed]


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

    def observe(self, seen: Observer) -> None:
        source, result = self.cells(seen)
        seen.expose(source)
        seen.expose(result)
        if result:
            result.sizes = self.sizes

    def rewrite(self, out: Rewriter) -> None:
        cell = out.seen.cell_at(self.result)
        if cell and out.goes(cell) and cell.form and not cell.form.map.is_identity:
            self.reinterpret(
                out, out.extents(self.op, cell.form, [out.mixed(size) for size in self.sizes]), [1]
            )


@dataclass(eq=False)
class Subview(Slice):
    generic: Generic | None
    spans: Sequence[Span]  # a custom op's three lists

    def __post_init__(self) -> None:
        super().__post_init__()
        if not len(self.offsets) == len(self.sizes) == len(self.strides) == len(self.before.shape):
            raise Unreadable("it does not give an offset, a size and a stride for each axis")
        self.kept = self._kept_axes()

    def _layout(self, offsets: Sequence[Mixed], strides: Sequence[Mixed]) -> Strided | None:
        """The result's layout before any axis is dropped."""
        base = as_strided(self.before.layout, self.before.shape)
        if base is None:
            return None

        def times(items: Sequence[Mixed]) -> Shape:
            pairs = zip(static_part(items), base.strides, strict=True)
            return tuple(0 if 0 in (a, b) else None if a is None or b is None else a * b for a, b in pairs)

        terms = (base.offset, *times(offsets))
        return Strided(times(strides), None if None in terms else sum(term or 0 for term in terms))

    def _kept_axes(self) -> list[int]:
        """Unit axes may be dropped. Their strides say which, where there is a choice."""
        sizes, shape = static_part(self.sizes), self.after.shape
        full, typed = self._layout(self.offsets, self.strides), as_strided(self.after.layout, shape)
        for by_stride in (True, False):
            kept: list[int] = []
            for axis, size in enumerate(sizes):
                at = len(kept)
                if at < len(shape) and size == shape[at]:
                    if (
                        size != 1
                        or not (by_stride and full and typed)
                        or full.strides[axis] == typed.strides[at]
                    ):
                        kept.append(axis)
                elif size != 1:
                    break
            else:
                if len(kept) == len(shape):
                    return kept
        raise Unreadable("its sizes are not those of its result")

    def size(self, axis: int) -> Mixed:
        return self.sizes[self.kept[axis]]

    def takes_view(self, use: Use, affine_offsets: bool) -> bool:
        return True  # if this view escapes, it pins the whole chain

    def observe(self, seen: Observer) -> None:
        program, source = seen.program, seen.operand(self.source)
        if not (source and source.is_buffer):
            self.note_unfolded(seen, "")
            return
        is_affine = (
            all(map(program.is_affine_index, self.offsets))
            and None not in map(program.constant, self.strides)
            and (source.view.is_affine if source.view else not self._source_comes_later(program))
        )
        for use in (use for value in self.op.results for use in value.uses):
            role = program.role(use.op)
            if not (role and role.takes_view(use, is_affine)):
                self.note_unfolded(seen, f"the view is passed to {use.op.name}")
                return
        _, result = self.cells(seen, force=True)
        assert result
        if source.base is result:
            raise SourceError(self.op.start, "the subview is a view of itself")
        result.view = View(source, self.source, self.offsets, self.strides, self.kept, is_affine)
        result.sizes = [self.sizes[axis] for axis in self.kept]
        source.tie(result)
        seen.note(source, facts.Viewed(self.op.name, "accessed"), self.op)

    def _source_comes_later(self, program: Program) -> bool:
        """Whether the source is a subview further down the text, of which nothing is known yet."""
        value = self.source.use.value
        return (
            value is not None and value.start > self.op.start and isinstance(program.definer(value), Subview)
        )

    def rewrite(self, out: Rewriter) -> None:
        cell = out.seen.cell_at(self.result)
        if cell and cell.view and out.goes(cell):
            out.delete(self.op)

    def fold(self, program: Program) -> Folding | None:
        offsets, sizes = (
            [folded_size(program, item) for item in items] for items in (self.offsets, self.sizes)
        )
        strides = [program.constant(stride) or stride for stride in self.strides]
        lists = offsets, sizes, strides
        full = self._layout(offsets, strides)
        if lists == (self.offsets, self.sizes, self.strides) or not full or not self._stays_inside(*lists):
            return None
        shape = static_part([sizes[axis] for axis in self.kept])
        layout = Strided(tuple(full.strides[axis] for axis in self.kept), full.offset)
        same = (
            as_strided(self.after.layout, self.after.shape) == as_strided(self.after.layout, shape) == layout
        )
        new = self.after.reshaped(shape, None if same else layout)
        return Folding(self.result, new, lambda editor: self._set_lists(editor, lists))

    def _stays_inside(self, *lists: Sequence[Mixed]) -> bool:
        """MLIR rejects a static slice that leaves its source, even in code that never runs."""
        for limit, offset, size, stride in zip(self.before.shape, *map(static_part, lists), strict=True):
            if limit is not None and offset is not None:
                last = offset if size is None or stride is None else offset + (size - 1) * stride
                if offset >= limit or not 0 <= last < limit:
                    return False
        return True

    def _set_lists(self, editor: Editor, lists: Sequence[Sequence[Mixed]]) -> None:
        spelled = [
            [item if isinstance(item, int) else editor.name(item) for item in items] for items in lists
        ]
        if not self.generic:
            for span, items in zip(self.spans, spelled, strict=True):
                editor.replace(span, spell_mixed(items))
            return
        names = [[item for item in items if isinstance(item, str)] for items in spelled]
        source = Operand(editor.name(self.source.use), self.before.text)
        editor.set_operands(self.generic, [source, *indices([name for group in names for name in group])])
        changes = self.attributes.resized_segments([1, *map(len, names)])
        editor.set_attributes(
            self.attributes, changes | dict(zip(SLICE_ATTRIBUTES, map(spell_static, spelled), strict=True))
        )
