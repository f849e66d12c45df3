"""Walk a program and build its value-flow graph. Whatever no role claims pins its group."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from .. import facts, traits
from ..facts import GroupFact, Knowledge
from ..goals import Goals
from ..groups.builder import GraphBuilder, hidden_name
from ..groups.graph import Graph
from ..groups.nodes import LAYOUTS, Node, Remark, node_tree
from ..program import alias_limits
from ..program.program import Program
from ..questions import Asking
from ..roles import flow, undescribed
from ..roles.globals import GlobalUse
from ..roles.role import Role, role_of
from ..syntax.ir import Op, Use, Value


class Connected(NamedTuple):
    graph: Graph
    described: Mapping[Op, Knowledge]  # the ops that touch a layout and have a role
    roles: Sequence[Role]  # theirs, except the disposable ones
    remarks: Sequence[Remark]


def connect(program: Program, goals: Goals) -> Asking[Connected]:
    graph = GraphBuilder(program, goals=goals)
    visited, roles = _visit(graph)
    described = {op: how for op, how in visited.items() if how}
    _note_references(graph, {op: _unknown_buffers(graph, op) for op, how in visited.items() if not how})
    for role in roles:
        if isinstance(role, undescribed.Normalizable):
            role.connect_late(graph)
    _note_unclaimed(graph)
    _note_shadowed(graph)
    _note_cyclic_views(graph)
    remarks = tuple(_note_unspelled(graph, list(described)))
    views = yield from graph.find_views()
    return Connected(graph.finish(views), described, tuple(roles), remarks)


def _visit(graph: GraphBuilder) -> tuple[dict[Op, Knowledge | None], list[Role]]:
    """Connect each op that spells a layout, or that touches a value or symbol that has one."""
    program = graph.program
    alias_limits.check(program, lambda type_: type_.has_layout)
    type_at = program.types.type_at
    pending = [op for op in program.ops for start in op.mentions if type_at(start).has_layout]
    pending += program.users_of_layouts()
    visited: dict[Op, Knowledge | None] = {}
    roles: list[Role] = []
    # In the order of the text, so that a view is known as one before its uses are.
    queued = {op.start: op for op in pending}
    starts = sorted(queued)
    while starts:
        op = queued[heappop(starts)]
        role = role_of(program, op)
        visited[op] = role.known_as if role else None
        if role and role.known_as:
            role.connect(graph)
            if not role.is_disposable:
                roles.append(role)
        else:
            undescribed.learn_types(graph, op)
        while graph.new_values:
            for item in graph.new_values.pop().occurrences:
                if item.op.start not in queued:
                    queued[item.op.start] = item.op
                    heappush(starts, item.op.start)
    flow.connect_unknown_branches(graph)
    return visited, roles


def _note_unclaimed(graph: GraphBuilder) -> None:
    for value, node in graph.values.items():
        for item in value.occurrences:
            if item not in graph.claimed:
                graph.note_all(node, *_unclaimed(graph.program, item))


def _unclaimed(program: Program, item: Value | Use) -> tuple[GroupFact, Op, str]:
    op = item.op
    if isinstance(item, Value) and item.start >= op.name_start:  # a region's argument
        owner = (op.parent if traits.LABEL in op.traits else op) or op
        return facts.EntersFrom(owner.name), owner, ""
    role = role_of(program, op)
    if (misreading := program.misreading(op)) or (role and role.known_as):
        return facts.Misread(op.name), op, misreading or f"{item.name} is in a place that is not described"
    if isinstance(item, Value):
        return facts.MadeBy(op.name), op, ""
    is_subscripted = undescribed.SUBSCRIPT.match(program.text, item.end)
    return (facts.SubscriptedBy if is_subscripted else facts.UsedBy)(op.name), op, ""


def _note_shadowed(graph: GraphBuilder) -> None:
    """A rewrite repeats a cast's or a size's operands at the uses, where their names must mean the same."""
    for use in (use for value in graph.program.module.shadowed for use in value.uses):
        for node in filter(None, map(graph.values.get, use.op.results)):
            if node in graph.same_sizes or any(size is use for size in graph.sizes.get(node, ())):
                graph.note(node, facts.HiddenName(use.op.name), use.op, hidden_name(use))


def _note_unspelled(graph: GraphBuilder, ops: list[Op]) -> Iterator[Remark]:
    """Pin the ops that spell a layout which their role did not claim. Yields those in attributes instead."""
    program, starts, type_at = graph.program, sorted(graph.spellings), graph.program.types.type_at
    for op in (op for op in ops if not all(map(graph.spellings.__contains__, op.mentions))):
        unspelled = [at for at in op.mentions if at not in graph.spellings and type_at(at).has_layout]
        if not unspelled or program.is_stub(op):  # its definition spells the same
            continue
        in_code = set(undescribed.outside_attributes(program, op))
        for ref in map(program.types.ref_at, unspelled):
            index = bisect_right(starts, ref.start) - 1
            if index >= 0 and ref.end <= program.types.ref_at(starts[index]).end:
                continue
            if ref not in in_code:
                if not ref.type.is_tracked:
                    yield Remark(
                        "ML305", graph.places(op), f"{ref.type.text} is in an attribute, which stays as it is"
                    )
                continue
            touched = undescribed.touched_buffers(graph, op)
            if ref.type.is_tracked:
                touched = [node for node in touched if node.type.key == ref.type.key]
            for node in (graph.new_node(ref.type, op, ref[1:]), *touched):
                graph.note_all(
                    node, facts.Misread(op.name), op, f"{ref.type.text} is in a place that is not described"
                )


def _unknown_buffers(graph: GraphBuilder, op: Op) -> list[Node]:
    """An unknown op's buffers, with one more for each type that it spells and no value is known to have."""
    buffers = undescribed.touched_buffers(graph, op)
    known = {buffer.type.key for buffer in buffers}
    for ref in graph.program.mentions(op):
        spelled = node_tree(LAYOUTS, ref.type, graph.places(op), ref[1:], None).buffers()
        if any(buffer.type.key not in known for buffer in spelled):
            node = graph.new_node(ref.type, op, ref[1:])
            misread = graph.program.misreading(op)
            graph.note_all(
                node, facts.Misread(op.name) if misread else facts.MadeBy(op.name), op, misread or ""
            )
            buffers += node.buffers()
            known |= {buffer.type.key for buffer in node.buffers()}
    return buffers


def _note_references(graph: GraphBuilder, unknown: dict[Op, list[Node]]) -> None:
    for user, _, target in graph.program.references:
        if not (signature := graph.signatures.get(target)):
            if target.mentions:
                undescribed.note_reference(graph, user, target)
            continue
        role = graph.program.role(user)
        if isinstance(role, flow.Call | GlobalUse):
            continue
        own = role.buffers(graph) if isinstance(role, undescribed.Normalizable) else unknown.get(user, [])
        # With no type in sight, any value that it takes or gives may be one of the buffers.
        is_untyped = (
            not own and (user.uses or user.results) and undescribed.spells_no_type(graph.program, user)
        )
        for buffer in signature:
            if is_untyped or (buffer.type.is_tracked and any(one.type.is_tracked for one in own)):
                graph.note(buffer, facts.LeavesTo(user.name), user)
            if misreading := graph.program.misreading(user):
                graph.note(buffer, facts.Misread(user.name), user, misreading)
            graph.note(buffer, facts.NamedBy(user.name, "function" if target.is_function else "global"), user)
            graph.expose(buffer)
            graph.bar(buffer, "nowhere", user, f"{user.name} names the function that would carry it")
            graph.join([buffer, *own])  # the op may be a call of its own kind


def _note_cyclic_views(graph: GraphBuilder) -> None:
    """MLIR allows them in a block that nothing reaches."""
    reached: dict[Node, Node] = {}  # each view, with the one from which it was first reached
    for start in list(graph.made):
        node: Node | None = start
        while node and node in graph.made and node not in reached:
            reached[node] = start
            node = graph.steps[graph.made[node]].source
        if node and reached.get(node) is start:
            del graph.steps[op := graph.made.pop(node)]
            graph.note(node, facts.Unsupported(op.name), op, "it makes a view of its own result")
