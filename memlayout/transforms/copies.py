"""Copy a private function for each set of bases that its callers pass, so that each signature is static."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..analysis.extract import Extraction
from ..analysis.versions import Calling, CallSite, Plan, plans
from ..groups.graph import Graph
from ..groups.nodes import Node, Remark
from ..groups.places import Places
from ..questions import Asking, anywhere, ask
from ..roles.flow import Call, FunctionOp, direct_calls, passed
from ..syntax.ir import Op, SymbolRef
from ..syntax.lexical import is_in_code
from ..syntax.splices import Splice, Trace, line_start, newline_of, start_of_comments
from . import Outcome

_SUBPROGRAM = re.compile("di_subprogram")


class Copies(NamedTuple):
    steps: Sequence[Outcome]  # first exact copies, and then their names
    originals: Mapping[str, str]


def copies(extraction: Extraction, taken: frozenset[str]) -> Asking[Copies | None]:
    graph = extraction.graph
    program = graph.places.program
    # LLVM lets no two functions share one subprogram.
    has_subprogram = "di_subprogram" in program.text and is_in_code(_SUBPROGRAM, program.text)
    if (yield from anywhere(has_subprogram, is_for_all=True)):
        return None
    has_requests = yield from anywhere(bool(extraction.summary.requests), is_for_all=True)
    functions = [role for op in program.functions if isinstance(role := program.role(op), FunctionOp)]
    direct = {role.op: direct_calls(program, role.op) for role in functions}
    calls = sorted(
        ((call, op) for op, own in direct.items() for call in own or ()), key=lambda one: one[0].op.start
    )
    symbols = graph.places.symbols
    sites = [
        CallSite(
            symbols.get(call.op.function) if call.op.function else None,
            symbols[callee],
            _passed(graph, call),
            [graph.bindings.get(one) in graph.views for one in call.arguments],
        )
        for call, callee in calls
    ]
    made = (
        (node, program.role(value.op))
        for value, node in graph.values.items()
        if node in graph.views and node not in graph.steps
    )
    known = Calling(
        extraction.summary,
        [symbols[op] for op in direct],
        sites,
        {symbols[role.op] for role in functions if not _is_copyable(extraction, role, direct[role.op])},
        {node: _passed(graph, role) for node, role in made if isinstance(role, Call)},
        program.symbol_names() | taken,
        len(program.text),
        has_requests,
    )
    plan = yield from ask(plans, known)
    return plan and _write(graph.places, list(direct), [call for call, _ in calls], plan)


def _passed(graph: Graph, call: Call) -> list[Node | None]:
    return [graph.node_of(use) if use else None for use in map(passed, call.arguments)]


def _is_copyable(extraction: Extraction, role: FunctionOp, calls: Sequence[Call] | None) -> bool:
    program, op = extraction.graph.places.program, role.op
    if calls is None or not all(call.callee and program.text[call.callee.start] == "@" for call in calls):
        return False
    is_spelled = not op.generic or program.text[program.symbols[op].end - 1] == '"'
    is_nested = op.parent is not None and op.parent.function is not None
    # Copies could call each other, and EmitC writes no prototypes.
    is_recursive = "heap" in extraction.summary.goals.refused and any(
        call.op.function is op for call in calls
    )
    return program.is_stub(op) or (is_spelled and not (is_nested or is_recursive) and role.is_hidden(program))


class _Echoes(Trace):
    """Takes an offset in a copy for the same offset in its original."""

    def __init__(self, splices: Sequence[Splice], originals: Sequence[int]) -> None:
        super().__init__(splices)
        self._originals = originals

    def _back(self, offset: int, index: int, inside: int) -> int:
        if index >= 0 and offset < self.new_starts[index] + len(self.splices[index].text) + inside:
            return self._originals[index] + offset - self.new_starts[index]
        return super()._back(offset, index, inside)


def _write(places: Places, functions: Sequence[Op], calls: Sequence[Call], plan: Plan) -> Copies:
    program, text = places.program, places.program.text
    originals, remarks = dict[str, str](), list[Remark]()
    added, sources, shifts, growth = list[Splice](), list[int](), dict[tuple[Op | None, int], int](), 0
    copied = sorted(((functions[at], own) for at, own in plan.suffixes.items()), key=lambda one: one[0].start)
    for op, suffixes in copied:
        name, start, end = program.name_of(op), start_of_comments(text, op.start), op.end
        line = line_start(text, start)
        gap = " " if line is None else newline_of(text) + text[line:start]
        for number, suffix in enumerate(suffixes, 1):
            originals[name + suffix] = name
            added.append(Splice(end, end, gap + text[start:end]))
            sources.append(start - len(gap))
            growth += len(added[-1].text)
            shifts[op, number] = growth
        detail = f"@{name} is given {len(suffixes) + 1} sets of bases, so it has a version for each"
        remarks.append(Remark("ML321", places(op), detail))
    echoes = _Echoes(added, sources)

    def renamed(function: Op | None, number: int, name: SymbolRef | None, suffix: str) -> Splice:
        assert name
        at = name.end - (text[name.end - 1] == '"')
        at += shifts[function, number] if number else echoes.growth_before(at)
        return Splice(at, at, suffix)

    names = [
        renamed(op, number, program.symbols[op], suffix)
        for op, own in copied
        for number, suffix in enumerate(own, 1)
    ]
    names += (
        renamed(calls[at].op.function, number, calls[at].callee, suffix)
        for at, number, suffix in plan.renames
    )
    return Copies([Outcome(added, remarks, echoes), Outcome(sorted(names), ())], originals)
