"""Where a layout puts each element, as grids that the terminal and the HTML page both draw."""

from __future__ import annotations

from itertools import product
from math import prod
from typing import NamedTuple

from ..layout.affine import Apply, number
from ..layout.shape import Form, Shape, identity_form, linear, row_major_strides
from . import wording

_EXAMPLE_SIZE = 6  # stands for a run-time size
_SEARCH_LIMIT = 1 << 16  # logical elements to try when drawing memory


class Square(NamedTuple):
    label: str
    colour: int | None  # None is padding


class Grid(NamedTuple):
    caption: str
    rows: list[list[Square]]
    more_columns: bool
    more_rows: bool


class Picture:
    """Elements get one colour for each tile, or for each logical row if the layout has no tiles."""

    def __init__(self, form: Form) -> None:
        self.is_example = None in form.logical
        shape: Shape = tuple(_EXAMPLE_SIZE if size is None else size for size in form.logical)
        sized = identity_form(shape, form.map)
        self.logical = [size or 0 for size in shape] if isinstance(sized, Form) else [0]
        self.physical = [size or 0 for size in sized.physical] if isinstance(sized, Form) else [0]
        results = form.map.results if isinstance(sized, Form) else (number(0),)
        self._address = linear(results, row_major_strides(tuple(self.physical))) or number(0)
        self._tile = [
            r for r in results if any(isinstance(a, Apply) and a.operator == "floordiv" for a, _ in r.terms)
        ]

    def _colour(self, index: tuple[int, ...]) -> int:
        if not self._tile:
            return index[-2] if len(index) > 1 else index[0] if index else 0
        return sum(result.evaluate(index) * 3**at for at, result in enumerate(reversed(self._tile)))

    def grids(self, rows: int, columns: int) -> list[Grid]:
        if not prod(self.logical):
            return []
        memory = [self._memory(rows, columns)] if prod(self.logical) <= _SEARCH_LIMIT else []
        return [self._elements(rows, columns), *memory]

    def _elements(self, rows: int, columns: int) -> Grid:
        height, width = [1, 1, *self.logical][-2:]
        fixed, rank = [0] * max(0, len(self.logical) - 2), len(self.logical)

        def square(row: int, column: int) -> Square:
            index = (*fixed, *(row, column)[2 - min(2, rank) :])
            return Square(str(self._address.evaluate(index)), self._colour(index))

        squares = [
            [square(row, column) for column in range(min(width, columns))] for row in range(min(height, rows))
        ]
        plane = f" [{', '.join(['0'] * len(fixed))}, :, :]" if fixed else ""
        sized = f", at size {wording.shape(self.logical)}" if self.is_example else ""
        return Grid(
            f"Each logical element{plane}, with its offset in memory{sized}",
            squares,
            width > columns,
            height > rows,
        )

    def _memory(self, rows: int, columns: int) -> Grid:
        size, width = prod(self.physical), 1
        for extent in reversed(self.physical):  # as many whole axes as fit on a line
            if width * extent > columns:
                break
            width *= extent
        width = min(columns, size) if width == 1 else width
        shown = min(size, width * rows)
        points = list(product(*map(range, self.logical)))
        addresses = self._address.evaluate_each(list(zip(*points, strict=True)), len(points))
        owners = {
            at: point for at, point in zip(reversed(addresses), reversed(points), strict=True) if at < shown
        }
        squares = [
            Square(",".join(map(str, owners[at])) or "[]", self._colour(owners[at]))
            if at in owners
            else Square("·", None)
            for at in range(shown)
        ]
        lines = [squares[at : at + width] for at in range(0, shown, width)]
        padding = "; · is padding" if len(owners) < shown else ""
        return Grid(
            f"Memory in order, with the logical index of each element{padding}", lines, False, size > shown
        )
