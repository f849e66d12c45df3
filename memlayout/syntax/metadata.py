"""Read `{-# ... #-}`, the nested dictionaries in which a file holds its resources."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..errors import SourceError
from .ir import Entry, Unreadable
from .lexical import COMMENT, SPACE, STRING, WORD, skip_space, skip_string, unquote
from .patterns import deferred

_KEY = deferred(rf"({WORD}|{STRING}){SPACE}:{SPACE}")
_WORD = re.compile(WORD)
_END = deferred(rf"#(-\}})|{STRING}|{COMMENT}")
_DEPTH = 3  # a kind of resources, their dialect, and their keys


def read(text: str, start: int) -> Entry:
    """The section at `start`. One in an unknown form has its extent and no entries."""
    try:
        entries, end = _dictionary(text, start + len("{-#"), "#-}", _DEPTH)
    except Unreadable:
        entries, end = [], next((found.end() for found in _END.finditer(text, start) if found[1]), 0)
    if not end:
        raise SourceError(start, "'{-#' is never closed")
    return Entry("", start, start, end, entries)


def builtin_resources(section: Entry) -> Iterator[Entry]:
    """The entries that `dense_resource` can name."""
    for kind in section.entries:
        for dialect in kind.entries:
            if (kind.key, dialect.key) == ("dialect_resources", "builtin"):
                yield from dialect.entries


def _dictionary(text: str, position: int, closer: str, depth: int) -> tuple[list[Entry], int]:
    """The entries from `position` on, and where `closer` ends."""
    entries: list[Entry] = []
    while not text.startswith(closer, position := skip_space(text, position)):
        if entries:
            if not text.startswith(",", position):
                raise Unreadable
            position = skip_space(text, position + 1)
        entries.append(_entry(text, position, depth))
        position = entries[-1].end
    return entries, position + len(closer)


def _entry(text: str, start: int, depth: int) -> Entry:
    if not (key := _KEY.match(text, start)):
        raise Unreadable
    value, entries = key.end(), list[Entry]()
    if depth > 1 and text.startswith("{", value):
        entries, end = _dictionary(text, value + 1, "}", depth - 1)
    elif text.startswith('"', value):
        end = skip_string(text, value)
    elif word := _WORD.match(text, value):
        end = word.end()
    else:
        raise Unreadable
    return Entry(unquote(key[1]), start, value, end, entries)
