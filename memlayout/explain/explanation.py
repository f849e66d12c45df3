"""Verdicts as findings: which causes keep each group, in words, and how much each of them holds back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..analysis.verdicts import Cause, Verdicts, causes
from ..callgraph import other_end
from ..groups.nodes import Remark, Symbol, Unit
from ..groups.summary import Call, Group, Summary
from ..results import Site
from ..syntax.positions import Origin
from .findings import Finding, Narrator, Severity, Told
from .forms import form_remarks
from .impact import count_impact


class Explanation:
    """Complete once it is made. `listing.py` and `proofs.py` read it."""

    def __init__(self, verdicts: Verdicts, origins: Mapping[Unit, Origin], remarks: Iterable[Remark]) -> None:
        self.verdicts = verdicts
        self.narrator = narrator = Narrator(origins)
        self.summaries: dict[str, list[Summary]] = defaultdict(list)  # by file
        self.told: dict[Group, list[Told]] = {}  # for each group that stays, the causes in itself
        for remark in remarks:
            narrator.remark(remark)
        inherent: set[Finding] = set()
        for group, ruling in verdicts.rulings.items():
            if not ruling.goes:
                told = self.told[group] = [self._tell(cause) for cause in causes(group, ruling, "warned")]
                codes = {found.head.arguments[0] for found in ruling.conclusions.of("inherent")}
                inherent.update(one.finding for one in told if one.finding.code in codes)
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
            inherent,
        )
        self._trace_chains()
        for remark in form_remarks(verdicts, narrator):
            narrator.remark(remark)
        for summary in verdicts.linked.summaries.values():
            self.summaries[narrator.path(summary.unit)].append(summary)
            for remark in (*self._gains(summary), *summary.remarks):
                narrator.remark(remark)

    def _tell(self, cause: Cause, severity: Severity = "warning") -> Told:
        node, function = cause.witness.node, cause.witness.place.function
        others = (other.name for other in cause.group.nodes[:64] if other.place.function is function)
        name = node.name or next(filter(None, others), None) or f"a {node.type.text}"
        return self.narrator.report(cause.code, severity, cause.witness, name)

    def blockers(self, group: Group) -> Sequence[Told]:
        """For a group that stays with no cause in itself, the causes elsewhere."""
        group = self.verdicts.stays_for.get(group, group)
        if self.told[group]:
            return self.told[group]
        hops = self.verdicts.hops
        functions = (node.place.function for node in group.nodes)
        root = next((hops[function].root for function in functions if function and function in hops), None)
        return self.roots[root] if root else ()

    def call_site(self, call: Call) -> Site:
        return self.narrator.site_in(call.caller, f"@{call.caller.name} calls @{call.callee.name}", call.span)

    def calls_to_root(self, function: Symbol) -> Iterator[Call]:
        while call := self.verdicts.hops[function].call:
            yield call
            function = other_end(call, function)

    def _trace_chains(self) -> None:
        hops, groups_in = self.verdicts.hops, self.verdicts.groups_in
        farthest = {hop.root: function for function, hop in hops.items() if function in groups_in}
        for root, function in farthest.items():  # hops come nearest first
            sites = tuple(map(self.call_site, self.calls_to_root(function)))
            for told in self.roots[root]:
                told.finding.chain = max(told.finding.chain, sites, key=len)

    def _gains(self, summary: Summary) -> Iterator[Remark]:
        for symbol, signature in summary.signatures.items():
            if gains := sum(len(self.verdicts.fates[buffer].sizes) for buffer in signature.buffers):
                what = "1 index for a logical size" if gains == 1 else f"{gains} indices for logical sizes"
                yield Remark("ML304", signature.place, f"@{symbol.name} gains {what}")
