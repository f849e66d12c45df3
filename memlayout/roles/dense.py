"""Ops that need plain buffers and keep no pointer, such as library calls. Any other buffer is copied."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass, field

from .. import facts, traits
from ..editing.conversion import Conversion
from ..editing.loop_nest import LoopNest
from ..editing.op_builder import OpBuilder
from ..editing.operands import Operand, Size, indices
from ..groups.nodes import Node
from ..groups.views import Demand
from ..layout import pitch
from ..layout.affine import dimensions
from ..layout.shape import Form
from ..syntax.ir import Use, Value
from ..syntax.lists import Typed
from .memory import memref_of
from .role import Examination
from .whole import Whole, give_plain


@dataclass(eq=False)
class Dense(Whole):
    written: Set[Use] = field(kw_only=True)
    mark: str = field(default="", kw_only=True)  # an attribute for the ops that make and free a copy

    def only_reads(self, use: Use) -> bool:
        return use not in self.written

    def _why_no_copy(self, node: Node) -> str | None:
        op, parent = self.op, self.op.parent
        has_terminator = parent and not parent.generic and traits.SSACFG_REGIONS in parent.traits
        if parent and traits.CLOSED_REGION in parent.traits:
            return f"no copy can be made inside {parent.name}"
        has_code = op.regions and traits.OF_LLVM not in op.traits  # a linalg op's body sees only elements
        if has_code or op.successors or traits.TERMINATOR in op.traits:
            return "it hands on control, so no copy can be written back"
        if parent and op is op.block.ops[-1] and not has_terminator:
            return "it may end its block, so no copy can be written back"
        form, written = node.memref.form, (ref.type.key for use, ref in self.buffers if use in self.written)
        if isinstance(form, Form) and node.type.key in written and not form.is_one_to_one:
            return "its elements may overlap, so writing a copy back could undo what the op wrote"
        if node.type.is_tracked and node.assigned and not node.request:
            return "a copy would have the axes that flattening takes away"
        if node.memref.space_number is None:
            return f"a copy would have to be allocated in {node.memref.space}"
        return None

    def examine(self, exam: Examination) -> None:
        for node in self.moving(exam, [buffer.ref for buffer in self.buffers]):
            if problem := self._why_no_copy(node):
                exam.note(node, facts.Unsupported(self.op.name), self.op, problem)
                continue
            exam.note(node, facts.CopiedFor(self.op.name), self.op)
            for axis in range(len(node.memref.shape)):
                exam.need(self.op, [(node, axis)])

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        if problem := self._why_no_copy(view):
            exam.demand(view, self.op, "whole", problem)
        else:
            exam.demands.append(
                Demand(view, exam.places(self.op), "whole", "", facts.CopiedFor(self.op.name))
            )

    def _needs_copy(self, out: Conversion, buffer: Typed) -> bool:
        if view := out.view(buffer.use):
            return not view.is_plain(out.graph.node_of(buffer.use))
        node = out.graph.node_at(buffer.ref)
        return bool(node and node.form and out.goes(node) and not pitch.keeps_shape(node.form))

    def rewrite(self, out: Conversion) -> None:
        same: dict[Value | None, list[Typed]] = {}  # one value gets one copy
        for buffer in self.buffers:
            if self._needs_copy(out, buffer):
                same.setdefault(buffer.use.value, []).append(buffer)
            else:
                give_plain(out, buffer)
        for buffers in same.values():
            copy = self._copy(out, buffers[0], any(buffer.use in self.written for buffer in buffers))
            for buffer in buffers:
                out.retarget(buffer, copy)

    def _copy(self, out: Conversion, buffer: Typed, is_written: bool) -> Operand:
        """Even a buffer that the op writes is copied in, since it may write only a part."""
        before, after, memref = out.before(self.op), out.after(self.op), memref_of(buffer.ref)
        sizes = [out.size_of(buffer, axis, before) for axis in range(len(memref.shape))]
        dynamic = [
            before.value(size) for size, static in zip(sizes, memref.shape, strict=True) if static is None
        ]
        copy = Operand(f"{buffer.use.name}_dense", memref.plain(memref.shape).text)
        segments = f"operandSegmentSizes = array<i32: {len(dynamic)}, 0>"
        custom = f"({', '.join(dynamic)})", f" : {copy.type}"
        copy = copy._replace(name=before.op("memref.alloc", custom, indices(dynamic), copy, segments))
        before.lines[-1].head += self.mark
        self._move(out, before, sizes, buffer, copy)
        if is_written:
            self._move(out, after, sizes, copy, buffer)
        after.op("memref.dealloc", (f" {copy.name}", f" : {copy.type}"), [copy])
        after.lines[-1].head += self.mark
        return copy

    def _move(self, out: Conversion, code: OpBuilder, sizes: list[Size], *ends: Typed | Operand) -> None:
        element = next(memref_of(end.ref).element.text for end in ends if isinstance(end, Typed))
        nest = LoopNest(out, self.op, code, sizes, [(end, dimensions(len(sizes))) for end in ends])
        with nest.opened():
            nest.store(1, nest.load(0, Operand("element", element)))
