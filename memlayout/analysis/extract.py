"""Gather a program's facts into a summary. This module has no opinions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from .. import facts
from ..config import Config
from ..groups.graph import Graph
from ..groups.nodes import Node, Witness
from ..groups.partition import Partition
from ..groups.records import Records
from ..groups.summary import Call, Group, Signature, Summary
from ..layout.shape import Form, NoForm
from ..program.program import Program
from ..roles import flow
from ..roles.role import Examination, Role
from ..syntax.ir import Op
from ..syntax.types import Memref
from .connect import connect


@dataclass(frozen=True, eq=False)
class Extraction:
    """The rules read `summary`. The rest points into the ops, and only the rewrite needs it."""

    summary: Summary
    graph: Graph
    described: Sequence[Op]
    roles: Sequence[Role]
    plans: Mapping[Op, object]


def extract(program: Program, config: Config) -> Extraction:
    graph, described, roles, remarks = connect(program)
    exam = Examination(graph, config)
    plans = {role.op: plan for role in roles if (plan := role.examine(exam)) is not None}
    early, late, symbols = graph.records, exam.records(), graph.places.symbols
    buffers = tuple(
        buffer for node in sorted(graph.nodes, key=lambda node: node.span) for buffer in node.buffers()
    )
    traits = {
        name: facts.Trait(name, trait) for name, trait in {op.name: t for op, t in described.items()}.items()
    }
    summary = Summary(
        unit=graph.places.unit,
        buffers=buffers,
        names=dict(_names(graph, roles)),
        groups=tuple(_groups(graph, buffers, (early, late), traits, frozenset(_options(config)))),
        folded=frozenset(graph.folded),
        functions=tuple(symbols[op] for op in program.functions),
        calls=tuple(
            Call(symbols[caller], symbols[callee], (start, end))
            for caller, callee, start, end in program.calls
            if caller in symbols
        ),
        signatures={
            symbols[op]: Signature(graph.places(op), nodes)
            for op, nodes in graph.signatures.items()
            if op in symbols
        },
        remarks=remarks,
        merges=tuple(pair for pair in graph.merges if _may_grow(pair[0])),
        flows=tuple(pair for pair in graph.flows if _may_grow(pair[1])),
        size_origins=graph.size_origins,
        barriers=tuple(barrier for barrier in early.barriers + late.barriers if _may_grow(barrier.node)),
        needs=early.needs + late.needs,
    )
    return Extraction(summary, graph, tuple(described), roles, plans)


def _may_grow(node: Node) -> bool:
    """Whether a value could have to travel beside it."""
    return isinstance(node.type, Memref) and None in node.type.shape


def _names(graph: Graph, roles: Sequence[Role]) -> Iterator[tuple[Node, str]]:
    for role in roles:
        if isinstance(role, flow.Function):
            unnamed = role.parameters if role.is_declaration else ()
            for kind, bindings in (("argument", unnamed), ("result", role.results)):
                for position, binding in enumerate(bindings):
                    if not binding.values and (node := graph.bindings.get(binding)):
                        yield from ((buffer, f"{kind} {position}") for buffer in node.buffers())
        elif role.op in graph.signatures:
            name = f"@{graph.places.program.name_of(role.op)}"
            yield from ((buffer, name) for buffer in graph.signatures[role.op])


def _groups(
    graph: Graph,
    buffers: Sequence[Node],
    records: Sequence[Records],
    traits: Mapping[str, facts.Trait],
    options: frozenset[facts.Fact],
) -> Iterator[Group]:
    flows = ((phi, source) for source, phi in graph.flows if source)
    roots = Partition(graph.merges, flows, *(one.ties for one in records))
    members: dict[Node, list[Node]] = defaultdict(list)
    for buffer in buffers:
        members[roots[buffer]].append(buffer)
    found: dict[Node, dict[facts.GroupFact, list[Witness]]] = {root: {} for root in members}
    for witness in (witness for one in records for witness in one.witnesses):
        found[roots[witness.node]].setdefault(witness.fact, []).append(witness)
    exposed = {roots[node] for one in records for node in one.exposed}
    rows: dict[frozenset[facts.Fact], frozenset[facts.Fact]] = {}  # most groups have the same facts
    for root, nodes in members.items():
        witnesses = found[root]
        typed = {node.foreign or node.type: node for node in reversed(nodes) if node not in graph.folded}
        for witness in filter(None, map(_layout_fact, sorted(typed.values(), key=lambda node: node.span))):
            witnesses.setdefault(witness.fact, []).append(witness)
        if (seen := frozenset[facts.Fact](witnesses)) not in rows:
            ops = (traits.get(getattr(fact, "op", "")) for fact in seen)
            rows[seen] = seen.union(options, filter(None, ops), [facts.Group()])
        yield Group(tuple(nodes), witnesses, rows[seen], root in exposed)


def _options(config: Config) -> Iterator[facts.Option]:
    if config.selective:
        yield facts.Option("selective")
    if config.pass_sizes:
        yield facts.Option("pass-sizes")
    if config.externals == "keep":
        yield facts.Option("keep-externals")


def _layout_fact(buffer: Node) -> Witness | None:
    form = buffer.memref.form
    if buffer.foreign:
        fact, detail = facts.LayoutHas("foreign layout"), "it is inside a type of another dialect"
    elif isinstance(form, NoForm):
        fact, detail = facts.LayoutHas(form.lack), form.detail
    elif isinstance(form, Form) and form.is_one_to_one is False and form.collision:
        fact, detail = facts.LayoutHas("shared elements"), str(form.collision)
    else:
        return None
    return Witness(buffer, fact, buffer.place, detail, buffer.span)
