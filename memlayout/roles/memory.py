"""Ops that make a buffer or free it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import ClassVar

from .. import facts, limits
from ..editing.conversion import Conversion
from ..editing.operands import Operand, indices
from ..editing.patch import Patch
from ..errors import SourceError
from ..groups.builder import GraphBuilder, Recipe
from ..groups.nodes import Node
from ..groups.views import Making
from ..layout import views
from ..layout.shape import Shape, symbolic_strides
from ..layout.views import Base, View
from ..program.program import Mixed, Program
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Generic
from ..syntax.ir import Use, Value
from ..syntax.lexical import Span
from ..syntax.lists import Typed, TypeRef
from ..syntax.types import Memref
from .role import Examination, Folding, Role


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
        return Folding(self.ref, new, lambda patch: self.set_sizes(patch, [patch.name(use) for use in left]))

    def set_sizes(self, patch: Patch, names: Sequence[str]) -> None:
        raise NotImplementedError


@dataclass(eq=False)
class Allocation(Sized):
    known_as: ClassVar = "described"
    symbols: Sequence[Use] = ()
    symbols_span: Span = (0, 0)  # a custom op's `[%s]`

    @staticmethod
    def compose(making: Making) -> View:
        """The symbols of its layout are an offset and strides."""
        (sizes, symbols), layout = making.lists, making.step.result.layout
        assert layout
        bound = symbolic_strides(layout, len(sizes)) or ()
        offset, *strides = (item.substitute(lambda var: symbols[var.position]) for item in bound)
        return making.holding(offset, tuple(strides), sizes, None)

    @staticmethod
    def compose_flat(making: Making) -> View:
        """No map of one result has run-time strides, so such a buffer is a view of its own memory."""
        [sizes], node = making.lists, making.node
        if node and node.assigned:  # a request comes first
            return views.whole(
                Base(node, node.memref.shape, sizes, True, layout=node.assigned.map, is_sealed=True)
            )
        length = views.product(sizes)
        length = views.ZERO if length.is_constant and length.constant < 0 else length
        base = Base(node, views.static([length]), (length,), True, is_sealed=True)
        return views.strided(base, views.ZERO, views.packed_strides(sizes), sizes)

    def result_node(self, graph: GraphBuilder) -> Node | None:
        return graph.result(self.op, self.memref, self.ref)

    def connect(self, graph: GraphBuilder) -> None:
        node, memref = self.result_node(graph), self.memref
        bound = memref.layout and memref.is_strided and symbolic_strides(memref.layout, len(memref.shape))
        symbols = [var.position for item in bound or () for var in item.variables()]
        if graph.removes_views and symbols and max(symbols) < len(self.symbols):
            graph.view(self.op, None, self.ref, Recipe(self.compose, (self.sizes, self.symbols), (), True))
        elif memref.is_tracked and None in memref.shape[1:] and graph.goals.flattens(len(memref.shape)):
            graph.view(self.op, None, self.ref, Recipe(self.compose_flat, [self.sizes], (), True, True))
        elif node:
            graph.sizes[node] = self.sizes
            graph.note(node, facts.Holds("allocation"), self.op)

    def rewrite(self, out: Conversion) -> None:
        if not ((node := out.graph.node_at(self.ref)) and out.goes(node)):
            return
        if node in out.graph.views and not node.request:
            view, code = out.views.resolve(node), out.before(self.op)
            base = view.view.base
            sizes = [out.views.size(view, size, code, "length") for size in base.sizes if size.terms]
            self.set_operands(out, list(map(code.value, sizes)), [])
            out.respell(self.ref[1:], self.memref.plain(base.shape).text)
        elif node.form and (self.dynamic_sizes or self.symbols):
            extents = out.extents(self.op, node.form, [out.mixed(size) for size in self.sizes])
            self.set_operands(out, [extent for extent in extents if isinstance(extent, str)], [])

    def set_sizes(self, patch: Patch, names: Sequence[str]) -> None:
        self.set_operands(patch, names, [patch.name(symbol) for symbol in self.symbols])

    def set_operands(self, patch: Patch, sizes: Sequence[str], symbols: Sequence[str]) -> None:
        if self.generic:
            attributes = self.generic.attributes
            patch.set_operands(self.generic, indices([*sizes, *symbols]))
            patch.set_attributes(attributes, attributes.resized_segments([len(sizes), len(symbols)]))
            return
        patch.replace(self.sizes_span, ", ".join(sizes))
        if self.symbols and not symbols:
            patch.replace(self.symbols_span, "")


@dataclass(eq=False)
class ByteView(Sized):
    """`memref.view`. Neither side may have a layout, so it matters only to shape folding."""

    def set_sizes(self, patch: Patch, names: Sequence[str]) -> None:
        if self.generic:
            kept = [Operand(patch.name(use), ref.type.text) for use, ref in map(self.generic.typed, (0, 1))]
            patch.set_operands(self.generic, kept + indices(names))
        else:
            patch.replace(self.sizes_span, ", ".join(names))


@dataclass(eq=False)
class WholeUse(Role):
    """Takes a buffer and cares about neither its shape nor its elements."""

    known_as: ClassVar = "described"
    buffer: Typed

    def connect(self, graph: GraphBuilder) -> None:
        graph.operand(self.buffer)

    def sharpened(self, types: Mapping[Value, Memref]) -> Sequence[Typed]:
        return [self.buffer]

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        """The base answers for any view."""

    def rewrite(self, out: Conversion) -> None:
        if view := out.view(self.buffer.use):
            out.retarget(self.buffer, out.views.memory(view, out.before(self.op))[0])
