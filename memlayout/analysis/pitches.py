"""Lets padded rows keep their rank, where a use needs it and the allocation is in sight.

The last row gains its padding, so the buffer grows. No element moves.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import compress, count
from typing import NamedTuple

from .. import facts
from ..groups.graph import Graph, shared_buffers
from ..groups.nodes import Node
from ..groups.partition import Partition
from ..layout.pitch import pitched_form
from ..questions import Asking, ask, same
from ..roles.flow import Flow
from ..syntax.types import Memref


class _Rows(NamedTuple):
    """One part's share of a group."""

    keys: Sequence[Hashable]  # of its buffers in the types of symbols
    type_: object  # None if it cannot take the form
    is_wanting: bool
    is_allocated: bool


def keep_ranks(graph: Graph, wanting: Sequence[Node], groups: Partition[Node]) -> Asking[None]:
    """Assign the form to each group of `wanting` that can take it."""
    members: dict[Node, list[Node]] = defaultdict(list)
    for node in graph.buffers:
        members[groups[node]].append(node)
    keys: dict[Node, list[Hashable]] = defaultdict(list)
    for key, node in shared_buffers(graph.places.program, graph.signatures):
        keys[groups[node]].append(key)
    wanted, unseen, allocated = (
        {groups[node] for node in nodes} for nodes in (wanting, _out_of_sight(graph), _allocations(graph))
    )
    known = []
    for root, nodes in members.items():
        type_ = nodes[0].type
        is_alike = root not in unseen and all(node.type.key == type_.key for node in nodes)
        has_rows = isinstance(type_, Memref) and type_.is_laid_out and type_.strides
        known.append(
            _Rows(keys[root], type_.key if is_alike and has_rows else None, root in wanted, root in allocated)
        )
    for nodes in compress(members.values(), (yield from ask(_keeping, known))):
        memref = nodes[0].memref
        assert memref.strides
        form = pitched_form(memref.shape, memref.strides)
        for node in nodes:
            node.assigned = form


def _keeping(parts: Sequence[Sequence[_Rows]]) -> list[list[bool]]:
    rows = [one for part in parts for one in part]
    groups = Partition(same([(key, at) for key in one.keys] for at, one in enumerate(rows)))
    wanted = {groups[at] for at, one in enumerate(rows) if one.is_wanting}
    wanted &= {groups[at] for at, one in enumerate(rows) if one.is_allocated}
    wanted -= {
        groups[at] for at, one in enumerate(rows) if not one.type_ or one.type_ != rows[groups[at]].type_
    }
    numbers = count()
    return [[groups[next(numbers)] in wanted for _ in part] for part in parts]


def _allocations(graph: Graph) -> Iterator[Node]:
    yield from (one.node for one in graph.records.witnesses if one.fact == facts.Holds("allocation"))
    for binding, node in graph.bindings.items():
        role = graph.places.program.role(binding.op)
        if node and isinstance(role, Flow) and binding in role.allocated:
            yield node


def _out_of_sight(graph: Graph) -> Iterator[Node]:
    """The nodes whose memory or type something else may decide."""
    yield from graph.records.exposed
    yield from graph.views
    yield from (phi for source, phi in graph.flows if source in graph.views)
    yield from (one.node for one in graph.records.witnesses if isinstance(one.fact, facts.Cast))
