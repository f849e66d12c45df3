"""Which bindings decomposition may change. It asks the same value-flow graph as normalization does."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from .. import facts
from ..analysis.exports import exports
from ..groups.builder import GraphBuilder
from ..groups.nodes import Node, Place, Tracking
from ..groups.partition import Partition
from ..program.exports import linkable_ops
from ..program.program import Program
from ..roles import flow
from ..syntax.lists import Binding
from ..syntax.types import FunctionType, Type
from .across_files import Interface, Kept
from .type_rules import Splitter


class Culprit(NamedTuple):
    """What keeps a binding whole."""

    place: Place
    name: str


class Boundaries:
    """A whole value can be rebuilt for any op, so only a phi changes as one, and not all that flows into it.

    A function value cannot be rebuilt: if one keeps its type, that type is kept everywhere.
    """

    def __init__(self, program: Program, split: Splitter, kept: Kept, keeps_public: bool) -> None:
        self.program = program
        self.split = split
        roles = [role for op in program.ops if (role := program.role(op))]
        self.flows = [role for role in roles if isinstance(role, flow.Flow)]
        self.selects = [role for role in roles if isinstance(role, flow.Select)]
        builder = GraphBuilder(program, Tracking(self._has_rule, self._is_affected, self._inside))
        for role in self.flows:
            if any(self._is_affected(binding.type) for binding in role.bindings):
                role.connect(builder)
        for select in self.selects:
            if self._is_function(select.refs[0].type):
                select.connect(builder)
        flow.connect_unknown_branches(builder)
        self.graph = builder.finish()
        self._nodes = {binding: node for binding, node in self.graph.bindings.items() if node}
        self.bindings = [
            binding for role in self.flows for binding in role.bindings if binding in self._nodes
        ]
        self._sets = Partition[object](self.graph.merges, self._function_types())
        own = ((item, Culprit(place, place.op)) for item, place in self._pins(builder))
        self._culprits = {
            self._sets[item]: culprit for item, culprit in reversed([*own, *self._kept(kept, keeps_public)])
        }
        edges = [role for role in self.flows if isinstance(role, flow.Function | flow.Call)]
        self._at_edge = {self._sets[self._nodes.get(binding)] for role in edges for binding in role.bindings}

    def culprit(self, binding: Binding) -> Culprit | None:
        return self._culprits.get(self._sets[self._nodes.get(binding)])

    def changes(self, binding: Binding) -> bool:
        rule = self.split(binding.type).rule
        is_inner = rule and rule.boundaries_only and self._sets[self._nodes[binding]] not in self._at_edge
        return not (is_inner or self.culprit(binding))

    def spell(self, type_: Type) -> list[str]:
        """What a type becomes in a binding that changes."""
        if (split := self.split(type_)).rule:
            return [leaf.type.text for leaf in split.leaves()]
        if self._is_affected(type_) and self._sets[type_.key] not in self._culprits:
            return [type_.with_parts([self.spell(part) for part in type_.parts])]
        return [type_.text]

    def _exported(self) -> Iterator[flow.Function]:
        roles = map(self.program.role, linkable_ops(self.program))
        return (role for role in roles if isinstance(role, flow.Function))

    def interface(self, is_rewritten: bool) -> Interface:
        numbers: dict[object, int] = {}
        sets = {
            self.graph.places.symbols[role.op]: [
                numbers.setdefault(self._sets[node], len(numbers)) if (node := self._nodes.get(one)) else None
                for one in role.bindings
            ]
            for role in self._exported()
        }
        pinned = {
            number: self._culprits[root].name for root, number in numbers.items() if root in self._culprits
        }
        off = dict.fromkeys(numbers.values(), "decompose-tuples = false")
        return Interface(list(exports(self.graph.places)), sets, pinned if is_rewritten else off)

    def _kept(self, kept: Kept, keeps_public: bool) -> Iterator[tuple[object, Culprit]]:
        for role in self._exported() if kept.positions or keeps_public else ():
            name, is_public = self.program.name_of(role.op), not (role.is_private or role.is_declaration)
            is_kept = is_public and keeps_public and name not in kept.declared_elsewhere
            for position, binding in enumerate(role.bindings):
                if (
                    why := "--keep-public" if is_kept else kept.positions.get((name, position))
                ) and binding in self._nodes:
                    yield self._nodes[binding], Culprit(self.graph.places(role.op), why)

    def _has_rule(self, type_: Type) -> bool:
        return self.split(type_).rule is not None

    def _inside(self, type_: Type) -> tuple[Type, ...]:
        return type_.parts if isinstance(type_, FunctionType) and not self._has_rule(type_) else ()

    def _is_function(self, type_: Type) -> bool:
        """Whether it is a function type that has something to decompose."""
        return any(map(self._is_affected, self._inside(type_)))

    def _is_affected(self, type_: Type) -> bool:
        return self._has_rule(type_) or self._is_function(type_)

    def _function_types(self) -> Iterator[tuple[object, object]]:
        for node in (position for whole in self.graph.nodes for position in whole.positions()):
            if self._is_function(node.type):
                yield from ((node.type.key, item) for item in (node, *filter(None, node.parts)))

    def _pins(self, builder: GraphBuilder) -> Iterator[tuple[object, Place]]:
        graph, program = self.graph, self.program
        for witness in graph.records.witnesses:
            if isinstance(witness.fact, facts.EntersFrom | facts.LeavesTo):
                yield witness.node, witness.place
        for first, second in graph.merges:  # a rule may split two spellings of one type differently
            if self._leaf_count(first) != self._leaf_count(second):
                yield first, second.place
        yield from ((bar.node, bar.place) for bar in graph.records.barriers if bar.source == "nowhere")
        for user, _, target in program.references:
            if not isinstance(program.role(user), flow.Call):
                yield from ((node, graph.places(user)) for node in graph.signatures.get(target, ()))
        for node in self._nodes.values():
            yield from ((nested.key, node.place) for nested in _out_of_reach(node.type))
        for value, node in graph.values.items():
            for item in value.occurrences if self._is_function(node.type) else ():
                if item not in builder.claimed:
                    yield node, graph.places(item.op)

    def _leaf_count(self, node: Node) -> int:
        return sum(1 for _ in self.split(node.type).leaves())


def _out_of_reach(type_: Type, inside: bool = False) -> Iterator[FunctionType]:
    """Function types inside types that are not functions. Packing needs them as they are."""
    if isinstance(type_, FunctionType) and inside:
        yield type_
    for part in type_.parts:
        yield from _out_of_reach(part, inside or not isinstance(type_, FunctionType))
