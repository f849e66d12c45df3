"""Logical sizes that a new shape loses: where each is needed, and the phis that it must cross."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from ..facts import SizeSource
from ..walk import reach
from .nodes import Node, Place
from .partition import Partition

Size = tuple[Node, int]  # a buffer, or the phi that it stands for, and a logical axis


class Barrier(NamedTuple):
    node: Node
    source: SizeSource
    place: Place
    detail: str


class Need(NamedTuple):
    """An op needs any one of these equal sizes, if all their buffers are rewritten."""

    place: Place
    sizes: tuple[Size, ...]
    if_exposed: tuple[Node, ...]  # if there are any, it needs the size only where one of them is exposed


def is_lost(node: Node, axis: int) -> bool:
    return (form := node.form) is not None and form.logical[axis] is None and not form.recover(axis)


def lost_axes(node: Node) -> list[int]:
    return [axis for axis in range(len(node.form.logical) if node.form else 0) if is_lost(node, axis)]


class SizeOrigins(NamedTuple):
    """Where each run-time size is read from, inside its function."""

    given: Set[Node]  # their defining ops have the sizes
    behind_casts: Mapping[Size, Node]

    @staticmethod
    def of(given: Iterable[Node], casts: Mapping[Node, Node]) -> SizeOrigins:
        """`casts` maps the result of each cast to its source."""
        sized = frozenset(given)
        ends: dict[
            Size, tuple[Node, Node | None]
        ] = {}  # where a chain ends, and its first cast with the size
        origins = {}
        for result, axis in ((node, axis) for node in casts for axis in range(len(node.memref.shape))):
            chain, node = {result: None}, result
            while (
                (node, axis) not in ends
                and node.memref.shape[axis] is None
                and casts.get(node, result) not in chain
            ):
                node = casts[node]
                chain[node] = None
            end, keeper = ends.get((node, axis), (node, None))
            for node in reversed(chain):
                keeper = keeper if is_lost(node, axis) else node
                ends[node, axis] = end, keeper
            # MLIR may take a number or an operand as a symbol where it takes no extent of the new shape.
            is_at_hand = end in sized or end.memref.shape[axis] is not None
            origins[result, axis] = end if is_at_hand else keeper or end
        return SizeOrigins(sized, origins)

    def origin(self, node: Node, axis: int) -> Node:
        return self.behind_casts.get((node, axis), node)

    def carrier(self, node: Node, axis: int) -> Node | None:
        """The node beside which this size must travel, or None if it is at hand."""
        node = self.origin(node, axis)
        return node if node not in self.given and is_lost(node, axis) else None


class SizeFlow:
    """Follows each need back through the phis of a whole program."""

    def __init__(
        self,
        phis: Partition[Node],
        flows: Iterable[tuple[Node | None, Node]],
        origins: SizeOrigins,
        barriers: Iterable[Barrier],
        needs: Sequence[Need],
    ) -> None:
        self._phis = phis
        self._origins = origins
        self._sources: dict[Node, list[Node]] = {}
        for source, phi in flows if needs else ():
            self._sources.setdefault(phis[phi], []).extend([source] if source else [])
        wanted = (self._size(*size) for need in needs for size in need.sizes)
        self._barriers = self._barriers_upstream(self._upstream(wanted), barriers)
        self._choices = [(need, self._cheapest(need)) for need in needs]

    def _size(self, node: Node, axis: int) -> Size | None:
        carrier = self._origins.carrier(node, axis)
        return (self._phis[carrier], axis) if carrier else None

    def _inputs(self, size: Size) -> Iterator[Size]:
        phi, axis = size
        return filter(None, (self._size(source, axis) for source in self._sources.get(phi, ())))

    def _upstream(self, starts: Iterable[Size | None]) -> list[Size]:
        return list(reach(filter(None, starts), self._inputs))

    def _barriers_upstream(
        self, sizes: Sequence[Size], barriers: Iterable[Barrier]
    ) -> dict[Size | None, dict[SizeSource, Barrier]]:
        own: dict[Node, list[Barrier]] = defaultdict(list)
        for barrier in barriers if sizes else ():
            own[self._phis[barrier.node]].append(barrier)
        downstream: dict[Size, list[Size]] = defaultdict(list)
        pending: list[tuple[Size, Barrier]] = []
        for size in sizes:
            phi = size[0]
            for source in self._inputs(size):
                downstream[source].append(size)
            pending += [(size, barrier) for barrier in own[phi]]
            if phi not in self._sources:
                pending.append((size, Barrier(phi, "nowhere", phi.place, f"{phi.place.op} does not give it")))
        found: dict[Size | None, dict[SizeSource, Barrier]] = defaultdict(dict)
        for kind in dict.fromkeys(barrier.source for _, barrier in pending):
            starts = {size: barrier for size, barrier in reversed(pending) if barrier.source == kind}
            for size, start in reach(reversed(starts), downstream.__getitem__).items():
                found[size][kind] = starts[start]
        return found

    def _cheapest(self, need: Need) -> Size:
        def cost(choice: Size) -> tuple[bool, int, bool]:
            barriers = self._barriers[size := self._size(*choice)]
            return "nowhere" in barriers, len(barriers), size is not None

        return min(need.sizes, key=cost)

    def obstacles(self) -> Iterator[tuple[Need, Size, Barrier]]:
        """Each barrier between a need and the buffer that serves it best."""
        for need, choice in self._choices:
            for barrier in self._barriers[self._size(*choice)].values():
                yield need, choice, barrier

    def carried(self, goes: Callable[[Node], bool]) -> dict[Node, tuple[int, ...]]:
        """For each phi, the axes whose sizes travel through it."""
        active = (
            self._size(*choice) for need, choice in self._choices if all(goes(node) for node, _ in need.sizes)
        )
        axes: dict[Node, list[int]] = defaultdict(list)
        for phi, axis in self._upstream(active):
            axes[phi].append(axis)
        return {phi: tuple(sorted(found)) for phi, found in axes.items()}
