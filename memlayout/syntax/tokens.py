"""The scanner's tokens. One match passes over whatever means nothing to it, and takes the next token.

An alternative that starts with a character, and not with a group, costs the engine nothing when it does not
apply. So a token's kind is an empty group at its end, and it starts at group 1.
"""

from __future__ import annotations

import re
from functools import lru_cache
from sys import intern

from .lexical import COMMENT, SPACE, STRING, SUFFIX, SYMBOL_PATH, WORD

_PUNCTUATION = r"""[^%"{}()\[\]<>^@!\#/A-Za-z_0-9-]*+"""
_SIMPLE = r"""[^<>()\[\]{}"/-]*+"""
_ANGLES = rf"<{_SIMPLE}(?:<\[{_SIMPLE}\]{_SIMPLE}>{_SIMPLE}|)>"  # it may have `strided<[...]>` inside
_IGNORED = rf"""(?: [0-9][\w.]*+ | ->? | <= | /(?!/) | vector<{_SIMPLE}>
    | to(?![\w$.]) | index(?![\w$.]) | [if][0-9]++(?![\w$.]) )"""
_FLAT = r"""[^()\[\]{}<>"/@^!\#=]{0,120}+"""  # between brackets, where only values mean anything
_EQUALS = rf"(?::{SPACE}[0-9]++{SPACE}|)={SPACE}"
_VALUE_ALONE = rf"""%{SUFFIX}(?!{SPACE}(?:\#|{_EQUALS}["A-Za-z_]))"""
_OPERAND = rf"{_VALUE_ALONE} | \[{_FLAT}\] | \({_FLAT}\) | (?:=|to|step)[ ]{_VALUE_ALONE}"
_HINTS = r"[ ]\{\w++[ ]=[ ](?:\[[\w ,]*+\]|)[\w ,:=.]*+\}"  # a dictionary with nothing to find in it


def _with_operands(kind: str) -> str:
    """Most ops are a name, plain operands and a memref type, which make one token."""
    return rf"""(?:[ ,]*+(?:{_OPERAND})){{0,64}} (?:{_HINTS}(?=[ ]:)|)
        (?:[ :]*+(?P<{kind}_type>memref{_ANGLES})|) (?P<{kind}>)"""


TOKEN = re.compile(
    rf"""{_PUNCTUATION}(?:{_IGNORED}{_PUNCTUATION}(?:{_IGNORED}{_PUNCTUATION}){{0,2048}}|) ()
    (?: %{SUFFIX}(?P<name_end>)
          (?: {SPACE}(?: \#(?P<number>[0-9]{{1,9}})
                       | {_EQUALS}(?P<op>{WORD}|{STRING}(?={SPACE}\()) {_with_operands("assigned")} )
            | (?P<value>) )
      | \[{_FLAT}\](?P<indices>)
      | \{{(?: -\#(?P<resources>) | (?P<brace>) )
      | [(\[<](?P<open>)
      | [)\]}}>](?P<close>)
      | memref(?:{_ANGLES}|(?={SPACE}<))(?P<memref>)
      | (?:dense|affine_map|affine_set|vector|array|sparse|dense_resource)(?={SPACE}<)(?P<blob>)
      | {WORD}(?P<word_end>) {_with_operands("word")}
      | (?:{STRING}|")(?P<string>)
      | {COMMENT}(?P<comment>)
      | [!\#]{SUFFIX}(?P<alias>)
      | {SYMBOL_PATH}(?P<symbol>)
      | \^{SUFFIX}(?P<caret>)
      | \Z(?P<end>) | [%^@!\#](?P<stray>) | (?P<filler>) )""",
    re.VERBOSE,
)
_VALUE = re.compile(rf"%{SUFFIX}")


@lru_cache(maxsize=4096)
def values_in(operands: str) -> tuple[tuple[str, int, int], ...]:
    """The name, offset and width of each value among a token's operands."""
    return tuple([(intern(found[0]), found.start(), len(found[0])) for found in _VALUE.finditer(operands)])
