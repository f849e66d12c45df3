"""Renderers. Each turns the same result objects into text, and treats users' names as text only."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..results import Analysis, Proof, Range
from ..syntax.splices import Splice

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Link(NamedTuple):
    """A declaration, and the function of another file that it is."""

    function: int
    path: str
    name: str
    carries_block: bool


class FileReport(NamedTuple):
    path: str
    text: str
    analysis: Analysis
    proofs: tuple[Proof, ...] = ()
    splices: Sequence[Splice] = ()  # the edits, for a report that shows them
    normalizes: bool = True
    links: Sequence[Link] = ()
    ignored: int = 0  # the places whose findings are left out

    @property
    def fails_check(self) -> bool:
        has_cause = any(diagnostic.severity == "warning" for diagnostic in self.analysis.diagnostics)
        return has_cause or any(buffer.codes for buffer in self.analysis.buffers)  # in another file


class Excerpt(NamedTuple):
    """The first line of a range, in three pieces."""

    before: str
    marked: str
    after: str


def printable(text: str) -> str:
    """`text` with characters that would steer a terminal spelled as escapes."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def excerpt(text: str, range_: Range, width: int) -> Excerpt:
    """At most `width` characters around the start of the range, without the indentation."""
    start, lead = range_.start.offset, min(range_.start.column - 1, width)
    before = text[start - lead : start].lstrip()
    rest = text[start : start + width + 1].partition("\n")[0].rstrip("\r")
    marked, after = rest[: range_.end.offset - start], rest[range_.end.offset - start :]
    before, marked, after = (printable(piece.replace("\t", " ")) for piece in (before, marked, after))
    if len(before) + len(marked) > width or lead == width:
        keep = max(width // 4, width - len(marked) - 2)
        before = before if len(before) <= keep and lead < width else "…" + before[-keep:]
    room = width - len(before)
    if len(marked) > room:
        return Excerpt(before, marked[: room - 1] + "…", "")
    room -= len(marked)
    return Excerpt(
        before, marked, after if len(after) <= room else after[: max(0, room - 1)] + "…" * bool(room)
    )
