"""Comma-separated lists in an op, and the bindings that run across parallel lists.

In `call @f(%a, %b) : (A, B) -> ()`, `%a` and `A` are two entries of one binding.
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
class Binding:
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
    """An integer in an attribute. Where it sizes a segment of operands, `bindings` are those."""

    value: int
    start: int
    end: int
    bindings: Sequence[Binding] = ()


def make_bindings(
    op: Op, types: Sequence[Type], *parallel: Sequence[Entry] | None, results: bool = False
) -> list[Binding]:
    """Join parallel lists into bindings. With `results`, the bindings define the op's results too."""
    bindings = [Binding(op, type_) for type_ in types]
    for entries in parallel:
        if entries is None:
            continue
        if len(entries) != len(bindings):
            raise SourceError(op.start, f"{op.name} lists {len(entries)} values for {len(bindings)} types")
        for binding, entry in zip(bindings, entries, strict=True):
            binding.entries += (entry,)
            if entry.binder and entry.binder.value:
                binding.values += (entry.binder.value,)
    if results and (values := op.results):
        if len(values) != len(bindings):
            raise SourceError(op.start, f"{op.name} names {len(values)} results but has {len(bindings)}")
        for binding, value in zip(bindings, values, strict=True):
            binding.values += (value,)
    return bindings
