"""Globals and their readers. An initializer is in logical order, so its values move with the layout."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple

from .. import facts, limits
from ..editing.conversion import Conversion
from ..errors import SourceError
from ..groups.builder import GraphBuilder
from ..groups.nodes import Node
from ..layout.affine import number
from ..layout.shape import Form, element_count, linear, row_major_strides
from ..syntax import dense
from ..syntax.ir import SymbolRef
from ..syntax.lexical import Span
from ..syntax.lists import TypeRef
from ..syntax.types import spell_shape
from .role import Examination, Role

_BATCH = 1 << 14


class _Initializer(NamedTuple):
    form: Literal["elements", "opaque", "colliding", "oversized"]
    detail: str = ""
    literal: dense.Listed | dense.Hex | None = None  # None if its text can stay


@dataclass(eq=False)
class Global(Role):
    known_as: ClassVar = "described"
    ref: TypeRef
    is_defined: bool
    initializer: Span | None = None  # None if there are no values
    attribute: Span | None = None  # a generic op's initializer with its type, or an alias of them
    is_private: bool = field(default=False, kw_only=True)

    @property
    def is_declaration(self) -> bool:
        return not self.is_defined

    def node(self, graph: GraphBuilder) -> Node | None:
        if self.ref.type.has_layout and self.ref.start not in graph.spellings:
            graph.spelled(self.ref, graph.new_node(self.ref.type, self.op, self.ref[1:]))
        return graph.spellings.get(self.ref.start)

    def connect(self, graph: GraphBuilder) -> None:
        node = self.node(graph)
        if node is None:
            return
        graph.signatures[self.op] = list(node.buffers())
        if graph.program.is_stub(self.op):
            return
        graph.expose(node)
        if not (self.is_defined and self.is_private):
            graph.note_all(node, facts.Public() if self.is_defined else facts.InDeclaration(), self.op)

    def examine(self, exam: Examination) -> _Initializer | None:
        node = exam.graph.node_at(self.ref)
        if not (self.initializer and node and node.form):
            return None
        found = self._read_initializer(exam, node, node.form)
        exam.note(node, facts.Initializer(found.form), self.op, found.detail)
        return found

    def _read_initializer(self, exam: Examination, node: Node, form: Form) -> _Initializer:
        assert self.initializer
        text, (start, end) = exam.program.text, self.initializer
        count, size = element_count(form.logical), element_count(form.physical)
        if count is None or size is None:
            raise SourceError(self.ref.start, "a global must have a static shape")
        if form.map.is_identity:
            return _Initializer("elements")
        too_many = max(count, size) > limits.INITIALIZER_ELEMENTS
        oversized = (
            f"it would have {max(count, size):,} elements, over the limit of {limits.INITIALIZER_ELEMENTS:,}"
        )
        if too_many and end - start > 1000:
            return _Initializer("oversized", oversized)
        old, new = ([size or 0 for size in shape] for shape in (form.logical, form.physical))
        literal = dense.read_literal(text[start:end], node.memref.element, old)
        if literal is None:
            return _Initializer(
                "opaque",
                f"{text[start:end][:40].partition('<')[0]} does not list its elements in a known form",
            )
        if literal.is_zero_splat or (literal.is_splat and form.is_gap_free):
            return _Initializer("elements")
        if too_many:
            return _Initializer("oversized", oversized)
        if (growth := exam.initializer_growth + literal.growth(old, new)) > limits.INITIALIZER_GROWTH:
            return _Initializer(
                "oversized",
                f"initializers would grow by more than {limits.INITIALIZER_GROWTH:,} characters",
            )
        terms = sum(1 + len(result.applications()) for result in form.map.results)
        if (steps := exam.initializer_steps + count * terms) > limits.INITIALIZER_STEPS + 8 * len(text):
            return _Initializer("oversized", "moving the module's initializers would take too many steps")
        exam.initializer_growth, exam.initializer_steps = growth, steps
        if not literal.is_splat and not form.is_one_to_one:
            firsts = array("i", [-1]) * size  # the first logical element at each address
            for position, address in enumerate(_addresses(form)):
                if firsts[address] < 0:
                    firsts[address] = position
                elif literal[firsts[address]] != literal[position]:
                    return _Initializer("colliding", "the map puts two different values on one element")
        return _Initializer("elements", literal=literal)

    def rewrite(self, out: Conversion) -> None:
        node = out.graph.node_at(self.ref)
        if not (node and out.moves(node) and node.form and self.initializer):
            return
        shape = [size or 0 for size in node.form.physical]
        text = out.text[slice(*self.initializer)]
        if (plan := out.plan(self.op, _Initializer)) and plan.literal:
            text = plan.literal.moved(_addresses(node.form), shape)
        if self.attribute and self.op.generic:
            out.replace(
                self.attribute,
                f"{text} : tensor<{spell_shape(node.form.physical)}{node.memref.element.text}>",
            )
        else:
            out.replace(self.attribute or self.initializer, text)


def _addresses(form: Form) -> Iterator[int]:
    """The position in the new buffer of each logical element, in row-major order."""
    address = linear(form.map.results, row_major_strides(form.physical)) or number(0)
    count = element_count(form.logical) or 0
    axes = [
        (size or 1, stride or 1)
        for size, stride in zip(form.logical, row_major_strides(form.logical), strict=True)
    ]
    for first in range(0, count, _BATCH):
        batch = range(first, min(count, first + _BATCH))
        yield from address.evaluate_each(
            [[at // stride % size for at in batch] for size, stride in axes], len(batch)
        )


@dataclass(eq=False)
class GlobalUse(Role):
    known_as: ClassVar = "described"
    symbol: SymbolRef
    ref: TypeRef

    def connect(self, graph: GraphBuilder) -> None:
        name = f"@{self.symbol.path[-1]}"
        node = graph.result(self.op, self.ref.type, self.ref)
        target = graph.program.lookup(self.op, self.symbol)
        if target is None:
            raise SourceError(self.symbol.start, f"undefined global {name}")
        role = graph.program.role(target)
        if not isinstance(role, Global):
            graph.note_all(node, facts.EntersFrom(target.name), self.op)
        elif role.ref.type.key != self.ref.type.key:
            raise SourceError(
                self.ref.start, f"{name} has type {role.ref.type.text}, not {self.ref.type.text}"
            )
        elif node and (own := role.node(graph)):
            graph.tie(own, node)
