"""Copies and fills. Each stays as it is where that is equivalent, or else becomes linalg or loops."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from .. import facts
from ..editing import tiles
from ..editing.conversion import Conversion
from ..editing.loop_nest import LoopNest
from ..editing.op_builder import clash_among
from ..editing.operands import Operand
from ..editing.patch import is_from_2020
from ..groups.builder import GraphBuilder
from ..groups.graph import Graph
from ..groups.nodes import Node
from ..layout.affine import AffineMap, dimensions
from ..layout.shape import are_compatible
from ..layout.tiling import fast_order, tile
from ..syntax.attributes import Attributes, Unreadable
from ..syntax.ir import Use, Value
from ..syntax.lists import Typed
from ..syntax.types import Memref
from .memory import memref_of
from .role import Examination, Role


@dataclass(eq=False)
class Bulk(Role):
    """Writes every element of its last buffer: from the first buffer, or from `filler`."""

    known_as: ClassVar = "described"
    buffers: Sequence[Typed]
    filler: Typed | None
    attributes: Attributes
    end: int
    own_attributes: frozenset[str] = frozenset()  # which a loop does not inherit

    def __post_init__(self) -> None:
        self.memrefs = [memref_of(buffer.ref) for buffer in self.buffers]
        first, last = self.memrefs[0], self.memrefs[-1]
        if not (first.ranked and last.ranked and are_compatible(first.shape, last.shape)):
            raise Unreadable("its buffers are unranked or differ in shape")
        element = self.filler.ref.type if self.filler else first.element
        if element.key != last.element.key:
            raise Unreadable("it converts its elements")
        if self.filler and self.filler.ref.type.has_layout:
            raise Unreadable("it fills a buffer with buffers")

    def only_reads(self, use: Use) -> bool:
        return use is not self.buffers[-1].use

    def sharpened(self, types: Mapping[Value, Memref]) -> Sequence[Typed]:
        values = [buffer.use.value for buffer in self.buffers]
        shapes = [
            types.get(value, old).shape for value, old in zip(values, self.memrefs, strict=True) if value
        ]
        return self.buffers if are_compatible(shapes[0], shapes[-1]) else ()

    def connect(self, graph: GraphBuilder) -> None:
        nodes = [graph.operand(buffer) for buffer in self.buffers]
        if nodes[0] and nodes[-1]:
            graph.merge_parts(nodes[0], nodes[-1])

    def _same_map(self, graph: Graph, nodes: Sequence[Node | None]) -> list[Node] | None:
        """If one op on the new shapes may do, the buffers that must not be exposed for it to be right."""
        forms = [graph.form(node) for node in nodes]
        source, target = forms[0], forms[-1]
        if not (source and target and source.map == target.map):
            return None
        # An empty view from elsewhere need have no memory behind it, and gaps may be a neighbour's.
        doubts = ((nodes[0], source.stays_empty), (nodes[-1], target.is_gap_free))
        return [node for node, is_sure in doubts if node and not is_sure]

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        """Loops reach any view."""

    def examine(self, exam: Examination) -> None:
        graph = exam.graph
        nodes = [
            node
            for buffer in self.buffers
            if (node := graph.node_at(buffer.ref)) and (node in graph.views or node.form)
        ]
        doubtful = None
        if len(nodes) == len(self.buffers):  # otherwise the buffer that stays as it is knows the sizes
            doubtful = self._same_map(graph, nodes)
            for axis in range(0 if doubtful == [] else len(self.memrefs[0].shape)):
                exam.need(self.op, [(node, axis) for node in nodes], if_exposed=doubtful or ())
        inherited = self.attributes.entries.keys() - self.own_attributes
        if clash := clash_among(inherited, "loop" if self.memrefs[0].shape else "store"):
            moving = [node for node in nodes if not graph.keeps_indices(node)]
            if doubtful == []:
                exam.join(moving)  # one without the other would need a loop
            for node in () if doubtful == [] else moving:
                exam.note(node, facts.AttributeClash(self.op.name), self.op, clash)

    def stays_one_op(self, out: Conversion) -> bool:
        """Whether new types are all that it needs, and if so give it the bases of its views."""
        nodes = [out.graph.node_at(buffer.ref) for buffer in self.buffers]
        going = [node for node in nodes if node and out.goes(node)]
        doubtful = self._same_map(out.graph, nodes) if going == nodes else None
        if doubtful is not None and not any(out.fate(node).is_exposed for node in doubtful):
            return True
        views = [out.view(buffer.use) for buffer in self.buffers]
        if any(
            not view.view.is_base if view else out.moves(node)
            for view, node in zip(views, nodes, strict=True)
        ):
            return False
        shapes = [
            view.view.base.shape if view else memref.shape
            for view, memref in zip(views, self.memrefs, strict=True)
        ]
        if not are_compatible(shapes[0], shapes[-1]):
            return False
        for buffer, view in zip(self.buffers, views, strict=True):
            if view:
                out.retarget(buffer, out.views.base(view.symbols, view.view.base, out.before(self.op)))
        return True

    def rewrite(self, out: Conversion) -> None:
        if not (self.stays_one_op(out) or self._become_linalg(out)):
            self.become_loops(out)

    def _become_linalg(self, out: Conversion) -> bool:
        """A copy between layouts, as one `linalg.generic` whose maps are permutations."""
        rank, element = len(self.memrefs[0].shape), self.memrefs[0].element
        views = [view for buffer in self.buffers if (view := out.view(buffer.use))]
        if not all(view.view.is_whole for view in views):
            return False
        target = out.graph.form(out.graph.node_at(self.buffers[-1].ref))
        if (
            is_from_2020(self.op)
            or isinstance(element, Memref)
            or (target and not target.is_one_to_one)
            or clash_among(self.attributes.entries.keys(), "linalg")
        ):
            return False
        maps = [AffineMap.identity(rank)] * 2
        shapes = [
            shape for buffer in self.buffers if (shape := tiles.placed_after(out, buffer, maps[0].results))
        ]
        found = tile(tuple(shapes), tiles.loop_sizes(self.buffers, maps), False) if len(shapes) == 2 else None
        if found is None:
            return False
        found = fast_order(found, 1, frozenset())
        operands = tiles.tiled_operands(out, self.op, self.buffers, shapes, found)
        code = out.before(self.op)
        elements = [Operand(code.fresh(name), element.text) for name in ("in", "out")]
        tiles.write_generic(
            code, found, set(), operands, elements, lambda _, one: one[0], self.attributes.spell()
        )
        out.become_last_written(self.op, self.end, "")
        return True

    def become_loops(self, out: Conversion) -> None:
        code, logical = out.before(self.op), dimensions(len(self.memrefs[0].shape))
        sizes = [
            out.common_size([(buffer, axis) for buffer in self.buffers], code) for axis in range(len(logical))
        ]
        nest = LoopNest(out, self.op, code, sizes, [(buffer, logical) for buffer in self.buffers])
        with nest.opened():
            if self.filler:
                value = out.operand(self.filler)
            else:
                inner = (node := out.graph.node_at(self.buffers[0].ref)) and node.parts[0]
                value = nest.load(
                    0, Operand("element", out.type_of(inner) if inner else self.memrefs[0].element.text)
                )
            nest.store(-1, value)
        out.become_last_written(self.op, self.end, self.attributes.spell(self.own_attributes))
