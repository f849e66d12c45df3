"""Ops that make a buffer, free it, or ask about its shape."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from .. import facts
from ..errors import SourceError
from ..layout.affine import dimension
from ..layout.shape import Shape
from ..model.cells import Cell, Mixed
from ..model.editor import Editor
from ..model.observer import Observer
from ..model.program import Program
from ..model.rewriter import Rewriter
from ..model.role import Folding, Role
from ..model.writer import Operand, Size, Terms, indices
from ..syntax.attributes import Attributes, Unreadable
from ..syntax.cursor import Generic
from ..syntax.ir import Op, Use, Value
from ..syntax.lexical import Span
from ..syntax.lists import Typed, TypeRef
from ..syntax.types import Memref

_INDEX_ARITHMETIC = ("arith.add", "arith.sub", "arith.mul", "arith.div", "affine.apply", "affine.m")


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
                    self.op.start, f"{self.op.name} gives {len(self.dynamic_sizes)} sizes for {wanted} '?'"
                )
            raise Unreadable("its sizes and its type disagree")
        remaining = iter(self.dynamic_sizes)
        self.sizes: list[Mixed] = [next(remaining) if size is None else size for size in self.memref.shape]

    def size(self, axis: int) -> Mixed:
        return self.sizes[axis]

    def fold(self, program: Program, types: Mapping[Value, Memref]) -> Folding | None:
        sizes = [folded_size(program, size) for size in self.sizes]
        if sizes == self.sizes:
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


@dataclass(eq=False)
class ShapeQuery(WholeUse):
    """`memref.dim`, or with no `axis` `memref.rank`. The answer stays the logical one."""

    axis: Mixed | None
    attributes: Attributes
    end: int

    def __post_init__(self) -> None:
        self.memref = memref_of(self.buffer.ref)
        # Until mid-2020 the axis was a literal, and no op that could compute a size is spelled as today.
        if isinstance(self.axis, int) and (
            self.axis < 0 or self.memref.shape[self.axis : self.axis + 1] in ((), (None,))
        ):
            raise Unreadable("its literal axis has no static size")

    def _axes(self, program: Program, depth: int = 0) -> Sequence[int]:
        """The axes that may be asked about."""
        axes = range(len(self.memref.shape))
        constant = None if self.axis is None else program.constant(self.axis, depth)
        return () if self.axis is None else [constant] if constant is not None and constant in axes else axes

    def constant(self, program: Program, depth: int) -> int | None:
        if self.axis is None:
            return len(self.memref.shape) if self.memref.ranked else None
        axes = self._axes(program, depth)
        size = program.size(self.buffer, axes[0]) if len(axes) == 1 else None
        return None if size is None else program.constant(size, depth)

    def takes_view(self, use: Use, affine_offsets: bool) -> bool:
        return True

    def observe(self, seen: Observer) -> None:
        if cell := seen.operand(self.buffer):
            for axis in self._axes(seen.program):
                seen.sizes.need(self.op, [cell], axis)
            if self._must_be_a_symbol(seen.program) and not self._is_still_right(
                cell, self._axes(seen.program)
            ):
                detail = "its axis varies in a loop, and an affine op needs its result as a symbol"
                seen.note(cell, facts.Misread(self.op.name), self.op, detail)

    def _must_be_a_symbol(self, program: Program) -> bool:
        """MLIR takes any `dim` of an argument as an affine symbol, but not a choice made in a loop."""
        is_nested = self.op.parent is not self.op.function
        values = self.op.results if is_nested and len(self._axes(program)) > 1 else []
        reached = set(values)
        for value in values:  # grows while it is walked
            for user in (use.op for use in value.uses):
                if user.name.startswith(_INDEX_ARITHMETIC):
                    values += (result for result in user.results if result not in reached)
                    reached.update(user.results)
                elif (
                    user.name.startswith("affine.")
                    and user.name != "affine.yield"
                    and not _stores(user, value)
                ):
                    return True
        return False

    def rewrite(self, out: Rewriter) -> None:
        cell = out.seen.cell_at(self.buffer.ref)
        axes = self._axes(out.program)
        if not (cell and out.goes(cell)) or self._is_still_right(cell, axes):
            return
        code = out.before(self.op)
        sizes: list[Size] = [out.size(cell, axis, code) for axis in axes] or [len(self.memref.shape)]
        answer = code.value(sizes[-1])
        for axis in reversed(axes[:-1]):
            assert isinstance(self.axis, Use)
            is_asked = code.equal(out.name(self.axis), code.constant(axis), f"is_axis{axis}")
            answer = code.select(is_asked, code.value(sizes[axis]), answer, Operand("size", "index"))
        if not code.lines or code.lines[-1].result != answer:
            terms = Terms()
            code.apply([terms.of(answer)], terms, "size")
        out.become_last_written(self.op, self.end, self.attributes.spell())

    def _is_still_right(self, cell: Cell, axes: Sequence[int]) -> bool:
        form = cell.form
        if form is None or self.axis is None:
            return form is not None and len(form.physical) == len(form.logical)
        return all(
            axis < len(form.extents)
            and (
                form.extents[axis] == dimension(axis) or form.physical[axis] == form.logical[axis] is not None
            )
            for axis in axes
        )


def _stores(op: Op, value: Value) -> bool:
    """Whether `value` is only what an affine store writes."""
    return op.name.endswith("store") and all(use.value is not value for use in op.uses[1:])
