"""Ops without a description: unknown ones, and those that the user declares normalizable."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from .. import facts, traits
from ..editing.conversion import Conversion
from ..errors import SourceError
from ..goals import Goals
from ..groups.builder import GraphBuilder
from ..groups.nodes import Node
from ..program.program import Program
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Cursor, Generic
from ..syntax.ir import Op, Use, Value
from ..syntax.lexical import COMMENT, SPACE, STRING, has_type_colon, skip_group
from ..syntax.lists import Typed, TypeRef
from ..syntax.types import Memref, Type
from ..syntax.wrappers import wrapped_memref
from .flow import Flow
from .role import Examination, Role, role_of

SUBSCRIPT = re.compile(rf"{SPACE}(?:at{SPACE})?\[")
_RESULT_TYPES = re.compile(r"\A[^(]*?(?:->|\bto\b|\binto\b)|\A[^(]*\)\s*->")
_BRACE = re.compile(rf"\{{|{STRING}|{COMMENT}")


def generic_form(program: Program, op: Op) -> Generic | None:
    """The op's operands and types, if it spells them all. Raises on an undefined operand."""
    try:
        return Cursor(program.types, op).generic() if op.generic else None
    except Unreadable:
        return None


def result_refs(op: Op, generic: Generic) -> list[tuple[Value | None, TypeRef]]:
    refs = generic.results.refs
    if op.results and len(op.results) != len(refs):
        raise SourceError(op.start, f"{op.name} names {len(op.results)} results but has {len(refs)}")
    values: list[Value | None] = [*op.results] or [None] * len(refs)
    return list(zip(values, refs, strict=True))


def learn_types(graph: GraphBuilder, op: Op) -> None:
    """Give nodes to the values of an unknown op, where its form tells their types."""
    if generic := generic_form(graph.program, op):
        for use, ref in map(generic.typed, range(len(generic.uses))):
            assert use.value
            graph.value_node(use.value, ref.type, use)
        for value, ref in result_refs(op, generic):
            if value:
                graph.value_node(value, ref.type)
        is_unknown = graph.program.role(op) is None and graph.program.misreading(op) is None
        for use in indexed_operands(generic) if is_unknown else ():
            graph.claimed.add(use)
            graph.note_all(
                graph.values.get(use.value) if use.value else None, facts.GivenIndices(op.name), op
            )


def indexed_operands(generic: Generic) -> Iterator[Use]:
    """The buffers among a generic op's operands that an index for each of their axes follows."""
    types = generic.inputs.types
    for position, type_ in enumerate(types):
        if isinstance(type_, Memref) and type_.is_laid_out and (rank := len(type_.shape)):
            following = [other.spelling for other in types[position + 1 : position + 1 + rank]]
            if following == ["index"] * rank:
                yield generic.typed(position).use


def outside_attributes(program: Program, op: Op) -> Iterator[TypeRef]:
    """The types with layouts that the op spells outside all braces."""
    position = op.name_end
    for ref in program.mentions(op):
        while position <= ref.start and (found := _BRACE.search(program.text, position, ref.start)):
            position = skip_group(program.text, found.start()) if found[0] == "{" else found.end()
        if position <= ref.start:
            yield ref


def spells_no_type(program: Program, op: Op) -> bool:
    return not has_type_colon(program.text, op.name_end, op.regions[0].start if op.regions else op.end)


def touched_buffers(graph: GraphBuilder, op: Op) -> list[Node]:
    values = [*(use.value for use in op.uses), *op.results]
    return [
        buffer for value in values if value and (node := graph.values.get(value)) for buffer in node.buffers()
    ]


@dataclass(eq=False)
class UnrealizedCast(Role):
    """`unrealized_conversion_cast`. Decomposition reads it; to a layout it is an unknown op."""

    inputs: Sequence[Type]
    outputs: Sequence[Type]


@dataclass(eq=False)
class Normalizable(Role):
    """Has its operand and result types changed, and nothing else."""

    known_as: ClassVar = "normalizable"
    generic: Generic | None

    @property
    def is_only_retyped(self) -> bool:
        return True

    def connect(self, graph: GraphBuilder) -> None:
        nodes: list[Node | None] = []
        if self.generic:
            nodes += (graph.operand(self.generic.typed(at)) for at in range(len(self.generic.uses)))
            for value, ref in result_refs(self.op, self.generic):
                nodes.append(graph.define(value, ref.type) if value else self._node_for(graph, ref))
                graph.spelled(ref, nodes[-1])
                graph.note_all(nodes[-1], facts.MadeBy(self.op.name), self.op)
            for use in indexed_operands(self.generic):
                node = graph.values.get(use.value) if use.value else None
                if node and not (node.form and node.form.map.is_identity):
                    graph.note(node, facts.GivenIndices(self.op.name), self.op)
        else:
            refs = outside_attributes(graph.program, self.op)
            nodes += (self._view_for(graph, ref) or self._node_for(graph, ref) for ref in refs)
        graph.declared[self.op] = [buffer for node in nodes if node for buffer in node.buffers()]
        for part in (part for node in nodes if node for part in node.parts if part):
            for buffer in part.buffers():
                graph.bar(buffer, "nowhere", self.op, f"{self.op.name} cannot pass it on")

    def _view_for(self, graph: GraphBuilder, ref: TypeRef) -> Node | None:
        """An operand of this type, if that has run-time strides and so can go only as a view."""
        nodes = (graph.values.get(use.value) for use in self.op.uses if use.value and not use.binds)
        for node in filter(None, nodes):
            is_view = graph.removes_views and node.is_buffer and node.memref.is_laid_out and not node.form
            if is_view and node.type.key == ref.type.key and not self._may_give(graph.program, ref):
                graph.spelled(ref, node)
                return node
        return None

    def _may_give(self, program: Program, ref: TypeRef) -> bool:
        """Whether a result of the custom op may have this type: it spells no other for its results."""
        types = program.text[ref.end : self.op.end]
        return bool(self.op.results) and not _RESULT_TYPES.search(types)

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        graph, op = exam.graph, self.op
        values = [*(one.value for one in op.uses), *op.results]
        spelled = [graph.node_at(ref) for ref in outside_attributes(exam.program, op)]
        nodes = filter(None, (*spelled, *(graph.values.get(value) for value in values if value)))
        # Its buffers of one layout must still be indexed alike.
        alike = [node for node in nodes if node.is_buffer and node.memref.layout == view.memref.layout]
        is_spelled = any(node and node.type.key == view.type.key for node in spelled)
        if Goals.of(exam.config).removes_views and is_spelled and all(node in graph.views for node in alike):
            exam.demand(view, op, "whole", "it takes the whole buffer, and must not be given the view's base")
        else:
            super().demand(exam, use, view)

    def rewrite(self, out: Conversion) -> None:
        for use in self.op.uses:
            if (view := out.view(use)) and (node := out.graph.node_of(use)):
                plain = out.views.plain(view, node.memref.shape, out.before(self.op))
                out.redirect(use, plain.name)
                for ref in outside_attributes(out.program, self.op):
                    if out.graph.node_at(ref) is node:
                        out.retarget(Typed(use, ref), plain)

    def _node_for(self, graph: GraphBuilder, ref: TypeRef) -> Node | None:
        if not ref.type.has_layout:
            return None
        node = graph.new_node(ref.type, self.op, ref[1:])
        graph.spelled(ref, node)
        graph.note_all(node, facts.UsedBy(self.op.name), self.op)
        return node

    def buffers(self, graph: GraphBuilder) -> list[Node]:
        return graph.declared.get(self.op, []) + touched_buffers(graph, self.op)

    def connect_late(self, graph: GraphBuilder) -> None:
        """Its custom syntax leaves the types of its values to be learned from all other ops."""
        op, buffers = self.op, self.buffers(graph)
        # The op may need its buffers of one layout to be indexed alike, as a copy does.
        firsts: dict[object, Node] = {}
        for buffer in buffers:
            for key in filter(None, (buffer.memref.layout, buffer.form and buffer.form.map)):
                graph.join([firsts.setdefault(key, buffer), buffer])
        if not self.generic:
            self._claim_by_type(graph, buffers)
        for buffer in buffers:
            graph.expose(buffer)
            if buffer.foreign:  # it stays, and probably wraps one of the others
                graph.join(buffers)
        if not any(buffer.foreign for buffer in buffers) and (
            wrapper := wrapped_memref(graph.program.module, op)
        ):
            for buffer in buffers:
                graph.note(
                    buffer, facts.Unsupported(op.name), op, f"the memref in {wrapper} might no longer match"
                )
        edges = [
            edge
            for region in op.regions
            for block in region.blocks
            for edge in (block.label, *block.ops[-1:])
        ]
        binds = any(use.binds and use.value in graph.values for use in op.uses)
        if op.successors or binds or any(edge and _passes_layout(graph.program, edge) for edge in edges):
            for buffer in buffers:
                graph.note(buffer, facts.LeavesTo(op.name), op)
        if op.parent and op is op.block.ops[-1] and not op.results:  # it may be the terminator
            self.reaches(graph, op.parent)

    def reaches(self, graph: GraphBuilder, other: Op) -> None:
        """The op may hand its buffers to `other`: the op around it, or one whose symbol it names."""
        role, buffers = graph.program.role(other), self.buffers(graph)
        if isinstance(role, Normalizable) and (theirs := role.buffers(graph)):
            graph.join(buffers + theirs)
        elif _may_take_layout(graph.program, other):
            for buffer in buffers:
                graph.note(buffer, facts.LeavesTo(other.name), self.op)

    def _claim_by_type(self, graph: GraphBuilder, buffers: list[Node]) -> None:
        """Custom syntax does not say which type is whose. If it leaves one out, all change together."""
        op, program = self.op, graph.program
        if {buffer.type.key for buffer in buffers} - {buffer.type.key for buffer in graph.declared[op]}:
            graph.join(buffers)
        for use in (use for use in op.uses if use.value and not use.binds):
            assert use.value
            if node := graph.values.get(use.value):
                graph.use(use, node.type)
                if SUBSCRIPT.match(program.text, use.end):
                    graph.note(node, facts.SubscriptedBy(op.name), op)
            else:
                source = use.value.op
                self._share_fate(graph, buffers, source, facts.EntersFrom(source.name))
        for value in op.results:
            if node := graph.values.get(value):
                graph.note_all(graph.define(value, node.type), facts.MadeBy(op.name), op)
            else:
                for use in value.uses:
                    self._share_fate(graph, buffers, use.op, facts.LeavesTo(use.op.name))

    def _share_fate(
        self, graph: GraphBuilder, buffers: list[Node], other: Op, doubt: facts.GroupFact
    ) -> None:
        """A value of unknown type passes between this op and `other`. It may be one of the buffers."""
        program, role = graph.program, role_of(graph.program, other)
        if isinstance(role, Normalizable) and not other.generic and (theirs := role.buffers(graph)):
            graph.join(buffers + theirs)
        elif (
            not other.generic
            and traits.LABEL not in other.traits
            and (not (role and role.known_as) or isinstance(role, Normalizable))
        ):
            spells_plain = traits.SPELLS_ITS_MEMREFS in other.traits or not spells_no_type(program, other)
            if not spells_plain or program.spells_layout(other) or touched_buffers(graph, other):
                for buffer in buffers:
                    graph.note(buffer, doubt, other)


def note_reference(graph: GraphBuilder, user: Op, target: Op) -> None:
    """`user` names the symbol of an op without a description, so their types may have to agree."""
    if isinstance(role := graph.program.role(user), Normalizable):
        role.reaches(graph, target)
    elif isinstance(role := graph.program.role(target), Normalizable):
        for buffer in role.buffers(graph):
            graph.note(buffer, facts.NamedBy(user.name, "global"), user)
    if isinstance(recipe := graph.program.role(target), Flow) and not isinstance(
        graph.program.role(user), Flow
    ):
        for binding in recipe.bindings:
            graph.note_all(graph.bindings.get(binding), facts.LeavesTo(user.name), user)


def _passes_layout(program: Program, op: Op) -> bool:
    """Whether a region's label or last op may carry a buffer across the region's edge."""
    is_edge = bool(op.traits & {traits.LABEL, traits.TERMINATOR}) or not program.role(op)
    return is_edge and program.spells_layout(op)


def _may_take_layout(program: Program, op: Op) -> bool:
    """Whether a layout may arrive in the op's signature, results or regions."""
    if isinstance(role := program.role(op), Flow):
        return any(binding.type.has_layout for exit_ in role.exits.values() for binding in exit_.bindings)
    labels = (block.label for region in op.regions for block in region.blocks if block.label)
    return any(map(program.spells_layout, (op, *labels))) or bool(op.results and not op.generic)
