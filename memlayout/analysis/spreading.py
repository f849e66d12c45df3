"""Carry each request to all the buffers that must share its layout, in a whole program."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..groups.nodes import Node, Place
from ..groups.summary import Group, Request
from ..groups.views import allocates
from ..layout.shape import Form, identity_form
from ..walk import reach
from .assignment import Assignment
from .linking import Linked


class Refusal(Exception):
    """A request cannot be met."""

    def __init__(self, place: Place, message: str) -> None:
        super().__init__(place, message)
        self.place = place
        self.message = message


def spread(linked: Linked) -> dict[Node, Assignment]:
    """A request reaches its group, and through casts the groups that are the same buffer. Raises Refusal."""
    requests = [request for summary in linked.summaries.values() for request in summary.requests]
    if not requests:
        return {}
    group_of, (neighbours, parts) = linked.group_of, _whole_buffers(linked)
    first: dict[Group, Request] = {}
    for request in requests:
        if part := parts.get(group_of[request.node]):
            view = (
                f"it is a view that {part.nodes[0].place.op} makes of another buffer, so ask for that buffer"
            )
            raise Refusal(request.place, f"cannot give {_name(request.node)} a layout: {view}")
        first.setdefault(group_of[request.node], request)
    owners = reach(_one_for_each_buffer(first, neighbours), neighbours.__getitem__)
    for request in requests:
        if (other := first[owners[group_of[request.node]]]).map != request.map:
            names = f"{_name(request.node)} is one buffer with {_name(other.node)}"
            raise Refusal(request.place, f"two requests differ: {names}, which asks for {other.map}")
    asked, found = {request.node for request in requests}, {}
    for group, owner in owners.items():
        request = first[owner]
        for node in group.nodes:
            if node.type.is_tracked and node.memref.ranked and len(node.memref.shape) == request.map.dims:
                summary = linked.summaries[node.place.unit]
                if node not in summary.views or allocates(summary.steps.get(node)):
                    _check(request, node)
                way = (
                    "asks for"
                    if node in asked
                    else f"follows {_name(request.node)} through {node.place.op} to"
                )
                found[node] = Assignment(request.map, node in asked, f"{way} {request.map}")
    return found | {stub: found[node] for stub, node in linked.stubs.items() if node in found}


def _name(node: Node) -> str:
    place = node.place
    if place.function is None:
        return node.name or f"@{place.symbol}"
    return f"{node.name or f'a {node.type.text}'} in @{place.function.name}"


def _whole_buffers(linked: Linked) -> tuple[dict[Group, list[Group]], dict[Group, Group]]:
    """The groups that are the same buffer as each, and the views that may be less or other than one."""
    group_of, summaries = linked.group_of, linked.summaries.values()
    made = [(step, node) for summary in summaries for node, step in summary.steps.items()]
    edges = [(step.source, node) for step, node in made if step.source and step.source.is_buffer]
    edges += ((source, phi) for summary in summaries for source, phi in summary.flows if source)
    views = frozenset[Node]().union(*(summary.views for summary in summaries))
    after: dict[Group, list[Group]] = defaultdict(list)
    for source, target in edges:
        if target in views:
            after[group_of[source]].append(group_of[target])
    parts = reach((group_of[node] for step, node in made if not step.is_whole), after.__getitem__)
    neighbours: dict[Group, list[Group]] = defaultdict(list)
    for one, other in ((group_of[source], group_of[target]) for source, target in edges):
        if one not in parts and other not in parts:
            neighbours[one].append(other)
            neighbours[other].append(one)
    return neighbours, parts


def _one_for_each_buffer(asked: Iterable[Group], neighbours: dict[Group, list[Group]]) -> Iterator[Group]:
    seen: set[Group] = set()
    for group in asked:
        if group not in seen:
            seen.update(reach([group], neighbours.__getitem__))
            yield group


def _check(request: Request, node: Node) -> None:
    form = identity_form(node.memref.shape, request.map)
    if not isinstance(form, Form):
        problem = form.detail
    elif form.is_one_to_one:
        return
    elif form.is_one_to_one is None:
        problem = "it is too complex to prove one-to-one"
    else:
        problem = f"it is not one-to-one, as {form.collision}"
    raise Refusal(request.place, f"cannot give {_name(node)} the layout {request.map}: {problem}")
