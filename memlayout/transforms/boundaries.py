"""Which bindings decomposition may change. It has the graph, the linking and the rules of normalization."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from .. import facts
from ..analysis.extract import gather, signatures
from ..analysis.verdicts import Verdicts, causes
from ..groups.builder import GraphBuilder
from ..groups.nodes import Node, Place, Remark, Tracking, Unit, Witness
from ..groups.partition import Partition
from ..groups.summary import Summary
from ..program import alias_limits
from ..program.program import Program
from ..roles import flow
from ..syntax.lists import Binding
from ..syntax.types import FunctionType, Type
from .type_rules import Splitter


def _cause(verdicts: Verdicts, node: Node) -> Witness | None:
    group = verdicts.linked.group_of[node]
    return next((cause.witness for cause in causes(group, verdicts.rulings[group], "warned")), None)


def kept_whole(verdicts: Verdicts, summary: Summary) -> list[bool]:
    return [_cause(verdicts, node) is not None for node in summary.buffers]


def why_whole(verdicts: Verdicts, path_of: Callable[[Unit], str]) -> Iterator[Remark]:
    """One for each signature and each op that it stays for."""
    for summary in verdicts.linked.summaries.values():
        for symbol, (own, types, nodes, _) in summary.signatures.items():
            found = {}
            for type_, node in zip(types, nodes, strict=True):
                if node and symbol not in summary.stubs and (cause := _cause(verdicts, node.buffers()[0])):
                    place, name = cause.place, cause.detail or cause.place.op
                    is_here = path_of(place.unit) == path_of(own.unit)
                    found[(place, name) if is_here else (own, f"{name} in {path_of(place.unit)}")] = type_
            for (place, name), type_ in found.items():
                yield Remark("ML403", place, f"@{symbol.name} keeps {type_.text} whole, because of {name}")


class Boundaries:
    """A whole value can be rebuilt for any op, so only a phi changes as one, and not all that flows into it.

    A function value cannot be rebuilt: if one keeps its type, that type is kept everywhere.
    """

    def __init__(self, program: Program, split: Splitter, keeps_public: bool) -> None:
        alias_limits.check(program, lambda type_: bool(type_.parts))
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
        self.graph = graph = builder.finish()
        self._nodes = {binding: node for binding, node in graph.bindings.items() if node}
        self.bindings = [
            binding for role in self.flows for binding in role.bindings if binding in self._nodes
        ]
        positions = (position for whole in graph.nodes for position in whole.positions())
        functions = [node for node in positions if self._is_function(node.type)]
        self._functions = {node.type.key: node.buffers()[0] for node in functions}
        alike = ((self._functions[node.type.key], buffer) for node in functions for buffer in node.buffers())
        self._roots = roots = Partition(graph.merges, alike)
        edges = [role for role in self.flows if isinstance(role, flow.FunctionOp | flow.Call)]
        self._at_edge = {
            roots[node] for role in edges for one in role.bindings if (node := self._nodes.get(one))
        }
        records = graph.records._replace(witnesses=tuple(self._witnesses(builder)))
        options = [facts.Option("keep-public")] if keeps_public else []
        groups = tuple(gather(graph.buffers, roots, [records], options))
        self.summary = Summary(
            graph.places.unit,
            graph.buffers,
            groups,
            signatures(graph),
            graph.places.stubs,
            graph.places.shared,
            alike=list(self._functions.items()),
        )
        self._kept: set[Node | None] = set()

    def keep(self, kept: Sequence[bool]) -> None:
        """Take the verdicts, which may be those on another reading of the same text."""
        self._kept = {node for node, is_kept in zip(self.graph.buffers, kept, strict=True) if is_kept}

    def changes(self, binding: Binding) -> bool:
        rule = self.split(binding.type).rule
        is_inner = rule and rule.boundaries_only and self._roots[self._nodes[binding]] not in self._at_edge
        return not (is_inner or self._nodes[binding].buffers()[0] in self._kept)

    def spell(self, type_: Type) -> list[str]:
        """What a type becomes in a binding that changes."""
        if (split := self.split(type_)).rule:
            return [leaf.type.text for leaf in split.leaves()]
        if self._is_affected(type_) and self._functions.get(type_.key) not in self._kept:
            return [type_.with_parts([self.spell(part) for part in type_.parts])]
        return [type_.text]

    def _has_rule(self, type_: Type) -> bool:
        return self.split(type_).rule is not None

    def _inside(self, type_: Type) -> tuple[Type, ...]:
        return type_.parts if isinstance(type_, FunctionType) and not self._has_rule(type_) else ()

    def _is_function(self, type_: Type) -> bool:
        """Whether it is a function type that has something to decompose."""
        return any(map(self._is_affected, self._inside(type_)))

    def _is_affected(self, type_: Type) -> bool:
        return self._has_rule(type_) or self._is_function(type_)

    def _witnesses(self, builder: GraphBuilder) -> Iterator[Witness]:
        for witness in self.graph.records.witnesses:
            if isinstance(witness.fact, facts.EntersFrom | facts.LeavesTo):
                yield witness._replace(detail="")
            elif isinstance(witness.fact, facts.Public):
                yield witness._replace(detail="--keep-public")
        for node, place in self._untraced(builder):
            yield from (Witness(buffer, facts.LeavesTo(place.op), place) for buffer in node.buffers())

    def _untraced(self, builder: GraphBuilder) -> Iterator[tuple[Node, Place]]:
        """The values that reach something which cannot be split with them."""
        graph, program = self.graph, self.program
        for first, second in graph.merges:  # a rule may split two spellings of one type differently
            if self._leaf_count(first) != self._leaf_count(second):
                yield first, second.place
        yield from ((bar.node, bar.place) for bar in graph.records.barriers if bar.source == "nowhere")
        for user, _, target in program.references:
            if not isinstance(program.role(user), flow.Call):
                yield from ((node, graph.places(user)) for node in graph.signatures.get(target, ()))
        for node in self._nodes.values():
            nested = (self._functions.get(type_.key) for type_ in _out_of_reach(node.type))
            yield from ((function, node.place) for function in nested if function)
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
