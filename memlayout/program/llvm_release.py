"""Which LLVM releases a text can be for. New ops are spelled so that all of those read them."""

from __future__ import annotations

import re
from functools import cached_property

from ..syntax.lexical import without_comments

# What no release before this one reads.
_SINCE = {
    16: r"strided<|array<|linalg\.(?:map|reduce|transpose|broadcast)\b",
    17: r"<\{|ub\.poison",
    18: r"arith\.(?:m..imumf|m..numf|overflow)|overflow<|lowerBoundMap",
    19: r"output_shape|linalg\.(?:min|square|select|powf|elementwise|contract|pack)\b",
}
# What no release after this one reads.
_UNTIL = {
    17: r"arith\.m(?:ax|in)f\b",
    18: r"memref\.expand_shape\s++%[^\s\[]++[\s\d,\[\]]++:",
}


class LlvmRelease:
    """With no `given` release, one that the text does not show is neither at least nor at most any."""

    def __init__(self, text: str, given: int | None) -> None:
        self._text = text
        self._given = given
        self._found: dict[str, bool] = {}

    @cached_property
    def _code(self) -> str:
        return without_comments(self._text)

    def _shows(self, pattern: str) -> bool:
        if pattern not in self._found:
            self._found[pattern] = re.search(pattern, self._code) is not None
        return self._found[pattern]

    def is_at_least(self, release: int) -> bool:
        if self._given:
            return self._given >= release
        return any(self._shows(pattern) for since, pattern in _SINCE.items() if since >= release)

    def is_at_most(self, release: int) -> bool:
        if self._given:
            return self._given <= release
        return any(self._shows(pattern) for until, pattern in _UNTIL.items() if until <= release)
