"""A unified diff, built from the edits. Comparing the two texts afresh would take quadratic time."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..syntax.positions import Lines
from ..syntax.splices import Splice, apply

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_CONTEXT = 3


class Change(NamedTuple):
    line: int  # of the first old line, from 0
    old: list[str]
    new: list[str]


def changes(text: str, splices: Sequence[Splice]) -> Iterator[Change]:
    """The edits, widened to whole lines."""
    lines = Lines(text)
    bounds = [0, *lines.starts[1:], len(text)]
    position = 0
    while position < len(splices):
        first = last = lines.position(splices[position].start).line
        close = []
        while position < len(splices) and lines.position(splices[position].start).line <= last + 1:
            close.append(splices[position])
            last, position = lines.position(splices[position].end).line, position + 1
        start, end = bounds[first - 1], bounds[last]
        old, new = _LINE.findall(text, start, end), _LINE.findall(apply(text, close, start, end))
        while old and new and old[-1] == new[-1]:
            old.pop(), new.pop()
        same = next(
            (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new))
        )
        if old != new:
            yield Change(first - 1 + same, old[same:], new[same:])


def render(path: str, text: str, splices: Sequence[Splice]) -> str:
    hunks: list[list[Change]] = []
    for change in changes(text, splices):
        if not hunks or change.line - hunks[-1][-1].line - len(hunks[-1][-1].old) > 2 * _CONTEXT:
            hunks.append([])
        hunks[-1].append(change)
    lines, growth = _LINE.findall(text), 0
    out = [f"{mark} {_header_name(_from_here(path))}\n" for mark in ("---", "+++")] if hunks else []
    for hunk in hunks:
        start = position = max(0, hunk[0].line - _CONTEXT)
        body = []
        for line, old, new in hunk:
            body += [
                *(f" {kept}" for kept in lines[position:line]),
                *(f"-{o}" for o in old),
                *(f"+{n}" for n in new),
            ]
            position = line + len(old)
        body += (f" {kept}" for kept in lines[position : position + _CONTEXT])
        before, after = (sum(line[0] != other for line in body) for other in "+-")
        out.append(f"@@ -{start + bool(before)},{before} +{start + growth + bool(after)},{after} @@\n")
        out += (line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in body)
        growth += after - before
    return "".join(out)


def _from_here(path: str) -> str:
    """`git apply` drops a name's first part and `patch -p0` keeps it, so `./` suits both.

    Neither follows a link or takes an absolute name.
    """
    if not os.path.isfile(path):  # noqa: PTH113 (it never raises)
        return path
    try:
        return f"./{os.path.relpath(os.path.realpath(path))}"
    except FileNotFoundError:  # The current folder was deleted.
        return path


def _header_name(path: str) -> str:
    """`patch` ends a name at a space unless a tab follows it, and reads C's escapes in a quoted one."""
    if not re.search(r'[\x00-\x1f"\\]| \Z', path):
        return f"{path}\t" if " " in path else path
    return '"' + re.sub(r'[\x00-\x1f"\\]', lambda found: f"\\{ord(found[0]):03o}", path) + '"'
