"""How a request for a layout is spelled, as an attribute and as a flag."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..errors import InputError
from .lexical import SPACE, STRING, SUFFIX, WORD, find_rare, not_code, skip_group, skip_space, unquote
from .patterns import deferred
from .splices import Splice, attribute_removal

ATTRIBUTE = "memlayout.layout"
_KEY = deferred(rf'memlayout\.layout(?![\w$.])("?){SPACE}(?:={SPACE})?')
_VALUE = deferred(rf"#{SUFFIX}|{WORD}|{STRING}|-?[0-9][\w.]*|")
_FLAG = deferred(
    rf"\s*@({STRING}|[\w$.-]+)\s*(?::\s*(%[\w$.#-]+|(?:argument|result) ?[0-9]+)\s*)?=(.+)", re.DOTALL
)


class Flag(NamedTuple):
    text: str
    symbol: str
    buffer: str  # empty for a global
    layout: str


def read_flag(text: str) -> Flag:
    if not (found := _FLAG.fullmatch(text)):
        raise InputError(
            f"the request '{text}' must look like '@f:%b=(i, j) -> (j, i)' or '@global=(i, j) -> (j, i)'"
        )
    layout = " ".join(found[3].split())
    layout = f"affine_map<{layout}>" if layout.startswith("(") else layout
    return Flag(text, unquote(found[1]), (found[2] or "").replace(" ", ""), layout)


def attributes(text: str) -> list[tuple[int, int, int]]:
    """Where each attribute starts, where its value starts, and where that ends."""
    if find_rare(text, ATTRIBUTE, 0, len(text)) < 0:
        return []
    found = []
    hidden, span = not_code(text), (0, 0)
    for key in _KEY.finditer(text):
        start = key.start() - len(key[1])
        while span[1] <= start:
            span = next(hidden, (len(text), len(text) + 1))
        is_code = start < span[0] or (key[1] and span == (start, key.end(1)))
        if is_code and not re.match(r"[\w$.@%#!]", text[start - 1 : start]):
            value = _VALUE.match(text, key.end())
            assert value
            angle = skip_space(text, value.end())
            found.append(
                (start, key.end(), skip_group(text, angle) if text.startswith("<", angle) else value.end())
            )
    return found


def removals(text: str) -> list[Splice]:
    return [attribute_removal(text, start, end) for start, _, end in attributes(text)]
