"""Which versions of each private function the bases that its callers pass call for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from itertools import count, islice
from typing import NamedTuple

from .. import limits
from ..groups.nodes import Node, Symbol
from ..groups.summary import Summary
from ..walk import reach
from .assignment import Assignment
from .linking import definitions, link_parts
from .plain_views import narrowed
from .spreading import Refusal, spread

_Context = tuple[frozenset[Hashable], ...]  # for each parameter, the types of the bases that it is given
_Version = tuple[Symbol | None, _Context, int]  # of a function, with its number


class CallSite(NamedTuple):
    caller: Symbol | None
    callee: Symbol
    passed: Sequence[Node | None]
    takes_a_view: Sequence[bool]


class Calling(NamedTuple):
    """What one part knows. Positions in `functions` and `calls` name things in its `Plan`."""

    summary: Summary
    functions: Sequence[Symbol]
    calls: Sequence[CallSite]  # in the order of the text
    fixed: Set[Symbol]  # the functions that cannot be copied
    results: Mapping[Node, Sequence[Node | None]]  # for a view that a call gives, what that call is passed
    names: Set[str]  # that a copy must not take
    length: int
    has_requests: bool  # anywhere in the module


class Plan(NamedTuple):
    suffixes: Mapping[int, Sequence[str]]  # of a function's copies; for a stub, of those that are called
    renames: Sequence[tuple[int, int, str]]  # a call, the version of its function, and the callee's suffix


def plans(parts: Sequence[Calling]) -> Sequence[Plan | None]:
    """None for all, if no function is copied."""
    callees = [call.callee.name for part in parts for call in part.calls if any(call.takes_a_view)]
    if len(set(callees)) == len(callees):  # only two calls can pass different bases
        return [None] * len(parts)
    versions = _Versions(parts)
    if all(len(known) == 1 for known in versions.contexts.values()):
        return [None] * len(parts)
    taken, suffixes = set[str]().union(*(part.names for part in parts)), dict[Symbol, list[str]]()
    for function in (
        one for part in parts for one in part.functions if len(versions.contexts.get(one, ())) > 1
    ):
        free = (f"_{number}" for number in count(1) if f"{function.name}_{number}" not in taken)
        suffixes[function] = list(islice(free, len(versions.contexts[function]) - 1))
        taken.update(function.name + suffix for suffix in suffixes[function])
    found = []
    for part in parts:
        renames, needed = [], defaultdict[Symbol, set[int]](set)
        for at, call in enumerate(part.calls):
            for number, version in versions.chosen[part.summary.unit, at]:
                renames.append((at, number, suffixes[versions.real(call.callee)][version - 1]))
                needed[call.callee].add(version)
        own = {
            at: suffixes.get(one)
            or [suffixes[versions.real(one)][version - 1] for version in sorted(needed[one])]
            for at, one in enumerate(part.functions)
            if one in suffixes or one in needed
        }
        found.append(Plan(own, renames))
    return found


class _Versions:
    """Follows the bases down the calls. A wrong guess costs a `?` or a needless copy, and never a result."""

    def __init__(self, parts: Sequence[Calling]) -> None:
        summaries = [part.summary for part in parts]
        linked, self._assigned = link_parts(summaries), dict[Node, Assignment]()
        self._summaries, self._phis, self._goals = linked.summaries, linked.phis, summaries[0].goals
        self._definitions = definitions(summaries)
        with suppress(Refusal):  # it is told once the whole program is known
            self._assigned = spread(linked)
        self._kept = set() if parts[0].has_requests else narrowed(linked)[1]
        self._results = {node: passed for part in parts for node, passed in part.results.items()}
        self._sources: dict[Node, list[Node]] = defaultdict(list)
        self._parameters: dict[Node, tuple[Symbol, int]] = {}
        for summary in summaries:
            for source, phi in summary.flows:
                self._sources[self._phis[phi]] += [source] if source else []
            for symbol, signature in summary.signatures.items():
                nodes = enumerate(signature.nodes[: signature.input_count or 0])
                self._parameters |= {
                    self._phis[node]: (self.real(symbol), at)
                    for at, node in nodes
                    if node and node in summary.views
                }
        fixed = {self.real(function) for part in parts for function in part.fixed}
        self._calls: dict[Symbol | None, list[tuple[Hashable, CallSite]]] = defaultdict(list)
        for part in parts:
            for at, call in enumerate(part.calls):
                if self.real(call.callee) not in fixed:
                    self._calls[call.caller].append(((part.summary.unit, at), call))
        self._known: dict[Node, frozenset[Node]] = {}
        self.contexts: dict[Symbol, dict[_Context, int]] = defaultdict(dict)
        # For a call of a copy, the version of the function that it is in, and that of its callee.
        self.chosen: dict[Hashable, list[tuple[int, int]]] = defaultdict(list)
        self._room = limits.COPY_FACTOR * sum(part.length for part in parts) + limits.COPY_GROWTH
        copyable = {self.real(call.callee) for calls in self._calls.values() for _, call in calls}
        roots: list[_Version] = [(caller, (), 0) for caller in self._calls if caller not in copyable]
        reach(roots, self._visit)

    def real(self, symbol: Symbol) -> Symbol:
        return self._definitions[symbol.name] if symbol in self._summaries[symbol.unit].stubs else symbol

    def _visit(self, version: _Version) -> Iterator[_Version]:
        caller, context, number = version
        for place, call in self._calls.get(caller, ()):
            views = (
                node if is_view else None
                for node, is_view in zip(call.passed, call.takes_a_view, strict=True)
            )
            given, callee = (
                tuple(self._bases(node, caller, context) for node in views),
                self.real(call.callee),
            )
            known = self.contexts[callee]
            if given not in known and (not known or (len(known) < limits.COPIES and self._room > 0)):
                self._room -= callee.span[1] - callee.span[0]
                known[given] = len(known)
                yield callee, given, known[given]
            if known.get(given):
                self.chosen[place].append((number, known[given]))

    def _bases(self, node: Node | None, caller: Symbol | None, context: _Context) -> frozenset[Hashable]:
        found = set[Hashable]()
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
        summary, phi = self._summaries[node.place.unit], self._phis[node]
        if node not in summary.views or node in self._kept or phi in self._parameters:
            return ()
        if step := summary.steps.get(node):
            return [step.source] if step.source else []
        if (passed := self._results.get(node)) is None:
            return self._sources[phi]
        if depth > limits.LOOKUP_DEPTH:
            return ()
        self._known.setdefault(node, frozenset())  # a recursive call adds nothing
        found = []
        for origin in {one for source in self._sources[phi] for one in self._origins(source, depth + 1)}:
            _, at = self._parameters.get(self._phis[origin], (None, len(passed)))
            found.append((passed[at] if at < len(passed) else None) or origin)
        del self._known[node]
        return found
