"""Put causes and remarks into words, and gather those that share a root into one diagnostic."""

from __future__ import annotations

import json
import shlex
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from .. import traits
from ..codes import Code, catalogue
from ..groups.nodes import Place, Remark, Symbol, Unit, Witness
from ..program.offers import Offer
from ..results import Diagnostic, Range, Site, is_obstacle
from ..syntax.lexical import Span
from ..syntax.positions import Origin
from .declarations import Advice, advice

Severity = Literal["warning", "note"]


@dataclass(eq=False)
class Finding:
    """A diagnostic in the making."""

    entry: Code
    severity: Severity
    op_name: str
    sites: dict[Range, Site] = field(default_factory=dict)
    op_lines: dict[Range, int] = field(default_factory=dict)  # where the op of each site starts
    holds: int = 0
    frees: int = 0
    chain: Sequence[Site] = ()
    offers: Sequence[Offer] = ()  # those that fit the op at every site

    @property
    def code(self) -> str:
        return self.entry.code

    @property
    def _advice(self) -> Advice:
        if self.entry.upstream_help and traits.OF_LLVM in traits.of(self.op_name):
            return Advice(self.entry.upstream_help, ())
        return advice(self.entry, self.offers)

    def _filled(self, template: str) -> str:
        return template.format(
            op=self.op_name, shell_op=shlex.quote(self.op_name), quoted_op=json.dumps(self.op_name)
        )

    def fix(self) -> tuple[str, ...]:
        return tuple(map(self._filled, self._advice.fix))

    def diagnostic(self, ignored: Ignored) -> Diagnostic:
        help_, fix = self._filled(self._advice.help), self.fix()
        sites = tuple(self.sites[range_] for range_ in sorted(self.sites) if (self, range_) not in ignored)
        return Diagnostic(
            self.code, self.severity, sites, help_, fix, self.holds, self.frees, tuple(self.chain)
        )


Ignored = Set[tuple[Finding, Range]]


class Told(NamedTuple):
    """A cause in words."""

    place: Place
    finding: Finding
    site: Site


class Narrator:
    """Speaks in the user's names and at the user's lines, and keeps each file's findings."""

    def __init__(self, origins: Mapping[Unit, Origin]) -> None:
        self._origins = origins
        self._findings: dict[str, dict[Hashable, Finding]] = defaultdict(dict)

    def path(self, unit: Unit) -> str:
        return self._origins[unit].path

    def span(self, unit: Unit, span: Span) -> Span:
        return self._origins[unit].span(*span)

    def range(self, unit: Unit, span: Span) -> Range:
        return self._origins[unit].range(span)

    def site(self, place: Place, message: str, span: Span | None = None) -> Site:
        return Site(place.function_name, self.range(place.unit, span or place.span), message)

    def site_in(self, function: Symbol, message: str, span: Span) -> Site:
        return Site(function.name, self.range(function.unit, span), message)

    def seen_from(self, viewer: Unit, site: Site, unit: Unit) -> Site:
        """The site, which is in `unit`, for a report about the file of `viewer`."""
        return site if (path := self.path(unit)) == self.path(viewer) else replace(site, path=path)

    def report(self, entry: Code, severity: Severity, witness: Witness, buffer: str) -> Told:
        type_, place = witness.node.type, witness.place
        op_name = getattr(witness.fact, "op", place.op)
        message = entry.message.format(
            op=op_name, buffer=buffer, type=type_.text, symbol=f"@{place.symbol}", detail=witness.detail
        )
        site = self.site(place, message, witness.span)
        offers = {place.op: place.offers}.get(op_name, ())  # a fact may be about another op than its place
        told = self._add(Finding(entry, severity, op_name, offers=offers), place, type_.spelling, site)
        told.finding.offers = [offer for offer in told.finding.offers if offer in offers]
        return told

    def remark(self, remark: Remark) -> None:
        code, place, detail = remark
        self._add(
            Finding(catalogue()[code], "warning" if is_obstacle(code) else "note", place.op),
            place,
            "",
            self.site(place, detail),
        )

    def _add(self, new: Finding, place: Place, type_: str, site: Site) -> Told:
        shared = {"site": site.range, "op": new.op_name, "type": type_, "all": None}[new.entry.cause]
        finding = self._findings[self.path(place.unit)].setdefault((new.code, new.entry.help, shared), new)
        if site.range not in finding.sites:
            finding.sites[site.range] = site
            finding.op_lines[site.range] = self.range(place.unit, place.span).start.line
        return Told(place, finding, finding.sites[site.range])

    def findings(self, path: str) -> Iterable[Finding]:
        return self._findings.get(path, {}).values()


def ranked(findings: Iterable[Finding], ignored: Ignored) -> tuple[Diagnostic, ...]:
    def rank(diagnostic: Diagnostic) -> tuple[object, ...]:
        if diagnostic.severity == "note":
            return 1, diagnostic.code, diagnostic.sites[0].range
        return 0, -diagnostic.frees, -diagnostic.holds, diagnostic.sites[0].range, diagnostic.code

    found = (finding.diagnostic(ignored) for finding in findings)
    return tuple(sorted((diagnostic for diagnostic in found if diagnostic.sites), key=rank))
