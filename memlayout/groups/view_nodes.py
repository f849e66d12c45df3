"""Under `--remove-views`, tells the nodes that are views from the buffers that are normalized."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from ..goals import Goals
from ..syntax.types import FunctionType, Memref
from ..walk import reach
from .graph import Graph
from .nodes import Node
from .partition import Partition
from .sizes import Barrier


class ViewGraph(NamedTuple):
    """The part of the value-flow graph that tells the views."""

    made: Sequence[Node]
    nodes: Sequence[Node]
    merges: Sequence[tuple[Node, Node]]
    flows: Sequence[tuple[Node | None, Node]]
    barriers: Sequence[Barrier]

    @staticmethod
    def of(graph: Graph) -> ViewGraph:
        return ViewGraph(list(graph.steps), graph.nodes, graph.merges, graph.flows, graph.records.barriers)

    @staticmethod
    def joined(graphs: Sequence[ViewGraph], merges: Sequence[tuple[Node, Node]]) -> ViewGraph:
        columns = zip(*graphs, ViewGraph((), (), merges, (), ()), strict=True)
        return ViewGraph(*(list(chain.from_iterable(column)) for column in columns))

    @property
    def buffers(self) -> list[Node]:
        return [buffer for node in self.nodes for buffer in node.buffers()]


def find_views(graph: ViewGraph, goals: Goals) -> frozenset[Node]:
    """What an op makes as a view, a phi with run-time strides, and a phi that a view flows into.

    Static strides at the program's edge are normalized as ever, so that the flag changes no such signature.
    """
    made, nodes, merges, flows, barriers = graph
    phis = Partition(merges)
    fixed = {phis[part] for node in nodes for part in _held_inside(node)}

    def has_form(node: Node) -> bool:
        if not node.type.is_tracked:
            return node.form is not None
        return None not in node.memref.shape[1:] or not goals.flattens(len(node.memref.shape))

    fixed |= {phis[bar.node] for bar in barriers if bar.source == "nowhere" or has_form(bar.node)}
    growable = {phis[phi] for _, phi in flows if _is_strided(phi)} - fixed
    feeds: dict[Node, list[Node]] = defaultdict(list)
    for source, phi in flows:
        if source and phis[phi] in growable:
            feeds[phis[source]].append(phis[phi])
    found = reach([*made, *(phi for phi in growable if not has_form(phi))], feeds.__getitem__)
    return frozenset(buffer for node in nodes for buffer in node.buffers() if phis[buffer] in found)


def _is_strided(node: Node) -> bool:
    return isinstance(node.type, Memref) and node.is_buffer and node.type.is_strided


def _held_inside(node: Node) -> Iterator[Node]:
    """The buffers that are elements of something, beside which nothing can travel."""
    for part in filter(None, node.parts):
        yield from _held_inside(part) if isinstance(node.type, FunctionType) else part.buffers()
