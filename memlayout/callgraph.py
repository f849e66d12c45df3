"""The call graph: carries blocked status to callers and callees, and remembers the way."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from .facts import Calls
from .syntax.ir import Op

_Node = TypeVar("_Node", bound=Hashable)


class Hop(NamedTuple):
    """How a function came to be blocked. Only the next step is kept, so long chains stay linear."""

    root: Op  # the nearest function that is blocked by one of its own ops
    component: int
    call: Calls | None  # joins it to the next function on the way to the root


def spread(roots: Sequence[Op], calls: Iterable[Calls]) -> dict[Op, Hop]:
    """Every function that calls reach from `roots`, in either direction, nearest first."""
    import networkx  # slow to import, and not needed while nothing is blocked

    graph: networkx.Graph[Any] = networkx.Graph()
    for call in calls:
        if not graph.has_edge(call.caller, call.callee):
            graph.add_edge(call.caller, call.callee, call=call)
    graph.add_nodes_from(roots)
    components = {node: n for n, nodes in enumerate(networkx.connected_components(graph)) for node in nodes}
    source = object()
    graph.add_edges_from((source, root) for root in roots)
    hops: dict[Op, Hop] = {}
    for previous, function in networkx.bfs_edges(graph, source):
        if previous in hops:
            hops[function] = hops[previous]._replace(call=graph.edges[previous, function]["call"])
        else:
            hops[function] = Hop(function, components[function], None)
    return hops


def connected(start: _Node, edges: Iterable[tuple[_Node, _Node]]) -> set[_Node]:
    import networkx

    graph: networkx.Graph[_Node] = networkx.Graph(list(edges))
    graph.add_node(start)
    return set(networkx.node_connected_component(graph, start))
