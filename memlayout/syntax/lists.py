"""Comma-separated lists in an op, and the slots that run across parallel lists.

In `call @f(%a, %b) : (A, B) -> ()`, `%a` and `A` are two entries of one slot.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import SourceError
from .ir import Op, Use, Value
from .lexical import Span
from .types import Type


class TypeRef(NamedTuple):
    """A type and the place where it is spelled."""

    type: Type
    start: int
    end: int


class Typed(NamedTuple):
    """An operand and the place where its type is spelled."""

    use: Use
    ref: TypeRef


@dataclass(eq=False, slots=True)
class Entry:
    """`%x`, `T {attrs}`, `%arg: T {attrs}`, `%arg = %x` or `{attrs}`."""

    start: int
    end: int
    binder: Use | None = None
    use: Use | None = None
    ref: TypeRef | None = None


@dataclass(eq=False, slots=True)
class Listing:
    entries: list[Entry]
    bare: bool = False  # a lone result type, which needs parentheses to become several or none
    vanishes: Span | None = None  # what goes when the last entry does
    inside: Span = (0, 0)  # between its parentheses, if it has them

    @property
    def refs(self) -> list[TypeRef]:
        return [entry.ref for entry in self.entries if entry.ref]

    @property
    def types(self) -> list[Type]:
        return [entry.ref.type for entry in self.entries if entry.ref]


@dataclass(eq=False, slots=True)
class Slot:
    op: Op
    type: Type
    entries: tuple[Entry, ...] = ()
    values: tuple[Value, ...] = ()  # arguments and results that it defines

    @property
    def span(self) -> Span:
        """Where its type is first spelled, or else its op."""
        for entry in self.entries:
            if entry.ref:
                return entry.ref[1:]
        return self.op.head


class Count(NamedTuple):
    """An integer in an attribute. Where it sizes a segment of operands, `slots` are those."""

    value: int
    start: int
    end: int
    slots: Sequence[Slot] = ()


def make_slots(
    op: Op, types: Sequence[Type], *parallel: Sequence[Entry] | None, results: bool = False
) -> list[Slot]:
    """Join parallel lists into slots. With `results`, the slots define the op's results too."""
    slots = [Slot(op, type_) for type_ in types]
    for entries in parallel:
        if entries is None:
            continue
        if len(entries) != len(slots):
            raise SourceError(op.start, f"{op.name} lists {len(entries)} values for {len(slots)} types")
        for slot, entry in zip(slots, entries, strict=True):
            slot.entries += (entry,)
            if entry.binder and entry.binder.value:
                slot.values += (entry.binder.value,)
    if results and (values := op.results):
        if len(values) != len(slots):
            raise SourceError(op.start, f"{op.name} names {len(values)} results but has {len(slots)}")
        for slot, value in zip(slots, values, strict=True):
            slot.values += (value,)
    return slots
