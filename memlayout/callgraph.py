"""The call graph: carries a status to callers and callees, and remembers the way."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from .groups.nodes import Symbol
from .groups.summary import Call

_Function = TypeVar("_Function")


class Hop(NamedTuple):
    """How a status came to a function. Only the next step is kept, so long chains stay linear."""

    root: Symbol  # the nearest function that has it by one of its own ops
    component: int
    call: Call | None  # joins it to the next function on the way to the root


def spread(roots: Sequence[Symbol], calls: Iterable[Call]) -> dict[Symbol, Hop]:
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
    hops: dict[Symbol, Hop] = {}
    for previous, function in networkx.bfs_edges(graph, source):
        if previous in hops:
            hops[function] = hops[previous]._replace(call=graph.edges[previous, function]["call"])
        else:
            hops[function] = Hop(function, components[function], None)
    return hops


def other_end(call: Call, function: Symbol) -> Symbol:
    return call.callee if call.caller is function else call.caller


def on_cycles(calls: Iterable[tuple[_Function, _Function]]) -> set[_Function]:
    """The functions that may call themselves."""
    import networkx

    graph: networkx.DiGraph[Any] = networkx.DiGraph(list(calls))
    cycles = (nodes for nodes in networkx.strongly_connected_components(graph) if len(nodes) > 1)
    return set().union(*cycles, networkx.nodes_with_selfloops(graph))
