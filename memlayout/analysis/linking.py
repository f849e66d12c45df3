"""Put the summaries of a program's modules together, as if all were one module."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

from .. import facts
from ..facts import Fact, GroupFact
from ..groups.nodes import Node, Symbol, Unit, Witness
from ..groups.partition import Partition
from ..groups.sizes import Barrier
from ..groups.summary import Call, Group, Summary, note_exposure
from ..questions import same
from ..syntax.lexical import Span
from .layouts import layout_witnesses
from .symbols import Resolution

NOTHING_LINKS = Resolution((), (), ())
_PERMISSIONS = {facts.Option("selective"), facts.Option("pass-sizes"), facts.Option("assume-contiguous")}


@dataclass(frozen=True, eq=False)
class Linked:
    summaries: Mapping[Unit, Summary]  # in the order of the program
    groups: Sequence[Group]
    group_of: Mapping[Node, Group]
    phis: Partition[Node]
    calls: Sequence[Call]
    barriers: Sequence[Barrier]
    witnesses: Sequence[Witness]  # of what only linking shows
    resolution: Resolution
    stubs: Mapping[Node, Node]  # each with the node that it stands for; they are in no group's `nodes`

    def callees(self) -> tuple[set[Symbol], set[Symbol]]:
        """The functions that their own module calls, and those that only other files do."""
        own = {call.callee for call in self.calls if not call.is_link}
        return own, {call.callee for call in self.calls if call.is_link and call.caller in own} - own


def link(
    summaries: Sequence[Summary],
    resolution: Resolution = NOTHING_LINKS,
    parts: Iterable[Sequence[Summary]] = (),
) -> Linked:
    """`resolution` links files. Each of `parts` lists those of one module."""
    units = {summary.unit: summary for summary in summaries}

    def buffers(symbol: Symbol) -> Sequence[Node]:
        summary = units.get(symbol.unit)  # a file that is not normalized has none
        signature = summary.signatures.get(symbol) if summary else None
        return signature.buffers if signature else ()

    def wanted(node: Node) -> object:
        """What its own file's options ask of it. With run-time strides it is flattened as a view."""
        return node.assigned or node.is_to_flatten(units[node.place.unit].goals)

    real, alike = dict[Symbol, Symbol](), list[tuple[Node, Node]]()
    for module in parts:
        defined_in_it = definitions(module)
        real |= {stub: defined_in_it[stub.name] for part in module for stub in part.stubs}
        alike += same(part.alike for part in module)
    inner = [
        pair for stub, symbol in real.items() for pair in zip(buffers(symbol), buffers(stub), strict=True)
    ]
    stubs = {stub: node for node, stub in inner}
    twins = [(first.symbol, other.symbol) for first, *others in resolution.links for other in others]
    pairs, unlike = list[tuple[Node, Node]](), list[Node]()
    for first, second in twins:
        sides = buffers(first), buffers(second)
        if units[first.unit].tracks_plain != units[second.unit].tracks_plain:
            unlike += (node for side in sides for node in side if wanted(node))
            sides = (
                [one for one in sides[0] if one.type.is_laid_out],
                [one for one in sides[1] if one.type.is_laid_out],
            )
        for one, other in zip(*sides, strict=True):
            pairs.append((one, other))
            unlike += (one, other) if wanted(one) != wanted(other) else ()
    defined = {one.symbol for linked in resolution.links if linked[0].is_defined for one in linked}
    groups = [group for summary in summaries for group in summary.groups]
    group_of = {node: group for group in groups for node in group.nodes}
    # First each file's parts become what the whole file would be, and then the files meet.
    groups = _groups(summaries, groups, group_of, [*inner, *alike], set(), stubs.keys())
    groups = _groups(
        summaries, groups, group_of, pairs, {node for one in defined for node in buffers(one)}, set()
    )
    group_of |= {stub: group_of[node] for node, stub in inner} if pairs else {}
    functions = {function for summary in summaries for function in summary.functions} if twins else ()
    calls = [
        call._replace(callee=real[call.callee]) if call.callee in real else call
        for summary in summaries
        for call in summary.calls
    ]
    calls += (Call(other, first, other.name_span, True) for first, other in twins if first in functions)
    doubts = [
        Witness(node, facts.UnlinkedTwin(), export.place, "its twin in another file")
        for export, _ in resolution.unlinked
        for node in export.buffers or buffers(export.symbol)
    ]
    doubts += (
        Witness(node, facts.UnlinkedTwin(), node.place, "its twin, which has other options")
        for node in unlike
    )
    phis = Partition(*(summary.merges for summary in summaries), inner, pairs)
    barriers = [barrier for summary in summaries for barrier in summary.barriers]
    return Linked(units, groups, group_of, phis, calls, barriers, doubts, resolution, stubs)


def definitions(summaries: Iterable[Summary]) -> dict[str, Symbol]:
    """What the stubs in the parts of one module stand for."""
    return {symbol.name: symbol for summary in summaries for symbol in summary.shared}


def link_parts(summaries: Sequence[Summary]) -> Linked:
    return link(summaries, parts=[summaries])


def _groups(
    summaries: Sequence[Summary],
    local: list[Group],
    group_of: dict[Node, Group],
    pairs: Sequence[tuple[Node, Node]],
    defined: Set[Node],
    stubs: Set[Node],
) -> list[Group]:
    """Joins the groups that `pairs` connect, and brings `group_of` up to date."""
    if not pairs:
        return local
    roots = Partition((group_of[first], group_of[second]) for first, second in pairs)
    members: dict[Group, list[Group]] = defaultdict(list)
    for group in local:
        members[roots[group]].append(group)
    root_of = {group: root for root, parts in members.items() for group in parts}
    nodes: dict[Group, list[Node]] = defaultdict(list)  # filled in the order of the text
    own_nodes = {node for group in local for node in group.nodes} - stubs
    for node in (node for summary in summaries for node in summary.buffers if node in own_nodes):
        nodes[root_of[group_of[node]]].append(node)
    groups, units = [], {summary.unit: (number, summary) for number, summary in enumerate(summaries)}
    for root, own in nodes.items():
        parts = members[root]
        groups.append(_merged(parts, own, defined, stubs, units) if len(parts) > 1 else root)
        for part in parts if len(parts) > 1 else ():
            group_of |= dict.fromkeys(part.nodes, groups[-1])
    return groups


def _merged(
    parts: Sequence[Group],
    nodes: Sequence[Node],
    defined: Set[Node],
    stubs: Set[Node],
    units: Mapping[Unit, tuple[int, Summary]],
) -> Group:
    witnesses: dict[GroupFact, list[Witness]] = {}
    for part in parts:
        for fact, found in part.witnesses.items():
            if isinstance(fact, facts.InDeclaration | facts.Public):
                found = [one for one in found if one.node not in defined]
            elif stubs and isinstance(fact, facts.Holds):
                found = [one for one in found if one.node not in stubs]
            if found and not (stubs and isinstance(fact, facts.LayoutHas | facts.View | facts.Plain)):
                witnesses.setdefault(fact, []).extend(found)

    def position(witness: Witness) -> tuple[int, Span, Span]:
        return units[witness.place.unit][0], witness.place.span, witness.node.span

    for found in witnesses.values():
        found.sort(key=position)
    witnesses = dict(sorted(witnesses.items(), key=lambda item: position(item[1][0])))
    if stubs and any(isinstance(fact, facts.LayoutHas) for part in parts for fact in part.witnesses):
        for witness in layout_witnesses(
            [node for node in nodes if node not in units[node.place.unit][1].views]
        ):
            witnesses.setdefault(witness.fact, []).append(witness)
    if any(part.is_exposed for part in parts):
        note_exposure(witnesses)
    if stubs and all(facts.Plain() in part.witnesses for part in parts):
        witnesses[facts.Plain()] = [Witness(nodes[0], facts.Plain(), nodes[0].place)]
    views = (node for node in nodes if node in units[node.place.unit][1].views)
    if stubs and (view := next(views, None)):
        witnesses[facts.View()] = [Witness(view, facts.View(), view.place)]
    context = _context(parts, has_one_config=bool(stubs))
    return Group(nodes, witnesses, frozenset([*witnesses, *context]), any(part.is_exposed for part in parts))


def _context(parts: Sequence[Group], has_one_config: bool) -> Iterator[Fact]:
    """Files may have different configurations. What permits a change counts only where they all agree."""
    rows = list({part.facts: part for part in parts}.values())
    for fact in frozenset[Fact]().union(*(row.facts for row in rows)):
        if isinstance(fact, facts.KnownAs):
            users = (
                row for row in rows if any(getattr(seen, "op", None) == fact.op for seen in row.witnesses)
            )
            is_shared = has_one_config or all(fact in row.facts for row in users)
        elif isinstance(fact, facts.Option):
            is_shared = fact not in _PERMISSIONS or all(fact in row.facts for row in rows)
        else:
            is_shared = isinstance(fact, facts.Group)
        if is_shared:
            yield fact
