"""Which of the plain buffers and views in the graph the options are about. The others are left alone."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from .. import facts, traits
from ..groups.nodes import Node
from ..groups.summary import Group, Summary
from ..groups.views import Step
from ..walk import reach
from .linking import Linked

_REMOVE_VIEWS = facts.Option("remove-views")


def narrowed(linked: Linked) -> tuple[Linked, set[Node]]:
    """The program without the groups that are left alone, and the nodes of those."""
    summaries, group_of = linked.summaries.values(), linked.group_of
    if not any(summary.tracks_plain for summary in summaries):
        return linked, set()
    views = frozenset[Node]().union(*(summary.views for summary in summaries))
    edges = [(step.source, node) for summary in summaries for node, step in summary.steps.items()]
    edges += (flow for summary in summaries for flow in summary.flows)
    after: dict[Group, list[Group]] = defaultdict(list)
    beside: dict[Group, list[Group]] = defaultdict(list)
    for source, target in edges:
        if source and source.is_buffer:
            one, other = group_of[source], group_of[target]
            after[one] += [other] if target in views else []
            beside[one].append(other)
            beside[other].append(one)
    seeds = [
        group for group in linked.groups if any(isinstance(fact, facts.Assigned) for fact in group.witnesses)
    ]
    requested = [group for group in seeds if facts.Assigned("request") in group.witnesses]
    seeds += (
        group_of[node] for one in summaries for node, step in one.steps.items() if _is_wanted(one, node, step)
    )
    wanted = reach(seeds, after.__getitem__)
    # The views of a requested buffer go, with or without the option.
    freed = {
        group: replace(group, facts=group.facts | {_REMOVE_VIEWS})
        for group in reach(requested, beside.__getitem__)
    }
    is_idle = {group: group not in wanted and facts.Plain() in group.facts for group in linked.groups}
    return replace(
        linked,
        groups=[freed.get(group, group) for group in linked.groups if not is_idle[group]],
        group_of={node: freed.get(group, group) for node, group in group_of.items()},
    ), {node for node, group in group_of.items() if is_idle.get(group, True) and node.type.is_tracked}


def _is_wanted(summary: Summary, node: Node, step: Step) -> bool:
    """Whether a view must go for its own sake, or lets a plain one that is made of it go."""
    if not node.type.is_tracked:
        return summary.goals.removes_aliases
    if step.makes_base:
        return False
    hides_sizes = step.is_whole and None in step.result.shape
    return (
        summary.goals.removes_aliases
        or (hides_sizes and "run-time size in a signature" in summary.goals.refused)
        or hides_a_layout(step, node.place.op, summary.goals.removes_views)
    )


def hides_a_layout(step: Step, op: str, removes_views: bool) -> bool:
    """Whether a view of a buffer with a layout has a plain type, and must be followed all the same.

    A cast to run-time strides keeps those of its source, which need not be packed.
    """
    if step.result.is_laid_out or step.source is None or not step.source.type.is_laid_out:
        return False
    has_pitch = removes_views and step.is_whole and None in step.result.shape[1:]
    return has_pitch or traits.SUBVIEW in traits.of(op)
