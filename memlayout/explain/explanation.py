"""Verdicts as findings: which causes keep each group, in words, and how much each of them holds back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from ..analysis.symbols import Clash
from ..analysis.verdicts import Cause, Verdicts, causes
from ..callgraph import other_end
from ..codes import catalogue
from ..groups.fates import STAYS
from ..groups.nodes import Node, Remark, Symbol, Unit
from ..groups.summary import Call, Group, Summary
from ..results import Site
from ..syntax.positions import Origin
from .findings import Finding, Narrator, Severity, Told
from .forms import form_remarks
from .impact import count_impact


class Explanation:
    """It never changes once made. `listing.py` and `proofs.py` read it."""

    def __init__(
        self,
        verdicts: Verdicts,
        origins: Mapping[Unit, Origin],
        remarks: Iterable[Remark],
    ) -> None:
        self.verdicts = verdicts
        self._origins = origins
        self.narrator = narrator = Narrator(origins)
        self.summaries: dict[str, list[Summary]] = defaultdict(list)  # by file
        self.told: dict[Group, list[Told]] = {}  # for each group that stays, the causes in itself
        for remark in remarks:
            narrator.remark(remark)
        self.clashes = [self._clash(clash) for clash in verdicts.linked.resolution.clashes]
        unfixable: set[Finding] = set()
        for group, ruling in verdicts.rulings.items():
            if not ruling.goes:
                told = self.told[group] = [self._tell(cause) for cause in causes(group, ruling, "warned")]
                codes = {found.head.arguments[0] for found in ruling.conclusions.of("unfixable")}
                unfixable.update(one.finding for one in told if one.finding.code in codes)
            for cause in causes(group, ruling, "noted"):
                self._tell(cause, "note")
        self.told_in: dict[Symbol | None, list[Told]] = defaultdict(list)
        for one in (one for told in self.told.values() for one in told):
            self.told_in[one.place.function].append(one)
        self.roots = {root: list(map(self._tell, found)) for root, found in verdicts.roots.items()}
        count_impact(
            verdicts,
            {group: [one.finding for one in told] for group, told in self.told.items()},
            {root: [one.finding for one in told] for root, told in self.roots.items()},
            unfixable,
        )
        self._trace_chains()
        for summary in verdicts.linked.summaries.values():
            self.summaries[narrator.path(summary.unit)].append(summary)
            for remark in (*self._gains(summary), *summary.remarks):
                narrator.remark(remark)

    @cached_property
    def _forms(self) -> Narrator:
        """Every view that travels gets a note, which a rewrite never shows. So these are told on request."""
        narrator = Narrator(self._origins)
        for remark in form_remarks(self.verdicts, narrator):
            narrator.remark(remark)
        return narrator

    def findings(self, path: str) -> list[Finding]:
        return [*self.narrator.findings(path), *self._forms.findings(path)]

    @cached_property
    def groups(self) -> Mapping[str, Mapping[Group, Sequence[Node]]]:
        """For each file, its groups in the order of its text, with their nodes there."""
        linked, path = self.verdicts.linked, self.narrator.path
        if len(self.summaries) == 1:
            return {next(iter(self.summaries)): {group: group.nodes for group in linked.groups}}
        found: dict[str, dict[Group, list[Node]]] = defaultdict(dict)
        for summary in linked.summaries.values():
            own = found[path(summary.unit)]
            for node in summary.buffers:
                if node not in linked.stubs and (group := linked.group_of[node]) in self.verdicts.rulings:
                    own.setdefault(group, []).append(node)
        return found

    @cached_property
    def calls(self) -> Mapping[str, Sequence[Call]]:
        """By the file of the caller."""
        found = defaultdict(list)
        for call in self.verdicts.linked.calls:
            found[self.narrator.path(call.caller.unit)].append(call)
        return found

    def _tell(self, cause: Cause, severity: Severity = "warning") -> Told:
        node, function = cause.witness.node, cause.witness.place.function
        others = (other.name for other in cause.group.nodes[:64] if other.place.function is function)
        name = node.name or next(filter(None, others), None) or f"a {node.type.text}"
        return self.narrator.report(
            catalogue()[cause.code].told_by(cause.clause), severity, cause.witness, name
        )

    def _clash(self, clash: Clash) -> str:
        """Note it in both files, and give one line with both places."""
        name, narrator = clash.first.symbol.name, self.narrator
        starts = [
            narrator.range(one.symbol.unit, one.symbol.name_span).start for one in (clash.first, clash.second)
        ]
        paths = [narrator.path(one.symbol.unit) for one in (clash.first, clash.second)]
        here, there = (
            f"{path}:{start.line}:{start.column}" for path, start in zip(paths, starts, strict=True)
        )
        for export, other in ((clash.first, there), (clash.second, here)):
            narrator.remark(
                Remark(
                    "ML309", export.place, f"@{name} {clash.why}, here and at {other}, so they do not link"
                )
            )
        return f"{there}: note: @{name} {clash.why}, here and at {here}, so they do not link [ML309]"

    def blockers(self, group: Group) -> Sequence[Told]:
        """For a group that stays with no cause in itself, the causes elsewhere."""
        group = self.verdicts.stays_for.get(group, group)
        if self.told[group]:
            return self.told[group]
        hops = self.verdicts.hops
        functions = (node.place.function for node in group.nodes)
        root = next((hops[function].root for function in functions if function and function in hops), None)
        return self.roots[root] if root else ()

    def call_site(self, call: Call, viewer: Unit) -> Site:
        caller, callee, narrator = call.caller, call.callee, self.narrator
        message = f"@{caller.name} calls @{callee.name}"
        if call.is_link:
            message = f"@{caller.name} is also in {narrator.path(callee.unit)}"
        return narrator.seen_from(viewer, narrator.site_in(caller, message, call.span), caller.unit)

    def chain(self, function: Symbol, viewer: Unit) -> tuple[Site, ...]:
        """The calls that carried blocked status to the function, ending next to the cause."""
        sites = []
        while (hop := self.verdicts.hops.get(function)) and hop.call:
            sites.append(self.call_site(hop.call, viewer))
            function = other_end(hop.call, function)
        return tuple(sites)

    def _trace_chains(self) -> None:
        hops, groups_in = self.verdicts.hops, self.verdicts.groups_in
        farthest = {hop.root: function for function, hop in hops.items() if function in groups_in}
        for root, function in farthest.items():  # hops come nearest first
            sites = self.chain(function, root.unit)
            for told in self.roots[root]:
                told.finding.chain = max(told.finding.chain, sites, key=len)

    def _gains(self, summary: Summary) -> Iterator[Remark]:
        for symbol, signature in summary.signatures.items():
            if symbol in summary.stubs:
                continue
            if gains := sum(
                len(self.verdicts.fates.get(buffer, STAYS).sizes) for buffer in signature.buffers
            ):
                what = "1 index for a logical size" if gains == 1 else f"{gains} indices for logical sizes"
                yield Remark("ML304", signature.place, f"@{symbol.name} gains {what}")
