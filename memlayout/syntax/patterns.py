"""Patterns that are compiled on first use. Compiling those that a short run never uses takes 5% of it."""

from __future__ import annotations

import re
from typing import cast


class _Deferred:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        # The method is kept, so later calls cost nothing more. Two threads at once would keep equal ones.
        found = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return found


def deferred(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.compile`, for a pattern of which only the methods are used."""
    return cast("re.Pattern[str]", _Deferred(pattern, flags))
