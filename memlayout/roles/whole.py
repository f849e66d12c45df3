"""Ops that take whole buffers and no indices into them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from .. import facts
from ..editing.conversion import Conversion
from ..groups.builder import GraphBuilder, Recipe
from ..groups.nodes import Node
from ..groups.views import Making, new_base
from ..layout import pitch, views
from ..layout.shape import Form, are_compatible
from ..layout.view_forms import may_be_identity
from ..layout.views import View
from ..syntax.ir import Use
from ..syntax.lists import Typed, TypeRef
from .memory import memref_of
from .role import Examination, Role


@dataclass(eq=False)
class Whole(Role):
    """Needs plain buffers of the logical shape, and may keep a pointer to them. So it gets no copy."""

    known_as: ClassVar = "described"
    buffers: Sequence[Typed]
    result: TypeRef | None = None  # a buffer, which is plain if those that the op takes are

    @staticmethod
    def compose(making: Making) -> View:
        assert making.node
        return views.whole(new_base(making.symbols, making.node, making.step.result.shape, False))

    def connect(self, graph: GraphBuilder) -> None:
        nodes = [graph.operand(buffer) for buffer in self.buffers]
        made = self.result and graph.result(self.op, self.result.type, self.result)
        for node in filter(None, (*nodes, made)):
            graph.expose(node)
            for part in node.parts:
                graph.note_all(part, facts.Unsupported(self.op.name), self.op, "its elements have layouts")
        if not (self.result and made and made.memref.is_laid_out):
            return
        memref, source = made.memref, next(iter(self.buffers), None)
        if graph.removes_views and memref.strides and may_be_identity(memref.shape, memref.strides):
            graph.view(self.op, source, self.result, Recipe(self.compose, makes_base=True))
        else:
            graph.join([made, *filter(None, nodes)])

    def moving(self, exam: Examination, refs: Sequence[TypeRef]) -> list[Node]:
        """Those that are no views, and that would get another shape."""
        nodes = filter(None, map(exam.graph.node_at, refs))
        return [node for node in nodes if (form := exam.graph.form(node)) and not pitch.keeps_shape(form)]

    def examine(self, exam: Examination) -> None:
        refs = [*(buffer.ref for buffer in self.buffers), *filter(None, [self.result])]
        for node in self.moving(exam, refs):
            detail = f"it needs the logical shape of {node.type.text}"
            exam.note(node, facts.Unsupported(self.op.name), self.op, detail)

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        exam.demand(view, self.op, "whole", "it needs a whole buffer, and the view is a part of its base")

    def rewrite(self, out: Conversion) -> None:
        for buffer in self.buffers:
            give_plain(out, buffer)
        if self.result and (node := out.graph.node_at(self.result)) in out.graph.views and out.goes(node):
            memref = memref_of(self.result)
            out.respell(self.result[1:], memref.plain(memref.shape).text)


def give_plain(out: Conversion, buffer: Typed) -> None:
    """Replace a view that goes, and that has the strides of a plain buffer."""
    if view := out.view(buffer.use):
        shape = memref_of(buffer.ref).shape
        out.retarget(buffer, out.views.plain(view, shape, out.before(buffer.use.op)))


@dataclass(eq=False)
class Alike(Whole):
    """Treats all elements alike, so any one layout will do. It reaches the gaps of its first buffer too."""

    def connect(self, graph: GraphBuilder) -> None:
        nodes = [node for node in map(graph.operand, self.buffers) if node]
        for node in nodes[1:]:
            graph.merge_parts(nodes[0], node)
        is_one_type = len({node.type.key for node in nodes}) == 1
        if is_one_type and all(node.form and node not in graph.made for node in nodes):
            graph.join(nodes)  # so that padded rows keep their rank on both sides

    def examine(self, exam: Examination) -> None:
        moving = self.moving(exam, [buffer.ref for buffer in self.buffers])
        forms = [node.form for node in moving if node.form]
        if not forms:
            return
        exam.join(moving)
        if len(forms) < len(self.buffers) or not all(_agree(forms[0], form) for form in forms):
            for node in moving:
                exam.note(node, facts.Unsupported(self.op.name), self.op, "its buffers differ in layout")
        elif has_gaps(forms[0]):
            exam.note(moving[0], facts.ReachesGaps(self.op.name), self.op)


def has_gaps(form: Form) -> bool:
    return not (form.is_gap_free and form.stays_empty)


def _agree(first: Form, second: Form) -> bool:
    return first.map.results == second.map.results and are_compatible(first.physical, second.physical)
