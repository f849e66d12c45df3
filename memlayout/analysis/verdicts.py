"""Ask the rules about every group and function. Python only carries their answers along graphs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from .. import callgraph, facts, solver
from ..facts import Fact, GroupFact
from ..groups.fates import STAYS, Fate
from ..groups.nodes import Node, Symbol, Unit, Witness
from ..groups.partition import Partition
from ..groups.sizes import SizeFlow, SizeOrigins
from ..groups.summary import Group
from ..layout.view_forms import ViewForm
from ..solver import Conclusions, Derivation, FactSet
from .linking import Linked
from .plain_views import narrowed
from .view_flow import ViewFlow, follow_views, ties

_Subject = TypeVar("_Subject")
_FUNCTION, _IN_BLOCKED = facts.IsFunction(), facts.InBlockedFunction()
_PLAIN, _REQUESTED, _EDGES = (
    facts.Plain(),
    facts.Assigned("request"),
    (facts.Public(), facts.InDeclaration(), facts.ExportedToC()),
)
_CONTAINS = {True: facts.Contains("normalizable"), False: facts.Contains("kept")}


class Ruling(NamedTuple):
    """What is known about a group, and what the rules make of it."""

    witnesses: Mapping[GroupFact, Sequence[Witness]]
    conclusions: Conclusions

    @property
    def goes(self) -> bool:
        return self.conclusions.holds("normalizable")


class Cause(NamedTuple):
    """One place that made a clause fire for a group."""

    code: str
    group: Group
    derivation: Derivation
    witness: Witness
    clause: str  # the one that starts from the witness


@dataclass(frozen=True, eq=False)
class Verdicts:
    linked: Linked
    rulings: Mapping[Group, Ruling]
    functions: Mapping[Symbol, Conclusions]
    groups_in: Mapping[Symbol | None, Mapping[Group, Node]]  # each with its first node there
    roots: Mapping[Symbol, Sequence[Cause]]  # functions that are blocked by their own ops
    hops: Mapping[Symbol, callgraph.Hop]  # all functions that are blocked
    stays_for: Mapping[Group, Group]  # what stays only because a view ties it to another group
    fates: Mapping[Node, Fate]
    views: ViewFlow

    def fates_in(self, unit: Unit) -> tuple[Fate, ...]:
        """All that the rewrite of one module needs, in the order of its buffers."""
        return tuple(self.fates.get(node, STAYS) for node in self.linked.summaries[unit].buffers)


def causes(group: Group, ruling: Ruling, relation: str) -> Iterator[Cause]:
    """The places behind each `relation(G, Code)`, in the order of the clauses."""
    conclusions = ruling.conclusions
    if not conclusions.holds(relation):
        return
    observed = {solver.atom_of(fact): found for fact, found in ruling.witnesses.items()}
    steps = {
        leaf: found for found in reversed(conclusions.of(relation)) for leaf in conclusions.leaves(found)
    }
    for leaf in sorted(steps, key=lambda leaf: (steps[leaf].clause.line, leaf.clause.line, leaf[1:])):
        for witness in observed.get(leaf.premises[0], ()):
            yield Cause(steps[leaf].head.arguments[0], group, steps[leaf], witness, leaf.clause.name)


def decide(whole: Linked) -> Verdicts:
    (linked, kept), sizes = narrowed(whole), _size_flow(whole)
    settled: dict[Group, Ruling] = {}  # the plain groups that stay
    stays_for: dict[Group, Group] = {}
    needs: dict[Group, Witness] = {}  # for each of those that stays for a view, why that view did
    while True:
        inquiry, views = _Inquiry(linked, settled), follow_views(linked, kept)
        for witness in (*linked.witnesses, *views.witnesses, *_requests_at_edges(linked)):
            inquiry.add(witness)
        for wanted, (node, axis), barrier in sizes.obstacles():
            detail = f"the size of axis {axis} is lost in the new shape, and {barrier.detail}"
            inquiry.add(Witness(node, facts.SizeComesFrom(barrier.source), wanted.place, detail))
        inquiry.ask_groups()
        roots, hops = inquiry.block()
        rulings = inquiry.rulings
        stays_for = {group: cause for group, cause in stays_for.items() if group in settled}
        for cause, witness in ties(views, linked, [group for group, one in rulings.items() if not one.goes]):
            inquiry.add(witness)
            stays_for[linked.group_of[witness.node]] = cause
        inquiry.ask_groups()
        staying = {group: one for group, one in rulings.items() if not one.goes and _PLAIN in group.facts}
        is_refused = any(one.conclusions.holds("refuses_request") for one in staying.values())
        if is_refused or len(staying) == len(settled):
            break
        for group, cause in stays_for.items():
            if group in staying and (told := next(causes(cause, rulings[cause], "warned"), None)):
                needs.setdefault(group, told.witness)
        settled = staying
        kept |= {node for group in staying for node in group.nodes}
    for group in [group for group, cause in stays_for.items() if rulings[cause].goes]:
        del stays_for[group]  # the view goes after all, now that this is its base
        if need := needs.get(group):
            inquiry.reopen(Witness(group.nodes[0], facts.NeededBy(need.place.op), need.place, need.detail))
    inquiry.ask_groups()
    if settled and not is_refused:
        causes_ = {
            cause for group, cause in stays_for.items() if not rulings[group].conclusions.holds("optional")
        }
        dropped = {group for group in settled if rulings[group].conclusions.holds("optional")} - causes_
        rulings = {group: one for group, one in rulings.items() if group not in dropped}
        stays_for = {group: cause for group, cause in stays_for.items() if group not in dropped}
        linked = replace(linked, groups=[group for group in linked.groups if group not in dropped])

    groups_in: dict[Symbol | None, dict[Group, Node]] = defaultdict(dict)
    for group in linked.groups:
        for node in group.nodes:
            groups_in[node.place.function].setdefault(group, node)
    for function, known in inquiry.about_functions.items():
        known.update(_CONTAINS[rulings[group].goes] for group in groups_in.get(function, ()))
    fates = _fates(linked, sizes, views.forms, {one for one in rulings if rulings[one].goes})
    return Verdicts(
        linked, rulings, _ask(inquiry.about_functions), dict(groups_in), roots, hops, stays_for, fates, views
    )


def _requests_at_edges(linked: Linked) -> Iterator[Witness]:
    for group in linked.groups:
        if _REQUESTED in group.witnesses:
            edges = (one for fact in _EDGES for one in group.witnesses.get(fact, ()))
            yield from (
                one._replace(fact=facts.RequestAtEdge()) for one in edges if one.node.request != "asked"
            )


def with_only(verdicts: Verdicts, group: Group) -> Verdicts:
    """The fates if every group stayed but this one, and those that views connect to it."""
    linked, views = verdicts.linked, verdicts.views
    sets = Partition((linked.group_of[source], linked.group_of[target]) for source, target in views.edges)
    going = {
        other for other, ruling in verdicts.rulings.items() if ruling.goes and sets[other] is sets[group]
    }
    return replace(verdicts, fates=_fates(linked, _size_flow(linked), views.forms, going))


def _fates(
    linked: Linked, sizes: SizeFlow, forms: Mapping[Node, ViewForm], going: Set[Group]
) -> dict[Node, Fate]:
    carried = sizes.carried(lambda node: linked.group_of[node] in going)
    fates = {}
    for group in linked.groups:
        fate = Fate(group in going, group.is_exposed)
        for node in group.nodes:
            phi = linked.phis[node]
            is_special = phi in carried or phi in forms
            fates[node] = (
                fate._replace(sizes=carried.get(phi, ()), form=forms.get(phi)) if is_special else fate
            )
    if elsewhere := linked.callees()[1]:
        for node, fate in fates.items():
            if fate.goes and (function := node.place.function) in elsewhere:
                summary = linked.summaries[node.place.unit]
                matters = node in summary.views or function not in summary.affine_functions
                fates[node] = fate._replace(is_called_elsewhere=matters)
    fates |= {stub: fates[node] for stub, node in linked.stubs.items() if node in fates}
    return fates


def _size_flow(linked: Linked) -> SizeFlow:
    summaries = linked.summaries.values()
    needs = [
        need
        for summary in summaries
        for need in summary.needs
        if not need.if_exposed or any(linked.group_of[node].is_exposed for node in need.if_exposed)
    ]
    origins = [summary.size_origins for summary in summaries] if needs else []
    given = frozenset[Node]().union(*(one.given for one in origins))
    behind_casts = {size: node for one in origins for size, node in one.behind_casts.items()}
    flows = (flow for summary in summaries for flow in summary.flows)
    return SizeFlow(linked.phis, flows, SizeOrigins(given, behind_casts), linked.barriers, needs)


def _ask(known: Mapping[_Subject, Iterable[Fact]]) -> dict[_Subject, Conclusions]:
    rows: dict[FactSet, FactSet] = {}  # equal rows become one object, which is quick to look up
    asked = {subject: rows.setdefault(row := frozenset(given), row) for subject, given in known.items()}
    answers = solver.solve(rows)
    return {subject: answers[row] for subject, row in asked.items()}


class _Inquiry:
    """The questions of one `decide`. A group is asked about again once it has gained a fact."""

    def __init__(self, linked: Linked, settled: Mapping[Group, Ruling]) -> None:
        self.linked = linked
        summaries = linked.summaries.values()
        self.about_functions: dict[Symbol, set[Fact]] = {
            function: {_FUNCTION} for summary in summaries for function in summary.functions
        }
        self.rulings = dict(settled)
        self._gained: dict[Group, dict[GroupFact, list[Witness]]] = {
            group: {} for group in linked.groups if group not in settled
        }
        self._open = set(self._gained)

    def add(self, witness: Witness) -> None:
        if (group := self.linked.group_of[witness.node]) in self._open:
            self._gained.setdefault(group, {}).setdefault(witness.fact, []).append(witness)

    def reopen(self, witness: Witness) -> None:
        self._open.add(self.linked.group_of[witness.node])
        self.add(witness)

    def ask_groups(self) -> None:
        witnesses, rows = {}, {}
        for group, gained in self._gained.items():
            known = self.rulings[group].witnesses if group in self.rulings else group.witnesses
            more = {fact: (*known.get(fact, ()), *found) for fact, found in gained.items()}
            witnesses[group] = {**known, **more} if more else known
            rows[group] = group.facts.union(witnesses[group]) if more else group.facts
        self._gained = {}
        for group, conclusions in _ask(rows).items():
            self.rulings[group] = Ruling(witnesses[group], conclusions)

    def block(self) -> tuple[dict[Symbol, list[Cause]], dict[Symbol, callgraph.Hop]]:
        """Find the functions that are blocked, and tell the groups in them."""
        order = {unit: number for number, unit in enumerate(self.linked.summaries)}
        found = [cause for group, ruling in self.rulings.items() for cause in causes(group, ruling, "blocks")]
        own: dict[Symbol, list[Cause]] = {}
        for cause in sorted(
            found, key=lambda one: (order[one.witness.place.unit], one.witness.place.span[0])
        ):
            if function := cause.witness.place.function:
                own.setdefault(function, []).append(cause)
                self.about_functions[function].add(facts.HasBlockingOp(cause.code))
        roots = {function: own[function] for function in self._blocked(own)}
        if not roots:
            return {}, {}
        reached = callgraph.spread(list(roots), self.linked.calls)
        for function in reached.keys() - roots.keys():
            self.about_functions[function].add(facts.ReachedByCalls())
        hops = {function: reached[function] for function in self._blocked(reached)}
        for group in self.linked.groups:
            if node := next((node for node in group.nodes if node.place.function in hops), None):
                self.add(Witness(node, _IN_BLOCKED, node.place))
        self.ask_groups()
        return roots, hops

    def _blocked(self, functions: Iterable[Symbol]) -> list[Symbol]:
        answers = _ask({function: self.about_functions[function] for function in functions})
        return [function for function, conclusions in answers.items() if conclusions.holds("blocked")]
