"""Decide which bindings decomposition may change. Bindings that are linked change together or not at all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ..groups.builder import check_agreement
from ..program.program import Program
from ..roles import flow
from ..syntax.ir import Op, Use, Value
from ..syntax.lists import Binding
from ..syntax.types import FunctionType, Type
from .type_rules import Splitter


class Boundaries:
    """A whole value can be rebuilt for any op, but a function value cannot: its type is kept everywhere."""

    def __init__(self, program: Program, split: Splitter) -> None:
        self.program = program
        self.split = split
        roles = [role for op in program.ops if (role := program.role(op))]
        self.flows = [role for role in roles if isinstance(role, flow.Flow)]
        self.selects = [role for role in roles if isinstance(role, flow.Select)]
        self.kept: dict[Binding, Op] = {}  # with the op that keeps each
        self._kept_types: dict[object, Op] = {}
        self._neighbours: dict[object, list[object]] = defaultdict(
            list
        )  # bindings, and keys of function types
        self._pins: list[tuple[object, Op]] = []
        self.bindings = [
            binding for role in self.flows for binding in role.bindings if self._is_affected(binding.type)
        ]
        if self.bindings:
            self._follow_links()
            self._follow_function_values()
            self._spread()

    def changes(self, binding: Binding) -> bool:
        return binding not in self.kept and self._is_affected(binding.type)

    def spell(self, type_: Type) -> list[str]:
        """What a type becomes in a binding that changes."""
        if (split := self.split(type_)).rule:
            return [leaf.type.text for leaf in split.leaves()]
        if self._is_affected(type_) and type_.key not in self._kept_types:
            return [type_.with_parts([self.spell(part) for part in type_.parts])]
        return [type_.text]

    def _is_affected(self, type_: Type) -> bool:
        is_function = isinstance(type_, FunctionType)
        return bool(self.split(type_).rule) or (is_function and any(map(self._is_affected, type_.parts)))

    def _split_alike(self, first: Type, second: Type) -> bool:
        """A rule sees spellings, and may know only one of two that mean the same."""
        one, other = ((self._is_affected(type_), len(self.spell(type_))) for type_ in (first, second))
        return one == other

    def _connect(self, first: object, second: object) -> None:
        self._neighbours[first].append(second)
        self._neighbours[second].append(first)

    def _pin(self, bindings: Iterable[Binding], culprit: Op) -> None:
        self._pins += ((binding, culprit) for binding in bindings if self._is_affected(binding.type))

    def _follow_links(self) -> None:
        program = self.program
        links = [link for role in self.flows for link in role.links(program)]
        for link in (*links, *(link for op in program.ops for link in flow.unknown_branches(program, op))):
            if isinstance(link, flow.Untraced):
                self._pin(link.bindings, link.culprit)
            elif any(binding and self._is_affected(binding.type) for binding in (*link.mine, *link.theirs)):
                check_agreement(*link)
                for mine, theirs in zip(link.mine, link.theirs, strict=True):
                    if theirs:
                        self._connect(mine, theirs)
                        if not self._split_alike(mine.type, theirs.type):
                            self._pin((mine, theirs), link.op)
        for role in self.flows:
            if role.is_fixed:
                self._pin(role.bindings, role.op)
        for user, _, target in program.references:
            if isinstance(function := program.role(target), flow.Function) and not isinstance(
                program.role(user), flow.Call
            ):
                self._pin(function.bindings, user)

    def _follow_function_values(self) -> None:
        carried: set[Use | Value] = set()
        typed: dict[Value, Type] = {}

        def carry(type_: Type, items: Iterable[Use | Value | None]) -> None:
            for item in filter(None, items):
                carried.add(item)
                if value := item.value if isinstance(item, Use) else item:
                    typed[value] = type_

        for binding in self.bindings:
            carry(binding.type, [*binding.values, *(entry.use for entry in binding.entries)])
            if isinstance(binding.type, FunctionType):
                self._connect(binding, binding.type.key)
            self._pins += ((nested.key, binding.op) for nested in self._out_of_reach(binding.type))
        for select in self.selects:
            carry(select.refs[0].type, [*select.choices, *select.op.results])
        for role in self.flows:
            for whole in (whole for whole in role.wholes if whole.holder):
                carry(whole.ref.type, [whole.holder])
                for binding in (binding for binding in whole.bindings if self._is_affected(binding.type)):
                    self._connect(binding, whole.ref.type.key)
        for value, type_ in typed.items():
            if isinstance(type_, FunctionType):
                self._pins += ((type_.key, item.op) for item in value.occurrences if item not in carried)
                for nested in (part for part in type_.parts if isinstance(part, FunctionType)):
                    self._connect(type_.key, nested.key)

    def _out_of_reach(self, type_: Type, inside: bool = False) -> Iterator[FunctionType]:
        """Function types inside types that are not functions. Packing needs them as they are."""
        if isinstance(type_, FunctionType) and inside:
            yield type_
        for part in type_.parts:
            yield from self._out_of_reach(part, inside or not isinstance(type_, FunctionType))

    def _spread(self) -> None:
        at_boundary = {
            binding
            for role in self.flows
            if isinstance(role, flow.Function | flow.Call)
            for binding in role.bindings
        }
        reached = self._reach([(binding, binding.op) for binding in at_boundary])
        for binding in self.bindings:
            if binding not in reached and (rule := self.split(binding.type).rule) and rule.boundaries_only:
                self.kept[binding] = binding.op
        for node, culprit in self._reach(self._pins).items():
            if isinstance(node, Binding):
                self.kept[node] = culprit
            else:
                self._kept_types[node] = culprit

    def _reach(self, starts: Sequence[tuple[object, Op]]) -> dict[object, Op]:
        reached = dict(reversed(starts))
        pending = list(reached)
        while pending:
            node = pending.pop()
            for neighbour in self._neighbours.get(node, ()):
                if neighbour not in reached:
                    reached[neighbour] = reached[node]
                    pending.append(neighbour)
        return reached
