"""A terminal page. It takes only styled text, never markup, so names cannot be mistaken for styles."""

from __future__ import annotations

import io
import os
import re
import shutil
import textwrap
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.segment import Segment, Segments
from rich.style import Style
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from ..results import Range
from . import Excerpt, excerpt, printable

Piece = str | tuple[str, str]  # text, or text and a style
GLUE = "\u00a0"  # a space at which a paragraph does not wrap
_GUIDE_WIDTH = 4
STATUS_STYLES = {"normalizable": "green", "partial": "yellow", "blocked": "red", "plain": "dim"}
STATUS_MARKS = {"normalizable": "✓", "partial": "◐", "blocked": "✗", "plain": "·"}


def width_of(*pieces: Piece) -> int:
    return sum(cell_len(piece if isinstance(piece, str) else piece[0]) for piece in pieces)


def wrappable_at_commas(text: str) -> str:
    return re.sub("(?<!,) ", GLUE, text)


def fitted_excerpt(text: str, range_: Range, cells: int) -> Excerpt:
    """An excerpt that takes at most `cells`, of which some characters take two."""
    tries = (excerpt(text, range_, width) for width in range(cells, cells // 2 - 1, -1))
    return next(found for found in tries if width_of(*found) <= cells)


class Canvas:
    def __init__(self, is_terminal: bool) -> None:
        self.width = max(60, min(120, shutil.get_terminal_size().columns)) if is_terminal else 80
        wanted = is_terminal or os.environ.get("FORCE_COLOR")
        self.is_coloured = (
            bool(wanted) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        )
        self._segments: list[Segment] = []

    def line(self, *pieces: Piece) -> None:
        for piece in pieces:
            text, style = (piece, "") if isinstance(piece, str) else piece
            self._segments.append(
                Segment(printable(text), Style.parse(style) if style and self.is_coloured else None)
            )
        self._segments.append(Segment.line())

    def paragraph(
        self, lead: list[Piece], text: str, style: str = "", hang: list[Piece] | None = None
    ) -> None:
        """`text` wrapped after `lead`, with later lines under its start, or after `hang`."""
        hang = [" " * width_of(*lead)] if hang is None else hang
        first, rest = (" " * width_of(*pieces) for pieces in (lead, hang))
        lines = textwrap.wrap(
            printable(text),
            max(self.width, len(rest) + 24),
            initial_indent=first,
            subsequent_indent=rest,
            break_long_words=False,
            break_on_hyphens=False,
        )
        for number, line in enumerate(lines or [""]):
            self.line(*(hang if number else lead), (line.lstrip().replace(GLUE, " "), style))

    def indented(self, depth: int) -> Canvas:
        """An empty page for the label of a branch at this depth of a tree."""
        page = copy(self)
        page.width, page._segments = self.width - _GUIDE_WIDTH * depth, []
        return page

    def tree(self, root: Branch, guide_style: str) -> None:
        def grow(branch: Branch) -> Tree:
            tree = Tree(Segments(branch.label._segments), guide_style=guide_style)
            tree.children += map(grow, branch.children)
            return tree

        self._draw(grow(root))

    def grid(self, rows: Sequence[Sequence[tuple[str, str]]], trailer: str) -> None:
        """Squares of one width, each with its text and style. `trailer` follows each full row."""
        width = 1 + max(cell_len(text) for row in rows for text, _ in row)
        table = Table.grid()
        for row in rows:
            squares = [Text(text.rjust(width), style) for text, style in row]
            table.add_row(" ", *squares, Text(trailer * (len(row) == len(rows[0])), "dim"))
        self._draw(table)

    def _draw(self, drawing: RenderableType) -> None:
        # Text is already wrapped, between names; a console of the page's width would cut a long one.
        console = Console(file=io.StringIO(), width=1 << 20, color_system="256")
        for line in console.render_lines(drawing, pad=False):
            while line and not line[-1].text.strip():
                line.pop()
            self._segments += (*line, Segment.line())

    def text(self) -> str:
        if not self.is_coloured:
            return "".join(segment.text for segment in self._segments)
        file = io.StringIO()
        Console(file=file, force_terminal=True, color_system="256").print(
            Segments(self._segments), crop=False
        )
        return file.getvalue()


class Branch(NamedTuple):
    label: Canvas
    children: Sequence[Branch]
