"""Subviews: the map of one, and how shape folding sharpens its type."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .. import limits
from ..editing.operands import Operand, indices, spell_mixed, spell_static
from ..editing.patch import Patch
from ..groups.builder import Recipe
from ..groups.views import Making, SourceSize
from ..layout import views
from ..layout.shape import Shape, Strided, as_strided
from ..layout.views import View
from ..program.program import Mixed, Program
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Generic
from ..syntax.ir import Value
from ..syntax.lexical import Span
from ..syntax.types import Memref
from .memory import folded_size, static_part
from .role import Examination, Folding
from .view_makers import SLICE_ATTRIBUTES, ViewMaker


@dataclass(eq=False)
class Slice(ViewMaker):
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


class Subview(Slice):
    def __post_init__(self) -> None:
        super().__post_init__()
        if not len(self.offsets) == len(self.sizes) == len(self.strides) == len(self.before.shape):
            raise Unreadable("it does not give an offset, a size and a stride for each axis")
        self.kept = self._kept_axes()

    def _kept_axes(self) -> list[int]:
        """Unit axes may be dropped. Their strides say which, where there is a choice."""
        sizes, shape = static_part(self.sizes), self.after.shape
        if sizes == shape:
            return list(range(len(shape)))
        full, typed = (
            _slice_layout(self.before, self.offsets, self.strides),
            as_strided(self.after.layout, shape),
        )
        if (sure := self._kept_by_mlir()) is not None and tuple(sizes[axis] for axis in sure) == shape:
            return sure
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

    def _kept_by_mlir(self) -> list[int] | None:
        """MLIR drops the first unit axes whose strides the source has more often than the result."""
        source, result = self.before.strides, self.after.strides
        if not (source and result):
            return None
        spare, kept = Counter(source.strides), []
        spare.subtract(result.strides)
        for axis, (size, stride) in enumerate(zip(self.sizes, source.strides, strict=True)):
            if size == 1 and spare[stride] > 0:
                spare[stride] -= 1
            else:
                kept.append(axis)
        return kept

    def size(self, axis: int) -> Mixed:
        return self.sizes[self.kept[axis]]

    @staticmethod
    def compose(making: Making) -> View:
        offsets, sizes, steps = making.lists
        return views.sliced(making.view, offsets, sizes, steps, making.step.groups[0])

    def recipe(self) -> Recipe:
        return Recipe(self.compose, (self.offsets, self.sizes, self.strides), [self.kept])

    def needed_sizes(self, exam: Examination) -> Sequence[int]:
        lists = exam.graph.step_of[self.op].lists
        return [item.axis for items in lists for item in items if isinstance(item, SourceSize)]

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
