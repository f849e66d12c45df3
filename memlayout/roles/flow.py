"""Ops that only hand values on: functions, calls, returns, loops, branches and block labels."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from .. import facts
from ..errors import SourceError
from ..layout.affine import AffineMap, Expr
from ..model.cells import Cell
from ..model.observer import Observer
from ..model.outline import GLOBAL_OP
from ..model.program import Program
from ..model.ranges import Ranges
from ..model.rewriter import Rewriter
from ..model.role import Role
from ..model.sizes import Barrier, lost_axes
from ..model.writer import Operand
from ..syntax.ir import Block, Op, SymbolRef, Use, Value
from ..syntax.lists import Count, Listing, Slot, TypeRef

_NO_REGIONS: Mapping[int, Any] = {}


class Link(NamedTuple):
    """`mine` and `theirs` are the same values, position by position."""

    op: Op
    mine: Sequence[Slot]
    theirs: Sequence[Slot | None]  # None stands for an induction variable
    what: str


class Untraced(NamedTuple):
    """`slots` come from (or go to) `culprit`, which does not say what it does with them."""

    slots: Sequence[Slot]
    culprit: Op
    enters: bool


class WholeType(NamedTuple):
    """A function type whose inputs and results are `slots`."""

    ref: TypeRef
    slots: Sequence[Slot]
    respelled: bool  # otherwise listings already cover its text
    holder: Use | Value | None = None


class Bound(NamedTuple):
    map: AffineMap
    operands: Sequence[int | Use]


class Induction(NamedTuple):
    """A variable from the largest result of `lower` up to the smallest of `upper`."""

    value: Value | None
    lower: Bound | None
    upper: Bound | None
    step: int | Use


class Exit(NamedTuple):
    terminator: str
    slots: Sequence[Slot]


@dataclass(eq=False)
class Flow(Role):
    trait: ClassVar = "described"
    slots: Sequence[Slot] = ()
    listings: Sequence[Listing] = ()
    counts: Sequence[Count] = ()
    wholes: Sequence[WholeType] = ()
    entries: Mapping[int, Sequence[Slot | None]] = field(default_factory=lambda: _NO_REGIONS)  # by region
    exits: Mapping[int, Exit] = field(default_factory=lambda: _NO_REGIONS)
    is_fixed: bool = False  # its lists cannot grow or shrink

    def links(self, program: Program) -> Iterator[Link | Untraced]:
        for position, region in enumerate(self.op.regions):
            label = region.blocks[0].label if region.blocks else None
            if label and label.uses and (entry := self.entries.get(position)) is not None:
                yield _link_label(program, self.op, label, entry)
            if exit_ := self.exits.get(position):
                for last in (block.ops[-1] for block in region.blocks if block.ops):
                    role = program.role(last)
                    if isinstance(role, Terminator) and role.name == exit_.terminator:
                        yield Link(
                            last, role.slots, exit_.slots, f"the results of {_describe(program, self.op)}"
                        )
                    elif last.uses and not last.successors:
                        yield Untraced(exit_.slots, last, enters=True)

    def observe(self, seen: Observer) -> None:
        for slot in self.slots:
            if (cell := seen.slot(slot)) and self.is_fixed:
                seen.sizes.bar(cell, Barrier("nowhere", self.op, f"{self.op.name} cannot carry it"))
        for whole in self.wholes:
            if whole.respelled or whole.holder:
                self._observe_whole(seen, whole)
        observe_links(seen, self.op, self.links(seen.program))

    def _observe_whole(self, seen: Observer, whole: WholeType) -> None:
        holder, type_ = whole.holder, whole.ref.type
        cell = Cell(type_, self.op, whole.ref[1:])
        cell.parts = [seen.slot(slot) for slot in whole.slots]
        if whole.respelled and type_.has_layout:
            seen.spelled(whole.ref, cell)
        held = holder and (seen.use(holder, type_) if isinstance(holder, Use) else seen.define(holder, type_))
        if held:
            cell.unify_parts(held)

    def rewrite(self, out: Rewriter) -> None:
        if out.widener.slots:
            out.widener.edit(self.listings, self.counts, out.with_sizes)


def observe_links(seen: Observer, op: Op, links: Iterable[Link | Untraced]) -> None:
    for link in links:
        if isinstance(link, Link):
            seen.link(*link)
        else:
            fact = (facts.EntersFrom if link.enters else facts.LeavesTo)(link.culprit.name)
            for slot in link.slots:
                seen.note_all(seen.slot(slot), fact, link.culprit if link.enters else op)


def unknown_branches(program: Program, op: Op) -> Iterator[Untraced]:
    """The block arguments that an op without a description may supply."""
    for name in () if isinstance(program.role(op), Branch) else op.successors:
        label = op.block.region.label(name)
        if label and isinstance(role := program.role(label), Label):
            yield Untraced(role.slots, op, enters=True)


def _link_label(program: Program, op: Op, label: Op, slots: Sequence[Slot | None]) -> Link | Untraced:
    if isinstance(role := program.role(label), Label):
        return Link(label, role.slots, slots, f"the values that {op.name} gives it")
    return Untraced([slot for slot in slots if slot], op, enters=False)


def _describe(program: Program, op: Op) -> str:
    return f"@{program.name_of(op)}" if op.is_function else op.name


def _region_position(block: Block) -> int:
    owner = block.region.op
    return owner.regions.index(block.region) if owner else 0


@dataclass(eq=False)
class Label(Flow):
    def links(self, program: Program) -> Iterator[Link | Untraced]:
        block, parent = self.op.block, self.op.parent
        if parent and self.slots and block is block.region.blocks[0]:
            role = program.role(parent)
            entry = role.entries.get(_region_position(block)) if isinstance(role, Flow) else None
            yield (
                Untraced(self.slots, parent, True)
                if entry is None
                else _link_label(program, parent, self.op, entry)
            )


@dataclass(eq=False)
class Terminator(Flow):
    name: str = ""

    def links(self, program: Program) -> Iterator[Link | Untraced]:
        parent = self.op.parent or self.op
        role = program.role(parent)
        exit_ = role.exits.get(_region_position(self.op.block)) if isinstance(role, Flow) else None
        if exit_ and exit_.terminator == self.name:
            yield Link(self.op, self.slots, exit_.slots, f"the results of {_describe(program, parent)}")
        else:
            yield Untraced(self.slots, parent, enters=False)


@dataclass(eq=False)
class Branch(Flow):
    targets: Sequence[Sequence[Slot]] = ()  # one for each successor

    def links(self, program: Program) -> Iterator[Link | Untraced]:
        for name, slots in zip(self.op.successors, self.targets, strict=True):
            if not (label := self.op.block.region.label(name)):
                raise SourceError(self.op.start, f"undefined block {name}")
            yield _link_label(program, self.op, label, slots)


@dataclass(eq=False)
class Loop(Flow):
    inductions: Sequence[Induction] = ()

    def index_value(self, value: Value, ranges: Ranges) -> Expr | None:
        for variable, lower, upper, step in self.inductions:
            if variable is value:
                lowers, uppers = (
                    ranges.results(*lower) if lower else (),
                    ranges.results(*upper) if upper else (),
                )
                return ranges.induction(lowers, uppers, ranges.of(step))
        return None

    def is_affine_index(self, value: Value, program: Program, depth: int) -> bool:
        return self.op.name.startswith("affine.") and any(found.value is value for found in self.inductions)


@dataclass(eq=False)
class Function(Flow):
    parameters: Sequence[Slot] = ()
    results: Sequence[Slot] = ()
    is_private: bool = False

    @property
    def is_declaration(self) -> bool:
        return not any(region.skimmed or region.blocks[0].ops for region in self.op.regions)

    def observe(self, seen: Observer) -> None:
        super().observe(seen)
        for slot in self.parameters:
            seen.note_all(seen.slot(slot), facts.Holds("argument"), self.op)
        buffers = [buffer for slot in self.slots if (cell := seen.slot(slot)) for buffer in cell.buffers()]
        seen.symbols[self.op] = buffers
        is_declaration = self.is_declaration
        if self.is_private and not is_declaration:
            return
        kind = "only declared" if is_declaration else "public"
        barrier = Barrier("outside the module", self.op, f"@{seen.program.name_of(self.op)} is {kind}")
        for buffer in buffers:
            seen.expose(buffer)
            seen.sizes.bar(buffer, barrier)
            if is_declaration:
                seen.note(buffer, facts.InDeclaration(), self.op)

    def conclude(self, seen: Observer) -> None:
        # Separately rewritten modules can agree on a signature only if it ignores the body.
        if seen.config.pass_sizes and (self.is_declaration or not self.is_private):
            for cell in (
                one for slot in self.slots if (whole := seen.slot(slot)) for one in whole.positions()
            ):
                for axis in lost_axes(cell):
                    seen.sizes.need(self.op, [cell], axis)


@dataclass(eq=False)
class Call(Flow):
    """A call, or the taking of a function's address. `callee` is None if it is a value."""

    callee: SymbolRef | None = None
    arguments: Sequence[Slot] = ()
    results: Sequence[Slot] = ()

    def links(self, program: Program) -> Iterator[Link | Untraced]:
        if self.callee is None:
            return
        name = "@" + "::@".join(self.callee.path)
        target = program.lookup(self.op, self.callee)
        is_missing = target is None or target.name == GLOBAL_OP
        if is_missing and any(slot.type.has_layout for slot in self.slots):
            raise SourceError(self.callee.start, f"undefined function {name}")
        if target and isinstance(function := program.role(target), Function):
            yield Link(self.op, self.arguments, function.parameters, f"the arguments of {name}")
            yield Link(self.op, self.results, function.results, f"the results of {name}")
        else:
            yield Untraced(self.slots, target or self.op, enters=False)

    def observe(self, seen: Observer) -> None:
        super().observe(seen)
        for slot in self.results:
            seen.note_all(seen.slot(slot), facts.Holds("call result"), self.op)


@dataclass(eq=False)
class Select(Role):
    trait: ClassVar = "described"
    condition: Use
    choices: Sequence[Use]
    refs: Sequence[TypeRef]
    attributes: str
    end: int

    def observe(self, seen: Observer) -> None:
        type_ = self.refs[0].type
        result = seen.result(self.op, type_)
        for ref in self.refs:
            seen.spelled(ref, result)
        for choice in self.choices:
            if (cell := seen.use(choice, type_)) and result:
                result.tie(cell)
                seen.sizes.feed(result, cell)

    def rewrite(self, out: Rewriter) -> None:
        result = out.seen.values.get(self.op.results[0]) if self.op.results else None
        if not (result and out.carried(result)):
            return
        code = out.after(self.op)
        cells = [out.seen.values[choice.value] for choice in self.choices if choice.value]
        for axis, name in zip(out.carried(result), out.size_names(result), strict=True):
            chosen, other = (code.value(out.size(cell, axis, code)) for cell in cells)
            code.select(out.name(self.condition), chosen, other, Operand(name, "index"))
            code.name_last(name)
