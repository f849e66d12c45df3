"""Text as an editor counts it: in lines that any line end closes, and in the client's units."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

from ...results import Range

# Unlike `str.splitlines`, which pygls uses, the protocol ends no line at a form feed or U+2028.
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]*\Z")


def split_lines(text: str) -> list[str]:
    """Each with its line end. The last has none, and may be empty."""
    lines = _LINE.findall(text)
    return lines[:-1] if text and text[-1] not in "\r\n" else lines


def _locate(lines: Sequence[str], position: lsp.Position, codec: PositionCodec) -> tuple[int, int]:
    """The line and the index in it. A position past an end is at that end."""
    if position.line >= len(lines):
        return len(lines) - 1, len(lines[-1])
    line = lines[position.line].rstrip("\r\n")
    if line.isascii():
        return position.line, min(position.character, len(line))
    return position.line, bisect_right([*accumulate(map(codec.client_num_units, line))], position.character)


def apply_change(lines: list[str], change: lsp.TextDocumentContentChangeEvent, codec: PositionCodec) -> None:
    if not isinstance(change, lsp.TextDocumentContentChangePartial):
        lines[:] = split_lines(change.text)
        return
    (first, start), (last, end) = (_locate(lines, at, codec) for at in (change.range.start, change.range.end))
    above = max(0, first - 1)  # its "\r" may meet a new "\n"
    new = split_lines("".join(lines[above:first]) + lines[first][:start] + change.text + lines[last][end:])
    lines[above : last + 1] = new if last == len(lines) - 1 else new[:-1]


class ClientText:
    def __init__(self, lines: Sequence[str], codec: PositionCodec) -> None:
        self.lines = lines
        self.text = "".join(lines)
        self.codec = codec

    @cached_property
    def _starts(self) -> Sequence[int]:
        return [0, *accumulate(map(len, self.lines[:-1]))]

    def position(self, offset: int) -> lsp.Position:
        line = bisect_right(self._starts, offset) - 1
        before = self.text[self._starts[line] : offset]
        return lsp.Position(line, len(before) if before.isascii() else self.codec.client_num_units(before))

    def range(self, range_: Range) -> lsp.Range:
        return lsp.Range(self.position(range_.start.offset), self.position(range_.end.offset))

    def offset(self, position: lsp.Position) -> int:
        line, index = _locate(self.lines, position, self.codec)
        return self._starts[line] + index
