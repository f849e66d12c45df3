"""Copies and fills. Each stays one op only where that is equivalent, and is otherwise a loop nest."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import ClassVar

from .. import facts
from ..editing.conversion import Conversion
from ..editing.op_builder import Size, Terms, clash_among
from ..groups.builder import GraphBuilder
from ..groups.nodes import Node
from ..groups.sizes import Need
from ..layout.shape import are_compatible
from ..syntax.attributes import Attributes, Unreadable
from ..syntax.ir import Use, Value
from ..syntax.lists import Typed
from ..syntax.types import Memref
from .memory import memref_of
from .role import Role


@dataclass(eq=False)
class Bulk(Role):
    """Writes every element of its last buffer: from the first buffer, or from `filler`."""

    trait: ClassVar = "described"
    buffers: Sequence[Typed]
    filler: Typed | None
    attributes: Attributes
    end: int
    own_attributes: frozenset[str] = frozenset()  # which a loop does not inherit
    is_whole: bool = field(default=False, init=False)  # one op on the new shapes does the same
    needs: dict[int, Need] = field(default_factory=dict, init=False)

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

    def observe(self, seen: GraphBuilder) -> None:
        nodes = [seen.operand(buffer) for buffer in self.buffers]
        if nodes[0] and nodes[-1]:
            nodes[0].unify_parts(nodes[-1])

    def _nodes(self, seen: GraphBuilder) -> list[Node | None]:
        return [seen.node_at(buffer.ref) for buffer in self.buffers]

    def conclude(self, seen: GraphBuilder) -> None:
        nodes = [node for node in self._nodes(seen) if node and node.base.form]
        if len(nodes) == len(self.buffers):  # otherwise the buffer that stays as it is knows the sizes
            maps = {node.form.map if node.form else None for node in nodes}
            self.is_whole = len(maps) == 1 and seen.may_read_gaps(nodes[0]) and seen.may_write_gaps(nodes[-1])
            for axis in range(0 if self.is_whole else len(self.memrefs[0].shape)):
                self.needs[axis] = seen.sizes.need(self.op, nodes, axis)
        inherited = self.attributes.entries.keys() - self.own_attributes
        if clash := clash_among(inherited, "loop" if self.memrefs[0].shape else "store"):
            for node in (node for node in nodes if not node.keeps_indices):
                if self.is_whole:
                    node.join_group(nodes[0])  # one without the other would need a loop
                else:
                    seen.note(node, facts.Misread(self.op.name), self.op, clash)

    def rewrite(self, out: Conversion) -> None:
        nodes = self._nodes(out.seen)
        going = [node for node in nodes if node and out.goes(node)]
        if not any(map(out.moves, going)) or (self.is_whole and going == nodes):
            return
        code = out.before(self.op)
        sizes = [self._size(out, nodes, axis) for axis in range(len(self.memrefs[0].shape))]
        # A run-time size, or a view's offset, need not be a valid affine operand.
        is_static = all(isinstance(size, int) for size in sizes)
        is_affine = is_static and all(node.view.is_affine for node in going if node.view)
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

    def _size(self, out: Conversion, nodes: Sequence[Node | None], axis: int) -> Size:
        for memref in self.memrefs:
            if (static := memref.shape[axis]) is not None:
                return static
        for buffer, node in zip(self.buffers, nodes, strict=True):
            if not out.goes(node):
                return out.size_of(buffer, axis, out.before(self.op))
        return out.size(self.needs[axis].chosen, axis, out.before(self.op))
