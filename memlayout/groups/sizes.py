"""Logical sizes that a new shape loses: where each is needed, and the phis it must cross."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from ..syntax.ir import Op
from .nodes import Node

Source = Literal["outside the module", "nowhere"]
Size = tuple[Node, int]  # a phi and a logical axis


class Barrier(NamedTuple):
    source: Source
    op: Op
    detail: str


@dataclass
class Need:
    """`op` needs the size of `axis`, which any of `buffers` has, if all of them are rewritten."""

    op: Op
    buffers: Sequence[Node]
    axis: int
    chosen: Node = field(init=False)


def lost_axes(node: Node) -> list[int]:
    form = node.form
    if form is None:
        return []
    return [axis for axis, size in enumerate(form.logical) if size is None and not form.recover(axis)]


def carrier(node: Node, axis: int) -> Node:
    """The node from which the size of `axis` is read, behind any casts."""
    casts = {node: None}
    while node.same_as and node.same_as not in casts and node.memref.shape[axis] is None:
        node = node.same_as
        casts[node] = None
    if node.sizes is not None or node.memref.shape[axis] is not None:
        return node  # MLIR may take these as symbols where it takes no extent of the new shape
    return next((cast for cast in casts if axis not in lost_axes(cast)), node)


def carried_size(node: Node, axis: int) -> Size | None:
    """The phi that must carry this size, or None if it is at hand."""
    node = carrier(node, axis)
    return (node.phi, axis) if node.sizes is None and axis in lost_axes(node) else None


class SizeFlow:
    def __init__(self) -> None:
        self.needs: list[Need] = []
        self._feeds: list[tuple[Node, Node | None]] = []
        self._barriers: list[tuple[Node, Barrier]] = []

    def feed(self, phi: Node, value: Node | None = None) -> None:
        """`phi` can carry sizes, and `value` flows into it."""
        self._feeds.append((phi, value))

    def bar(self, node: Node, barrier: Barrier) -> None:
        self._barriers.append((node, barrier))

    def need(self, op: Op, buffers: Sequence[Node], axis: int) -> Need:
        self.needs.append(Need(op, buffers, axis))
        return self.needs[-1]

    @cached_property
    def _feeders(self) -> dict[Node, list[Node]]:
        feeders: dict[Node, list[Node]] = {}
        for phi, value in self._feeds:
            feeders.setdefault(phi.phi, []).extend([value] if value else [])
        return feeders

    def _inputs(self, size: Size) -> Iterator[Size]:
        phi, axis = size
        return filter(None, (carried_size(value, axis) for value in self._feeders.get(phi, ())))

    def _upstream(self, starts: Iterable[Size | None]) -> list[Size]:
        reached = dict.fromkeys(filter(None, starts))
        pending = list(reached)
        while pending:
            new = [size for size in self._inputs(pending.pop()) if size not in reached]
            reached.update(dict.fromkeys(new))
            pending += new
        return list(reached)

    def settle(self) -> Iterator[tuple[Need, Barrier]]:
        """Choose a buffer for each need, and give the barriers that lie in its way."""
        barriers = self._barriers_upstream()

        def obstacles(node: Node, axis: int) -> dict[Source, Barrier]:
            size = carried_size(node, axis)
            return barriers.get(size, {}) if size else {}

        for need in self.needs:
            costs = [
                (
                    "nowhere" in (found := obstacles(node, need.axis)),
                    len(found),
                    bool(carried_size(node, need.axis)),
                )
                for node in need.buffers
            ]
            need.chosen = need.buffers[costs.index(min(costs))]
            for barrier in obstacles(need.chosen, need.axis).values():
                yield need, barrier

    def _barriers_upstream(self) -> dict[Size, dict[Source, Barrier]]:
        sizes = self._upstream(carried_size(node, need.axis) for need in self.needs for node in need.buffers)
        own: dict[Node, list[Barrier]] = defaultdict(list)
        for node, barrier in self._barriers if sizes else ():
            own[node.phi].append(barrier)
        downstream: dict[Size, list[Size]] = defaultdict(list)
        pending: list[tuple[Size, Barrier]] = []
        for size in sizes:
            phi = size[0]
            for source in self._inputs(size):
                downstream[source].append(size)
            pending += [(size, barrier) for barrier in own[phi]]
            if phi not in self._feeders:
                pending.append((size, Barrier("nowhere", phi.op, f"{phi.op.name} does not give it")))
        found: dict[Size, dict[Source, Barrier]] = defaultdict(dict)
        for size, barrier in pending:  # grows while it is walked
            if barrier.source not in found[size]:
                found[size][barrier.source] = barrier
                pending += [(after, barrier) for after in downstream[size]]
        return found

    def carried(self, goes: Callable[[Node], bool]) -> dict[Node, list[int]]:
        """For each phi, the axes whose sizes travel through it."""
        active = (need for need in self.needs if all(map(goes, need.buffers)))
        axes: dict[Node, list[int]] = defaultdict(list)
        for phi, axis in self._upstream(carried_size(need.chosen, need.axis) for need in active):
            axes[phi].append(axis)
        return {phi: sorted(found) for phi, found in axes.items()}
