"""C cannot assign or return an array, so a value that is always one buffer gives way to that buffer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

from .. import facts, traits
from ..analysis.connect import Connected
from ..editing.one_to_n import Expansion, OneToN
from ..editing.patch import Patch
from ..groups.nodes import Node
from ..groups.partition import Partition
from ..questions import Asking, ask
from ..roles.flow import Call, Flow, FunctionOp, Select, direct_calls, passed
from ..syntax.ir import Value
from ..syntax.lists import Binding
from ..syntax.splices import Splice
from ..syntax.types import Memref

_UNTRACED = facts.EntersFrom | facts.LeavesTo | facts.Misread | facts.NamedBy


_Phi = tuple[Hashable, int]  # a function with the position of its result, or else a part and a number


@dataclass(eq=False)
class _Value:
    phi: _Phi
    start: int
    op_start: int
    visible_until: int
    parameter: _Phi | None  # which one it is, of which function
    passed: Sequence[_Value | None] = ()  # to the call that gives it


class _Travels(NamedTuple):
    """What one part knows of the phis that could give way."""

    sources: Mapping[_Phi, Sequence[_Value]]
    members: Mapping[_Phi, Sequence[_Value]]
    results: Set[_Phi]
    fixed: Set[_Phi]  # among the results
    values: Sequence[_Value]  # an answer names them by position


class _Going(NamedTuple):
    phis: Sequence[bool]  # for each of `members`
    roots: Sequence[tuple[int, int]]  # a value, and the buffer that it is


class _Survey:
    def __init__(self, read: Connected, shared: Set[str]) -> None:
        self._graph = graph = read.graph
        self._program = program = graph.places.program
        self._phis = phis = Partition(graph.merges)
        fixed = {phis[one.node] for one in graph.records.witnesses if isinstance(one.fact, _UNTRACED)}
        fixed |= {phis[barrier.node] for barrier in graph.records.barriers}
        self._parameters: dict[Node, _Phi] = {}
        results: dict[_Phi, Node] = {}
        for role in read.roles:
            if isinstance(role, FunctionOp):
                is_shared = program.name_of(role.op) in shared
                is_open = is_shared or role.wholes or direct_calls(program, role.op) is None
                fixed.update(self._positions(role.bindings if is_open else role.parameters).values())
                key = program.key(role.op)
                self._parameters |= {phi: (key, at) for at, phi in self._positions(role.parameters).items()}
                results |= {(key, at): phi for at, phi in self._positions(role.results).items()}
            elif isinstance(role, Call) and role.callee is None:
                fixed.update(self._positions(role.bindings).values())
        self._names = {phi: name for name, phi in results.items()}
        self.values: dict[Value, _Value] = {}
        sources: dict[_Phi, list[_Value]] = defaultdict(list)
        for source, phi in graph.flows:
            if (
                source
                and source in graph.value_of
                and phis[phi] not in fixed
                and isinstance(phi.type, Memref)
            ):
                sources[self.name(phi)].append(self._value(graph.value_of[source]))
        members = self._members([*sources, *results])
        shut = {name for name, phi in results.items() if phi in fixed}
        # The name of such an argument would mean another value at some use of the result.
        shut |= {
            name
            for name in results
            for call in members[name]
            for one in call.passed
            if one and not one.visible_until
        }
        self.travels = _Travels(sources, members, set(results), shut, list(self.values.values()))

    def _members(self, names: Sequence[_Phi]) -> dict[_Phi, list[_Value]]:
        graph, members = self._graph, {name: list[_Value]() for name in names}
        for value, node in graph.values.items():
            if (name := self._names.get(self._phis[node])) and name in members:
                members[name].append(member := self._value(value))
                if isinstance(call := self._program.role(value.op), Call):
                    given = (use.value if use else None for use in map(passed, call.arguments))
                    member.passed = [
                        self._value(one) if one and one in graph.values else None for one in given
                    ]
        return members

    def _positions(self, bindings: Sequence[Binding]) -> dict[int, Node]:
        nodes = enumerate(map(self._graph.bindings.get, bindings))
        return {at: self._phis[node] for at, node in nodes if node}

    def name(self, node: Node) -> _Phi:
        return self._names.setdefault(self._phis[node], (self._graph.places.unit, len(self._names)))

    def _value(self, value: Value) -> _Value:
        if value not in self.values:
            op, node = value.op, self._graph.values[value]
            is_argument = traits.LABEL not in op.traits and value.start >= op.name_start
            region = op.regions[0] if is_argument and op.regions else op.block.region
            end = region.end or len(self._program.text)
            end = 0 if value in self._program.module.shadowed else end
            self.values[value] = _Value(
                self.name(node),
                value.start,
                op.start,
                end,
                self._parameters.get(self._phis[node]),
            )
        return self.values[value]


class _Buffers:
    """Assumes that each phi has one source, until two show."""

    def __init__(self, parts: Sequence[_Travels]) -> None:
        fixed = set[_Phi]().union(*(part.fixed for part in parts))
        self._results = set[_Phi]().union(*(part.results for part in parts))
        self._sources = {phi: own for part in parts for phi, own in part.sources.items() if phi not in fixed}
        self._members = {phi: own for part in parts for phi, own in part.members.items()}
        self._only: dict[_Phi, _Value | None] = dict.fromkeys(self._sources)
        self._roots: dict[_Value, _Value] = {}  # once nothing changes any more
        is_backwards = False  # a callee may stand before its callers, or after them
        while self._settle(is_backwards):
            is_backwards = not is_backwards

    def _settle(self, is_backwards: bool) -> bool:
        is_changed = False
        for phi, old in list(self._only.items())[:: -1 if is_backwards else 1]:
            found = {root for source in self._sources[phi] if (root := self._root(source))}
            if found <= {old}:
                continue
            is_changed = True
            if old is None and len(found) == 1 and self._may_stand_for(root := found.pop(), phi):
                self._only[phi] = root
            else:
                del self._only[phi]
        unknown = [] if is_changed else [phi for phi, root in self._only.items() if root is None]
        for phi in unknown:
            del self._only[phi]
        return is_changed or bool(unknown)

    def _may_stand_for(self, root: _Value, phi: _Phi) -> bool:
        if phi in self._results:
            return root.parameter is not None and root.parameter[0] == phi[0]
        return root.visible_until > 0 and all(
            root.start < one.op_start < root.visible_until for one in self._members[phi]
        )

    def _root(self, value: _Value) -> _Value | None:
        """The buffer that a value is. None while that is not known."""
        while value.phi in self._only:
            if value in self._roots:
                return self._roots[value]
            if (only := self._only[value.phi]) is None or value.phi not in self._results:
                return only
            assert only.parameter
            argument = value.passed[only.parameter[1]]
            assert argument
            value = argument
        return value

    def going(self, part: _Travels) -> _Going:
        values = (value for phi, own in part.members.items() if phi in self._only for value in own)
        numbers, roots = {value: at for at, value in enumerate(part.values)}, []
        for value in sorted(values, key=lambda one: one.start):
            if root := self._root(value):
                self._roots[value] = root
                roots.append((numbers[value], numbers[root]))
        return _Going([phi in self._only for phi in part.members], roots)


def _settle(parts: Sequence[_Travels]) -> list[_Going]:
    return list(map(_Buffers(parts).going, parts))


def stop_travelling(read: Connected, shared: Set[str]) -> Asking[list[Splice]]:
    """Another file may declare the functions in `shared`, so their signatures stay."""
    graph, survey = read.graph, _Survey(read, shared)
    going = yield from ask(_settle, survey.travels)
    if not (phis := set(compress(survey.travels.members, going.phis))):
        return []
    patch, nothing = Patch(graph.places.program), Expansion((), (), share_attributes=False)
    bindings = (binding for binding, node in graph.bindings.items() if node and survey.name(node) in phis)
    lists = OneToN(patch, dict.fromkeys(bindings, nothing))
    flows = [role for role in read.roles if isinstance(role, Flow)] if lists.bindings else []
    for flow in flows:
        lists.name_values(flow.op, flow.bindings)
    values = list(survey.values)
    for value, root in going.roots:
        patch.rename(values[value], values[root])
        if isinstance(graph.places.program.role(values[value].op), Select):
            patch.delete(values[value].op)
    for flow in flows:
        lists.edit(flow.listings, flow.counts, lambda *_: [])
    return patch.finish()
