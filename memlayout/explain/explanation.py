"""Verdicts as users see them: each function's status and reasons, and each buffer's old and new type."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from ..analysis.extract import Group
from ..analysis.verdicts import Cause, Verdicts
from ..facts import Calls
from ..groups.new_types import NewTypes
from ..groups.nodes import Node
from ..results import Buffer, Function, Reason, Site, Status
from ..roles import flow
from ..syntax.ir import Op
from ..syntax.lexical import Span
from ..transforms import Remark
from .findings import Finding, Narrator
from .impact import count_effects


class _Told(NamedTuple):
    """A cause in words."""

    op: Op
    finding: Finding
    site: Site


class Explanation:
    """The verdicts of one section. Its functions and groups are numbered from the given starts."""

    def __init__(self, verdicts: Verdicts, narrator: Narrator, first_function: int, first_group: int) -> None:
        self.verdicts = verdicts
        self.narrator = narrator
        self.program = verdicts.program
        self.numbers = {op: first_function + n for n, op in enumerate(self.program.functions)}
        self.groups_in: dict[Op | None, dict[Group, Node]] = defaultdict(dict)
        self._new_types = NewTypes(verdicts.extraction.seen, verdicts.normalizable)
        self._told: dict[Group, list[_Told]] = {}
        for group in verdicts.extraction.groups:
            for node in group.nodes:
                self.groups_in[node.op.function].setdefault(group, node)
            self._told[group] = list(map(self._tell, self._causes(group)))
            for cause in verdicts.causes(group, "noted"):
                self._tell(cause)
        self._roots = {function: list(map(self._tell, causes)) for function, causes in verdicts.roots.items()}
        self.buffers = dict(self._buffers(first_group))
        self.selective_gain = sum(verdicts.conclusions[group].holds("held") for _, group in self._named)
        self.functions = self._functions()
        count_effects(
            verdicts.hops,
            self.groups_in,
            {group: [told.finding for told in causes] for group, causes in self._told.items()},
            {root: [told.finding for told in causes] for root, causes in self._roots.items()},
        )
        self._trace_chains()
        self._remark_on_sizes()
        for op, ref in verdicts.extraction.in_attributes:
            narrator.remark(Remark("ML305", op, f"{ref.type.text} is in an attribute, which stays as it is"))

    def _tell(self, cause: Cause) -> _Told:
        op, node = cause.witness.op, cause.witness.node
        value = node.value or next(
            (c.value for c in cause.group.nodes[:64] if c.value and c.op.function is op.function), None
        )
        name = value.name if value else f"a {node.type.text}"
        return _Told(op, *self.narrator.report(cause.code, cause.witness, name))

    def _causes(self, group: Group) -> list[Cause]:
        """Only the causes worth fixing: no use matters to a formless layout, and a view explains its own."""
        stranded = list(self.verdicts.causes(group, "stranded"))
        if formless := list(self.verdicts.causes(group, "formless")):
            return [cause for cause in stranded if cause.code in ("ML106", "ML205")] or formless
        return [*self.verdicts.causes(group, "obstructed"), *stranded]

    # Buffers

    @cached_property
    def _named(self) -> list[tuple[tuple[Node, str], Group]]:
        """The nodes that users would call buffers, in the order of the text."""
        seen, names = self.verdicts.extraction.seen, dict[Node, str]()
        for role in self.verdicts.extraction.roles:
            if isinstance(role, flow.Function):
                unnamed = role.parameters if role.is_declaration else ()
                for kind, bindings in (("argument", unnamed), ("result", role.results)):
                    for position, binding in enumerate(bindings):
                        if not binding.values and (node := seen.bindings.get(binding)):
                            names |= dict.fromkeys(node.buffers(), f"{kind} {position}")
            elif role.op in seen.symbols:
                names |= dict.fromkeys(seen.symbols[role.op], f"@{self.program.name_of(role.op)}")
        named: list[tuple[tuple[Node, str], Group]] = []
        for group in self.verdicts.extraction.groups:
            own = [
                (node, node.value.name if node.value else names[node])
                for node in group.nodes
                if node.value or node in names
            ]
            named += ((item, group) for item in own or [(group.nodes[0], group.nodes[0].op.name)])
        return sorted(named, key=lambda item: item[0][0].span)

    def _buffers(self, first_group: int) -> Iterator[tuple[Node, Buffer]]:
        numbers = {group: first_group + n for n, group in enumerate(self.verdicts.extraction.groups)}
        codes = {group: self._codes(group) for group in numbers}
        for (node, name), group in self._named:
            form, memref, goes = None if node.foreign else node.form, node.memref, self.verdicts.goes(group)
            new_type = self._new_types.type_of(node) if goes else memref.identity_spelling
            buffer = Buffer(
                name=name,
                function=self.narrator.function_name(node.op),
                range=self.narrator.origin.range(node.span),
                group=numbers[group],
                type=memref.spelling,
                normalized=goes,
                new_type=new_type if form else None,
                shape=memref.shape,
                new_shape=form.physical if form else None,
                map=form.spelling if form else None,
                padding_bytes=memref.padding_bytes if form else None,
                codes=codes[group],
            )
            yield node, buffer

    def _codes(self, group: Group) -> tuple[str, ...]:
        told = self._told[group]
        if not told and not self.verdicts.goes(group):
            told = self._blockers(group)[:1]
        return tuple(dict.fromkeys(one.finding.code for one in told))

    def _blockers(self, group: Group) -> list[_Told]:
        """The causes in the nearest root of a blocked function that the group is in."""
        hops = self.verdicts.hops
        root = next((hops[node.op.function].root for node in group.nodes if node.op.function in hops), None)
        return self._roots[root] if root else []

    def occurrences(self) -> Iterator[tuple[Span, Buffer]]:
        """Every name and type in the text that stands for a buffer."""
        seen = self.verdicts.extraction.seen
        alike = {(node.group, node.type.key): buffer for node, buffer in reversed(self.buffers.items())}
        places = [(node.span, node) for node in self.buffers]
        places += (((use.start, use.end), node) for value, node in seen.values.items() for use in value.uses)
        places += ((self.program.types.ref_at(start)[1:], node) for start, node in seen.spellings.items())
        for span, node in places:
            for part in node.buffers():
                if buffer := self.buffers.get(part) or alike.get((part.group, part.type.key)):
                    yield span, buffer
                    break

    # Functions

    def _functions(self) -> list[Function]:
        callees: dict[Op, dict[int, None]] = defaultdict(dict)
        for caller, callee, _, _ in self.program.calls:
            callees[caller][self.numbers[callee]] = None
        buffers: dict[Op | None, list[Buffer]] = defaultdict(list)
        for node, buffer in self.buffers.items():
            buffers[node.op.function].append(buffer)
        own: dict[Op | None, list[_Told]] = defaultdict(list)
        for told in chain.from_iterable(self._told.values()):
            own[told.op.function].append(told)
        functions = []
        for op in self.program.functions:
            hop, locate = self.verdicts.hops.get(op), self.narrator.origin.range
            call = hop.call if hop else None
            status = self._status(op)
            functions.append(
                Function(
                    name=self.program.name_of(op),
                    modules=self._modules(op),
                    range=locate((op.start, op.end)),
                    name_range=locate(self.program.symbols[op][1:]),
                    status=status,
                    reasons=self._reasons(op, own.get(op, ())) if status in ("blocked", "partial") else (),
                    buffers=tuple(buffers.get(op, ())),
                    callees=tuple(callees.get(op, ())),
                    via=call and self.numbers.get(_other_end(call, op)),
                    call=call and self.call_site(call),
                )
            )
        return functions

    def _modules(self, op: Op) -> tuple[str, ...]:
        names = []
        while parent := op.parent:
            names += [self.program.name_of(parent)] if parent in self.program.symbols else []
            op = parent
        return tuple(reversed(names))

    def _status(self, op: Op) -> Status:
        fates = {self.verdicts.goes(group) for group in self.groups_in.get(op, ())}
        if not fates:
            return "plain"
        if len(fates) == 2:
            return "partial"
        return "normalizable" if True in fates else "blocked"

    def call_site(self, call: Calls) -> Site:
        caller, callee = self.program.name_of(call.caller), self.program.name_of(call.callee)
        return self.narrator.site(call.caller, f"@{caller} calls @{callee}", (call.start, call.end))

    def _reasons(self, op: Op, own: Sequence[_Told]) -> tuple[Reason, ...]:
        reasons: dict[tuple[str, Site], Reason] = {}

        def add(told: _Told, span: Span | None = None, lead: str = "") -> None:
            where = self.narrator.origin.range(span) if span else told.site.range
            elsewhere = f" (in @{told.site.function})" if span and told.site.function else ""
            reason = Reason(told.finding.code, lead + told.site.message + elsewhere, where, told.site)
            reasons.setdefault((reason.code, told.site), reason)

        for told in own:
            add(told)
        if (hop := self.verdicts.hops.get(op)) and (call := hop.call):
            other = self.program.name_of(_other_end(call, op))
            if call.caller is op:
                add(
                    self._roots[hop.root][0], (call.start, call.end), f"it calls @{other}, which is blocked: "
                )
            else:
                add(
                    self._roots[hop.root][0],
                    self.program.symbols[op][1:],
                    f"its caller @{other} is blocked: ",
                )
        for group, node in self.groups_in[op].items():
            told_of_group = self._told[group] or (
                [] if hop or self.verdicts.goes(group) else self._blockers(group)
            )
            for told in told_of_group[:1]:
                add(
                    told,
                    node.span,
                    f"it shares {node.value.name if node.value else 'a buffer'} with code where ",
                )
        return tuple(sorted(reasons.values(), key=lambda reason: (reason.range, reason.code)))

    def _trace_chains(self) -> None:
        hops = self.verdicts.hops
        farthest = {
            hop.root: op for op, hop in hops.items() if op in self.groups_in
        }  # hops come nearest first
        for root, op in farthest.items():
            sites = tuple(self.call_site(call) for call in self.calls_to_root(op))
            for told in self._roots[root]:
                told.finding.chain = max(told.finding.chain, sites, key=len)

    def calls_to_root(self, op: Op) -> Iterator[Calls]:
        while call := self.verdicts.hops[op].call:
            yield call
            op = _other_end(call, op)

    def _remark_on_sizes(self) -> None:
        for op, buffers in self.verdicts.extraction.seen.symbols.items():
            if gains := sum(len(self._new_types.carried(buffer)) for buffer in buffers):
                what = "1 index for a logical size" if gains == 1 else f"{gains} indices for logical sizes"
                self.narrator.remark(Remark("ML304", op, f"@{self.program.name_of(op)} gains {what}"))


def _other_end(call: Calls, op: Op) -> Op:
    return call.callee if call.caller is op else call.caller
