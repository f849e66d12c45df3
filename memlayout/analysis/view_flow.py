"""Carries views through the phis of a whole program. At each phi the rules choose the form."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import reduce
from heapq import heapify, heappop, heappush
from typing import NamedTuple, cast

from .. import facts, solver
from ..facts import GroupFact
from ..groups.nodes import Node, Place, Witness
from ..groups.summary import Group
from ..groups.views import NEEDS_A_SYMBOL, Step, ViewResolver
from ..layout.view_forms import (
    FormName,
    ViewForm,
    form_of,
    may_be_identity,
    plain_form,
    typed_form,
)
from ..layout.views import View
from ..walk import reach
from .linking import Linked


class ViewFlow(NamedTuple):
    forms: Mapping[Node, ViewForm]  # by phi
    witnesses: Sequence[Witness]
    edges: Sequence[tuple[Node, Node]]  # from a source to what is made of it, where either is a view
    inner: frozenset[Node]  # the views whose bases are their sources', whether or not they stay themselves
    loose: frozenset[Node] = frozenset()  # the plain views that can be made anew if their sources go


def follow_views(linked: Linked, kept: Set[Node]) -> ViewFlow:
    """The plain values in `kept` are known to stay, so each is a base."""
    summaries = linked.summaries.values()
    all_views = frozenset[Node]().union(*(summary.views for summary in summaries))
    if not (all_views or any(summary.demands for summary in summaries)):
        return ViewFlow({}, (), (), all_views)
    views = all_views - kept
    steps = {node: step for summary in summaries for node, step in summary.steps.items() if node not in kept}
    flows = [(a, b) for summary in summaries for a, b in summary.flows if a and (a in views or b in views)]
    roots = _roots(steps)
    chooser = _Chooser(linked, views, steps, roots, flows, kept)
    chooser.run()
    resolve = chooser.resolver()
    witnesses = [witness for known in chooser.known.values() for witness in known.values()]
    made = [(step.source, node) for node, step in steps.items() if step.source]
    edges = [(a, b) for a, b in (*flows, *made) if a.is_buffer and a not in kept and b not in kept]
    called = set.union(*linked.callees())
    for summary in summaries:
        witnesses += (
            Witness(step.source, facts.GivesSymbol(node.place.op), node.place, NEEDS_A_SYMBOL)
            for node, step in summary.steps.items()
            if step.gives_symbol and node in kept and step.source and step.source.is_buffer
        )
        of_plain = dict.fromkeys(
            view
            for view in summary.steps
            if view in steps and (not roots[view].is_buffer or roots[view] in kept)
        )
        witnesses += (Witness(view, facts.ViewOfPlain(view.place.op), view.place) for view in of_plain)
        # Without the option such a view stays whatever its uses are, so its map is not worked out.
        demands = [
            one
            for one in summary.demands
            if one.node not in kept and (summary.removes_views or one.node not in of_plain)
        ]
        unmet = [
            demand
            for demand in demands
            if not demand.is_met(resolve(demand.node), demand.place.function in called)
        ]
        witnesses += (Witness(one.node, one.otherwise, one.place) for one in unmet if one.otherwise)
        unmet = [one for one in unmet if not one.otherwise]
        witnesses += (Witness(one.node, facts.NeededBy(one.place.op), one.place, one.detail) for one in unmet)
        passed = [(source, phi, phi.place) for source, phi in summary.flows if source and phi not in views]
        if summary.tracks_plain:
            met = [(source, phi) for source, phi, _ in passed if source in all_views or phi in all_views]
            witnesses += filter(None, (_at_a_buffer(source, phi, kept, resolve) for source, phi in met))
        for view, taker, user in (*passed, *((one.node, one.node, one.place) for one in unmet)):
            if view in of_plain:
                witnesses.append(Witness(taker, facts.ViewOfPlain(view.place.op), view.place))
            elif view in steps:
                fact, detail = facts.ViewEscapes(view.place.op), f"the view is passed to {user.op}"
                witnesses += (Witness(node, fact, view.place, detail) for node in (view, taker, roots[view]))
    inner = frozenset(
        view
        for one in summaries
        if one.removes_views
        for view, step in one.steps.items()
        if not step.makes_base
    )
    loose = frozenset(node for node in steps if node.type.is_tracked and not resolve(node).view.is_moved)
    return ViewFlow(chooser.forms, [one for one in witnesses if one.node not in kept], edges, inner, loose)


def _at_a_buffer(source: Node, phi: Node, kept: Set[Node], resolve: ViewResolver) -> Witness | None:
    """What is in the way where a view is passed as a buffer that is no view."""
    name, where = source.name or "a view", f"@{phi.place.symbol}" if phi.place.function else phi.place.op
    if source in kept and not phi.request:
        return Witness(phi, facts.NeededBy(phi.place.op), phi.place, f"it is given {name}, which stays")
    if phi in kept:
        return Witness(source, facts.NeededBy(phi.place.op), phi.place, f"it takes a whole {phi.type.text}")
    view = resolve(source).view
    layout = phi.form.map if phi.request and phi.form else None
    if view.base.root.layout == layout and (not layout or (view.is_whole and not view.base.of)):
        return None
    detail = f"{name} is passed to {where}, and the two would not be one whole buffer in one layout"
    return Witness(phi if phi.request else source, facts.LayoutsMeet(), phi.place, detail)


def _roots(steps: Mapping[Node, Step]) -> dict[Node, Node]:
    """For each view that an op makes, the value that its chain of such ops starts from."""
    made: dict[Node | None, list[Node]] = defaultdict(list)
    for node, step in steps.items():
        made[step.source].append(node)
    return reach([*made[None], *(one for one in made if one and one not in steps)], made.__getitem__)


class _Chooser:
    """Starts from no source and only adds facts, so a loop or a recursion settles in a few rounds."""

    def __init__(
        self,
        linked: Linked,
        views: frozenset[Node],
        steps: Mapping[Node, Step],
        roots: Mapping[Node, Node],
        flows: Sequence[tuple[Node, Node]],
        kept: Set[Node],
    ) -> None:
        self.linked = linked
        self.kept = kept
        self.steps = steps
        self.forms: dict[Node, ViewForm] = {}
        self.known: dict[Node, dict[GroupFact, Witness]] = {}
        self.sources: dict[Node, list[tuple[Node, Node]]] = defaultdict(list)
        self.feeds: dict[Node | None, dict[Node, None]] = defaultdict(dict)
        self.roots = roots
        self._resolvers: dict[Node | None, ViewResolver] = {}
        self._names: dict[frozenset[facts.Fact], FormName | None] = {}
        phis = linked.phis
        edges = {phis[bar.node]: bar for bar in reversed(linked.barriers) if bar.node in views}
        buffers = (node for summary in linked.summaries.values() for node in summary.buffers)
        for node in (node for node in buffers if node not in linked.stubs):
            if node in views and node not in steps and (phi := phis[node]) not in self.known:
                self.known[phi] = {}
                self._note(
                    phi,
                    facts.Phi(),
                    edges[phi].node if phi in edges else node,
                    edges[phi].detail if phi in edges else "",
                )
                if edge := edges.get(phi):
                    self._note(phi, facts.AtEdge(), edge.node, edge.detail)
                    self._note_type(phi, edge.node)
        for source, target in flows:
            if target in views:
                self.sources[phis[target]].append((source, target))
                self.feeds[self._start(source)][phis[target]] = None

    def _note(self, phi: Node, fact: GroupFact, node: Node, detail: str, place: Place | None = None) -> None:
        self.known[phi].setdefault(fact, Witness(node, fact, place or node.place, detail))

    def _note_type(self, phi: Node, node: Node) -> None:
        """With no source in sight, the type speaks for the sources."""
        assert node.memref.strides
        if not may_be_identity(node.memref.shape, node.memref.strides):
            self._note(
                phi, facts.SourceIs("strided"), node, f"{node.type.text} cannot be a whole plain buffer"
            )

    def _start(self, node: Node) -> Node | None:
        """The phi whose form decides the map of this view, if there is one."""
        phi = self.linked.phis[self.roots.get(node, node)]
        return phi if phi in self.known else None

    def resolver(self) -> ViewResolver:
        return ViewResolver(
            self.steps, lambda node: self.forms.get(self.linked.phis[node]), self.kept.__contains__
        )

    def _view(self, source: Node) -> View:
        if (start := self._start(source)) not in self._resolvers:
            self._resolvers[start] = self.resolver()
        return self._resolvers[start](source).view

    def _in_order(self) -> list[Node]:
        """Sources before the phis that they feed, as far as cycles allow."""
        finished, seen = [], set[Node]()
        with_no_source = [phi for phi in self.known if phi not in self.sources]
        pending: list[tuple[Node | None, Iterator[Node]]] = [
            (None, iter([*self.feeds[None], *with_no_source, *self.known]))
        ]
        while pending:
            phi, following = pending[-1]
            if after := next((other for other in following if other not in seen), None):
                seen.add(after)
                pending.append((after, iter(self.feeds[after])))
            else:
                pending.pop()
                finished += [phi] if phi else []
        return finished[::-1]

    def run(self) -> None:
        """A phi that gave up its first form has passed a base of that form on, so all start once more."""
        if self._settle():
            self.forms.clear()
            self._resolvers.clear()
            self._settle()

    def _settle(self) -> bool:
        """Gives whether some phi changed the name of its form."""
        order, is_renamed = self._in_order(), False
        numbers, settled = {phi: number for number, phi in enumerate(order)}, set[Node]()
        pending, waiting = list(range(len(order))), set(order)
        heapify(pending)
        while pending:
            waiting.remove(phi := order[heappop(pending)])
            sources = [
                pair
                for pair in self.sources.get(phi, ())
                if (start := self._start(pair[0])) is None or start in settled
            ]
            form = self._choose(phi, sources)
            if form and phi in self.forms and form.name != self.forms[phi].name:
                is_renamed = True
            if phi not in settled or form != self.forms.get(phi):
                settled.add(phi)
                self.forms.pop(phi, None)
                self.forms |= {phi: form} if form else {}
                self._resolvers.pop(phi, None)
                for after in self.feeds[phi].keys() - waiting:
                    waiting.add(after)
                    heappush(pending, numbers[after])
        return is_renamed

    def _choose(self, phi: Node, sources: Sequence[tuple[Node, Node]]) -> ViewForm | None:
        memref, views = phi.memref, [self._view(source) for source, _ in sources]
        assert memref.strides
        if not sources:
            self._note_type(phi, self.known[phi][facts.Phi()].node)
        old = self.forms.get(phi)
        axes = (len(old.base), old.axes) if old and old.name == "window" else None
        is_sealed = self._is_sealed(phi, views, sources)
        for view, (source, target) in zip(views, sources, strict=True):
            name, is_identity = source.name or "its source", view.spells_identity or _is_identity(source)
            if view.base.is_sealed and facts.AtEdge() not in self.known[phi]:
                is_identity = view.is_whole and not view.base.of  # or it would need an alias
            kind = facts.SourceIs("identity" if is_identity else "strided" if view.is_flat else "window")
            self._note(phi, kind, target, f"{name} {_SOURCES[kind.kind]}")
            if (axes := axes or (len(view.offsets), view.axes)) != (len(view.offsets), view.axes):
                self._note(
                    phi,
                    facts.SourcesDiffer(),
                    target,
                    f"{name} has a base of another rank, or other axes of it",
                )
        group: Group = self.linked.group_of[phi]
        row = frozenset([*self.known[phi], *(fact for fact in group.facts if isinstance(fact, facts.Option))])
        if (form := self._name_for(row)) is None:
            return None
        if facts.AtEdge() in row or not sources:
            return plain_form(memref.shape) if form == "plain" else typed_form(memref.shape, memref.strides)
        forms = [form_of(form, view, memref.shape, is_sealed) for view in views]
        is_alike = old and (old.name, old.is_sealed) == (form, is_sealed)
        return reduce(ViewForm.joined, [*forms, old] if old and is_alike else forms)

    def _name_for(self, row: frozenset[facts.Fact]) -> FormName | None:
        if row not in self._names:
            conclusions = solver.solve([row])[row]
            name = conclusions.only("form").head.arguments[0] if conclusions.holds("form") else None
            self._names[row] = cast("FormName | None", name)
        return self._names[row]

    def _is_sealed(self, phi: Node, views: Sequence[View], sources: Sequence[tuple[Node, Node]]) -> bool:
        """Whether the sources' own buffers can travel, with no new alias of any."""
        known, bases = self.known[phi], [view.base.reached for view in views]
        for base, (source, target) in zip(bases, sources, strict=True):
            first, name = bases[0], source.name or "a source"
            if base.layout or first.layout:
                if facts.AtEdge() in known:
                    self._note(
                        phi,
                        facts.LayoutsMeet(),
                        target,
                        f"{name} is passed where {known[facts.AtEdge()].detail}",
                    )
                elif base.layout != first.layout:
                    detail = f"{name} meets {sources[0][0].name or 'a source'}, whose base has another layout"
                    self._note(phi, facts.LayoutsMeet(), target, detail)
            elif (phi.is_sealed and not base.is_sealed) or (
                base.shape != first.shape and (phi.is_sealed or phi.type.is_tracked)
            ):
                self._note(phi, facts.BasesDiffer(), target, f"the base of {name} has a type of its own")
        is_open = facts.BasesDiffer() in known or facts.LayoutsMeet() in known
        return not is_open and all(base.is_sealed for base in bases)


_SOURCES = {
    "identity": "has the strides of a plain buffer",
    "window": "is a part of its base",
    "strided": "is a strided part of its base's memory",
}


def _is_identity(node: Node) -> bool:
    layout = node.memref.strides
    return bool(
        layout and None not in (layout.offset, *layout.strides) and may_be_identity(node.memref.shape, layout)
    )


def ties(flow: ViewFlow, linked: Linked, staying: Sequence[Group]) -> Iterable[tuple[Group, Witness]]:
    """What must stay with the groups that do, each with the one of those that it stays for."""
    group_of = linked.group_of
    before: dict[Group, list[tuple[Node, Node]]] = defaultdict(list)
    after: dict[Group, list[tuple[Node, Node]]] = defaultdict(list)
    for source, target in flow.edges:
        before[group_of[target]].append((source, target))
        after[group_of[source]].append((source, target))
    found: dict[Group, tuple[Group, Witness]] = {}
    causes = {group: group for group in staying}

    def tied(state: tuple[Group, bool]) -> Iterator[tuple[Group, bool]]:
        """A state says too whether the group stays because it has no plain base."""
        group, has_no_base = state
        users = [
            (source, "user", f"{to.name or to.place.op} needs it as it is", to)
            for source, to in before[group]
            if to not in flow.loose
        ]
        made = [
            (target, "source", f"{source.name or 'its source'} stays", target)
            for source, target in after[group]
            if not source.type.is_tracked and (has_no_base or source not in flow.inner)
        ]
        for node, end, detail, seen_at in (*users, *made):
            if (other := group_of[node]) not in causes:
                causes[other], fact = causes[group], facts.TiedTo("user" if end == "user" else "source")
                found[other] = causes[group], Witness(node, fact, seen_at.place, detail)
            yield other, end == "source"

    reach([(group, False) for group in staying if group in before or group in after], tied)
    return found.values()
