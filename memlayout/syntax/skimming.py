"""What can be told about a function without scanning it."""

from __future__ import annotations

import re

from .ir import Region, SymbolRef
from .lexical import COMMENT, STRING, SYMBOL_PATH, WORD, symbol_path

_MAY_HOLD_LAYOUT = re.compile(r"memref(?:\s*+<[^<>,/]*+[,</]|\s*+/)")
_TYPE_ALIAS = re.compile(r"![\w$-]++(?![.<])")
_SYMBOL_REFS = re.compile(rf"@(?:{WORD}|{STRING})(?:\s*+::\s*+{SYMBOL_PATH})?|{STRING}|{COMMENT}")


def may_hold_layout(text: str, start: int, end: int) -> bool:
    return any(pattern.search(text, start, end) for pattern in (_MAY_HOLD_LAYOUT, _TYPE_ALIAS))


def symbols_in(text: str, region: Region) -> list[SymbolRef]:
    """The symbol references in a skimmed region."""
    if text.find("@", region.start, region.end) < 0:
        return []
    found = _SYMBOL_REFS.finditer(text, region.start, region.end)
    return [SymbolRef(symbol_path(m[0]), *m.span()) for m in found if m[0][0] == "@"]
