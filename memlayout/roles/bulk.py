"""Copies and fills. Each stays one op only where that is equivalent, and is otherwise a loop nest."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import ClassVar

from .. import facts
from ..editing.conversion import Conversion
from ..editing.op_builder import Terms, clash_among
from ..groups.builder import GraphBuilder
from ..groups.graph import Graph
from ..groups.nodes import Node
from ..layout.shape import are_compatible
from ..syntax.attributes import Attributes, Unreadable
from ..syntax.ir import Use, Value
from ..syntax.lists import Typed
from ..syntax.types import Memref
from .memory import memref_of
from .role import Examination, Role


@dataclass(eq=False)
class Bulk(Role):
    """Writes every element of its last buffer: from the first buffer, or from `filler`."""

    trait: ClassVar = "described"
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
        if (self.filler.ref.type if self.filler else first.element).key != last.element.key:
            raise Unreadable("it converts its elements")
        if self.filler and self.filler.ref.type.has_layout:
            raise Unreadable("it fills a buffer with buffers")

    def takes_view(self, use: Use, affine_offsets: bool) -> bool:
        return True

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

    def examine(self, exam: Examination) -> None:
        graph = exam.graph
        nodes = [
            node for buffer in self.buffers if (node := graph.node_at(buffer.ref)) and graph.base(node).form
        ]
        doubtful = None
        if len(nodes) == len(self.buffers):  # otherwise the buffer that stays as it is knows the sizes
            doubtful = self._same_map(graph, nodes)
            for axis in range(0 if doubtful == [] else len(self.memrefs[0].shape)):
                exam.need(self.op, nodes, axis, if_exposed=doubtful or ())
        inherited = self.attributes.entries.keys() - self.own_attributes
        if clash := clash_among(inherited, "loop" if self.memrefs[0].shape else "store"):
            moving = [node for node in nodes if not graph.keeps_indices(node)]
            if doubtful == []:
                exam.join(moving)  # one without the other would need a loop
            for node in () if doubtful == [] else moving:
                exam.note(node, facts.Misread(self.op.name), self.op, clash)

    def rewrite(self, out: Conversion) -> None:
        nodes = [out.graph.node_at(buffer.ref) for buffer in self.buffers]
        going = [node for node in nodes if node and out.goes(node)]
        doubtful = self._same_map(out.graph, nodes) if going == nodes else None
        is_whole = doubtful is not None and not any(out.fate(node).is_exposed for node in doubtful)
        if is_whole or not any(map(out.moves, going)):
            return
        code = out.before(self.op)
        axes = range(len(self.memrefs[0].shape))
        sizes = [out.common_size([(buffer, axis) for buffer in self.buffers], code) for axis in axes]
        # A run-time size, or a view's offset, need not be a valid affine operand.
        is_static = all(isinstance(size, int) for size in sizes)
        is_affine = is_static and all(view.is_affine for view in map(out.graph.folded.get, going) if view)
        with ExitStack() as loops:
            terms = Terms()
            logical = [terms.of(loops.enter_context(code.loop(size, is_static))) for size in sizes]
            if self.filler:
                value = out.operand(self.filler)
            else:
                inner = nodes[0] and nodes[0].parts[0]
                element = out.type_of(inner) if inner else self.memrefs[0].element.text
                value = code.load(
                    *out.locate(self.buffers[0], logical, terms, self.op), terms, is_affine, element
                )
            code.store(*out.locate(self.buffers[-1], logical, terms, self.op), terms, is_affine, value)
        out.become_last_written(self.op, self.end, self.attributes.spell(self.own_attributes))
