"""Walk a program and gather, for each group, the facts about it. This module has no opinions."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import heappop, heappush

from .. import facts
from ..config import Config
from ..facts import Fact, GroupFact, TraitName
from ..groups.builder import GraphBuilder, Witness
from ..groups.nodes import Node
from ..groups.sizes import Barrier
from ..layout.shape import Form, NoForm
from ..program import expansion
from ..program.program import Program
from ..roles import flow, undescribed
from ..roles.globals import GlobalUse
from ..roles.role import Role
from ..syntax.ir import LABEL, Op, Use, Value
from ..syntax.lists import TypeRef
from ..syntax.types import Memref


@dataclass(eq=False)
class Group:
    """Values that must keep one type."""

    nodes: list[Node] = field(default_factory=list)
    witnesses: dict[GroupFact, list[Witness]] = field(default_factory=dict)

    @property
    def functions(self) -> list[Op | None]:
        """Where its values are; None stands for outside any function."""
        return list(dict.fromkeys(node.op.function for node in self.nodes))


@dataclass
class Extraction:
    seen: GraphBuilder
    described: list[Op]  # the ops that touch a layout and have a role
    roles: list[Role]  # theirs, except the disposable ones
    groups: list[Group]
    options: frozenset[Fact]
    traits: dict[str, facts.Trait]  # by the op's name
    in_attributes: list[tuple[Op, TypeRef]]  # types that are only data, and so survive

    def situation(self, group: Group) -> frozenset[Fact]:
        """All the facts that concern the group."""
        traits = [self.traits.get(getattr(fact, "op", "")) for fact in group.witnesses]
        return self.options.union(group.witnesses, filter(None, traits))


def extract(program: Program, config: Config) -> Extraction:
    seen = GraphBuilder(program, config)
    visited, roles = _visit(seen)
    described = [op for op, trait in visited.items() if trait]
    unknown = {op: _unknown_buffers(seen, op) for op, trait in visited.items() if not trait}
    _note_references(seen, unknown)
    # Declared ops expose their buffers as they conclude, which copies and fills must know.
    for role in sorted(roles, key=lambda role: not isinstance(role, undescribed.Normalizable)):
        role.conclude(seen)
    for need, barrier in seen.sizes.settle():
        detail = f"the size of axis {need.axis} is lost in the new shape, and {barrier.detail}"
        seen.note(need.chosen, facts.SizeComesFrom(barrier.source), need.op, detail)
    _note_unclaimed(seen)
    _note_shadowed(seen)
    seen.claimed.clear()
    in_attributes = list(_note_unspelled(seen, described))
    declared = {op.name: trait for op, trait in visited.items() if trait}
    traits = {name: facts.Trait(name, trait) for name, trait in declared.items()}
    return Extraction(
        seen, described, roles, _groups(seen), frozenset(_options(config)), traits, in_attributes
    )


def _visit(seen: GraphBuilder) -> tuple[dict[Op, TraitName | None], list[Role]]:
    """Observe each op that spells a layout, or that touches a value or symbol that has one."""
    program = seen.program
    expansion.check(program, lambda type_: type_.has_layout)
    type_at = program.types.type_at
    pending = [op for op in program.ops for start in op.mentions if type_at(start).has_layout]
    laid_out = {op for op in pending if op in program.symbols or not op.function}
    for user in [user for user, _, target in program.references if target in laid_out]:
        program.open(user)
    pending += (user for user, _, target in program.references if target in laid_out)
    visited: dict[Op, TraitName | None] = {}
    roles: list[Role] = []
    # In the order of the text, so that a view with a plain type is known as one before its uses are.
    queued = {op.start: op for op in pending}
    starts = sorted(queued)
    while starts:
        op = queued[heappop(starts)]
        role = program.role(op)
        visited[op] = role.trait if role else None
        if role and role.trait:
            role.observe(seen)
            roles += [] if role.is_disposable else [role]
        else:
            undescribed.learn_types(seen, op)
        while seen.new_values:
            for item in seen.new_values.pop().occurrences:
                if item.op.start not in queued:
                    queued[item.op.start] = item.op
                    heappush(starts, item.op.start)
    for op in program.ops:
        for link in flow.unknown_branches(program, op) if op.successors else ():
            flow.observe_links(
                seen,
                op,
                [link._replace(bindings=[binding for binding in link.bindings if binding in seen.bindings])],
            )
    return visited, roles


def _note_unclaimed(seen: GraphBuilder) -> None:
    for value, node in seen.values.items():
        for item in value.occurrences:
            if item not in seen.claimed:
                seen.note_all(node, *_unclaimed(seen.program, item))


def _unclaimed(program: Program, item: Value | Use) -> tuple[GroupFact, Op, str]:
    op = item.op
    if isinstance(item, Value) and item.start >= op.name_start:  # a region's argument
        owner = (op.parent if op.name == LABEL else op) or op
        return facts.EntersFrom(owner.name), owner, ""
    role = program.role(op)
    if op in program.misread or (role and role.trait):
        return (
            facts.Misread(op.name),
            op,
            program.misread.get(op, f"{item.name} is in a place that is not described"),
        )
    if isinstance(item, Value):
        return facts.MadeBy(op.name), op, ""
    is_subscripted = undescribed.SUBSCRIPT.match(program.text, item.end)
    return (facts.SubscriptedBy if is_subscripted else facts.UsedBy)(op.name), op, ""


def _note_shadowed(seen: GraphBuilder) -> None:
    """A rewrite repeats a view's or a size's operands at the uses, where their names must mean the same."""
    for use in (use for value in seen.program.module.shadowed for use in value.uses):
        for node in filter(None, map(seen.values.get, use.op.results)):
            if node.view or node.same_as or any(size is use for size in node.sizes or ()):
                detail = f"a region above it defines another {use.name}, so rename one of them"
                seen.note(node, facts.Misread(use.op.name), use.op, detail)


def _note_unspelled(seen: GraphBuilder, ops: list[Op]) -> Iterator[tuple[Op, TypeRef]]:
    """Pin the ops that spell a layout which their role did not claim. Yields those in attributes instead."""
    program, starts = seen.program, sorted(seen.spellings)
    for op in (op for op in ops if not all(map(seen.spellings.__contains__, op.mentions))):
        in_code = set(undescribed.outside_attributes(program, op))
        for ref in program.mentions(op):
            index = bisect_right(starts, ref.start) - 1
            if index >= 0 and ref.end <= program.types.ref_at(starts[index]).end:
                continue
            if ref not in in_code:
                yield op, ref
                continue
            for node in (seen.new_node(ref.type, op, ref[1:]), *undescribed.touched_buffers(seen, op)):
                seen.note_all(
                    node, facts.Misread(op.name), op, f"{ref.type.text} is in a place that is not described"
                )


def _unknown_buffers(seen: GraphBuilder, op: Op) -> list[Node]:
    """An unknown op's buffers, with one more for each type that it spells and no value is known to have."""
    buffers = undescribed.touched_buffers(seen, op)
    known = {buffer.type.key for buffer in buffers}
    for ref in seen.program.mentions(op):
        if any(buffer.type.key not in known for buffer in Node(ref.type, op, ref[1:]).buffers()):
            node = seen.new_node(ref.type, op, ref[1:])
            misread = seen.program.misread.get(op)
            seen.note_all(
                node, facts.Misread(op.name) if misread else facts.MadeBy(op.name), op, misread or ""
            )
            buffers += node.buffers()
            known |= {buffer.type.key for buffer in node.buffers()}
    return buffers


def _note_references(seen: GraphBuilder, unknown: dict[Op, list[Node]]) -> None:
    for user, _, target in seen.program.references:
        if not (signature := seen.symbols.get(target)):
            if target.mentions:
                undescribed.note_reference(seen, user, target)
            continue
        role = seen.program.role(user)
        if isinstance(role, flow.Call | GlobalUse):
            continue
        own = role.buffers(seen) if isinstance(role, undescribed.Normalizable) else unknown.get(user, [])
        # With no type in sight, any value that it takes or gives may be one of the buffers.
        is_untyped = (
            not own and (user.uses or user.results) and undescribed.spells_no_type(seen.program, user)
        )
        for buffer in signature:
            if is_untyped:
                seen.note(buffer, facts.LeavesTo(user.name), user)
            if user in seen.program.misread:
                seen.note(buffer, facts.Misread(user.name), user, seen.program.misread[user])
            seen.note(buffer, facts.NamedBy(user.name, "function" if target.is_function else "global"), user)
            seen.expose(buffer)
            seen.sizes.bar(
                buffer, Barrier("nowhere", user, f"{user.name} names the function that would carry it")
            )
            for other in own:  # the op may be a call of its own kind
                buffer.join_group(other)


def _groups(seen: GraphBuilder) -> list[Group]:
    groups: dict[Node, Group] = {}
    typed: set[tuple[Node, object]] = set()
    for node in sorted(seen.nodes, key=lambda node: node.span):
        for buffer in node.buffers():
            root = buffer.group
            if root not in groups:
                groups[root] = Group()
                seen.note(buffer, facts.Group(), buffer.op)
            groups[root].nodes.append(buffer)
            if not buffer.view and (key := (root, buffer.foreign or buffer.type)) not in typed:
                typed.add(key)
                seen.witnesses += _layout_facts(buffer)
    for witness in seen.witnesses:
        groups[witness.node.group].witnesses.setdefault(witness.fact, []).append(witness)
    seen.witnesses.clear()
    return list(groups.values())


def _layout_facts(buffer: Node) -> Iterator[Witness]:
    assert isinstance(buffer.type, Memref)
    form = buffer.type.form
    if buffer.foreign:
        detail = "it is inside a type of another dialect"
        yield Witness(buffer, facts.LayoutHas("foreign layout"), buffer.op, detail, buffer.span)
    elif isinstance(form, NoForm):
        yield Witness(buffer, facts.LayoutHas(form.lack), buffer.op, form.detail, buffer.span)
    elif isinstance(form, Form) and form.is_one_to_one is False and form.collision:
        detail = str(form.collision)
        yield Witness(buffer, facts.LayoutHas("shared elements"), buffer.op, detail, buffer.span)


def _options(config: Config) -> Iterator[Fact]:
    if config.selective:
        yield facts.Option("selective")
    if config.pass_sizes:
        yield facts.Option("pass-sizes")
    if config.externals == "keep":
        yield facts.Option("keep-externals")
