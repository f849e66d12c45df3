"""One file's functions and buffers as users see them: status, reasons, and old and new types."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import cast

from ..callgraph import other_end
from ..groups.fates import TypeConverter
from ..groups.nodes import Node, Symbol
from ..groups.summary import Group, Summary
from ..results import Buffer, Function, Reason, Site, Status
from ..syntax.lexical import Span
from .explanation import Explanation
from .findings import Told


class FileListing:
    def __init__(self, explanation: Explanation, path: str) -> None:
        self.explanation = explanation
        self.path = path
        self._verdicts = explanation.verdicts
        self._narrator = explanation.narrator
        self._summaries = explanation.summaries.get(path, ())
        self._types = TypeConverter(self._verdicts.fates)
        self.symbols = [function for summary in self._summaries for function in summary.functions]

    # Buffers

    @cached_property
    def buffers(self) -> Mapping[Node, Buffer]:
        """The nodes that users would call buffers, in the order of the text."""
        numbers: dict[Group, tuple[int, tuple[str, ...]]] = {}
        buffers, group_of = {}, self._verdicts.linked.group_of
        for summary in self._summaries:
            for group in (group_of[local.nodes[0]] for local in summary.groups):
                if group not in numbers:
                    numbers[group] = len(numbers), self._codes(group)
            for node, name in _named(summary):
                buffers[node] = self._buffer(summary, node, name, *numbers[group_of[node]])
        return buffers

    def _buffer(self, summary: Summary, node: Node, name: str, group: int, codes: tuple[str, ...]) -> Buffer:
        form = None if node.foreign or node in summary.folded or node in summary.views else node.form
        fate = self._types.fate(node)
        travels = fate.form if fate.goes else None
        memref, goes = node.memref, self._types.goes(node)
        return Buffer(
            name=name,
            function=node.place.function_name,
            range=self._narrator.range(summary.unit, node.span),
            group=group,
            type=memref.spelling,
            normalized=goes,
            new_type=(self._types.type_of(node) if goes else memref.identity_spelling)
            if form or travels
            else None,
            shape=memref.shape,
            new_shape=form.physical if form else travels.base if travels else None,
            map=form.spelling if form else None,
            padding_bytes=memref.padding_bytes if form else None,
            codes=codes,
            form=travels.name if travels else None,
        )

    def _codes(self, group: Group) -> tuple[str, ...]:
        if group not in self.explanation.told:
            return ()
        told = self.explanation.told[group] or self.explanation.blockers(group)[:1]
        return tuple(dict.fromkeys(one.finding.code for one in told))

    @property
    def selective_gain(self) -> int:
        rulings, group_of = self._verdicts.rulings, self._verdicts.linked.group_of
        return sum(rulings[group_of[node]].conclusions.holds("held") for node in self.buffers)

    # Functions

    @cached_property
    def functions(self) -> tuple[Function, ...]:
        numbers = {symbol: number for number, symbol in enumerate(self.symbols)}
        callees: dict[Symbol, dict[int, None]] = defaultdict(dict)
        for caller, callee, _ in chain.from_iterable(summary.calls for summary in self._summaries):
            callees[caller][numbers[callee]] = None
        buffers: dict[Symbol | None, list[Buffer]] = defaultdict(list)
        for node, buffer in self.buffers.items():
            buffers[node.place.function].append(buffer)
        functions = []
        for symbol in self.symbols:
            hop, status = self._verdicts.hops.get(symbol), self._verdicts.functions[symbol].only("status")
            call = hop.call if hop else None
            functions.append(
                Function(
                    name=symbol.name,
                    modules=symbol.modules,
                    range=self._narrator.range(symbol.unit, symbol.span),
                    name_range=self._narrator.range(symbol.unit, symbol.name_span),
                    status=cast("Status", status.head.arguments[0]),
                    reasons=self._reasons(symbol),
                    buffers=tuple(buffers.get(symbol, ())),
                    callees=tuple(callees.get(symbol, ())),
                    via=call and numbers.get(other_end(call, symbol)),
                    call=call and self.explanation.call_site(call),
                )
            )
        return tuple(functions)

    def _reasons(self, function: Symbol) -> tuple[Reason, ...]:
        explanation = self.explanation
        if not self._verdicts.functions[function].holds("keeps_layout"):
            return ()
        reasons: dict[tuple[str, Site], Reason] = {}

        def add(told: Told, span: Span | None = None, lead: str = "") -> None:
            where = self._narrator.range(function.unit, span) if span else told.site.range
            elsewhere = f" (in @{told.site.function})" if span and told.site.function else ""
            reason = Reason(told.finding.code, lead + told.site.message + elsewhere, where, told.site)
            reasons.setdefault((reason.code, told.site), reason)

        for told in explanation.told_in.get(function, ()):
            add(told)
        if (hop := self._verdicts.hops.get(function)) and (call := hop.call):
            other, cause = other_end(call, function).name, explanation.roots[hop.root][0]
            if call.caller is function:
                add(cause, call.span, f"it calls @{other}, which is blocked: ")
            else:
                add(cause, function.name_span, f"its caller @{other} is blocked: ")
        for group, node in self._verdicts.groups_in[function].items():
            if group in explanation.told:
                for told in (
                    ()
                    if hop and not explanation.told[group] and group not in self._verdicts.stays_for
                    else explanation.blockers(group)
                )[:1]:
                    add(told, node.span, f"it shares {node.name or 'a buffer'} with code where ")
        return tuple(sorted(reasons.values(), key=lambda reason: (reason.range, reason.code)))


def _named(summary: Summary) -> Sequence[tuple[Node, str]]:
    def names(group: Group) -> Iterator[tuple[Node, str]]:
        own = [(node, name) for node in group.nodes if (name := node.name or summary.names.get(node))]
        yield from own or [(group.nodes[0], group.nodes[0].place.op)]

    return sorted(chain.from_iterable(map(names, summary.groups)), key=lambda item: item[0].span)
