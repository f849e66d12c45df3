"""`memref.reinterpret_cast`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

from .. import facts
from ..editing.conversion import Conversion
from ..goals import Goals
from ..groups.builder import GraphBuilder, Recipe
from ..groups.nodes import Node
from ..groups.views import Demand, Flattening, Making
from ..layout import views
from ..layout.affine import number
from ..layout.shape import Strided, are_compatible, as_strided, element_count, row_major_strides
from ..layout.views import View
from ..program.program import Mixed, Program
from ..syntax.attributes import Unreadable
from ..syntax.ir import Use, Value
from ..syntax.lists import Typed
from ..syntax.types import Memref
from .memory import folded_size, memref_of, static_part
from .metadata import looked_through
from .role import Examination, Folding
from .subview import Slice


class Reinterpretation(Slice):
    """Counts from the start of the source's memory, which normalizing the source does not move."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.after.layout is None:
            return
        typed = as_strided(self.after.layout, self.after.shape)
        given = static_part([*self.offsets, *self.strides])
        if (
            not typed
            or len(self.sizes) != len(self.after.shape)
            or len(self.offsets) != 1
            or not are_compatible(given, (typed.offset, *typed.strides))
        ):
            raise Unreadable("its offset and strides are not those of its result's layout")

    def size(self, axis: int) -> Mixed | None:
        return self.sizes[axis] if axis < len(self.sizes) else None

    def fold(self, program: Program, types: Mapping[Value, Memref]) -> Folding | None:
        after, typed = self.after, self.after.strides
        offsets, sizes = (
            [folded_size(program, item) for item in items] for items in (self.offsets, self.sizes)
        )
        lists = offsets, sizes, [program.constant(stride) or stride for stride in self.strides]
        if lists == (self.offsets, self.sizes, self.strides) or not typed or len(offsets) != 1:
            return None
        (offset,), shape, strides = map(static_part, lists)
        if not are_compatible((offset, *shape, *strides), (typed.offset, *after.shape, *typed.strides)):
            return None
        layout = Strided(strides, offset)
        if after.layout is None and layout != Strided(row_major_strides(shape), 0):
            return None  # it would gain a layout
        new = after.reshaped(shape, None if after.layout is None or layout == typed else layout)
        return Folding(self.result, new, lambda patch: self.set_lists(patch, self.before, lists))

    @staticmethod
    def compose(making: Making, is_trusted: bool = False) -> View:
        (offset,), sizes, strides = making.lists
        base = making.view.base.root
        is_known = isinstance(base.origin, Node) and base.origin.memref.strides
        inside = is_known and views.reinterpreted(base, offset, strides, sizes, Flattening(making.step.at))
        if is_known and not inside and is_trusted and views.reach(offset, strides, sizes) is None:
            return views.strided(
                views.flattened(views.whole(base), Flattening(making.step.at)).base, offset, strides, sizes
            )
        return inside or making.holding(offset, strides, sizes, base)

    def recipe(self) -> Recipe:
        typed = self.after.strides
        assert typed
        pairs = (self.offsets, [typed.offset]), (self.sizes, self.after.shape), (self.strides, typed.strides)
        lists = [[a if b is None else b for a, b in zip(*pair, strict=True)] for pair in pairs]
        return Recipe(self.compose, lists)

    def recipe_in(self, graph: GraphBuilder) -> Recipe:
        recipe = self.recipe()
        return (
            recipe._replace(compose=partial(self.compose, is_trusted=True))
            if self._is_trusted(graph.program, graph.goals)
            else recipe
        )

    def _is_trusted(self, program: Program, goals: Goals) -> bool:
        """`--expand-strided-metadata` spells a subview so. A target takes it to stay inside its buffer.

        A buffer that is too short for even the view's static part only stands for a pointer.
        """
        length = element_count(memref_of(looked_through(program, self.source).ref).shape)
        pairs = zip(static_part(self.sizes), static_part(self.strides), strict=False)
        least = 1 + sum((size - 1) * abs(stride) for size, stride in pairs if size and stride)
        return bool(goals.refused) and length is not None and length > 1 and least <= length

    def is_view(self, graph: GraphBuilder, source: Node | None) -> bool:
        if not (graph.removes_views and self.after.has_layout and not self.before.element.has_layout):
            return False
        if not len(self.sizes) == len(self.strides) == len(self.after.shape) or len(self.offsets) != 1:
            return False
        numbers = [
            tuple(number(one) for one in items if isinstance(one, int)) for items in self.recipe().lists
        ]
        is_static = sum(map(len, numbers)) == 1 + 2 * len(self.sizes)
        span = views.reach(numbers[0][0], numbers[2], numbers[1]) if is_static else None
        return not (span and span[0] < 0)  # or it reaches before the start of its memory

    def viewed(self, graph: GraphBuilder) -> Typed:
        return looked_through(graph.program, self.source)

    def needed_sizes(self, exam: Examination) -> Sequence[int]:
        return ()

    def connect_buffers(self, graph: GraphBuilder, source: Node | None, result: Node | None) -> None:
        graph.expose(source)
        graph.expose(result)
        if result and result.type.is_tracked:
            graph.note(result, facts.Unsupported(self.op.name), self.op, "it reaches outside its source")
        elif result:
            graph.sizes[result] = self.sizes

    def examine(self, exam: Examination) -> None:
        super().examine(exam)
        graph = exam.graph
        source, result = graph.node_of(self.source.use), graph.node_at(self.result)
        if result and self.op in graph.step_of and self._is_trusted(exam.program, Goals.of(exam.config)):
            exam.demands.append(
                Demand(result, graph.places(self.op), "allocated", "", facts.TakenAsInside(self.op.name))
            )
        if self.op not in graph.step_of:
            exam.keep_order(source, self.op)
        elif result and result.type.is_tracked and not Goals.of(exam.config).flattens(len(self.sizes)):
            exam.demand(result, self.op, "inside", "it may reach past the end of its source")

    def same_value(self, out: Conversion) -> None:
        return None

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        """The base has the memory of any view."""

    def rewrite(self, out: Conversion) -> None:
        node, code = out.graph.node_at(self.result), out.before(self.op)
        if self.op in out.graph.step_of and (out.goes(node) or self.after.is_laid_out):
            super().rewrite(out)
            return
        if view := out.view(self.source.use):
            out.retarget(self.source, out.views.memory(view, code)[0])
        if node and node.form and out.moves(node):
            extents = out.extents(self.op, node.form, [out.mixed(size) for size in self.sizes])
            code.reinterpret(out.operand(self.source), extents, [1], out.type_of(node))
            self.become_last_written(out)
