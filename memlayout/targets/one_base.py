"""C cannot assign or return an array, so a value that is always one buffer gives way to that buffer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from .. import facts, traits
from ..analysis.connect import Connected
from ..editing.one_to_n import Expansion, OneToN
from ..editing.patch import Patch
from ..groups.nodes import Node
from ..groups.partition import Partition
from ..roles.flow import Call, Flow, FunctionOp, Select, direct_calls, passed
from ..syntax.ir import Value
from ..syntax.splices import Splice
from ..syntax.types import Memref

_UNTRACED = facts.EntersFrom | facts.LeavesTo | facts.Misread | facts.NamedBy


class _Buffers:
    """Assumes that each phi has one source, until two show."""

    def __init__(self, read: Connected, links: bool) -> None:
        self._graph = graph = read.graph
        self._program = program = graph.places.program
        self.phis = phis = Partition(graph.merges)
        fixed = {phis[one.node] for one in graph.records.witnesses if isinstance(one.fact, _UNTRACED)}
        fixed |= {phis[barrier.node] for barrier in graph.records.barriers}
        self._returned: dict[Node, FunctionOp] = {}
        for role in read.roles:
            if isinstance(role, FunctionOp):
                is_open = links or role.wholes or direct_calls(program, role.op) is None
                own = role.bindings if is_open else role.parameters
                fixed |= {phis[node] for node in map(graph.bindings.get, own) if node}
                self._returned |= {phis[node]: role for node in map(graph.bindings.get, role.results) if node}
            elif isinstance(role, Call) and role.callee is None:
                fixed |= {phis[node] for node in map(graph.bindings.get, role.bindings) if node}
        self._sources: dict[Node, list[Value]] = defaultdict(list)
        for source, phi in graph.flows:
            if (
                source in graph.value_of
                and source
                and phis[phi] not in fixed
                and isinstance(phi.type, Memref)
            ):
                self._sources[phis[phi]].append(graph.value_of[source])
        self._members: dict[Node, list[Value]] = defaultdict(list)
        for value, node in graph.values.items():
            self._members[phis[node]].append(value)
        self.only: dict[Node, Value | None] = dict.fromkeys(self._sources)
        self._roots: dict[Value, Value] = {}  # once nothing changes any more
        is_backwards = False  # a callee may stand before its callers, or after them
        while self._settle(is_backwards):
            is_backwards = not is_backwards

    def _settle(self, is_backwards: bool) -> bool:
        is_changed = False
        for phi, old in list(self.only.items())[:: -1 if is_backwards else 1]:
            found = {root for source in self._sources[phi] if (root := self.root(source))}
            if found <= {old}:
                continue
            is_changed = True
            if old is None and len(found) == 1 and self._may_stand_for(root := found.pop(), phi):
                self.only[phi] = root
            else:
                del self.only[phi]
        unknown = [] if is_changed else [phi for phi, root in self.only.items() if root is None]
        for phi in unknown:
            del self.only[phi]
        return is_changed or bool(unknown)

    def _may_stand_for(self, root: Value, phi: Node) -> bool:
        if phi in self._returned:
            return self._position(root, phi) is not None
        is_argument = traits.LABEL not in root.op.traits and root.start >= root.op.name_start
        end = root.op.end if is_argument else root.op.block.region.end or len(self._program.text)
        is_visible = all(root.start < value.op.start < end for value in self._members[phi])
        return is_visible and root not in self._program.module.shadowed

    def _position(self, value: Value, result: Node) -> int | None:
        """Which parameter of the function with this result the value is."""
        nodes = map(self._graph.bindings.get, self._returned[result].parameters)
        own = self.phis[self._graph.values[value]]
        return next((at for at, node in enumerate(nodes) if node and self.phis[node] is own), None)

    def root(self, value: Value) -> Value | None:
        """The buffer that a value is. None while that is not known."""
        while (phi := self.phis[self._graph.values[value]]) in self.only:
            if value in self._roots:
                return self._roots[value]
            if (only := self.only[phi]) is None or phi not in self._returned:
                return only
            call, position = self._program.role(value.op), self._position(only, phi)
            assert isinstance(call, Call) and position is not None
            use = passed(call.arguments[position])
            assert use and use.value
            value = use.value
        return value

    def replaced(self) -> Iterator[tuple[Value, Value]]:
        values = (value for phi in self.only for value in self._members[phi])
        for value in sorted(values, key=lambda one: one.start):
            if root := self.root(value):
                self._roots[value] = root
                yield value, root


def stop_travelling(read: Connected, links: bool) -> list[Splice]:
    """Where files link, another may declare even a private function, so no signature changes."""
    graph, buffers = read.graph, _Buffers(read, links)
    patch, nothing = Patch(graph.places.program), Expansion((), (), False)
    going = (
        binding for binding, node in graph.bindings.items() if node and buffers.phis[node] in buffers.only
    )
    lists = OneToN(patch, dict.fromkeys(going, nothing))
    flows = [role for role in read.roles if isinstance(role, Flow)] if lists.bindings else []
    for flow in flows:
        lists.name_values(flow.op, flow.bindings)
    for value, root in buffers.replaced():
        patch.rename(value, root)
        if isinstance(graph.places.program.role(value.op), Select):
            patch.delete(value.op)
    for flow in flows:
        lists.edit(flow.listings, flow.counts, lambda *_: [])
    return patch.finish()
