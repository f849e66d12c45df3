"""Gather a program's facts into a summary. This module has no opinions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from typing import NamedTuple

from .. import facts
from ..config import Config
from ..goals import Goals
from ..groups.graph import Graph
from ..groups.nodes import Node, Symbol, Witness
from ..groups.partition import Partition
from ..groups.records import Records
from ..groups.summary import Call, Group, Signature, Summary, note_exposure
from ..program.program import Program
from ..questions import Asking, anywhere
from ..roles import flow
from ..roles.globals import Global
from ..roles.metadata import MemoryUse, find_leaks
from ..roles.role import Examination, Role, role_of
from ..syntax.ir import Op
from ..syntax.types import Memref
from .assignment import Assignment, assign
from .connect import connect
from .layouts import layout_witnesses
from .requests import requests


@dataclass(frozen=True, eq=False)
class Extraction:
    """The rules read `summary`. The rest points into the ops, and only the rewrite needs it."""

    summary: Summary
    graph: Graph
    described: Sequence[Op]
    roles: Sequence[Role]
    plans: Mapping[Op, object]


class Requests(NamedTuple):
    """What is known of the requests for layouts, beyond those that the module spells."""

    exist: bool = False  # anywhere in the program
    originals: Mapping[str, str] = {}  # the function that each copy is of
    assigned: Mapping[int, Assignment] = {}  # by position in `Graph.buffers`


def extract(program: Program, config: Config, asked: Requests) -> Asking[Extraction]:
    tracks_plain, goals = program.types.tracks_plain, Goals.of(config)
    goals = goals._replace(removes_views=goals.removes_views or tracks_plain)
    graph, described, roles, remarks = yield from connect(program, goals)
    wanting = [node for role in roles for node in _needing_rows(graph, role)]
    if (yield from anywhere(bool(wanting))):
        from .pitches import keep_ranks

        yield from keep_ranks(graph, wanting, _groups(graph, [graph.records]))
    exam = Examination(graph, config, asked.exist)
    if tracks_plain:
        assign(exam, goals, asked.assigned)
        if (yield from anywhere(any(type(role) is MemoryUse and role.op.results for role in roles))):
            exam.leaks = yield from find_leaks(program)
    plans = {role.op: plan for role in roles if (plan := role.examine(exam)) is not None}
    if graph.views:
        _examine_views(exam)
    early, late, symbols = graph.records, exam.records(), graph.places.symbols
    known = {op.name: how for op, how in described.items()}
    context = [*starmap(facts.KnownAs, known.items()), *_options(config)]
    roots = _groups(graph, (early, late))
    summary = Summary(
        unit=graph.places.unit,
        buffers=graph.buffers,
        names=dict(_names(graph, roles)),
        groups=tuple(gather(graph.buffers, roots, (early, late), context, partial(_type_witnesses, graph))),
        functions=tuple(symbols[op] for op in program.functions if not program.is_stub(op)),
        calls=tuple(
            Call(symbols[caller], symbols[callee], (start, end))
            for caller, callee, start, end in program.calls
            if caller in symbols
        ),
        signatures=signatures(graph),
        stubs=graph.places.stubs,
        shared=graph.places.shared,
        remarks=remarks,
        merges=tuple(pair for pair in graph.merges if _may_grow(graph, pair[0])),
        flows=tuple(pair for pair in graph.flows if _may_grow(graph, pair[1]) or pair[0] in graph.views),
        size_origins=graph.size_origins,
        barriers=sorted(
            (bar for bar in early.barriers + late.barriers if _may_grow(graph, bar.node)),
            key=lambda bar: bar.place.span,
        ),
        needs=sorted(early.needs + late.needs, key=lambda need: need.place.span),
        removes_views=goals.removes_views,
        affine_functions={symbols[op] for op in program.affine_functions if op in symbols and op},
        tracks_plain=tracks_plain,
        goals=goals,
        requests=sorted(requests(graph, config.layouts, asked.originals), key=lambda one: one.node.span)
        if tracks_plain
        else (),
        views=graph.views,
        steps=graph.steps,
        demands=tuple(exam.demands),
    )
    program.is_accepted = True
    return Extraction(summary, graph, tuple(described), roles, plans)


def _needing_rows(graph: Graph, role: Role) -> Iterator[Node]:
    """The strided buffers for which one axis would not do."""
    for use, through_views in role.needs_rows():
        if node := graph.node_of(use):
            node = graph.root(node) if through_views else node
            if node.is_buffer and node.memref.strides and graph.form(node):
                yield node


def _examine_views(exam: Examination) -> None:
    """What each phi needs of its sources, and what each op needs of a view that it takes."""
    graph = exam.graph
    for source, phi in graph.flows:
        if source in graph.views and phi not in graph.views:
            exam.expose(phi)  # its gaps are other elements of the base
        elif source and source not in graph.views and phi in graph.views:
            exam.expose(source)
            for axis in range(len(source.memref.shape)):
                exam.need(graph.value_of[source].op, [(source, axis)])
    for value, node in graph.values.items():
        views = [buffer for buffer in node.buffers() if buffer in graph.views]
        for use in value.uses if views else ():
            role = role_of(exam.program, use.op)
            if role and node in graph.views:
                role.demand(exam, use, node)
            elif not (role and role.known_as == "described") and not exam.program.misreading(use.op):
                for view in views:  # it may be a function that takes one
                    exam.demand(view, use.op, "nothing", "it may depend on where the view lies in its base")


def signatures(graph: Graph) -> dict[Symbol, Signature]:
    symbols = graph.places.symbols
    return {symbols[op]: _signature(graph, op) for op in graph.signatures if op in symbols}


def _signature(graph: Graph, op: Op) -> Signature:
    role, place = graph.places.program.role(op), graph.places(op)
    if isinstance(role, flow.FunctionOp):
        types = [binding.type for binding in role.bindings]
        return Signature(
            place, types, [graph.bindings.get(one) for one in role.bindings], len(role.parameters)
        )
    assert isinstance(role, Global)
    return Signature(place, [role.ref.type], [graph.node_at(role.ref)], None)


def _may_grow(graph: Graph, node: Node) -> bool:
    """Whether a value could have to travel beside it."""
    return isinstance(node.type, Memref) and (None in node.type.shape or node in graph.views)


def _names(graph: Graph, roles: Sequence[Role]) -> Iterator[tuple[Node, str]]:
    for role in roles:
        if isinstance(role, flow.FunctionOp):
            unnamed = role.parameters if role.is_declaration else ()
            for kind, bindings in (("argument", unnamed), ("result", role.results)):
                for position, binding in enumerate(bindings):
                    if not binding.values and (node := graph.bindings.get(binding)):
                        yield from ((buffer, f"{kind} {position}") for buffer in node.buffers())
        elif role.op in graph.signatures:
            name = f"@{graph.places.program.name_of(role.op)}"
            yield from ((buffer, name) for buffer in graph.signatures[role.op])


def _groups(graph: Graph, records: Sequence[Records]) -> Partition[Node]:
    flows = (
        (phi, source)
        for source, phi in graph.flows
        if source and not (source in graph.views or phi in graph.views)
    )
    return Partition(graph.merges, flows, *(one.ties for one in records))


def _type_witnesses(graph: Graph, nodes: Sequence[Node]) -> Iterator[Witness]:
    if buffers := [node for node in nodes if node not in graph.views]:
        yield from layout_witnesses(buffers)
    if nodes[0].type.is_tracked and all(node.type.is_tracked for node in nodes):
        yield Witness(nodes[0], facts.Plain(), nodes[0].place)
    if view := next((node for node in nodes if node in graph.views), None):
        yield Witness(view, facts.View(), view.place)


def gather(
    buffers: Sequence[Node],
    roots: Partition[Node],
    records: Sequence[Records],
    context: Collection[facts.Fact],
    of_types: Callable[[Sequence[Node]], Iterable[Witness]] = lambda _: (),
) -> Iterator[Group]:
    """Each set of `roots` with its facts. `context` has the options, and how each op is known."""
    members: dict[Node, list[Node]] = defaultdict(list)
    for buffer in buffers:
        members[roots[buffer]].append(buffer)
    found: dict[Node, dict[facts.GroupFact, list[Witness]]] = {root: {} for root in members}
    for witness in sorted(
        (witness for one in records for witness in one.witnesses),
        key=lambda one: (one.place.span, one.node.span),
    ):
        found[roots[witness.node]].setdefault(witness.fact, []).append(witness)
    exposed = {roots[node] for one in records for node in one.exposed}
    known = {fact.op: fact for fact in context if isinstance(fact, facts.KnownAs)}
    options = [fact for fact in context if isinstance(fact, facts.Option)]
    rows: dict[frozenset[facts.Fact], frozenset[facts.Fact]] = {}  # most groups have the same facts
    for root, nodes in members.items():
        witnesses = found[root]
        for witness in of_types(nodes):
            witnesses.setdefault(witness.fact, []).append(witness)
        if root in exposed:
            note_exposure(witnesses)
        if (seen := frozenset[facts.Fact](witnesses)) not in rows:
            ops = (known.get(getattr(fact, "op", "")) for fact in seen)
            rows[seen] = seen.union(options, filter(None, ops), [facts.Group()])
        yield Group(tuple(nodes), witnesses, rows[seen], root in exposed)


def _options(config: Config) -> Iterator[facts.Option]:
    chosen: dict[facts.OptionName, bool] = {
        "selective": config.selective,
        "pass-sizes": config.pass_sizes,
        "remove-views": Goals.of(config).removes_views,
        "remove-aliases": Goals.of(config).removes_aliases,
        "assume-contiguous": config.assume_contiguous,
        "keep-public": config.keep_public,
        "keep-externals": config.externals == "keep",
    }
    return (facts.Option(name) for name, is_chosen in chosen.items() if is_chosen)
