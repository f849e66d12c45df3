"""Which LLVM releases a text can be for. New ops are spelled so that all of those read them."""

from __future__ import annotations

import re
from functools import cached_property

from ..syntax.lexical import not_code

# What no release before this one reads.
_SINCE = {
    16: r"strided\s*<|array\s*<\s*[if]\d|linalg\.(?:map|reduce|transpose|broadcast)\b",
    17: r"\)\s*(?:\[[^\[\]]*\]\s*)?<\s*\{|ub\.poison\b",
    18: r"arith\.(?:m..imumf|m..numf)\b|#arith\.overflow\b|overflow\s*<|lowerBoundMap\s*=",
    19: r"output_shape\s*\[|static_output_shape\s*="
    r"|linalg\.(?:min|square|select|powf|elementwise|contract|pack)\b",
}
# What no release after this one reads.
_UNTIL = {
    17: r"arith\.m(?:ax|in)f\b",
    18: r"memref\.expand_shape\s++%[^\s\[]++[\s\d,\[\]]++:",
}
_IN_A_NAME = re.compile(r"[\w$.@%^#!-]")
_OP_NAME = re.compile(r'(?<!@)"[\w.]{1,256}+"\s*\(')


class LlvmRelease:
    """With no `given` release, one that the text does not show is neither at least nor at most any."""

    def __init__(self, text: str, given: int | None, signs: frozenset[str] = frozenset()) -> None:
        """`signs` are those of the whole, if the text is a part."""
        self._text = text
        self._given = given
        self._found = dict.fromkeys(signs, True)

    @cached_property
    def _code(self) -> str:
        """Without comments, dialects' own syntax, or strings other than the names of ops."""
        pieces, position = [], 0
        for start, end in not_code(self._text):
            if not _OP_NAME.match(self._text, start):
                pieces.append(self._text[position:start])
                position = end
        return " ".join([*pieces, self._text[position:]])

    def _shows(self, pattern: str) -> bool:
        if pattern not in self._found:
            code = self._code
            self._found[pattern] = any(
                found[0][0] == ")" or not (found.start() and _IN_A_NAME.match(code, found.start() - 1))
                for found in re.finditer(pattern, code)
            )
        return self._found[pattern]

    @property
    def signs(self) -> frozenset[str]:
        """All that the text shows."""
        return frozenset(filter(self._shows, (*_SINCE.values(), *_UNTIL.values())))

    def is_at_least(self, release: int) -> bool:
        if self._given:
            return self._given >= release
        return any(self._shows(pattern) for since, pattern in _SINCE.items() if since >= release)

    def is_at_most(self, release: int) -> bool:
        if self._given:
            return self._given <= release
        return any(self._shows(pattern) for until, pattern in _UNTIL.items() if until <= release)
