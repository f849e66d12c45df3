"""`memlayout show`: one type's identity form, in words and as grids."""

from __future__ import annotations

from ..errors import InputError, SourceError
from ..layout.affine import AffineMap, Var
from ..layout.shape import Form, NoForm, element_count, identity_form
from ..syntax.ir import Module, Region
from ..syntax.positions import Lines
from ..syntax.type_reader import TypeReader
from ..syntax.types import Memref, padding_bytes
from . import wording
from .canvas import Canvas, wrappable_at_commas
from .picture import Grid, Picture

_COLOURS = [f"color(16) on color({code})" for code in (153, 157, 223, 183, 217, 159, 229, 147)]
_ROWS = 12


def _read(spelling: str) -> Memref:
    try:
        type_ = TypeReader(Module(spelling, Region(None, 0))).at(0, len(spelling))
        if not isinstance(type_, Memref) or not type_.ranked:
            raise SourceError(0, "expected a ranked memref type, such as 'memref<4x6xf32, strided<[8, 1]>>'")
    except SourceError as error:
        position = Lines(spelling).position(error.offset)
        raise InputError(error.message, position.line, position.column, "<type>") from None
    return type_


def _index_name(var: Var) -> str:
    return "ijklmn"[var.position] if var.position < 6 else f"i{var.position}"


def render(spelling: str, is_terminal: bool) -> str:
    memref, page = _read(spelling.strip()), Canvas(is_terminal)
    form = memref.form or identity_form(memref.shape, AffineMap.identity(len(memref.shape)))

    def row(label: str, text: str, style: str = "") -> None:
        page.paragraph([(f"{label:<12}", "bold")], text, style)

    row("type", wrappable_at_commas(memref.text))
    if isinstance(form, NoForm):
        row("normalized", f"it has no identity form: {form.detail}", "red")
        return page.text()
    indices = ", ".join(_index_name(Var("d", axis)) for axis in range(len(form.logical)))
    row("normalized", memref.spell(form.physical, ""), "green")
    results = ", ".join(result.spell(_index_name) for result in form.map.results)
    row("index", wrappable_at_commas(f"[{indices}] → [{results}]"))
    row("padding", _padding(form, padding_bytes(form, memref.element)))
    row("one-to-one", _injectivity(form))
    picture = Picture(form)
    for position in range(len(picture.grids(1, 1))):
        for columns in (32, 16, 12, 8, 6, 4, 2):
            grid = picture.grids(_ROWS, columns)[position]
            if max(map(len, grid.rows)) * (_cell_width(grid) + 1) + 4 <= page.width:
                break
        _draw(page, grid)
    return page.text()


def _padding(form: Form, size: int | None) -> str:
    if not form.padding:
        return "none" if form.padding == 0 or form.is_gap_free else "depends on the run-time sizes"
    total = element_count(form.physical) or 1
    cost = f", {wording.count(size, 'byte')}" if size else ""
    return f"{form.padding:,} of {wording.count(total, 'element')} ({form.padding / total:.0%}){cost}"


def _injectivity(form: Form) -> str:
    if form.is_one_to_one is None:
        return "too complex to decide"
    return f"no: {form.collision}" if form.collision else "yes"


def _cell_width(grid: Grid) -> int:
    return max(len(square.label) for row in grid.rows for square in row)


def _draw(page: Canvas, grid: Grid) -> None:
    rows = [
        [(label, "dim" if colour is None else _COLOURS[colour % len(_COLOURS)]) for label, colour in row]
        for row in grid.rows
    ]
    page.line()
    page.paragraph([], grid.caption, "bold")
    page.grid(rows + [[("⋮", "dim")]] * grid.more_rows, " …" * grid.more_columns)
