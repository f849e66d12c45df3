"""What roles rewrite with: new types, logical sizes, and the place of an element in a new shape."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..layout.affine import Expr
from ..layout.shape import Form
from ..syntax.cursor import Generic
from ..syntax.ir import Op, Use, Value
from ..syntax.lists import Slot, Typed
from ..syntax.types import Memref
from .cells import Cell, Mixed
from .editor import Editor
from .new_types import NewTypes
from .observer import Observer
from .sizes import carrier
from .widening import Widened, Widener
from .writer import Operand, Size, Terms, Writer


class Located(NamedTuple):
    buffer: Operand
    indices: tuple[Expr, ...]


class Rewriter(Editor, NewTypes):
    def __init__(self, seen: Observer, going: set[Cell]) -> None:
        Editor.__init__(self, seen.program)
        NewTypes.__init__(self, seen, going)
        self._size_names: dict[Value, list[str]] = {}
        slots = {slot: cell for slot, cell in seen.slots.items() if cell and self.carried(cell)}
        self.widener = Widener(self, {slot: self._widened(cell) for slot, cell in slots.items()})

    def operand(self, typed: Typed) -> Operand:
        return Operand(self.name(typed.use), self.type_at(typed.ref))

    def operands(self, generic: Generic) -> list[Operand]:
        return [self.operand(generic.typed(position)) for position in range(len(generic.operands.entries))]

    # Sizes

    def _widened(self, cell: Cell) -> Widened:
        axes = self.carried(cell)
        suffixes = ["", *(f"_size{axis}" for axis in axes)]
        return Widened([self.type_of(cell), *["index"] * len(axes)], suffixes, share_attributes=False)

    def size_names(self, cell: Cell) -> list[str]:
        """The names of the sizes that travel beside a value."""
        value = cell.value
        assert value
        if value in self.widener.names:
            return self.widener.names[value][1:]
        if value not in self._size_names:
            self._size_names[value] = [
                self.fresh(value.op, f"{value.name}_size{axis}") for axis in self.carried(cell)
            ]
        return self._size_names[value]

    def with_sizes(self, use: Use, slot: Slot) -> list[str]:
        cell, junction, code = (
            use.value and self.seen.values[use.value],
            self.seen.slots[slot],
            self.before(use.op),
        )
        assert cell and junction
        return [self.name(use), *(code.value(self.size(cell, axis, code)) for axis in self.carried(junction))]

    def mixed(self, item: Mixed) -> Size:
        return item if isinstance(item, int) else self.name(item)

    def size(self, cell: Cell, axis: int, code: Writer) -> Size:
        """The logical size of a value's axis, for the op that `code` writes before."""
        cell = carrier(cell, axis) if self.goes(cell) else cell
        if (static := cell.memref.shape[axis]) is not None:
            return static
        if cell.sizes is not None:
            return self.mixed(cell.sizes[axis])
        assert cell.value
        buffer, hint = Operand(self.name_of(cell.value), self.type_of(cell)), f"{cell.value.name}_size{axis}"
        if not (self.goes(cell) and cell.form):
            return code.dim(buffer, axis, hint)
        if recovered := cell.form.recover(axis):
            terms = Terms()
            terms.of(code.dim(buffer, recovered[0], hint))
            return code.index(recovered[1], terms, hint)
        return self.size_names(cell)[self.carried(cell).index(axis)]

    def size_of(self, buffer: Typed, axis: int, code: Writer) -> Size:
        """Like `size`, for a buffer that may have no layout at all."""
        memref = buffer.ref.type
        assert isinstance(memref, Memref) and buffer.use.value
        if cell := self.seen.values.get(buffer.use.value):
            return self.size(cell, axis, code)
        static = memref.shape[axis]
        return (
            code.dim(self.operand(buffer), axis, f"{buffer.use.name}_size{axis}")
            if static is None
            else static
        )

    def extents(self, op: Op, form: Form, sizes: Sequence[Size]) -> list[Size]:
        """The new shape for these logical sizes, computed before `op` where it is not static."""
        code, stem = self.before(op), op.result_groups[0][0] if op.results else "buffer"
        return [
            code.extent(extent, sizes.__getitem__, f"{stem}_extent{axis}") if size is None else size
            for axis, (size, extent) in enumerate(zip(form.physical, form.extents, strict=True))
        ]

    # Elements

    def locate(self, buffer: Typed, indices: Sequence[Expr], terms: Terms, op: Op) -> Located:
        """Where a logical element is once the rewrite is done. New ops go before `op`."""
        cell = self.seen.values.get(buffer.use.value) if buffer.use.value else None
        if not (cell and self.goes(cell)):
            return Located(self.operand(buffer), tuple(indices))

        def operand(item: Mixed) -> Expr:
            constant = self.program.constant(item)
            return terms.of(self.mixed(item) if constant is None else constant)

        def scale(index: Expr, stride: Expr) -> Expr:
            if index.is_constant or stride.is_constant:
                return index * stride
            code = self.before(op)
            factors = [code.index(factor, terms, "index") for factor in (index, stride)]
            return terms.of(code.arithmetic("arith.muli", factors, "index", "scaled"))

        while cell.view:
            indices, buffer = cell.view.to_source(indices, operand, scale), cell.view.operand
            cell = cell.view.source
        assert cell.form
        return Located(Operand(self.name(buffer.use), self.type_of(cell)), cell.form.map(indices))
