"""Copy a private function for each set of bases that its callers pass, so that each signature is static."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from .. import limits
from ..analysis.assignment import Assignment
from ..analysis.extract import Extraction
from ..analysis.linking import link
from ..analysis.plain_views import narrowed
from ..analysis.spreading import Refusal, spread
from ..groups.nodes import Node, Remark
from ..groups.partition import Partition
from ..roles.flow import Call, FunctionOp, direct_calls, passed
from ..syntax.ir import Op
from ..syntax.lexical import is_in_code
from ..syntax.splices import Splice, Trace, line_start, newline_of, start_of_comments
from ..walk import reach
from . import Outcome

_SUBPROGRAM = re.compile("di_subprogram")
_Context = tuple[frozenset[Hashable], ...]  # for each parameter, the types of the bases that it is given
_Version = tuple[Op | None, _Context, int]  # of a function, with its number


class Copies(NamedTuple):
    steps: Sequence[Outcome]  # first exact copies, and then their names
    originals: Mapping[str, str]


def copies(extraction: Extraction, has_requests: bool) -> Copies | None:
    """`has_requests` if the module is a part of a file that has some."""
    program = extraction.graph.places.program
    # LLVM lets no two functions share one subprogram.
    if not extraction.graph.views or not program.calls or is_in_code(_SUBPROGRAM, program.text):
        return None
    versions = _Versions(extraction, has_requests)
    return (
        _write(extraction, versions) if any(len(known) > 1 for known in versions.contexts.values()) else None
    )


class _Versions:
    """Follows the bases down the calls. A wrong guess costs a `?` or a needless copy, and never a result."""

    def __init__(self, extraction: Extraction, has_requests: bool) -> None:
        self._graph = graph = extraction.graph
        self._goals = extraction.summary.goals
        self._program = program = graph.places.program
        self._phis = phis = Partition(graph.merges)
        linked, self._assigned = link([extraction.summary]), dict[Node, Assignment]()
        with suppress(Refusal):  # it is told once the whole program is known
            self._assigned = spread(linked)
        self._kept = set() if self._assigned or has_requests else narrowed(linked)[1]
        self._sources: dict[Node, list[Node]] = defaultdict(list)
        for source, phi in graph.flows:
            self._sources[phis[phi]] += [source] if source else []
        self._parameters: dict[Node, tuple[Op, int]] = {}
        self._calls: dict[Op | None, list[tuple[Call, Op]]] = defaultdict(list)
        for op in program.functions:
            if isinstance(role := program.role(op), FunctionOp):
                nodes = map(graph.bindings.get, role.parameters)
                self._parameters |= {
                    phis[node]: (op, at) for at, node in enumerate(nodes) if node in graph.views and node
                }
                for call in self._calls_of_copyable(role):
                    self._calls[call.op.function].append((call, op))
        self._known: dict[Node, frozenset[Node]] = {}
        self.contexts: dict[Op, dict[_Context, int]] = defaultdict(dict)
        self.callees: dict[tuple[Op | None, int], list[tuple[Call, Op, int]]] = defaultdict(list)
        self._room = limits.COPY_FACTOR * len(program.text) + limits.COPY_GROWTH
        copyable = {callee for calls in self._calls.values() for _, callee in calls}
        roots: list[_Version] = [(caller, (), 0) for caller in self._calls if caller not in copyable]
        reach(roots, self._visit)

    def _calls_of_copyable(self, role: FunctionOp) -> list[Call]:
        program, op = self._program, role.op
        calls, name = direct_calls(program, op) or [], program.symbols[op]
        is_spelled = all(call.callee and program.text[call.callee.start] == "@" for call in calls) and (
            not op.generic or program.text[name.end - 1] == '"'
        )
        is_nested = op.parent is not None and op.parent.function is not None
        # Copies could call each other, and EmitC writes no prototypes.
        is_recursive = "heap" in self._goals.refused and any(call.op.function is op for call in calls)
        return calls if is_spelled and not (is_nested or is_recursive) and role.is_hidden(program) else []

    def _visit(self, version: _Version) -> Iterator[_Version]:
        caller, context, number = version
        for call, callee in sorted(self._calls.get(caller, ()), key=lambda one: one[0].op.start):
            given = tuple(self._bases(call, at, caller, context) for at in range(len(call.arguments)))
            known = self.contexts[callee]
            if given not in known and (not known or (len(known) < limits.COPIES and self._room > 0)):
                self._room -= callee.end - callee.start
                known[given] = len(known)
                yield callee, given, known[given]
            self.callees[caller, number].append((call, callee, known.get(given, 0)))

    def _bases(self, call: Call, position: int, caller: Op | None, context: _Context) -> frozenset[Hashable]:
        graph, binding, found = self._graph, call.arguments[position], set[Hashable]()
        use = passed(binding) if graph.bindings.get(binding) in graph.views else None
        node = graph.node_of(use) if use else None
        for origin in self._origins(node, 0) if node else ():
            function, at = self._parameters.get(self._phis[origin], (None, 0))
            found |= context[at] if context and function is caller else {self._type(origin)}
        return frozenset(found)

    def _type(self, base: Node) -> Hashable:
        if given := self._assigned.get(base):
            return base.memref.shape, given.map
        is_static = self._goals.removes_aliases or "run-time size in a signature" in self._goals.refused
        return (base.form.physical if base.form else base.memref.shape) if is_static else None

    def _origins(self, view: Node, depth: int) -> frozenset[Node]:
        """The buffers, and the parameters of its own function, that a view may look into."""
        if view not in self._known:
            ends: set[Node] = set()

            def before(node: Node) -> Sequence[Node]:
                found = [] if node in self._known else self._before(node, depth)
                ends.update(self._known.get(node, () if found else [node]))
                return found

            reach([view], before)
            self._known[view] = frozenset(ends)
        return self._known[view]

    def _before(self, node: Node, depth: int) -> Sequence[Node]:
        graph, phi = self._graph, self._phis[node]
        if node not in graph.views or node in self._kept or phi in self._parameters:
            return ()
        if step := graph.steps.get(node):
            return [step.source] if step.source else []
        value = graph.value_of.get(node)
        call = self._program.role(value.op) if value else None
        if not isinstance(call, Call):
            return self._sources[phi]
        if depth > limits.LOOKUP_DEPTH:
            return ()
        self._known.setdefault(node, frozenset())  # a recursive call adds nothing
        found = []
        for origin in {one for source in self._sources[phi] for one in self._origins(source, depth + 1)}:
            _, at = self._parameters.get(self._phis[origin], (None, len(call.arguments)))
            use = passed(call.arguments[at]) if at < len(call.arguments) else None
            found.append((use and graph.node_of(use)) or origin)
        del self._known[node]
        return found


class _Echoes(Trace):
    """Takes an offset in a copy for the same offset in its original."""

    def __init__(self, splices: Sequence[Splice], originals: Sequence[int]) -> None:
        super().__init__(splices)
        self._originals = originals

    def _back(self, offset: int, index: int, inside: int) -> int:
        if index >= 0 and offset < self.new_starts[index] + len(self.splices[index].text) + inside:
            return self._originals[index] + offset - self.new_starts[index]
        return super()._back(offset, index, inside)


def _write(extraction: Extraction, versions: _Versions) -> Copies:
    places = extraction.graph.places
    program, text = places.program, places.program.text
    taken = program.symbol_names()
    suffixes, originals, remarks = dict[tuple[Op, int], str](), dict[str, str](), list[Remark]()
    added, sources, shifts, growth = list[Splice](), list[int](), dict[tuple[Op | None, int], int](), 0
    for op in sorted(versions.contexts, key=lambda one: one.start):
        if (total := len(versions.contexts[op])) == 1:
            continue
        name, start, end = program.name_of(op), start_of_comments(text, op.start), op.end
        line = line_start(text, start)
        gap = " " if line is None else newline_of(text) + text[line:start]
        free = (f"_{number}" for number in count(1) if f"{name}_{number}" not in taken)
        for number, suffix in zip(range(1, total), free, strict=False):
            suffixes[op, number], originals[name + suffix] = suffix, name
            taken.add(name + suffix)
            added.append(Splice(end, end, gap + text[start:end]))
            sources.append(start - len(gap))
            growth += len(added[-1].text)
            shifts[op, number] = growth
        detail = f"@{name} is given {total} sets of bases, so it has a version for each"
        remarks.append(Remark("ML321", places(op), detail))
    echoes = _Echoes(added, sources)

    def renamed(function: Op | None, number: int, end: int, suffix: str) -> Splice:
        at = end - (text[end - 1] == '"')
        at += shifts[function, number] if number else echoes.growth_before(at)
        return Splice(at, at, suffix)

    names = [
        renamed(op, number, program.symbols[op].end, suffix) for (op, number), suffix in suffixes.items()
    ]
    for (caller, number), calls in versions.callees.items():
        for call, callee, version in calls:
            if version and call.callee:
                names.append(renamed(caller, number, call.callee.end, suffixes[callee, version]))
    return Copies([Outcome(added, remarks, echoes), Outcome(sorted(names), ())], originals)
