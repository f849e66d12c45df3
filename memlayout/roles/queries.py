"""Questions about a shape. The answer stays the logical one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .. import facts
from ..layout.affine import dimension
from ..model.cells import Cell, Mixed
from ..model.observer import Observer
from ..model.program import Program
from ..model.rewriter import Rewriter
from ..model.writer import Operand, Size, Terms
from ..syntax.attributes import Attributes, Unreadable
from ..syntax.ir import Op, Use, Value
from .memory import WholeUse, memref_of

_INDEX_ARITHMETIC = ("arith.add", "arith.sub", "arith.mul", "arith.div", "affine.apply", "affine.m")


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
        values = [*self.op.results] if is_nested and len(self._axes(program)) > 1 else []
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
