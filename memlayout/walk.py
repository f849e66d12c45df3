"""The one worklist."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

_T = TypeVar("_T", bound=Hashable)


def reach(starts: Iterable[_T], successors: Callable[[_T], Iterable[_T]]) -> dict[_T, _T]:
    """All that `starts` lead to, nearest first, each with the start from which it was first reached."""
    reached = {start: start for start in starts}
    pending = list(reached)
    for item in pending:  # grows while it is walked
        for successor in successors(item):
            if successor not in reached:
                reached[successor] = reached[item]
                pending.append(successor)
    return reached
