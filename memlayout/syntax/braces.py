"""Tell a region from a dictionary in an op's custom syntax.

What a dictionary holds is taken for data, so braces count as one only if all that they hold has that grammar.
Any others that could open with an op are a region. That leaves `{}` and `{ name }` to be guessed, and they
hold no value, type or symbol that a wrong guess could hide.
"""

from __future__ import annotations

import re

from .. import traits
from ..errors import SourceError
from .ir import Op
from .lexical import SPACE, STRING, SUFFIX, SYMBOL_PATH, WORD, skip_group
from .patterns import deferred

_RESULT = rf"%{SUFFIX}(?:{SPACE}:{SPACE}[0-9]++)?"
_OPENING = re.compile(
    rf"""\{{{SPACE}(?: (?: \^ | {STRING}{SPACE}\( | (?!\w++{SPACE}:){WORD}(?!{SPACE}[=,}}])
                       | {_RESULT}(?:{SPACE},{SPACE}{_RESULT})*+{SPACE}={SPACE}["A-Za-z_] ) (?P<region>)
                     | (?P<name>{WORD}|){SPACE}\}} (?P<either>)
                     | {WORD} (?P<key>) )""",
    re.VERBOSE,
)
_PIECE = deferred(
    rf"""{SPACE}(?: (?P<term>[%\#!]{SUFFIX}(?:\#[0-9]++)?|{SYMBOL_PATH}|{STRING}|[0-9][\w.]*+|{WORD})
                  | (?P<joint>->|[=,:+-]) | (?P<group>[(\[{{<]) | (?P<end>\}}) )""",
    re.VERBOSE,
)
_KEYWORD_OF_DICTIONARY = re.compile(r"(?:(?<![\w$.@!#%^-])attributes|=)\Z")
_SWITCH_LABEL = re.compile(r"(?<![\w$.%#-])(?:default|-?[0-9]\w*)\Z")


class Braces:
    def __init__(self, text: str) -> None:
        self.text = text
        self._dictionary_end = 0  # dictionaries nest, and one check covers them all

    def open_region(self, op: Op, start: int, before: int, in_brackets: bool) -> bool:
        """Whether the `{` at `start` does. The token before it ends at `before`."""
        text = self.text
        if not in_brackets and op.traits & {traits.ISOLATED_FROM_ABOVE, traits.MODULE}:
            return not self._follows(_KEYWORD_OF_DICTIONARY, before)
        opening = _OPENING.match(text, start)
        if opening is None or (before == op.name_end and traits.NAMES_ITS_BODY in op.traits):
            return False
        if opening.lastgroup == "region":
            return True
        if start < self._dictionary_end:
            return False
        if opening.lastgroup == "key":
            self._dictionary_end = _end_of_dictionary(text, start)
            return not self._dictionary_end
        if in_brackets or self._follows(_KEYWORD_OF_DICTIONARY, before):
            return False
        return self._expects_region(op, before, opening)

    def _follows(self, token: re.Pattern[str], before: int) -> bool:
        return token.search(self.text, max(0, before - 24), before) is not None

    def _expects_region(self, op: Op, before: int, opening: re.Match[str]) -> bool:
        if op.is_function:
            return True
        if traits.HAS_CASES in op.traits:
            return self._follows(_SWITCH_LABEL, before)
        if traits.KNOWN_BRACES in op.traits:
            return self.text[before - 1] != "}" and traits.TAKES_A_BODY in op.traits
        name = opening["name"]
        if traits.TERMINATOR in traits.of(name):
            return True
        # A printer puts a region's ops on lines of their own, and a dictionary on the op's.
        return "\n" in opening[0] and not name.isidentifier() and self.text[before - 1] != "}"


def _end_of_dictionary(text: str, start: int) -> int:
    """0 if two terms stand side by side, as an op's name and its operand do, or one op's end and the next."""
    position, has_term = start + 1, False
    while piece := _PIECE.match(text, position):
        kind, position = piece.lastgroup, piece.end()
        if kind == "end":
            return position
        if kind == "term" and has_term:
            break
        if kind == "group":
            try:
                position = skip_group(text, position - 1)
            except SourceError:  # an op may compare with `<`
                break
        has_term = kind != "joint"
    return 0
