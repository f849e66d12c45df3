"""Ops that make a view. Its uses go to the base, so most of these ops disappear."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from .. import facts
from ..editing.conversion import Conversion
from ..editing.operands import Operand
from ..groups.builder import GraphBuilder, Recipe
from ..groups.nodes import Node
from ..groups.views import NEEDS_A_SYMBOL, Flattening, Making, Resolved
from ..layout import views
from ..layout.affine import number
from ..layout.views import View
from ..program.program import Mixed
from ..program.validity import must_stay_a_symbol
from ..syntax.attributes import Attributes
from ..syntax.ir import Use, Value
from ..syntax.lists import Typed, TypeRef
from .memory import memref_of
from .role import Examination, Role

SLICE_ATTRIBUTES = ("static_offsets", "static_sizes", "static_strides")
_OWN_ATTRIBUTES = frozenset({*SLICE_ATTRIBUTES, "static_output_shape", "reassociation", "permutation"})


@dataclass(eq=False)
class ViewMaker(Role):
    """A subclass says how its result's map follows from its source's."""

    known_as: ClassVar = "described"
    source: Typed
    result: TypeRef
    attributes: Attributes
    end: int

    def __post_init__(self) -> None:
        self.before, self.after = memref_of(self.source.ref), memref_of(self.result)

    @staticmethod
    def compose(making: Making) -> View:
        return making.view

    def recipe(self) -> Recipe:
        return Recipe(self.compose)

    def recipe_in(self, graph: GraphBuilder) -> Recipe:
        """For an op whose map depends on the options."""
        return self.recipe()

    def is_view(self, graph: GraphBuilder, source: Node | None) -> bool:
        return self.before.is_strided and self.after.is_strided

    def viewed(self, graph: GraphBuilder) -> Typed:
        return self.source

    def needed_sizes(self, exam: Examination) -> Sequence[int]:
        """The axes of the source whose sizes the view's map may need."""
        return range(len(self.before.shape))

    def connect(self, graph: GraphBuilder) -> None:
        op = self.op
        source, result = graph.operand(self.source), graph.result(op, self.after, self.result)
        if source and result:
            graph.merge_parts(source, result)
        if not self.is_view(graph, source):
            self.connect_buffers(graph, source, result)
            return
        # A plain result that is followed is made anew only if it stays, which the verdicts will tell.
        gives_symbol = self.after.is_tracked and must_stay_a_symbol(graph.program, op)
        source_of_view, recipe = self.viewed(graph), self.recipe_in(graph)
        if gives_symbol:
            recipe = recipe._replace(gives_symbol=True)
        graph.view(op, source_of_view, self.result, recipe)
        if not (self.after.is_laid_out or self.after.is_tracked):
            self.note_symbols(graph, source)

    def connect_buffers(self, graph: GraphBuilder, source: Node | None, result: Node | None) -> None:
        """For a result that is no view, but a buffer of its own."""
        for node in (source, result):
            detail = "its buffers have no strides, or their elements have layouts"
            graph.note(node, facts.Unsupported(self.op.name), self.op, detail)

    def note_symbols(self, graph: GraphBuilder, node: Node | None) -> None:
        """For an op that becomes a `reinterpret_cast`, through which MLIR follows no size."""
        if must_stay_a_symbol(graph.program, self.op):
            graph.note(node, facts.GivesSymbol(self.op.name), self.op, NEEDS_A_SYMBOL)

    def examine(self, exam: Examination) -> None:
        step = exam.graph.step_of.get(self.op)
        if step and (source := step.source) and source.is_buffer and source not in exam.graph.views:
            exam.expose(source)  # some view of the view may reach its gaps
            for axis in range(len(source.memref.shape)) if source.request else self.needed_sizes(exam):
                exam.need(self.op, [(source, axis)])

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        """A view of any view is a view of the same base."""
        if self.op not in exam.graph.step_of:
            super().demand(exam, use, view)

    # The rewrite

    def goes(self, out: Conversion) -> bool:
        """A plain result is made anew once its source has gone."""
        graph = out.graph
        is_made_anew = not self.after.is_laid_out and out.goes(graph.node_of(self.source.use))
        return self.op in graph.step_of and (is_made_anew or out.goes(graph.node_at(self.result)))

    def made(self, out: Conversion) -> Resolved:
        node = out.graph.node_at(self.result)
        return (
            out.views.resolve(node)
            if node and out.goes(node)
            else out.views.resolve.apply(out.graph.step_of[self.op], None)
        )

    def same_value(self, out: Conversion) -> Value | None:
        """The value that a plain result simply is, if there is one."""
        if out.goes(out.graph.node_at(self.result)) or not (self.after.ranked and self.goes(out)):
            return None
        view = self.made(out).view
        value = (
            out.views.value_of(view.base) if view.is_base and view.base.shape == self.after.shape else None
        )
        return value if value and "#" not in value.name else None

    def prepare(self, out: Conversion) -> None:
        if self.op.results and (value := self.same_value(out)):
            out.rename(self.op.results[0], value)

    def rewrite(self, out: Conversion) -> None:
        if not self.goes(out):
            return
        if out.goes(out.graph.node_at(self.result)) or self.same_value(out):
            out.delete(self.op)
            return
        code, made = out.before(self.op), self.made(out)
        written = len(code.lines)
        if None in self.after.shape[1:] and not made.view.spells_identity:
            plain = out.views.with_strides(made, self.after, code)
        else:
            plain = out.views.plain(made, self.after.shape, code)
        if len(code.lines) == written or code.lines[-1].result != plain.name or made.view.base.of:
            code.convert("memref.cast", plain, Operand("plain", self.after.text))
        self.become_last_written(out)

    def become_last_written(self, out: Conversion) -> None:
        own = _OWN_ATTRIBUTES | {self.attributes.segments_name}
        out.become_last_written(self.op, self.end, self.attributes.spell(own))


@dataclass(eq=False)
class Reshape(ViewMaker):
    groups: Sequence[Sequence[int]]
    sizes: Sequence[Mixed | None] = ()

    def recipe(self) -> Recipe:
        return Recipe(self.compose, [self.sizes], self.groups)


class Transpose(Reshape):
    @staticmethod
    def compose(making: Making) -> View:
        return views.permuted(making.view, making.step.groups[0])


class Expand(Reshape):
    @staticmethod
    def compose(making: Making) -> View:
        return views.expanded(making.view, making.step.groups, making.given[0], Flattening(making.step.at))


class Collapse(Reshape):
    @staticmethod
    def compose(making: Making) -> View:
        step = making.step
        assert step.source and step.source.memref.strides
        typed = step.source.memref.shape, step.source.memref.strides.strides
        return views.collapsed(
            making.view, step.groups, typed, Flattening(step.at), partial(making.computed, "if unit")
        )


@dataclass(eq=False)
class StaticReshape(ViewMaker):
    """`memref.reshape` to a static type, which says all that its `shape` operand holds."""

    shape: Typed

    @staticmethod
    def compose(making: Making) -> View:
        base, origin = making.view.base.reached, Flattening(making.step.at)
        sizes = tuple(number(size or 0) for size in making.step.result.shape)
        strides = views.packed_strides(sizes)
        flat = views.flattened(views.whole(base), origin).base
        return views.reinterpreted(base, views.ZERO, strides, sizes, origin) or views.strided(
            flat, views.ZERO, strides, sizes
        )

    def connect(self, graph: GraphBuilder) -> None:
        super().connect(graph)
        graph.operand(self.shape)

    def examine(self, exam: Examination) -> None:
        super().examine(exam)
        exam.keep_order(exam.graph.node_of(self.shape.use), self.op)

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        if use is self.shape.use:
            Role.demand(self, exam, use, view)
