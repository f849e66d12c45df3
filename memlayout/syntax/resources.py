"""The bytes behind `dense_resource<key>`: find them, spell them as a `dense` literal, and drop them.

A resource is a hex string. Its first four bytes give its alignment, and each element takes whole bytes.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Set

from .ir import Entry, Module
from .lexical import SPACE, STRING, WORD, Span, unquote
from .splices import Splice, removal, replacement
from .types import Type, byte_width

_REFERENCE = re.compile(rf"dense_resource{SPACE}<{SPACE}({WORD}|{STRING}){SPACE}>")
_ALIGNMENT = re.compile(r'"0x[0-9a-fA-F]{8}')
_BIT = re.compile(r"[su]?i1\b")
_TRUTH = {"00": "false", "01": "true"}


def key_at(text: str, start: int) -> str | None:
    """The key of the `dense_resource<key>` at `start`, or None if something else is there."""
    found = _REFERENCE.match(text, start)
    return found and unquote(found[1])


def digits(module: Module, key: str, element: Type, count: int) -> Span | None:
    """Where the hex digits of the elements are. None unless one entry has exactly `count` of them."""
    entries, width = module.resources.get(key, ()), byte_width(element)
    if len(entries) != 1 or not width:
        return None
    prefix, end = _ALIGNMENT.match(module.text, entries[0].value_start), entries[0].end - 1
    return (prefix.end(), end) if prefix and end - prefix.end() == 2 * width * count else None


def as_dense(module: Module, key: str, element: Type, count: int, shape: Iterable[int] = ()) -> str | None:
    """A `dense<...>` with the resource's elements, or None if its bytes are missing or do not fit.

    Releases disagree on hex `i1`, so that is written as a list, which needs the `shape`.
    """
    if (span := digits(module, key, element, count)) is None:
        return None
    if not count:
        return "dense<>"
    hex_digits = module.text[slice(*span)]
    if not _BIT.search(element.spelling):
        return f'dense<"0x{hex_digits}">'
    items = [_TRUTH.get(hex_digits[at : at + 2], "") for at in range(0, len(hex_digits), 2)]
    if len(items) != count or not all(items):
        return None
    for size in reversed(list(shape)):
        items = [f"[{', '.join(items[at : at + size])}]" for at in range(0, len(items), size)]
    return f"dense<{items[0]}>" if len(items) == 1 else None


def removals(module: Module, keys: Iterable[str]) -> list[Splice]:
    """Drop these resources, and each dictionary or section that holds nothing else."""
    dropped = {entry.start for key in keys for entry in module.resources.get(key, ())}
    splices = []
    for section in module.metadata:
        if _goes(section, dropped):
            splices.append(removal(module.text, section.start, section.end))
        else:
            splices += _removals_in(module.text, section, dropped)
    return splices


def _goes(entry: Entry, dropped: Set[int]) -> bool:
    if not entry.entries:
        return entry.start in dropped
    return all(_goes(inner, dropped) for inner in entry.entries)


def _removals_in(text: str, dictionary: Entry, dropped: Set[int]) -> list[Splice]:
    """An entry takes the comma after it along, or the one before it if no later entry stays."""
    entries, splices = dictionary.entries, []
    kept = {index for index, entry in enumerate(entries) if not _goes(entry, dropped)}
    last = max(kept, default=0)
    for index, entry in enumerate(entries):
        if index in kept:
            splices += _removals_in(text, entry, dropped)
        elif index < last:
            splices.append(replacement(text, entry.start, entries[index + 1].start, ""))
        else:
            splices.append(replacement(text, entries[index - 1].end, entry.end, ""))
    return splices


def keys_named(text: str) -> list[str]:
    """The key of every `dense_resource<key>`. One in a comment counts too, which only keeps a resource."""
    return [unquote(found[1]) for found in _REFERENCE.finditer(text)]
