"""An op's attribute dictionaries, read on demand."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .. import limits
from ..layout.affine import AffineMap
from .ir import Unreadable as Unreadable
from .lexical import (
    SPACE,
    STRING,
    WORD,
    Span,
    integer_attribute,
    skip_group,
    split_items,
    unquote,
    without_comments,
)
from .lists import Count
from .patterns import deferred
from .type_reader import TypeReader

_KEY = deferred(rf"({WORD}|{STRING})(?:{SPACE}={SPACE})?")
_NO_NAMES = frozenset[str]()
_SPLAT = re.compile(r"dense\s*+<\s*+([0-9]++)\s*+>\s*+:\s*+(?:vector|tensor)\s*+<\s*+([0-9]{1,9})\s*+x")
_LIST_START = deferred(
    rf"array{SPACE}<{SPACE}\w++{SPACE}(?::|(?=>))|(?:dense{SPACE}<{SPACE})?\[|dense{SPACE}<"
)


class CutShort(Unreadable):
    """The op ends where its description expects more."""


class Attribute(NamedTuple):
    name: str
    start: int
    value_start: int
    end: int


class Attributes:
    """The properties and attributes of one op. `anchor` is where a dictionary may be added."""

    __slots__ = ("_entries", "_properties", "anchor", "dictionaries", "text", "types")

    def __init__(self, types: TypeReader, anchor: int) -> None:
        self.types = types
        self.text = types.text
        self.anchor = anchor
        self._entries: dict[str, Attribute] | None = None
        self._properties: frozenset[str] = _NO_NAMES
        self.dictionaries: tuple[Span, ...] = ()  # each is `{...}` or an alias of one

    def items(self, dictionary: Span) -> list[Attribute]:
        start, end = self.types.expand(*dictionary)
        if self.text[start] != "{":
            raise Unreadable("expected an attribute dictionary")
        return self.items_between(start, end)

    def items_between(self, start: int, end: int) -> list[Attribute]:
        """The `name = value` items in the brackets that span `start:end`."""
        items = []
        for first, last in split_items(self.text, start + 1, end - 1):
            if not (key := _KEY.match(self.text, first, last)):
                raise Unreadable("expected an attribute name")
            items.append(Attribute(unquote(key[1]), first, key.end(), last))
        return items

    def add(self, dictionary: Span, holds_properties: bool = False) -> None:
        """Read a dictionary at once, so that a malformed one cannot surprise a rewrite."""
        self.dictionaries += (dictionary,)
        self.note(self.items(dictionary), holds_properties)

    def note(self, items: Sequence[Attribute], are_properties: bool) -> None:
        """A property wins over an attribute of its name. `Patch` changes only those in `dictionaries`."""
        new = {item.name: item for item in items if are_properties or item.name not in self._properties}
        self._entries = {**self.entries, **new}
        if are_properties:
            self._properties = self._properties.union(new)

    @property
    def entries(self) -> Mapping[str, Attribute]:
        return self._entries or {}

    def __contains__(self, name: str) -> bool:
        return name in self.entries

    def span(self, name: str) -> Span:
        """Where the value is, looking through an alias."""
        if name not in self.entries:
            raise Unreadable(f"it has no '{name}' attribute")
        return self.types.expand(*self.entries[name][2:])

    def value(self, name: str) -> str:
        return self.text[slice(*self.span(name))] if name in self.entries else ""

    def map(self, name: str) -> AffineMap:
        return self.types.map_at(*self.span(name))

    def integer(self, name: str) -> int | None:
        return integer_attribute(self.value(name))

    def elements(self, name: str) -> list[Span]:
        return list_elements(self.text, self.span(name))

    def counts(self, name: str) -> list[Count]:
        return list_counts(self.text, self.span(name))

    def integers(self, name: str) -> list[int]:
        return [count.value for count in self.counts(name)]

    def spell(self, leave_out: frozenset[str] = frozenset()) -> str:
        """The attributes as one dictionary, or "" if there are none."""
        kept = [
            self.text[item.start : item.end] for item in self.entries.values() if item.name not in leave_out
        ]
        return f"{{{', '.join(kept)}}}" if kept else ""

    @property
    def type_name(self) -> str:
        """Which attribute holds a symbol's type. Old functions spell it as globals do."""
        return "function_type" if "function_type" in self else "type"

    @property
    def segments_name(self) -> str:
        return "operand_segment_sizes" if "operand_segment_sizes" in self else "operandSegmentSizes"

    def segments(self, count: int) -> list[Count]:
        segments = self.counts(self.segments_name)
        if len(segments) != count:
            raise Unreadable(f"expected {count} operand segments")
        return segments

    def resized_segments(self, sizes: list[int]) -> dict[str, str | None]:
        """The change that gives the op these operand segments."""
        listed = ", ".join(map(str, sizes))
        if self.value(self.segments_name).startswith("dense"):
            return {self.segments_name: f"dense<[{listed}]> : vector<{len(sizes)}xi32>"}
        return {self.segments_name: f"array<i32: {listed}>"} if self.segments_name in self else {}


def list_elements(text: str, span: Span) -> list[Span]:
    """The elements of `[a, b]`, `array<i32: a, b>`, `dense<[a, b]>` or `dense<a>`."""
    if not (found := _LIST_START.match(text, *span)):
        raise Unreadable("expected a list attribute")
    opener = found.end() - 1 if found[0].endswith("[") else span[0] + without_comments(found[0]).index("<")
    return split_items(text, found.end(), skip_group(text, opener) - 1)


def list_counts(text: str, span: Span) -> list[Count]:
    counts = []
    for start, end in list_elements(text, span):
        if (value := integer_attribute(text[start:end])) is None:
            raise Unreadable("expected an integer")
        counts.append(Count(value, start, end))
    splat = splat_of(text[slice(*span)]) if len(counts) == 1 else None
    return counts * splat[1] if splat and splat[1] <= limits.RANK else counts


def splat_of(attribute: str) -> tuple[str, int] | None:
    """The element and the length of `dense<1> : vector<3xi32>`, which is how LLVM 15 prints `[1, 1, 1]`."""
    found = _SPLAT.match(without_comments(attribute))
    return (found[1], int(found[2])) if found else None
