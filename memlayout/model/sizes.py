"""Logical sizes that a new shape loses: where each is needed, and the junctions it must cross."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from ..syntax.ir import Op
from .cells import Cell

Source = Literal["outside the module", "nowhere"]
Node = tuple[Cell, int]  # a junction and a logical axis


class Barrier(NamedTuple):
    source: Source
    op: Op
    detail: str


@dataclass
class Need:
    """`op` needs the size of `axis`, which any of `buffers` has, if all of them are rewritten."""

    op: Op
    buffers: Sequence[Cell]
    axis: int
    chosen: Cell = field(init=False)


def lost_axes(cell: Cell) -> list[int]:
    form = cell.form
    if form is None:
        return []
    return [axis for axis, size in enumerate(form.logical) if size is None and not form.recover(axis)]


def carrier(cell: Cell, axis: int) -> Cell:
    """The cell from which the size of `axis` is read, behind any casts."""
    casts = {cell: None}
    while cell.same_as and cell.same_as not in casts and cell.memref.shape[axis] is None:
        cell = cell.same_as
        casts[cell] = None
    if cell.sizes is not None or cell.memref.shape[axis] is not None:
        return cell  # MLIR may take these as symbols where it takes no extent of the new shape
    return next((cast for cast in casts if axis not in lost_axes(cast)), cell)


def node_for(cell: Cell, axis: int) -> Node | None:
    """The junction that must carry this size, or None if it is at hand."""
    cell = carrier(cell, axis)
    return (cell.junction, axis) if cell.sizes is None and axis in lost_axes(cell) else None


class SizeFlow:
    def __init__(self) -> None:
        self.needs: list[Need] = []
        self._feeds: list[tuple[Cell, Cell | None]] = []
        self._barriers: list[tuple[Cell, Barrier]] = []

    def feed(self, junction: Cell, value: Cell | None = None) -> None:
        """`junction` can carry sizes, and `value` flows into it."""
        self._feeds.append((junction, value))

    def bar(self, cell: Cell, barrier: Barrier) -> None:
        self._barriers.append((cell, barrier))

    def need(self, op: Op, buffers: Sequence[Cell], axis: int) -> Need:
        self.needs.append(Need(op, buffers, axis))
        return self.needs[-1]

    @cached_property
    def _feeders(self) -> dict[Cell, list[Cell]]:
        feeders: dict[Cell, list[Cell]] = {}
        for junction, value in self._feeds:
            feeders.setdefault(junction.junction, []).extend([value] if value else [])
        return feeders

    def _inputs(self, node: Node) -> Iterator[Node]:
        junction, axis = node
        return filter(None, (node_for(value, axis) for value in self._feeders.get(junction, ())))

    def _upstream(self, starts: Iterable[Node | None]) -> list[Node]:
        reached = dict.fromkeys(filter(None, starts))
        pending = list(reached)
        while pending:
            new = [node for node in self._inputs(pending.pop()) if node not in reached]
            reached.update(dict.fromkeys(new))
            pending += new
        return list(reached)

    def settle(self) -> Iterator[tuple[Need, Barrier]]:
        """Choose a buffer for each need, and give the barriers that lie in its way."""
        barriers = self._barriers_upstream()

        def obstacles(cell: Cell, axis: int) -> dict[Source, Barrier]:
            node = node_for(cell, axis)
            return barriers.get(node, {}) if node else {}

        for need in self.needs:
            costs = [
                (
                    "nowhere" in (found := obstacles(cell, need.axis)),
                    len(found),
                    bool(node_for(cell, need.axis)),
                )
                for cell in need.buffers
            ]
            need.chosen = need.buffers[costs.index(min(costs))]
            for barrier in obstacles(need.chosen, need.axis).values():
                yield need, barrier

    def _barriers_upstream(self) -> dict[Node, dict[Source, Barrier]]:
        nodes = self._upstream(node_for(cell, need.axis) for need in self.needs for cell in need.buffers)
        own: dict[Cell, list[Barrier]] = defaultdict(list)
        for cell, barrier in self._barriers if nodes else ():
            own[cell.junction].append(barrier)
        downstream: dict[Node, list[Node]] = defaultdict(list)
        pending: list[tuple[Node, Barrier]] = []
        for node in nodes:
            junction = node[0]
            for source in self._inputs(node):
                downstream[source].append(node)
            pending += [(node, barrier) for barrier in own[junction]]
            if junction not in self._feeders:
                pending.append(
                    (node, Barrier("nowhere", junction.op, f"{junction.op.name} does not give it"))
                )
        found: dict[Node, dict[Source, Barrier]] = defaultdict(dict)
        for node, barrier in pending:  # grows while it is walked
            if barrier.source not in found[node]:
                found[node][barrier.source] = barrier
                pending += [(after, barrier) for after in downstream[node]]
        return found

    def carried(self, goes: Callable[[Cell], bool]) -> dict[Cell, list[int]]:
        """For each junction, the axes whose sizes travel through it."""
        active = (need for need in self.needs if all(map(goes, need.buffers)))
        axes: dict[Cell, list[int]] = defaultdict(list)
        for junction, axis in self._upstream(node_for(need.chosen, need.axis) for need in active):
            axes[junction].append(axis)
        return {junction: sorted(found) for junction, found in axes.items()}
