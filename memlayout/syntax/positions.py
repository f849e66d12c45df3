"""Offsets to lines and columns of the user's file, through any rewrites that ran before."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..results import Position, Range
from .lexical import Span
from .splices import Trace


class Lines:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def starts(self) -> Sequence[int]:
        starts, find = array("q", [self.text.startswith("\ufeff")]), self.text.find
        position = find("\n")
        while position >= 0:
            starts.append(position + 1)
            position = find("\n", position + 1)
        return starts

    def position(self, offset: int) -> Position:
        line = bisect_right(starts := self.starts, offset)
        return Position(line, offset - starts[line - 1] + 1, offset) if line else Position(1, 1, offset)

    def range(self, start: int, end: int) -> Range:
        return Range(self.position(start), self.position(end))

    def line(self, number: int) -> str:
        starts = self.starts
        return self.text[starts[number - 1] : starts[number] if number < len(starts) else None]

    def offset(self, line: int, column: int) -> int | None:
        if not 1 <= line <= len(self.starts) or column < 1:
            return None
        end = self.starts[line] - 1 if line < len(self.starts) else len(self.text)
        return min(end, self.starts[line - 1] + column - 1)


@dataclass(frozen=True)
class Origin:
    """Where a text came from: a section of the file at `base`, edited by each of `traces` in turn."""

    path: str
    lines: Lines
    base: int
    traces: Sequence[Trace] = ()

    def span(self, start: int, end: int) -> Span:
        for trace in reversed(self.traces):
            start, end = trace.start(start), trace.end(end)
        return self.base + start, self.base + max(start, end)

    def range(self, span: Span) -> Range:
        return self.lines.range(*self.span(*span))
