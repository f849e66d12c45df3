"""Ops that make a buffer or free it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import ClassVar

from .. import facts, limits
from ..errors import SourceError
from ..layout.shape import Shape
from ..model.cells import Mixed
from ..model.editor import Editor
from ..model.observer import Observer
from ..model.program import Program
from ..model.rewriter import Rewriter
from ..model.role import Folding, Role
from ..model.writer import Operand, indices
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Generic
from ..syntax.ir import Use, Value
from ..syntax.lexical import Span
from ..syntax.lists import Typed, TypeRef
from ..syntax.types import Memref


def memref_of(ref: TypeRef) -> Memref:
    if not isinstance(ref.type, Memref):
        raise Unreadable(f"expected a memref, found {ref.type.text}")
    return ref.type


def folded_size(program: Program, size: Mixed) -> Mixed:
    constant = program.constant(size)
    return size if constant is None or constant < 0 else constant


def static_part(items: Sequence[Mixed]) -> Shape:
    return tuple(item if isinstance(item, int) else None for item in items)


@dataclass(eq=False)
class Sized(Role):
    """An op whose operands give the run-time sizes of its result."""

    ref: TypeRef
    dynamic_sizes: Sequence[Use]
    sizes_span: Span  # between the brackets of a custom op
    generic: Generic | None

    def __post_init__(self) -> None:
        self.memref = memref_of(self.ref)
        wanted = self.memref.shape.count(None)
        if wanted != len(self.dynamic_sizes):
            if self.memref.has_layout:
                raise SourceError(
                    self.op.start,
                    f"{self.op.name} needs one size per '?': it has {len(self.dynamic_sizes)}, not {wanted}",
                )
            raise Unreadable("its sizes and its type disagree")
        remaining = iter(self.dynamic_sizes)
        self.sizes: list[Mixed] = [next(remaining) if size is None else size for size in self.memref.shape]

    def size(self, axis: int) -> Mixed:
        return self.sizes[axis]

    def fold(self, program: Program, types: Mapping[Value, Memref]) -> Folding | None:
        sizes = [folded_size(program, size) for size in self.sizes]
        if sizes == self.sizes or prod(size or 1 for size in static_part(sizes)) > limits.INDEX_MAX:
            return None
        left = [size for size in sizes if isinstance(size, Use)]
        new = self.memref.reshaped(static_part(sizes))
        return Folding(
            self.ref, new, lambda editor: self.set_sizes(editor, [editor.name(use) for use in left])
        )

    def set_sizes(self, editor: Editor, names: Sequence[str]) -> None:
        raise NotImplementedError


@dataclass(eq=False)
class Allocation(Sized):
    trait: ClassVar = "described"
    symbols: Sequence[Use] = ()
    symbols_span: Span = (0, 0)  # a custom op's `[%s]`

    def observe(self, seen: Observer) -> None:
        if cell := seen.result(self.op, self.memref, self.ref):
            cell.sizes = self.sizes
            seen.note(cell, facts.Holds("allocation"), self.op)

    def rewrite(self, out: Rewriter) -> None:
        cell = out.seen.cell_at(self.ref)
        if cell and out.goes(cell) and cell.form and (self.dynamic_sizes or self.symbols):
            extents = out.extents(self.op, cell.form, [out.mixed(size) for size in self.sizes])
            self._set_operands(out, [extent for extent in extents if isinstance(extent, str)], [])

    def set_sizes(self, editor: Editor, names: Sequence[str]) -> None:
        self._set_operands(editor, names, [editor.name(symbol) for symbol in self.symbols])

    def _set_operands(self, editor: Editor, sizes: Sequence[str], symbols: Sequence[str]) -> None:
        if self.generic:
            attributes = self.generic.attributes
            editor.set_operands(self.generic, indices([*sizes, *symbols]))
            editor.set_attributes(attributes, attributes.resized_segments([len(sizes), len(symbols)]))
            return
        editor.replace(self.sizes_span, ", ".join(sizes))
        if self.symbols and not symbols:
            editor.replace(self.symbols_span, "")


@dataclass(eq=False)
class ByteView(Sized):
    """`memref.view`. Neither side may have a layout, so it matters only to shape folding."""

    def set_sizes(self, editor: Editor, names: Sequence[str]) -> None:
        if self.generic:
            kept = [Operand(editor.name(use), ref.type.text) for use, ref in map(self.generic.typed, (0, 1))]
            editor.set_operands(self.generic, kept + indices(names))
        else:
            editor.replace(self.sizes_span, ", ".join(names))


@dataclass(eq=False)
class WholeUse(Role):
    """Takes a buffer and cares about neither its shape nor its elements."""

    trait: ClassVar = "described"
    buffer: Typed

    def observe(self, seen: Observer) -> None:
        seen.operand(self.buffer)

    def sharpened(self, types: Mapping[Value, Memref]) -> Sequence[Typed]:
        return [self.buffer]
