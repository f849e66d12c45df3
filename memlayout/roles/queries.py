"""Questions about a shape. The answer stays the logical one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .. import facts
from ..editing.conversion import Conversion
from ..editing.op_builder import OpBuilder, clash_among
from ..editing.operands import Operand, Size
from ..layout.affine import dimension
from ..layout.shape import Form
from ..program.program import Mixed, Program
from ..program.validity import must_not_be_a_dimension, must_stay_a_symbol
from ..syntax.attributes import Attributes, Unreadable
from ..syntax.ir import Use, Value
from .memory import WholeUse, memref_of
from .role import Examination


@dataclass(eq=False)
class ShapeQuery(WholeUse):
    """`memref.dim`, or with no `axis` `memref.rank`."""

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

    def asked_size(self, program: Program) -> tuple[Value | None, int] | None:
        axes = self._axes(program)
        return (self.buffer.use.value, axes[0]) if len(axes) == 1 else None

    def examine(self, exam: Examination) -> None:
        node, axes = exam.graph.node_at(self.buffer.ref), self._axes(exam.program)
        if not node:
            return
        for axis in axes:
            exam.need(self.op, [(node, axis)])
        if self._is_still_right(exam.graph.form(node), axes):
            return
        if clash := clash_among(self.attributes.entries.keys(), "size"):
            exam.note(node, facts.AttributeClash(self.op.name), self.op, clash)
        # MLIR takes any `dim` of an argument as a symbol, but not a choice that is made in a loop.
        if len(axes) > 1 and must_stay_a_symbol(exam.program, self.op):
            detail = "its axis varies in a loop, and an affine op needs its result as a symbol"
            exam.note(node, facts.GivesSymbol(self.op.name), self.op, detail)

    def rewrite(self, out: Conversion) -> None:
        node = out.graph.node_at(self.buffer.ref)
        axes = self._axes(out.program)
        if not (node and out.goes(node)) or self._is_still_right(out.graph.form(node), axes):
            return
        code = out.before(self.op)
        if (
            (view := out.view(self.buffer.use))
            and view.view.is_base
            and not must_stay_a_symbol(out.program, self.op)
        ):
            out.retarget(self.buffer, out.views.base(view.symbols, view.view.base, code))
            return
        sizes: list[Size] = [out.size(node, axis, code) for axis in axes] or [len(self.memref.shape)]
        answer = code.value(sizes[-1])
        for axis in reversed(axes[:-1]):
            assert isinstance(self.axis, Use)
            is_asked = code.equal(out.name(self.axis), code.constant(axis), f"is_axis{axis}")
            answer = code.select(is_asked, code.value(sizes[axis]), answer, Operand("size", "index"))
        if not code.lines or code.lines[-1].result != answer:
            self._copy(out.program, code, answer)
        out.become_last_written(self.op, self.end, self.attributes.spell())

    def _copy(self, program: Program, code: OpBuilder, size: str) -> None:
        if any(must_not_be_a_dimension(program, result) for result in self.op.results):
            code.arithmetic("arith.addi", [size, code.constant(0)], "index", "size")
        else:
            code.copy_of_index(size, "size")

    def _is_still_right(self, form: Form | None, axes: Sequence[int]) -> bool:
        if form is None or self.axis is None:
            return form is not None and len(form.physical) == len(form.logical)
        return all(
            axis < len(form.extents)
            and (
                form.extents[axis] == dimension(axis) or form.physical[axis] == form.logical[axis] is not None
            )
            for axis in axes
        )
