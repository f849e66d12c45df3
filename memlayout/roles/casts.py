"""Ops that give the same elements another type. Under `--remove-views` their results are views too."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal

from .. import facts
from ..editing.conversion import Conversion
from ..editing.loop_nest import LoopNest
from ..editing.operands import Operand, indices
from ..groups.builder import GraphBuilder, Recipe
from ..groups.nodes import Node
from ..groups.views import Making, Resolved, new_base
from ..layout import views
from ..layout.affine import AffineMap, dimensions
from ..layout.shape import Form, Shape, Strided, are_compatible, as_map, as_strided, row_major_strides
from ..layout.view_forms import may_be_identity
from ..layout.views import View
from ..syntax.attributes import Unreadable
from ..syntax.ir import Value
from ..syntax.lists import Typed
from ..syntax.types import Memref
from .role import Examination
from .view_makers import ViewMaker


class Cast(ViewMaker):
    """`memref.cast`. Its two sides may differ in what is static."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.before.ranked and self.after.ranked and len(self.before.shape) != len(self.after.shape):
            raise Unreadable("it changes the rank")

    @property
    def relation(self) -> Literal["same map", "row-major", "other"]:
        before, after = self.before, self.after
        if not (before.ranked and after.ranked and are_compatible(before.shape, after.shape)):
            return "other"
        if before.layout and after.layout:
            maps = as_map(before.layout, len(before.shape)), as_map(after.layout, len(after.shape))
            same = before.layout == after.layout or (maps[0] == maps[1] and isinstance(maps[0], AffineMap))
            return "same map" if same else "other"
        layout, packed = before.layout or after.layout, row_major_strides(self.shape)
        is_packed = None not in packed and as_strided(layout, self.shape) == Strided(packed, 0)
        return "row-major" if is_packed or layout == AffineMap.identity(len(packed)) else "other"

    @property
    def shape(self) -> Shape:
        return tuple(b if a is None else a for a, b in zip(self.before.shape, self.after.shape, strict=True))

    def size(self, axis: int) -> Typed:
        return self.source

    def recipe(self) -> Recipe:
        return Recipe(self.compose, is_whole=True)

    def is_view(self, graph: GraphBuilder, source: Node | None) -> bool:
        is_wanted = graph.removes_views or source in graph.made or (source and self.relation == "row-major")
        return bool(is_wanted) and self.before.is_strided and (self.after.is_strided or not self.after.ranked)

    def connect_buffers(self, graph: GraphBuilder, source: Node | None, result: Node | None) -> None:
        relation, detail = self.relation, f"from {self.before.text} to {self.after.text}"
        if relation == "row-major" and (self.before.layout or not self.after.layout):
            relation = "other"  # or it would be a view
        graph.note(source, facts.Cast("operand", relation), self.op, detail)
        graph.note(result, facts.Cast("result", relation), self.op, detail)
        if source and result and relation == "same map":
            graph.tie(source, result)
            graph.same_sizes[result] = source
        elif result and relation == "row-major":
            if None not in self.shape:
                graph.sizes[result] = [size or 0 for size in self.shape]
            if not (result.form and result.form.map.is_identity):
                self.note_symbols(graph, result)

    def examine(self, exam: Examination) -> None:
        super().examine(exam)
        node = exam.graph.node_of(self.source.use)
        if node and self.op in exam.graph.step_of and not self.after.ranked:
            exam.demand(node, self.op, "whole", "code behind a cast to an unranked type reads its strides")

    def rewrite(self, out: Conversion) -> None:
        node = out.graph.node_at(self.result)
        if self.op in out.graph.step_of and self.after.ranked:
            super().rewrite(out)
        elif self.goes(out):
            view = self.source_view(out)
            shape = view.view.base.shape if view.view.is_base else self.before.shape
            out.retarget(self.source, out.views.plain(view, shape, out.before(self.op)))
        elif self.relation == "row-major" and node and node.form and out.moves(node):
            code = out.before(self.op)
            sizes = [size or out.size_of(self.source, axis, code) for axis, size in enumerate(self.shape)]
            extents = out.extents(self.op, node.form, sizes)
            code.reinterpret(out.operand(self.source), extents, [1], out.type_of(node))
            self.become_last_written(out)

    def source_view(self, out: Conversion) -> Resolved:
        source = out.graph.step_of[self.op].source
        assert source
        return out.views.resolve(source)


class ShapeCast(Cast):
    def sharpened(self, types: Mapping[Value, Memref]) -> Sequence[Typed]:
        new = types.get(self.source.use.value) if self.source.use.value else None
        return [self.source] if new and self.takes(new) else ()

    def takes(self, new: Memref) -> bool:
        """Whether it is still valid with a source of this type."""
        return can_cast(new, self.after)


def can_cast(before: Memref, after: Memref) -> bool:
    mine, theirs = as_strided(before.layout, before.shape), as_strided(after.layout, after.shape)
    if mine and theirs:
        fits = are_compatible((mine.offset, *mine.strides), (theirs.offset, *theirs.strides))
    else:
        fits = before.layout == after.layout
    return not after.ranked or (fits and are_compatible(before.shape, after.shape))


class SpaceCast(Cast):
    """`memref.memory_space_cast`. It works on the base, and its result is the new one."""

    @staticmethod
    def compose(making: Making) -> View:
        return making.rebased()

    def recipe(self) -> Recipe:
        return Recipe(self.compose, makes_base=True, is_whole=True)

    def is_view(self, graph: GraphBuilder, source: Node | None) -> bool:
        return self.after.has_layout and super().is_view(graph, source)

    def same_value(self, out: Conversion) -> None:
        return None

    def rewrite(self, out: Conversion) -> None:
        node = out.graph.node_at(self.result)
        if (
            self.op in out.graph.step_of
            and out.goes(node)
            and self.made(out).view.base.reached.origin is node
        ):
            view = self.source_view(out)
            base = view.view.base.reached if view.view.base.is_sealed else view.view.base
            out.retarget(self.source, out.views.base(view.symbols, base, out.before(self.op)))
            out.respell(self.result[1:], self.after.plain(views.physical_shape(base.shape, base.layout)).text)
        elif self.goes(out) and not out.goes(node):  # a plain result stays, so the op takes a plain source
            out.retarget(
                self.source, out.views.plain(self.source_view(out), self.before.shape, out.before(self.op))
            )
        else:
            super().rewrite(out)


class AlignmentCast(SpaceCast):
    """`memref.assume_alignment`. It says nothing of a base that the view is only a part of."""

    @staticmethod
    def compose(making: Making) -> View:
        return making.rebased() if making.view.is_whole else making.view

    def connect_buffers(self, graph: GraphBuilder, source: Node | None, result: Node | None) -> None:
        super().connect_buffers(graph, source, result)
        form = self.before.form
        if isinstance(form, Form) and any(one.evaluate([0] * form.map.dims) for one in form.map.results):
            detail = "the element that it declares aligned would no longer be the first"
            graph.note(source, facts.Unsupported(self.op.name), self.op, detail)


class Clone(SpaceCast):
    """`bufferization.clone`. A clone of a window holds only the window, as LLVM lowers it."""

    @staticmethod
    def compose(making: Making) -> View:
        assert making.node
        return views.whole(new_base(making.symbols, making.node, making.step.result.shape, True))

    def recipe(self) -> Recipe:
        return Recipe(self.compose, makes_base=True)

    @property
    def relation(self) -> Literal["same map", "other"]:
        return "same map" if self.before.key == self.after.key else "other"

    def is_view(self, graph: GraphBuilder, source: Node | None) -> bool:
        strides = self.after.strides
        is_plain = strides is not None and may_be_identity(self.after.shape, strides)
        return is_plain and Cast.is_view(self, graph, source)

    def rewrite(self, out: Conversion) -> None:
        if not self.goes(out):
            return
        view, code, plain = self.source_view(out), out.before(self.op), self.after.plain(self.after.shape)
        if view.view.spells_identity and not view.view.is_moved and not view.view.base.is_sealed:
            out.retarget(self.source, out.views.plain(view, plain.shape, code))
            out.respell(self.result[1:], plain.text)
            return
        sizes = out.views.sizes(view, code)
        dynamic = [
            code.value(size) for size, static in zip(sizes, plain.shape, strict=True) if static is None
        ]
        segments = f"operandSegmentSizes = array<i32: {len(dynamic)}, 0>"
        custom, result = (f"({', '.join(dynamic)})", f" : {plain.text}"), Operand("clone", plain.text)
        code.op("memref.alloc", custom, indices(dynamic), result, segments)
        code.name_last(name := self.op.result_groups[0][0] if self.op.results else code.lines[-1].result)
        logical = dimensions(len(sizes))
        nest = LoopNest(
            out, self.op, code, sizes, [(self.source, logical), (Operand(name, plain.text), logical)]
        )
        with nest.opened():
            nest.store(1, nest.load(0, Operand("element", plain.element.text)))
        out.delete(self.op)
