"""Put the summaries of a program's modules together."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..groups.nodes import Node, Unit
from ..groups.partition import Partition
from ..groups.sizes import Barrier
from ..groups.summary import Call, Group, Summary


@dataclass(frozen=True, eq=False)
class Linked:
    summaries: Mapping[Unit, Summary]  # in the order of the program
    groups: Sequence[Group]
    group_of: Mapping[Node, Group]
    phis: Partition[Node]
    calls: Sequence[Call]
    barriers: Sequence[Barrier]


def link(summaries: Sequence[Summary]) -> Linked:
    groups = [group for summary in summaries for group in summary.groups]
    return Linked(
        {summary.unit: summary for summary in summaries},
        groups,
        {node: group for group in groups for node in group.nodes},
        Partition(*(summary.merges for summary in summaries)),
        [call for summary in summaries for call in summary.calls],
        [barrier for summary in summaries for barrier in summary.barriers],
    )
