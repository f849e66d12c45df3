"""Proofs that the elements which one op touches stay adjacent in the new shape.

They depend on values only, and not on any op, so each is made once however often a file or an editor asks.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from .affine import Expr, Var, dimension, number
from .exact import find_point
from .shape import Form, Shape, coordinates, linear, row_major_strides
from .views import unravel


class Placement(NamedTuple):
    kind: Literal["adjacent", "apart", "unproven"]
    detail: str = ""
    targets: tuple[int | None, ...] | None = ()  # the physical axis for each of a vector; None splits it
    overhanging: tuple[int, ...] = ()  # the axes of the vector that may pass the logical edge
    has_rows: bool = False  # where it is split, its innermost lanes are adjacent


ADJACENT = Placement("adjacent")
TOO_COMPLEX = Placement("unproven", "the subscripts are too complex to decide")


@dataclass(frozen=True, eq=False)
class Reach:
    """Where a subscript may point, in terms of the first `variables` dimensions."""

    form: Form
    start: tuple[Expr, ...]
    sizes: tuple[Expr, ...]
    known: tuple[Expr, ...]  # each is non-negative
    variables: int
    gave_up: bool  # then a counterexample may be one that cannot happen

    @property
    def rank(self) -> int:
        return len(self.form.physical)

    def in_bounds(self, logical: Sequence[Expr]) -> list[Expr]:
        below = [size - index - 1 for index, size in zip(logical, self.sizes, strict=True)]
        return [*logical, *below]


shared_reach = lru_cache(maxsize=2048)(Reach)  # equal ones are one object, which is a cheap key


class LaneAxes(NamedTuple):
    """The lanes of a vector in a buffer."""

    axes: tuple[int | None, ...]  # for each axis of the vector, the buffer's; None broadcasts
    counts: Shape
    stops_at_edge: bool  # lanes past the logical edge touch nothing
    is_masked: bool

    def in_reach(self, reach: Reach, index: Sequence[Expr]) -> list[Expr]:
        """What holds of a lane that matters. Masked lanes may lie before the buffer, if not all do."""
        bounds = reach.in_bounds(index)
        for axis, count in zip(self.axes, self.counts, strict=False) if self.is_masked else ():
            if axis is not None:
                bounds[axis] = number(0) if count is None else index[axis] + (count - 1)
        return bounds


@lru_cache(maxsize=16384)
def find_parting(reach: Reach, lanes: LaneAxes, position: int, target: int) -> Placement | None:
    """Whether a step along one axis of the vector may be anything but a step along the physical `target`."""
    here, inside, lane = list(reach.start), lanes.in_reach(reach, reach.start), number(0)
    for at, (axis, count) in enumerate(zip(lanes.axes, lanes.counts, strict=False)):
        if axis is not None:
            offset = dimension(reach.variables + at)
            lane = offset if at == position else lane
            here[axis] += offset
            inside += [offset] if count is None else [offset, number(count - 1 - (at == position)) - offset]
    there = [index + (axis == lanes.axes[position]) for axis, index in enumerate(here)]
    inside += lanes.in_reach(reach, there) if lanes.stops_at_edge else []
    pairs = enumerate(zip(reach.form.map(here), reach.form.map(there), strict=True))
    errors = tuple(after - before - (axis == target) for axis, (before, after) in pairs)
    if all(error == number(0) for error in errors):
        return None
    if (point := find_point((*reach.known, *inside), errors)) is None:
        return None
    first = coordinates(point, [lane])[0]
    return _parting(reach, point, f"lanes {first} and {first + 1}", here, there)


@lru_cache(maxsize=4096)
def may_overhang(reach: Reach, axis: int, count: int | None) -> bool:
    """Whether `count` lanes along a logical axis may pass its edge."""
    if count is None:
        return True
    return find_point((*reach.known, reach.start[axis] + count - 1 - reach.sizes[axis])) is not None


@lru_cache(maxsize=2048)
def place_run(reach: Reach, shape: Shape, count: Expr) -> Placement:
    """Whether `count` elements that follow each other in the row-major order of `shape` still do."""
    if not shape or 0 in shape or (count.is_constant and count.constant <= 1):
        return ADJACENT
    new_strides = row_major_strides(tuple(e.constant if e.is_constant else None for e in reach.form.extents))
    first = linear(reach.start, row_major_strides(shape))
    if first is None or None in new_strides:
        return Placement("unproven", "the length of a row is known only at run time")
    step = dimension(reach.variables)
    here, there = (
        unravel(first + step + ahead, tuple(number(size or 0) for size in shape)) for ahead in (0, 1)
    )
    addresses = [linear(reach.form.map(index), new_strides) or number(0) for index in (here, there)]
    inside = [*reach.in_bounds(reach.start), *reach.in_bounds(there), step, count - step - 2]
    point = find_point((*reach.known, *inside), (addresses[1] - addresses[0] - 1,))
    return ADJACENT if point is None else _parting(reach, point, "two consecutive elements", here, there)


def _parting(reach: Reach, point: dict[Var, int], what: str, *indices: Sequence[Expr]) -> Placement:
    if reach.gave_up:
        return TOO_COMPLEX
    here, there = (list(coordinates(point, index)) for index in indices)
    first, second = (list(coordinates(point, reach.form.map(index))) for index in indices)
    return Placement("apart", f"{what} part: {here} lands at {first}, but {there} at {second}")
