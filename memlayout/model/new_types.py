"""The type that each cell has once the rewrite is done. Reports and the rewriter both ask here."""

from __future__ import annotations

from ..syntax.lists import TypeRef
from ..syntax.types import FunctionType
from .cells import Cell
from .observer import Observer


class NewTypes:
    def __init__(self, seen: Observer, going: set[Cell]) -> None:
        self.seen = seen
        self._going = going
        self._carried = seen.sizes.carried(self.goes)

    def goes(self, cell: Cell | None) -> bool:
        """Whether the cell's own layout is removed."""
        return cell in self._going

    def moves(self, cell: Cell | None) -> bool:
        """Whether the cell's layout is removed, and its elements get other indices by that."""
        return cell is not None and self.goes(cell) and not cell.keeps_indices

    def type_of(self, cell: Cell) -> str:
        type_ = cell.type
        if not any(cell.parts):
            return (self.goes(cell) and cell.memref.identity_spelling) or type_.text
        parts = [[part.text] for part in type_.parts]
        for position, part in enumerate(cell.parts):
            if part:
                sizes = len(self.carried(part)) if isinstance(type_, FunctionType) else 0
                parts[position] = [self.type_of(part), *["index"] * sizes]
        if self.goes(cell) and cell.form:
            return cell.memref.spell(cell.form.physical, "", parts[0][0])
        return type_.text if parts == [[part.text] for part in type_.parts] else type_.with_parts(parts)

    def type_at(self, ref: TypeRef) -> str:
        cell = self.seen.cell_at(ref)
        return self.type_of(cell.base if cell.view and self.goes(cell) else cell) if cell else ref.type.text

    def carried(self, cell: Cell) -> list[int]:
        """The axes whose logical sizes travel beside the cell."""
        return self._carried.get(cell.junction, []) if self._carried else []
