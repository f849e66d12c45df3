"""Subviews: folded into their accesses when the source is normalized, and sharpened by shape folding."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .. import facts, limits
from ..editing.conversion import Conversion
from ..errors import SourceError
from ..groups.builder import GraphBuilder
from ..groups.graph import FoldedSubview
from ..layout.shape import Shape, Strided, as_strided
from ..program.program import Mixed, Program
from ..syntax.attributes import Unreadable
from ..syntax.ir import Use, Value
from ..syntax.types import Memref
from .casts import Slice
from .memory import folded_size, static_part
from .role import Folding, role_of


@dataclass(eq=False)
class Subview(Slice):
    def __post_init__(self) -> None:
        super().__post_init__()
        if not len(self.offsets) == len(self.sizes) == len(self.strides) == len(self.before.shape):
            raise Unreadable("it does not give an offset, a size and a stride for each axis")
        self.kept = self._kept_axes()

    def _kept_axes(self) -> list[int]:
        """Unit axes may be dropped. Their strides say which, where there is a choice."""
        sizes, shape = static_part(self.sizes), self.after.shape
        full, typed = (
            _slice_layout(self.before, self.offsets, self.strides),
            as_strided(self.after.layout, shape),
        )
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

    def connect(self, graph: GraphBuilder) -> None:
        program, source = graph.program, graph.operand(self.source)
        if not (source and source.is_buffer):
            self.note_unfolded(graph, "")
            return
        earlier = graph.folded.get(source)
        base, depth = (earlier.base, earlier.depth + 1) if earlier else (source, 0)
        if depth >= limits.VIEW_DEPTH:
            self.note_unfolded(graph, f"views nest more than {limits.VIEW_DEPTH} deep")
            return
        is_affine = (
            all(map(program.is_affine_index, self.offsets))
            and None not in map(program.constant, self.strides)
            and (earlier.is_affine if earlier else not self._source_comes_later(program))
        )
        for use in (use for value in self.op.results for use in value.uses):
            role = role_of(program, use.op)
            if not (role and role.takes_view(use, is_affine)):
                self.note_unfolded(graph, f"the view is passed to {use.op.name}")
                return
        _, result = self.nodes(graph, force=True)
        assert result
        if base is result:
            raise SourceError(self.op.start, "the subview is a view of itself")
        graph.folded[result] = FoldedSubview(
            source, self.source, self.offsets, self.strides, self.kept, base, depth, is_affine
        )
        graph.sizes[result] = [self.sizes[axis] for axis in self.kept]
        graph.tie(source, result)
        graph.note(source, facts.Viewed(self.op.name, "accessed"), self.op)

    def _source_comes_later(self, program: Program) -> bool:
        """Whether the source is a subview further down the text, of which nothing is known yet."""
        value = self.source.use.value
        return (
            value is not None and value.start > self.op.start and isinstance(program.definer(value), Subview)
        )

    def rewrite(self, out: Conversion) -> None:
        node = out.graph.node_at(self.result)
        if node in out.graph.folded and out.goes(node):
            out.delete(self.op)

    def fold(self, program: Program, types: Mapping[Value, Memref]) -> Folding | None:
        offsets, sizes = (
            [folded_size(program, item) for item in items] for items in (self.offsets, self.sizes)
        )
        lists = offsets, sizes, [program.constant(stride) or stride for stride in self.strides]
        sharper = types.get(self.source.use.value) if self.source.use.value else None
        if sharper and (new := self._result_type(sharper, *lists)):
            return Folding(
                self.result, new, lambda patch: self.set_lists(patch, sharper, lists), [self.source]
            )
        if lists != (self.offsets, self.sizes, self.strides) and (
            new := self._result_type(self.before, *lists)
        ):
            return Folding(self.result, new, lambda patch: self.set_lists(patch, self.before, lists))
        return None

    def _result_type(
        self, source: Memref, offsets: Sequence[Mixed], sizes: Sequence[Mixed], strides: Sequence[Mixed]
    ) -> Memref | None:
        full = _slice_layout(source, offsets, strides)
        if full is None or not all(
            map(_stays_inside, source.shape, *map(static_part, (offsets, sizes, strides)))
        ):
            return None
        if not (
            _is_sure(source, full)
            and self._drops_surely(self.before, self.sizes, self.strides)
            and self._drops_surely(source, sizes, strides)
        ):
            return None
        shape = static_part([sizes[axis] for axis in self.kept])
        layout = Strided(tuple(full.strides[axis] for axis in self.kept), full.offset)
        same = (
            as_strided(self.after.layout, self.after.shape) == as_strided(self.after.layout, shape) == layout
        )
        return self.after.reshaped(shape, None if same else layout)

    def _drops_surely(self, source: Memref, sizes: Sequence[Mixed], strides: Sequence[Mixed]) -> bool:
        """Whether MLIR drops the axes that we do. It tells unit axes apart by the source's strides."""
        dropped = len(sizes) - len(self.kept)
        if dropped in (0, static_part(sizes).count(1)):
            return True
        base = as_strided(source.layout, source.shape)
        is_distinct = base is not None and len(set(base.strides) - {None}) == len(sizes)
        return is_distinct and set(static_part(strides)) == {1}


def _slice_layout(source: Memref, offsets: Sequence[Mixed], strides: Sequence[Mixed]) -> Strided | None:
    """A subview's layout before any axis is dropped."""
    base = as_strided(source.layout, source.shape)
    if base is None:
        return None

    def times(items: Sequence[Mixed]) -> Shape:
        pairs = zip(static_part(items), base.strides, strict=True)
        return tuple(0 if 0 in (a, b) else None if a is None or b is None else a * b for a, b in pairs)

    terms = (base.offset, *times(offsets))
    return Strided(times(strides), None if None in terms else sum(term or 0 for term in terms))


def _is_sure(source: Memref, layout: Strided) -> bool:
    """Whether MLIR computes this layout too. It has no static stride beyond an empty axis or 63 bits."""
    numbers = (layout.offset, *layout.strides)
    return 0 not in source.shape and all(abs(number or 0) <= limits.INDEX_MAX for number in numbers)


def _stays_inside(limit: int | None, offset: int | None, size: int | None, stride: int | None) -> bool:
    """MLIR rejects a static slice that leaves its source, even in code that never runs."""
    if limit is None or offset is None:
        return True
    last = offset if size is None or stride is None else offset + (size - 1) * stride
    return offset < limit and 0 <= last < limit
