"""What can be told about a function without scanning it."""

from __future__ import annotations

import re

from .. import traits
from .ir import SymbolRef
from .lexical import STRING, WORD, code_between, symbol_path, without_comments
from .patterns import deferred

_MAY_HOLD_LAYOUT = re.compile(r"memref(?:\s*+<[^<>,/]*+[,</]|\s*+/)")
_TYPE_ALIAS = re.compile(r"![\w$-]++(?![.<])")
_NAME = rf"(?:{WORD}|{STRING})"
_SYMBOL_REFS = deferred(rf"@{_NAME}(?:\s*+:\s*+:\s*+@{_NAME})*|{STRING}")  # in text without comments
_BARE_REFS = re.compile(rf"@{WORD}(?:\s*+:\s*+:\s*+@{WORD})*")  # several times faster, if there is no string
_CALLEE_KEY = re.compile(r"""(?:callee|value|kernel)"?\s*+=\s*+\Z""")
_BEFORE_A_CALLEE = re.compile(r"(?:\{[^{}]*+\}|\[[^\[\]]*+\]|\sasync\b|\s)++\Z")
_CALL_SITE_WIDTH = 200  # characters before a callee's name in which the call is looked for


def may_hold_layout(text: str, start: int, end: int) -> bool:
    if _MAY_HOLD_LAYOUT.search(text, start, end):
        return True
    return text.find("!", start, end) >= 0 and _TYPE_ALIAS.search(text, start, end) is not None


def symbols_in(text: str, start: int, end: int) -> list[SymbolRef]:
    """The symbol references in text that is not scanned."""
    if text.find("@", start, end) < 0:
        return []
    return [
        SymbolRef(symbol_path(found[0]), found.start() + shift, found.end() + shift)
        for code, shift in code_between(text, start, end)
        for found in (_SYMBOL_REFS if '"' in code else _BARE_REFS).finditer(code)
        if code[found.start()] == "@"
    ]


def follows_a_call(text: str, floor: int, start: int) -> bool:
    """Whether the symbol at `start` stands where a call names its callee. It only draws the call graph."""
    before = without_comments(text[max(floor, start - _CALL_SITE_WIDTH) : start])
    is_bare = not before.rstrip().endswith(("}", "]", "async"))
    words = (before if is_bare else _BEFORE_A_CALLEE.sub("", before)).replace("=", " ").rsplit(None, 1)
    return any(traits.CALL in traits.of(word) for word in words[-1:]) or bool(_CALLEE_KEY.search(before))
