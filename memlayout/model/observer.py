"""Collects what roles see: cells, the ties between them, and facts with their places.

Roles claim the uses and definitions that they understand. Whatever is left unclaimed pins its group.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from .. import facts
from ..config import Config
from ..errors import SourceError
from ..facts import GroupFact
from ..layout.reach import Reach
from ..syntax.ir import FUNCTION_OPS, LABEL, Op, Use, Value
from ..syntax.lexical import Span
from ..syntax.lists import Slot, Typed, TypeRef
from ..syntax.types import Type
from . import expansion
from .cells import Cell
from .program import Program
from .sizes import SizeFlow

_used_by = lru_cache(maxsize=1024)(facts.UsedBy)
_made_by = lru_cache(maxsize=1024)(facts.MadeBy)


@dataclass(eq=False, slots=True)
class Sighting:
    """A fact about a cell's group, and where it was seen."""

    cell: Cell
    fact: GroupFact
    op: Op
    detail: str = ""
    span: Span | None = None  # if narrower than the op


class Observer:
    def __init__(self, program: Program, config: Config) -> None:
        self.program = program
        self.config = config
        self.sizes = SizeFlow()
        self.cells: list[Cell] = []
        self.values: dict[Value, Cell] = {}
        self.slots: dict[Slot, Cell | None] = {}
        self.symbols: dict[Op, list[Cell]] = {}  # the cells of a function's signature, or of a global
        self.spellings: dict[int, Cell] = {}  # by the offset of the type
        self.sightings: list[Sighting] = []
        self.claimed: set[Use | Value] = set()
        self.new_values: list[Value] = []
        self.initializer_growth = 0  # in characters, if all that can move do
        self.initializer_steps = 0
        self.reaches: dict[Hashable, Reach] = {}
        self._plain: dict[Value, Type] = {}  # arguments and results that are declared without a layout
        self._exposed: list[Cell] = []

    def note(self, cell: Cell | None, fact: GroupFact, op: Op, detail: str = "") -> None:
        """Note a fact about the cell's own layout."""
        if cell and cell.is_buffer:
            self.sightings.append(Sighting(cell, fact, op, detail))

    def note_all(self, cell: Cell | None, fact: GroupFact, op: Op, detail: str = "") -> None:
        """Note a fact about every layout in the cell."""
        for buffer in cell.buffers() if cell else ():
            self.sightings.append(Sighting(buffer, fact, op, detail))
            if buffer is not cell and len(self.sightings) > expansion.most_types(self.program):
                raise expansion.too_large(op.start)  # an op need not spell the types of what it takes

    def new_cell(self, type_: Type, op: Op, span: Span, value: Value | None = None) -> Cell:
        cell = Cell(type_, op, span, value)
        self.cells.append(cell)
        return cell

    def spelled(self, ref: TypeRef | None, cell: Cell | None) -> None:
        """The type at `ref` is the cell's, and changes with it."""
        if ref and cell:
            self.spellings[ref.start] = cell

    def cell_at(self, ref: TypeRef) -> Cell | None:
        return self.spellings.get(ref.start)

    def cell_of(self, value: Value, type_: Type, at: Use | None = None, force: bool = False) -> Cell | None:
        cell = self.values.get(value)
        if cell is None:
            if type_.is_laid_out and (plain := self._plain.get(value)) and plain.key != type_.key:
                return self._mismatch(plain, value, type_, at)
            if type_.has_layout or force:
                span = value.start, value.start + value.width
                cell = self.values[value] = self.new_cell(type_, value.op, span, value)
                self.new_values.append(value)
        elif cell.type is not type_ and cell.type.key != type_.key:
            return self._mismatch(cell.type, value, type_, at)
        return cell

    def _mismatch(self, known: Type, value: Value, type_: Type, at: Use | None) -> Cell | None:
        op = at.op if at else value.op
        for use in value.uses:
            # An unknown op with regions may have bound this name again.
            if use.op.regions and use.op.name not in FUNCTION_OPS and not self.program.role(use.op):
                other = self.new_cell(type_, op, op.head, value) if type_.has_layout else None
                self.note_all(other, facts.EntersFrom(use.op.name), use.op)
                return other
        message = f"{value.name} has type {type_.text} here, but {known.text} elsewhere"
        raise SourceError(at.start if at else value.start, message)

    def operand(self, typed: Typed) -> Cell | None:
        cell = self.use(typed.use, typed.ref.type)
        self.spelled(typed.ref, cell)
        return cell

    def use(self, use: Use, type_: Type) -> Cell | None:
        assert use.value
        if cell := self.cell_of(use.value, type_, use):
            self.claimed.add(use)
            self.note_all(cell, _used_by(use.op.name), use.op)
        return cell

    def define(self, value: Value, type_: Type, force: bool = False) -> Cell | None:
        if cell := self.cell_of(value, type_, force=force):
            self.claimed.add(value)
        return cell

    def result(self, op: Op, type_: Type, ref: TypeRef | None = None, force: bool = False) -> Cell | None:
        """The cell of the op's only result, which need not have a name."""
        results = op.results
        if len(results) > 1:
            raise SourceError(op.start, f"{op.name} names {len(results)} results but has 1")
        if results:
            cell = self.define(results[0], type_, force)
        else:
            cell = self.new_cell(type_, op, op.head) if type_.has_layout or force else None
        self.note_all(cell, _made_by(op.name), op)
        self.spelled(ref, cell)
        return cell

    def slot(self, slot: Slot) -> Cell | None:
        if slot in self.slots:
            return self.slots[slot]
        type_ = slot.type
        cell = self.slots[slot] = self.new_cell(type_, slot.op, slot.span) if type_.has_layout else None
        for position in cell.positions() if cell else ():
            self.sizes.feed(position)
        for entry in slot.entries:
            if ref := entry.ref:
                if ref.type is not type_ and ref.type.key != type_.key:
                    raise SourceError(ref.start, f"expected {type_.text}, found {ref.type.text}")
                self.spelled(ref, cell)
        for entry in slot.entries:
            if entry.use and (source := self.use(entry.use, type_)) and cell:
                cell.tie(source)
                self.sizes.feed(cell, source)
        for value in slot.values:
            if (target := self.define(value, type_)) and cell:
                cell.unify(target)
            elif not target:
                self._plain[value] = type_
        return cell

    def link(self, op: Op, mine: Sequence[Slot], theirs: Sequence[Slot | None], what: str) -> None:
        check_agreement(op, mine, theirs, what)
        for first, second in zip(mine, theirs, strict=True):
            if second and (one := self.slot(first)) and (other := self.slot(second)):
                other.unify(one)

    def expose(self, cell: Cell | None) -> None:
        """Code that we cannot see may own or read the gaps between this buffer's elements."""
        self._exposed += cell.buffers() if cell else ()

    @cached_property
    def _exposed_buffers(self) -> set[Cell]:
        """Groups may still merge, so this holds their members."""
        groups = {cell.group for cell in self._exposed}
        return {buffer for cell in self.cells for buffer in cell.buffers() if buffer.group in groups}

    def may_write_gaps(self, cell: Cell) -> bool:
        """Whether writing the whole new shape harms nobody. Ask only once all ops are observed."""
        form = cell.form
        return form is not None and (cell not in self._exposed_buffers or form.is_gap_free)

    def may_read_gaps(self, cell: Cell) -> bool:
        """Whether the whole new shape is memory. An empty view from elsewhere need have none behind it."""
        form = cell.form
        return form is not None and (cell not in self._exposed_buffers or form.stays_empty)


def check_agreement(op: Op, mine: Sequence[Slot], theirs: Sequence[Slot | None], what: str) -> None:
    if len(mine) != len(theirs):
        raise SourceError(
            op.start, f"{_called(op)} disagrees with {what}: it has {len(mine)}, not {len(theirs)}"
        )
    for position, (first, second) in enumerate(zip(mine, theirs, strict=True)):
        if second and first.type.key != second.type.key:
            found = f"{first.type.text} at position {position}, not {second.type.text}"
            raise SourceError(op.start, f"{_called(op)} disagrees with {what}: it has {found}")


def _called(op: Op) -> str:
    return "the block" if op.name == LABEL else op.name
