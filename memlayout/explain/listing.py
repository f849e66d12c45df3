"""One file's functions and buffers as users see them: status, reasons, and old and new types."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple, cast

from ..callgraph import other_end
from ..groups.fates import TypeConverter
from ..groups.nodes import Node, Symbol
from ..groups.summary import Group
from ..results import Buffer, Diagnostic, Function, Reason, Site, Status, is_obstacle
from ..syntax.lexical import Span
from ..syntax.types import padding_bytes
from .explanation import Explanation
from .findings import Ignored, Told, ranked


class Tally(NamedTuple):
    """What a rewrite's summary needs of an analysis. It takes no position of a buffer or a function."""

    going: int  # buffers
    staying: int
    codes: frozenset[str]  # for which buffers stay
    functions: int  # in which a layout goes
    diagnostics: Sequence[Diagnostic]  # without the notes on how views travel
    target: str | None
    obstacles: int
    has_functions: bool


class FileListing:
    def __init__(self, explanation: Explanation, path: str, ignored: Ignored) -> None:
        self.explanation = explanation
        self.ignored = ignored
        self.path = path
        self._verdicts = explanation.verdicts
        self._narrator = explanation.narrator
        self._summaries = explanation.summaries.get(path, ())
        self._types = TypeConverter(self._verdicts.fates)
        self._codes_of: dict[Group, tuple[str, ...]] = {}
        self.symbols = [function for summary in self._summaries for function in summary.functions]

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return ranked(self.explanation.findings(self.path), self.ignored)

    @property
    def ignored_count(self) -> int:
        findings = self.explanation.findings(self.path) if self.ignored else ()
        return sum((finding, range_) in self.ignored for finding in findings for range_ in finding.sites)

    @property
    def obstacles(self) -> int:
        return sum(len(one.sites) for one in self._narrator.findings(self.path) if is_obstacle(one.code))

    def tally(self, target: str | None) -> Tally:
        going = sum(map(self._types.goes, self.named))
        groups = {group for _, _, group in self.named.values()}
        statuses = (self._status(symbol) for symbol in self.symbols)
        return Tally(
            going,
            len(self.named) - going,
            frozenset(code for group in groups for code in self._codes(group)),
            sum(status in ("normalizable", "partial") for status in statuses),
            ranked(self._narrator.findings(self.path), self.ignored),
            target,
            self.obstacles,
            bool(self.symbols),
        )

    def _heard(self, causes: Sequence[Told], most: int | None = None) -> list[Told]:
        return list(
            islice((one for one in causes if (one.finding, one.site.range) not in self.ignored), most)
        )

    # Buffers

    @cached_property
    def named(self) -> Mapping[Node, tuple[str, int, Group]]:
        """The nodes that users would call buffers, each with its name, its group's number and its group."""
        summaries = self._verdicts.linked.summaries
        found: dict[Node, tuple[str, int, Group]] = {}
        for number, (group, nodes) in enumerate(self.explanation.groups.get(self.path, {}).items()):
            names = ((node, node.name or summaries[node.place.unit].names.get(node)) for node in nodes)
            own = {node: (name, number, group) for node, name in names if name}
            found |= own or {nodes[0]: (nodes[0].place.op, number, group)}
        return found

    @cached_property
    def buffers(self) -> Mapping[Node, Buffer]:
        """In the order of the text."""
        units = {summary.unit: number for number, summary in enumerate(self._summaries)}
        return {
            node: self.buffer(node)
            for node in sorted(self.named, key=lambda one: (units[one.place.unit], one.span))
        }

    def buffer(self, node: Node) -> Buffer:
        (name, number, group), summary = self.named[node], self._verdicts.linked.summaries[node.place.unit]
        if group not in self._codes_of:
            self._codes_of[group] = self._codes(group)
        form = None if node.foreign or node in summary.views else node.form
        fate = self._types.fate(node)
        travels = fate.form if fate.goes else None
        memref, goes = node.memref, self._types.goes(node)
        return Buffer(
            name=name,
            function=node.place.function_name,
            range=self._narrator.range(summary.unit, node.span),
            group=number,
            type=memref.spelling,
            normalized=goes,
            new_type=(self._types.type_of(node) if goes else node.new_spelling) if form or travels else None,
            shape=memref.shape,
            new_shape=form.physical if form else travels.physical if travels else None,
            map=form.spelling if form else None,
            padding_bytes=padding_bytes(form, memref.element) if form else None,
            codes=self._codes_of[group],
            form=travels.name if travels else None,
        )

    def _codes(self, group: Group) -> tuple[str, ...]:
        if group not in self.explanation.told:
            return ()
        own = self.explanation.told[group]
        told = self._heard(own) if own else self._heard(self.explanation.blockers(group), 1)
        return tuple(dict.fromkeys(one.finding.code for one in told))

    @property
    def selective_gain(self) -> int:
        rulings, group_of = self._verdicts.rulings, self._verdicts.linked.group_of
        groups = (self._verdicts.stays_for.get(group_of[node], group_of[node]) for node in self.named)
        return sum(rulings[group].conclusions.holds("kept_by_blocking") for group in groups)

    # Functions

    def _status(self, function: Symbol) -> Status:
        return cast("Status", self._verdicts.functions[function].only("status").head.arguments[0])

    @cached_property
    def functions(self) -> tuple[Function, ...]:
        numbers = {symbol: number for number, symbol in enumerate(self.symbols)}
        callees: dict[Symbol, dict[int, None]] = defaultdict(dict)
        for caller, callee, _, _ in self.explanation.calls.get(self.path, ()):
            if callee in numbers:
                callees[caller][numbers[callee]] = None
        buffers: dict[Symbol | None, list[Buffer]] = defaultdict(list)
        for node, buffer in self.buffers.items():
            buffers[node.place.function].append(buffer)
        functions = []
        for symbol in self.symbols:
            hop = self._verdicts.hops.get(symbol)
            call = hop.call if hop else None
            functions.append(
                Function(
                    name=symbol.name,
                    modules=symbol.modules,
                    range=self._narrator.range(symbol.unit, symbol.span),
                    name_range=self._narrator.range(symbol.unit, symbol.name_span),
                    status=self._status(symbol),
                    reasons=self._reasons(symbol),
                    buffers=tuple(buffers.get(symbol, ())),
                    callees=tuple(callees.get(symbol, ())),
                    via=call and numbers.get(other_end(call, symbol)),
                    call=call and self.explanation.call_site(call, symbol.unit),
                )
            )
        return tuple(functions)

    @property
    def links(self) -> Iterator[tuple[int, Symbol, bool]]:
        """Each declaration's number, its twin in another file, and whether blocked status came that way."""
        numbers, hops = {symbol: number for number, symbol in enumerate(self.symbols)}, self._verdicts.hops
        for call in self.explanation.calls.get(self.path, ()):
            if call.is_link:
                yield (
                    numbers[call.caller],
                    call.callee,
                    any(one in hops and hops[one].call is call for one in (call.caller, call.callee)),
                )

    def _reasons(self, function: Symbol) -> tuple[Reason, ...]:
        explanation = self.explanation
        if not self._verdicts.functions[function].holds("keeps_layout"):
            return ()
        reasons: dict[tuple[str, Site], Reason] = {}

        def add(told: Told, span: Span | None = None, lead: str = "") -> None:
            where = self._narrator.range(function.unit, span) if span else told.site.range
            cause = self._narrator.seen_from(function.unit, told.site, told.place.unit)
            inside = ", ".join(filter(None, (cause.function and f"@{cause.function}", cause.path)))
            message = lead + cause.message + (f" (in {inside})" if span and inside else "")
            reasons.setdefault((told.finding.code, cause), Reason(told.finding.code, message, where, cause))

        for told in self._heard(explanation.told_in.get(function, ())):
            add(told)
        hop = self._verdicts.hops.get(function)
        if hop and (call := hop.call) and (roots := self._heard(explanation.roots[hop.root], 1)):
            other, root = other_end(call, function), roots[0]
            if call.is_link:
                add(root, function.name_span, f"it is blocked in {self._narrator.path(other.unit)}: ")
            elif call.caller is function:
                add(root, call.span, f"it calls @{other.name}, which is blocked: ")
            else:
                add(root, function.name_span, f"its caller @{other.name} is blocked: ")
        for group, node in self._verdicts.groups_in[function].items():
            is_told_above = hop and not explanation.told.get(group) and group not in self._verdicts.stays_for
            if group in explanation.told and not is_told_above:
                for told in self._heard(explanation.blockers(group), 1):
                    add(told, node.span, f"it shares {node.name or 'a buffer'} with code where ")
        return tuple(sorted(reasons.values(), key=lambda reason: (reason.range, reason.code)))
