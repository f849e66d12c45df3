"""One value becomes several, or none, in every list that carries it.

Tuple decomposition and sizes that travel beside a buffer both use this.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ..syntax.ir import Op, Use, Value
from ..syntax.lists import Binding, Count, Entry, Listing
from ..syntax.splices import Splice, apply
from .operands import Operand
from .patch import Patch


class Expansion(NamedTuple):
    """What a binding becomes."""

    types: Sequence[str]
    suffixes: Sequence[str]  # added to a value's name for each new value; "" keeps the name
    share_attributes: bool  # otherwise attributes stay with the first value


class OneToN:
    """Call `name_values` for every op before `edit` for any, since a use may come first."""

    def __init__(self, patch: Patch, bindings: Mapping[Binding, Expansion]) -> None:
        self.patch = patch
        self.bindings = bindings
        self.names: dict[Value, list[str]] = {}
        self._binding_of = {entry: binding for binding in bindings for entry in binding.entries}

    def name_values(self, op: Op, bindings: Sequence[Binding]) -> None:
        if self.bindings.keys().isdisjoint(bindings):
            return
        expanded = {
            value: self.bindings[binding]
            for binding in bindings
            if binding in self.bindings
            for value in binding.values
        }
        groups = []
        for name, values in op.result_groups:
            if not any(value in expanded for value in values):
                groups.append(self.patch.text[values[0].start : values[0].end])
            elif "#" in values[0].name:
                groups += self._renumber(name, values, expanded)
            else:
                groups += self._name(values[0], expanded[values[0]])
        for value, expansion in expanded.items():
            if value not in self.names:
                self._name(value, expansion)
        if any(value in expanded for value in op.results):
            last = op.results[-1].end if groups else op.name_start
            self.patch.replace((op.start, last), ", ".join(groups))

    def _name(self, value: Value, expanded: Expansion) -> list[str]:
        own, fresh = value.name, self.patch.fresh
        self.names[value] = [fresh(value.op, own + suffix) if suffix else own for suffix in expanded.suffixes]
        return self.names[value]

    def _renumber(self, name: str, values: Sequence[Value], expanded: Mapping[Value, Expansion]) -> list[str]:
        count = 0
        for value in values:
            width = len(expanded[value].types) if value in expanded else 1
            names = [f"{name}#{count + offset}" for offset in range(width)]
            count += width
            if value in expanded:
                self.names[value] = names
            if names and names[0] != value.name:
                self.patch.rename(value, names[0])
        return [f"{name}:{count}"] if count else []

    def edit(
        self,
        listings: Sequence[Listing],
        counts: Sequence[Count],
        operands: Callable[[Use, Binding], list[str]],
    ) -> None:
        for listing in listings:
            texts = [self._copies(entry, operands) for entry in listing.entries]
            if texts.count(None) < len(texts):
                self._edit_listing(listing, texts)
        for count in counts:
            growth = sum(
                len(self.bindings[binding].types) - 1
                for binding in count.bindings
                if binding in self.bindings
            )
            if growth:
                self.patch.replace((count.start, count.end), str(count.value + growth))

    def _copies(self, entry: Entry, operands: Callable[[Use, Binding], list[str]]) -> list[str] | None:
        if (binding := self._binding_of.get(entry)) is None:
            return None
        expanded = self.bindings[binding]
        columns: list[tuple[int, int, Sequence[str]]] = []
        if entry.binder and entry.binder.value:
            columns.append((entry.binder.start, entry.binder.end, self.names[entry.binder.value]))
        if entry.use:
            values = map(Operand, operands(entry.use, binding), expanded.types)
            names = [self.patch.usable_at(entry.use, value) for value in values]
            columns.append((entry.use.start, entry.use.end, names))
        if entry.ref:
            columns.append((entry.ref.start, entry.ref.end, expanded.types))
        if len(columns) == 1 and columns[0][:2] == (entry.start, entry.end):  # a bare name or type
            return list(columns[0][2][: len(expanded.types)])
        copies = []
        for position in range(len(expanded.types)):
            splices = [Splice(start, end, texts[position]) for start, end, texts in columns]
            if position == 0 or expanded.share_attributes:
                copies.append(apply(self.patch.text, splices, entry.start, entry.end))
            else:
                copies.append(
                    apply(self.patch.text, splices, entry.start, splices[-1].end) if splices else "{}"
                )
        return copies

    def _edit_listing(self, listing: Listing, texts: Sequence[list[str] | None]) -> None:
        entries = listing.entries
        if texts.count([]) == len(texts):
            if listing.vanishes:
                self.patch.replace(listing.vanishes, "")
            else:
                self.patch.replace((entries[0].start, entries[-1].end), "()" if listing.bare else "")
            return
        first_kept = next(position for position, copies in enumerate(texts) if copies != [])
        for position, (entry, copies) in enumerate(zip(entries, texts, strict=True)):
            if copies:
                text = ", ".join(copies)
                enclose = listing.bare and (len(copies) > 1 or text.startswith("("))
                self.patch.replace((entry.start, entry.end), f"({text})" if enclose else text)
            elif copies is not None and position < first_kept:
                self.patch.replace((entry.start, entries[position + 1].start), "")
            elif copies is not None:
                self.patch.replace((entries[position - 1].end, entry.end), "")
