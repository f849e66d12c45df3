"""Lets padded rows keep their rank, where a use needs it and the allocation is in sight.

The last row gains its padding, so the buffer grows. No element moves.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from .. import facts, traits
from ..groups.graph import Graph
from ..groups.nodes import Node
from ..groups.partition import Partition
from ..layout.pitch import pitched_form
from ..roles.flow import Flow


def keep_ranks(graph: Graph, wanting: Sequence[Node], groups: Partition[Node]) -> None:
    """Assign the form to each group of `wanting` that can take it."""
    members: dict[Node, list[Node]] = defaultdict(list)
    roots = {groups[node] for node in wanting} - {groups[node] for node in _out_of_sight(graph)}
    for node in graph.buffers:
        if groups[node] in roots:
            members[groups[node]].append(node)
    allocated = set(_allocations(graph))
    for nodes in members.values():
        memref = nodes[0].memref
        is_alike = all(node.type.key == memref.key and not node.assigned for node in nodes)
        if is_alike and memref.is_laid_out and memref.strides and not allocated.isdisjoint(nodes):
            form = pitched_form(memref.shape, memref.strides)
            for node in nodes:
                node.assigned = form


def _allocations(graph: Graph) -> Iterator[Node]:
    yield from (one.node for one in graph.records.witnesses if one.fact == facts.Holds("allocation"))
    for binding, node in graph.bindings.items():
        role = graph.places.program.role(binding.op)
        if node and isinstance(role, Flow) and binding in role.allocated:
            yield node


def _out_of_sight(graph: Graph) -> Iterator[Node]:
    """The nodes whose memory or type something else may decide."""
    program = graph.places.program
    yield from graph.records.exposed
    yield from graph.views
    yield from (phi for source, phi in graph.flows if source in graph.views)
    yield from (one.node for one in graph.records.witnesses if isinstance(one.fact, facts.Cast))
    # An edited text is read one function at a time, and there a caller sees only its callee's stub.
    called = {call.callee for call in program.calls if call.caller is not call.callee}
    for op, buffers in graph.signatures.items():
        if traits.GLOBAL in op.traits or op not in called or program.is_stub(op):
            yield from buffers
