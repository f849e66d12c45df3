"""Ops that touch several elements at once. They are rewritten where those provably stay adjacent."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .. import facts
from ..layout import affine
from ..layout.affine import Expr, number
from ..layout.exact import Undecided, find_point
from ..layout.shape import coordinates, element_count, linear, row_major_strides
from ..model.observer import Observer
from ..syntax.ir import Use
from ..syntax.types import Vector
from .access import Access, Reach, Subscript


class Placement(NamedTuple):
    kind: Literal["adjacent", "apart", "unproven"]
    detail: str = ""


ADJACENT = Placement("adjacent")
_TOO_COMPLEX = Placement("unproven", "the subscripts are too complex to decide")


@dataclass(eq=False)
class Spanning(Access):
    def spanning(self) -> Sequence[Subscript]:
        return self.subscripts

    def place(self, seen: Observer, reach: Reach) -> Placement:
        raise NotImplementedError

    def conclude(self, seen: Observer) -> None:
        for subscript in self.spanning():
            cell = subscript.cell(seen)
            if not (cell and cell.base.form):
                continue
            try:
                placement = ADJACENT if cell.keeps_indices else self.place(seen, Reach(seen, subscript, cell))
            except (Undecided, ZeroDivisionError):
                placement = _TOO_COMPLEX
            seen.note(cell, facts.Spans(self.op.name, placement.kind), self.op, placement.detail)


def _parting(reach: Reach, point: dict[affine.Var, int], what: str, *indices: Sequence[Expr]) -> Placement:
    if reach.ranges.gave_up:
        return _TOO_COMPLEX
    here, there = (list(coordinates(point, index)) for index in indices)
    first, second = (list(coordinates(point, reach.physical(index))) for index in indices)
    return Placement("apart", f"{what} part: {here} lands at {first}, but {there} at {second}")


@dataclass(eq=False)
class Dma(Spanning):
    """Moves `count` elements in row-major order; with a stride, any elements after the first."""

    count: Use | None = None

    def spanning(self) -> Sequence[Subscript]:
        return self.subscripts[:2]  # the tag is one element

    def place(self, seen: Observer, reach: Reach) -> Placement:
        shape, form, ranges = reach.cell.memref.shape, reach.cell.base.form, reach.ranges
        assert form
        count = ranges.of(self.count) if self.count else ranges.fresh()
        if not shape or 0 in shape or (count.is_constant and count.constant <= 1):
            return ADJACENT
        strides = row_major_strides(shape)
        new_strides = row_major_strides(tuple(e.constant if e.is_constant else None for e in form.extents))
        first = linear(reach.start, strides)
        if first is None or None in new_strides:
            return Placement("unproven", "the length of a row is known only at run time")
        step = ranges.fresh()
        here, there = (_unravel(first + step + ahead, shape) for ahead in (0, 1))
        addresses = [linear(reach.physical(index), new_strides) or number(0) for index in (here, there)]
        inside = [*reach.in_bounds(reach.start), *reach.in_bounds(there), step, count - step - 2]
        point = find_point((*ranges.known, *inside), (addresses[1] - addresses[0] - 1,))
        return ADJACENT if point is None else _parting(reach, point, "two consecutive elements", here, there)


def _unravel(position: Expr, shape: Sequence[int | None]) -> list[Expr]:
    index = []
    for axis, size in enumerate(shape):
        row = affine.apply("floordiv", position, number(element_count(tuple(shape[axis + 1 :])) or 1))
        index.append(affine.apply("mod", row, number(size)) if axis and size else row)
    return index


@dataclass(eq=False)
class VectorAccess(Spanning):
    """`axes` gives, for each axis of the vector, the buffer's axis that it runs along; None broadcasts."""

    vector: Vector = field(kw_only=True)
    axes: Sequence[int | None] = field(kw_only=True)
    stops_at_edge: bool = field(default=False, kw_only=True)  # lanes past the logical edge touch nothing

    @property
    def is_masked(self) -> bool:
        return self.stops_at_edge

    def _in_reach(self, reach: Reach, index: Sequence[Expr]) -> list[Expr]:
        """What holds of a lane that matters. Masked lanes may lie before the buffer, if not all do."""
        bounds = reach.in_bounds(index)
        for axis, count in zip(self.axes, self.vector.shape, strict=False) if self.is_masked else ():
            if axis is not None:
                bounds[axis] = number(0) if count is None else index[axis] + (count - 1)
        return bounds

    def place(self, seen: Observer, reach: Reach) -> Placement:
        rank = len(reach.physical(reach.start))
        if len(self.axes) > rank:
            return Placement("apart", f"its {len(self.axes)} axes of lanes do not fit the new rank of {rank}")
        for position in reversed(range(len(self.axes))):
            if parted := self.parts(reach, position, rank - len(self.axes) + position):
                return parted
        return ADJACENT

    def parts(self, reach: Reach, position: int, target: int) -> Placement | None:
        """Whether a step along one axis of the vector may be anything but a step along `target`."""
        here, inside, lane = list(reach.start), self._in_reach(reach, reach.start), number(0)
        for at, (axis, count) in enumerate(zip(self.axes, self.vector.shape, strict=False)):
            if axis is not None:
                offset = reach.ranges.fresh()
                lane = offset if at == position else lane
                here[axis] += offset
                inside += (
                    [offset] if count is None else [offset, number(count - 1 - (at == position)) - offset]
                )
        there = [index + (axis == self.axes[position]) for axis, index in enumerate(here)]
        inside += self._in_reach(reach, there) if self.stops_at_edge else []
        pairs = enumerate(zip(reach.physical(here), reach.physical(there), strict=True))
        errors = tuple(after - before - (axis == target) for axis, (before, after) in pairs)
        if all(error == number(0) for error in errors):
            return None
        if (point := find_point((*reach.ranges.known, *inside), errors)) is None:
            return None
        first = coordinates(point, [lane])[0]
        return _parting(reach, point, f"lanes {first} and {first + 1}", here, there)
