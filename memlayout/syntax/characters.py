"""Refuse characters that MLIR takes only in strings and comments. An editor may not even show them."""

from __future__ import annotations

import re
import unicodedata
from itertools import chain

from ..errors import SourceError
from .lexical import not_code

_STRAY = re.compile(r"[^\x00-\x1a\x1c-\x7f]")
_BYTE_ORDER_MARK, _ESCAPE = "\ufeff", "\x1b"
_NAMES = {_BYTE_ORDER_MARK: "byte-order mark", _ESCAPE: "terminal colour code"}


def check(text: str) -> None:
    position = int(text.startswith(_BYTE_ORDER_MARK))
    if text.isascii() and _ESCAPE not in text:
        return
    for start, end in chain(not_code(text), [(len(text), len(text))]):
        if found := _STRAY.search(text, position, start):
            raise SourceError(found.start(), f"stray {_describe(found[0])} outside a string or a comment")
        position = end


def _describe(character: str) -> str:
    name = _NAMES.get(character) or unicodedata.name(character, "character")
    return f"{name.lower()} (U+{ord(character):04X})"
