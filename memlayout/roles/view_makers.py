"""Under `--remove-views`, the ops that make a view. Its uses go to the base, so most of them disappear."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from .. import facts, traits
from ..editing.conversion import Conversion
from ..editing.loop_nest import LoopNest
from ..editing.operands import Operand, indices
from ..groups.builder import GraphBuilder
from ..groups.nodes import Node
from ..groups.view_nodes import is_strided
from ..groups.views import (
    Index,
    Item,
    Resolved,
    SourceSize,
    Step,
    StepKind,
    TextBuffer,
    Validity,
)
from ..layout.affine import dimensions
from ..program.program import Description, Mixed, Program
from ..program.validity import must_stay_a_symbol
from ..syntax.attributes import Attributes
from ..syntax.ir import Use, Value
from ..syntax.lists import Typed, TypeRef
from .memory import Allocation, memref_of
from .metadata import looked_through
from .queries import ShapeQuery
from .role import Examination, Role

_OF_VIEW_MAKERS = frozenset(
    {
        "static_offsets",
        "static_sizes",
        "static_strides",
        "static_output_shape",
        "reassociation",
        "permutation",
    }
    | {"operandSegmentSizes", "operand_segment_sizes"}
)


@dataclass(eq=False)
class ViewMaker(Role):
    known_as: ClassVar = "described"
    kind: StepKind
    source: Typed | None
    result: TypeRef
    attributes: Attributes
    end: int
    ordinary: Description | None = None  # its role without the flag
    lists: Sequence[Sequence[Mixed | None]] = ()
    groups: Sequence[Sequence[int]] = ()

    def size(self, axis: int) -> Mixed | Typed | None:
        return self.ordinary.size(axis) if self.ordinary else None

    def connect(self, graph: GraphBuilder) -> None:
        op, program, memref = self.op, graph.program, memref_of(self.result)
        own = graph.operand(self.source) if self.source else None
        node = graph.result(op, memref, self.result)
        source = (
            self.kind == "reinterpret" and self.source and looked_through(program, self.source)
        ) or self.source
        named = [*op.uses, *([source.use] if source else [])]
        if hidden := next((use for use in named if use.value in program.module.shadowed), None):
            for one in (own, node):  # its operands would be named again at the view's uses
                graph.note(
                    one,
                    facts.Misread(op.name),
                    op,
                    f"a region above it defines another {hidden.name}, so rename one of them",
                )
            return
        origin = self._origin(graph, source) if source else None
        if self.kind == "reinterpret":
            graph.expose(own or (origin if isinstance(origin, Node) else None))
        if memref.ranked:
            lists = [[self._item(graph, item) for item in items] for items in self.lists]
            is_top_level = all(value.is_top_level for value in op.results)
            graph.steps[op] = Step(self.kind, op.start, is_top_level, origin, memref, lists, self.groups)
        if node:
            graph.made[node] = op
        elif must_stay_a_symbol(program, op):
            graph.note(
                own,
                facts.Misread(op.name),
                op,
                "an affine op in a loop needs a size of its result as a symbol",
            )

    def _origin(self, graph: GraphBuilder, source: Typed) -> Node | TextBuffer:
        use, value = source.use, source.use.value
        assert value
        if (node := graph.value_node(value, source.ref.type, use)) and is_strided(node):
            return node
        graph.step_uses[use.start] = use
        is_allocation = traits.ALLOCATES in value.op.traits and value in value.op.results
        return TextBuffer(use.start, memref_of(source.ref), is_allocation, value.is_top_level)

    def _item(self, graph: GraphBuilder, item: Mixed | None) -> Item:
        program = graph.program
        if item is None or (constant := program.constant(item)) is not None:
            return None if item is None else constant
        assert isinstance(item, Use) and item.value
        if (axis := self._asked_of_source(program, item)) is not None:
            return SourceSize(axis)
        first = item.value.uses[0]  # one value is one symbol, whichever use names it
        graph.step_uses[first.start] = first
        is_index = program.is_affine_index(item)
        producer = item.value.op.start if item.value in item.value.op.results else None
        return Index(first.start, producer), Validity.SYMBOL if item.value.is_top_level else Validity(
            is_index
        )

    def _asked_of_source(self, program: Program, item: Use) -> int | None:
        """The axis, if the operand is a `memref.dim` of the op's own source."""
        query = program.definer(item.value) if item.value and self.kind in ("slice", "expand") else None
        if not (
            isinstance(query, ShapeQuery) and self.source and query.buffer.use.value is self.source.use.value
        ):
            return None
        axis = None if query.axis is None else program.constant(query.axis)
        return axis if axis is not None and 0 <= axis < len(query.memref.shape) else None

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        """A view of any view is a view of the same base."""

    def examine(self, exam: Examination) -> None:
        node = self.source and exam.graph.node_of(self.source.use)
        if node and not memref_of(self.result).ranked:
            exam.demand(
                node, self.op, "whole", "code behind a cast to an unranked type reads the strides at run time"
            )
            for axis in range(len(node.memref.shape)):
                exam.need(self.op, [(node, axis)])

    # The rewrite

    def _goes(self, out: Conversion) -> bool:
        """A plain result is made anew once its source has gone."""
        node = out.graph.node_at(self.result) if self.result.type.is_laid_out else None
        return out.goes(node or (out.graph.node_of(self.source.use) if self.source else None))

    def _made(self, out: Conversion) -> Resolved:
        node = out.graph.node_at(self.result) if self.result.type.is_laid_out else None
        return out.views.resolve(node) if node else out.views.resolve.apply(out.graph.step_of[self.op], None)

    def _same_value(self, out: Conversion) -> Value | None:
        """The value that a plain result simply is, if there is one."""
        step = out.graph.step_of.get(self.op)
        if (
            not step
            or step.makes_base
            or step.result.is_laid_out
            or self.kind == "reinterpret"
            or not self._goes(out)
        ):
            return None
        view = self._made(out).view
        value = (
            out.views.value_of(view.base) if view.is_whole and view.base.shape == step.result.shape else None
        )
        return value if value and "#" not in value.name else None

    def prepare(self, out: Conversion) -> None:
        if self.op.results and (value := self._same_value(out)):
            out.rename(self.op.results[0], value)

    def rewrite(self, out: Conversion) -> None:
        if not self._goes(out):
            return
        memref, code = memref_of(self.result), out.before(self.op)
        if self.kind == "allocate":
            self._allocate(out)
        elif self.kind == "clone":
            self._clone(out)
        elif not memref.ranked:
            view = self.source and out.strided(self.source.use)
            assert self.source and view
            shape = view.view.base.shape if view.view.is_whole else memref_of(self.source.ref).shape
            out.retarget(self.source, out.views.plain(view, shape, code), touches_elements=True)
        elif self.kind == "move" or (
            self.kind == "hint" and self._made(out).view.base.origin is out.graph.node_at(self.result)
        ):
            self._rebase(out)
        elif memref.is_laid_out or self._same_value(out):
            out.delete(self.op)
        elif self.kind == "reinterpret":
            assert self.source
            if view := out.view(self.source.use):
                out.retarget(self.source, out.views.memory(view, code)[0])
        else:
            self._become_plain(out)

    def _become_plain(self, out: Conversion) -> None:
        code, memref = out.before(self.op), memref_of(self.result)
        written = len(code.lines)
        plain = out.views.plain(self._made(out), memref.shape, code)
        if len(code.lines) == written or code.lines[-1].result != plain.name or self._made(out).view.base.of:
            code.convert("memref.cast", plain, Operand("plain", memref.text))
        out.become_last_written(self.op, self.end, self.attributes.spell(_OF_VIEW_MAKERS))

    def _source_view(self, out: Conversion) -> Resolved:
        source = out.graph.step_of[self.op].source
        assert source
        return out.views.resolve(source)

    def _rebase(self, out: Conversion) -> None:
        """The op works on the base, and its result is the new one."""
        assert self.source
        view = self._source_view(out)
        out.retarget(self.source, out.views.base(view.symbols, view.view.base, out.before(self.op)))
        out.respell(self.result[1:], memref_of(self.result).plain(view.view.base.shape).text)

    def _allocate(self, out: Conversion) -> None:
        assert isinstance(self.ordinary, Allocation)
        view = self._made(out)
        base = view.view.base
        sizes = (
            [out.views.size(view, base.sizes[0], out.before(self.op), "length")] if None in base.shape else []
        )
        self.ordinary.set_operands(out, list(map(out.before(self.op).value, sizes)), [])
        out.respell(self.result[1:], memref_of(self.result).plain(base.shape).text)

    def _clone(self, out: Conversion) -> None:
        """A clone of a window holds only the window, as LLVM lowers it."""
        assert self.source
        view, code = self._source_view(out), out.before(self.op)
        plain = memref_of(self.result).plain(memref_of(self.result).shape)
        if view.view.spells_identity:
            out.retarget(self.source, out.views.plain(view, plain.shape, code), touches_elements=True)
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
