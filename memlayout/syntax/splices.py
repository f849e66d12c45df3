"""Text edits: apply them, compose them, and trace positions back through them."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from sys import intern, maxsize
from typing import NamedTuple

from .lexical import comments_in, may_have_comment, skip_space, without_comments

_SHORT = 4096  # characters


class Splice(NamedTuple):
    """Replace `start:end` with `text`. Lists of splices are sorted and never overlap."""

    start: int
    end: int
    text: str


def place(splice: Splice) -> int:
    """A sort key: by start, and an insertion first. One number takes half the memory of a pair."""
    return 2 * splice.start + (splice.end > splice.start)


def apply(text: str, splices: Sequence[Splice], start: int = 0, end: int | None = None) -> str:
    return "".join(filter(None, pieces(text, splices, start, end)))  # a lone piece is not copied


def pieces(
    text: str, splices: Sequence[Splice], start: int = 0, end: int | None = None, longest: int = maxsize
) -> Iterator[str]:
    """The edited text in order. With `longest`, a writer never holds a copy of much of `text`."""
    _check_order(splices, start)  # before anything is written
    end = len(text) if end is None else end
    for first, last, new in chain(splices, [Splice(end, end, "")]):
        while first - start > longest:
            yield text[start : start + longest]
            start += longest
        yield text[start:first]
        yield new
        start = last


def _check_order(splices: Sequence[Splice], position: int) -> None:
    for start, end, _ in splices:
        if start < position:
            raise AssertionError(f"overlapping edits at offset {start}")
        position = end


def is_replaced(position: int, splices: Sequence[Splice], starts: Sequence[int]) -> bool:
    """`starts` are those of the splices."""
    index = bisect_right(starts, position) - 1
    return index >= 0 and position < splices[index].end


class Trace:
    """Maps offsets in edited text to offsets in the text before the edits."""

    def __init__(self, splices: Sequence[Splice]) -> None:
        self.splices = splices
        self.new_starts: list[int] = []
        growth = 0
        for start, end, text in splices:
            self.new_starts.append(start + growth)
            growth += len(text) - (end - start)

    def start(self, offset: int) -> int:
        return self._back(offset, bisect_right(self.new_starts, offset) - 1, inside=0)

    def end(self, offset: int) -> int:
        return self._back(offset, bisect_left(self.new_starts, offset) - 1, inside=1)

    def growth_before(self, offset: int) -> int:
        """What the edits before an offset of the old text add."""
        if (index := bisect_left(self.splices, offset, key=lambda splice: splice.start) - 1) < 0:
            return 0
        return self.new_starts[index] + len(self.splices[index].text) - self.splices[index].end

    def _back(self, offset: int, index: int, inside: int) -> int:
        if index < 0:
            return offset
        start, end, text = self.splices[index]
        past = offset - self.new_starts[index] - len(text)
        return end + past if past >= 0 else (start, end)[inside]


def compose(first: Sequence[Splice], second: Sequence[Splice]) -> list[Splice]:
    """Splices on the original text that do `first`, and then `second` on the text that this gives."""
    if not first or not second:
        return [*first, *second]
    _check_order(second, 0)
    # Both lists become intervals of the text between them; intervals that touch merge into one splice.
    starts = Trace(first).new_starts
    intervals = [(at, at + len(s.text), s, True) for at, s in zip(starts, first, strict=True)]
    intervals += [(s.start, s.end, s, False) for s in second]
    intervals.sort(key=lambda interval: interval[0])
    composed = []
    growth = position = 0
    while position < len(intervals):
        start = end = intervals[position][0]
        original_start, written, inner = start - growth, list[tuple[int, str]](), list[Splice]()
        while position < len(intervals) and intervals[position][0] <= end:
            at, stop, splice, is_first = intervals[position]
            end, position = max(end, stop), position + 1
            if is_first:
                growth += len(splice.text) - (splice.end - splice.start)
                written.append((at, splice.text))
            else:
                inner.append(splice)
        composed.append(Splice(original_start, end - growth, _merged(written, inner)))
    return composed


def _merged(written: Sequence[tuple[int, str]], inner: Sequence[Splice]) -> str:
    """What `inner` makes of the texts `written` at these offsets. It covers the gaps between them."""
    joined, places = "".join(text for _, text in written), [at for at, _ in written]
    lengths = [0, *accumulate(len(text) for _, text in written)]

    def in_joined(offset: int) -> int:
        index = bisect_right(places, offset) - 1
        return min(lengths[index] + offset - places[index], lengths[index + 1]) if index >= 0 else 0

    return apply(joined, [Splice(in_joined(first), in_joined(last), new) for first, last, new in inner])


def line_start(text: str, position: int) -> int | None:
    """The start of the line, if only indentation lies between it and `position`."""
    for reach in (64, 4096):  # the first nearly always does, and copies less
        floor = max(0, position - reach)
        if (start := floor + len(text[floor:position].rstrip(" \t"))) > floor:
            break
    return start if start == 0 or text[start - 1] in "\n\ufeff" else None


def newline_of(text: str) -> str:
    end = text.find("\n")
    return "\r\n" if end > 0 and text[end - 1] == "\r" else "\n"


def replacement(text: str, start: int, end: int, new: str) -> Splice:
    """Replace `start:end`, keeping before `new` the comments that it would lose."""
    has_comments = may_have_comment(text, start, end)
    if has_comments and (lost := [comment for comment in comments_in(text[start:end]) if comment not in new]):
        line = text[text.rfind("\n", 0, start) + 1 : start]
        gap = newline_of(text) + line[: len(line) - len(line.lstrip(" \t"))]
        new = "".join(comment + gap for comment in lost) + new
    # The same few types and subscripts recur.
    return Splice(start, end, intern(new) if len(new) < _SHORT else new)


def removal(text: str, start: int, end: int) -> Splice:
    """Remove `start:end`, and its line too when nothing else is on it."""
    if (kept := replacement(text, start, end, "")).text:
        return kept
    after = end
    while text.startswith((" ", "\t", "\r"), after):
        after += 1
    first = line_start(text, start)
    if first is not None and text[after : after + 1] in ("\n", ""):
        return Splice(first, min(after + 1, len(text)), "")
    return Splice(start, end if "\r" in text[end:after] else after, "")


def attribute_removal(text: str, start: int, end: int) -> Splice:
    """An attribute goes with its comma, or with its braces unless these hold a place in a list."""
    before, after = _code_before(text, start), skip_space(text, end)
    if text.startswith(",", after):
        end = skip_space(text, after + 1)
    elif text[before - 1] == ",":
        start = before - 1
    elif text[before - 1] == "{" and text[(outside := _code_before(text, before - 1)) - 1] not in "[,":
        start, end = outside, after + 1
    return replacement(text, start, end, "")


def _code_before(text: str, position: int) -> int:
    """Where the last token before `position` ends. Whole lines are read, to tell their comments."""
    floor = max(0, position - 4096)
    end = floor + len(text[floor:position].rstrip())
    if "\n" not in text[end:position]:
        return end
    line = position
    while line and position - line < 4096:
        line = text.rfind("\n", 0, line - 1) + 1
        if code := without_comments(text[line:position]).rstrip():
            return line + len(code)
    return position


def start_of_comments(text: str, position: int) -> int:
    """Where the comment lines right above an op start. Those that open the file are not about the op."""
    start = position
    while (line := line_start(text, start)) and line > 1:
        above = text.rfind("\n", 0, line - 1) + 1
        code = text[above : min(line, above + 4096)].lstrip(" \t\ufeff")
        if not code.startswith("//"):
            return start
        start = text.find("//", above)
    return position
