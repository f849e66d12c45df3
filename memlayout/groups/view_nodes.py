"""Under `--remove-views`, tells the nodes that are views from the buffers that are normalized."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from ..goals import Goals
from ..questions import same
from ..syntax.types import FunctionType, Memref
from ..walk import reach
from .nodes import Node
from .partition import Partition
from .sizes import Barrier


class ViewGraph(NamedTuple):
    """The part of the value-flow graph that tells the views."""

    made: Sequence[Node]
    nodes: Sequence[Node]
    buffers: Sequence[Node]  # those in `nodes`
    merges: Sequence[tuple[Node, Node]]
    flows: Sequence[tuple[Node | None, Node]]
    barriers: Sequence[Barrier]
    shared: Sequence[tuple[Hashable, Node]]
    goals: Goals


def find_views(parts: Sequence[ViewGraph]) -> list[list[bool]]:
    """The views are what an op makes as one, a phi with run-time strides, and a phi that a view flows into.

    Static strides at the program's edge are normalized as ever, so that the flag changes no such signature.
    """
    goals, flows = parts[0].goals, [flow for part in parts for flow in part.flows]
    phis = Partition(*(part.merges for part in parts), same(part.shared for part in parts))
    holders = (node for part in parts for node in part.nodes if any(node.parts))
    fixed = {phis[inner] for node in holders for inner in _held_inside(node)}

    def has_form(node: Node) -> bool:
        if not node.type.is_tracked:
            return node.form is not None
        return None not in node.memref.shape[1:] or not goals.flattens(len(node.memref.shape))

    barriers = (bar for part in parts for bar in part.barriers)
    fixed |= {phis[bar.node] for bar in barriers if bar.source == "nowhere" or has_form(bar.node)}
    growable = {phis[phi] for _, phi in flows if _is_strided(phi)} - fixed
    feeds: dict[Node, list[Node]] = defaultdict(list)
    for source, phi in flows:
        if source and phis[phi] in growable:
            feeds[phis[source]].append(phis[phi])
    made = (node for part in parts for node in part.made)
    found = reach([*made, *(phi for phi in growable if not has_form(phi))], feeds.__getitem__)
    return [[phis[buffer] in found for buffer in part.buffers] for part in parts]


def _is_strided(node: Node) -> bool:
    return isinstance(node.type, Memref) and node.is_buffer and node.type.is_strided


def _held_inside(node: Node) -> Iterator[Node]:
    """The buffers that are elements of something, beside which nothing can travel."""
    for part in filter(None, node.parts):
        yield from _held_inside(part) if isinstance(node.type, FunctionType) else part.buffers()
