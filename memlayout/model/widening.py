"""One value becomes several, or none, in every list that carries it.

Tuple decomposition and sizes that travel beside a buffer both use this.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ..syntax import edits
from ..syntax.edits import Splice
from ..syntax.ir import Op, Use, Value
from ..syntax.lists import Count, Entry, Listing, Slot
from .editor import Editor
from .writer import Operand


class Widened(NamedTuple):
    """What a slot becomes."""

    types: Sequence[str]
    suffixes: Sequence[str]  # added to a value's name for each new value; "" keeps the name
    share_attributes: bool  # otherwise attributes stay with the first value


class Widener:
    """Call `name_values` for every op before `edit` for any, since a use may come first."""

    def __init__(self, editor: Editor, slots: Mapping[Slot, Widened]) -> None:
        self.editor = editor
        self.slots = slots
        self.names: dict[Value, list[str]] = {}
        self._slot_of = {entry: slot for slot in slots for entry in slot.entries}

    def name_values(self, op: Op, slots: Sequence[Slot]) -> None:
        widened = {value: self.slots[slot] for slot in slots if slot in self.slots for value in slot.values}
        groups = []
        for name, values in op.result_groups:
            if not any(value in widened for value in values):
                groups.append(self.editor.text[values[0].start : values[0].end])
            elif "#" in values[0].name:
                groups += self._renumber(name, values, widened)
            else:
                groups += self._name(values[0], widened[values[0]])
        for value, wide in widened.items():
            if value not in self.names:
                self._name(value, wide)
        if any(value in widened for value in op.results):
            last = op.results[-1].end if groups else op.name_start
            self.editor.replace((op.start, last), ", ".join(groups))

    def _name(self, value: Value, widened: Widened) -> list[str]:
        own, fresh = value.name, self.editor.fresh
        self.names[value] = [fresh(value.op, own + suffix) if suffix else own for suffix in widened.suffixes]
        return self.names[value]

    def _renumber(self, name: str, values: Sequence[Value], widened: Mapping[Value, Widened]) -> list[str]:
        count = 0
        for value in values:
            width = len(widened[value].types) if value in widened else 1
            names = [f"{name}#{count + offset}" for offset in range(width)]
            count += width
            if value in widened:
                self.names[value] = names
            if names and names[0] != value.name:
                self.editor.rename(value, names[0])
        return [f"{name}:{count}"] if count else []

    def edit(
        self, listings: Sequence[Listing], counts: Sequence[Count], operands: Callable[[Use, Slot], list[str]]
    ) -> None:
        for listing in listings:
            texts = [self._copies(entry, operands) for entry in listing.entries]
            if any(copies is not None for copies in texts):
                self._edit_listing(listing, texts)
        for count in counts:
            growth = sum(len(self.slots[slot].types) - 1 for slot in count.slots if slot in self.slots)
            if growth:
                self.editor.replace((count.start, count.end), str(count.value + growth))

    def _copies(self, entry: Entry, operands: Callable[[Use, Slot], list[str]]) -> list[str] | None:
        if (slot := self._slot_of.get(entry)) is None:
            return None
        widened = self.slots[slot]
        columns: list[tuple[int, int, Sequence[str]]] = []
        if entry.binder and entry.binder.value:
            columns.append((entry.binder.start, entry.binder.end, self.names[entry.binder.value]))
        if entry.use:
            values = map(Operand, operands(entry.use, slot), widened.types)
            names = [self.editor.usable_at(entry.use, value) for value in values]
            columns.append((entry.use.start, entry.use.end, names))
        if entry.ref:
            columns.append((entry.ref.start, entry.ref.end, widened.types))
        copies = []
        for position in range(len(widened.types)):
            splices = [Splice(start, end, texts[position]) for start, end, texts in columns]
            if position == 0 or widened.share_attributes:
                copies.append(edits.apply(self.editor.text, splices, entry.start, entry.end))
            else:
                copies.append(
                    edits.apply(self.editor.text, splices, entry.start, splices[-1].end) if splices else "{}"
                )
        return copies

    def _edit_listing(self, listing: Listing, texts: Sequence[list[str] | None]) -> None:
        entries = listing.entries
        if all(copies == [] for copies in texts):
            if listing.vanishes:
                self.editor.replace(listing.vanishes, "")
            else:
                self.editor.replace((entries[0].start, entries[-1].end), "()" if listing.bare else "")
            return
        first_kept = next(position for position, copies in enumerate(texts) if copies != [])
        for position, (entry, copies) in enumerate(zip(entries, texts, strict=True)):
            if copies:
                text = ", ".join(copies)
                enclose = listing.bare and (len(copies) > 1 or text.startswith("("))
                self.editor.replace((entry.start, entry.end), f"({text})" if enclose else text)
            elif copies is not None and position < first_kept:
                self.editor.replace((entry.start, entries[position + 1].start), "")
            elif copies is not None:
                self.editor.replace((entries[position - 1].end, entry.end), "")
