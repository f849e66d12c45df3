"""Globals and their readers. An initializer is in logical order, so its values move with the layout."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar, Literal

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
from .role import Role

_BATCH = 1 << 14


@dataclass(eq=False)
class Global(Role):
    trait: ClassVar = "described"
    ref: TypeRef
    is_defined: bool
    initializer: Span | None = None  # None if there are no values
    attribute: Span | None = None  # a generic op's initializer with its type, or an alias of them
    literal: dense.Listed | dense.Hex | None = field(default=None, init=False)  # None if its text can stay

    def node(self, seen: GraphBuilder) -> Node | None:
        if self.ref.type.has_layout and not seen.node_at(self.ref):
            seen.spelled(self.ref, seen.new_node(self.ref.type, self.op, self.ref[1:]))
        return seen.node_at(self.ref)

    def observe(self, seen: GraphBuilder) -> None:
        node = self.node(seen)
        if node is None:
            return
        seen.symbols[self.op] = list(node.buffers())
        seen.expose(node)
        if not self.is_defined:
            seen.note_all(node, facts.InDeclaration(), self.op)
        if self.initializer and node.form:
            form, detail = self._examine(seen, node, node.form)
            seen.note(node, facts.Initializer(form), self.op, detail)

    def _examine(
        self, seen: GraphBuilder, node: Node, form: Form
    ) -> tuple[Literal["elements", "opaque", "colliding", "oversized"], str]:
        assert self.initializer
        text, (start, end) = seen.program.text, self.initializer
        count, size = element_count(form.logical), element_count(form.physical)
        if count is None or size is None:
            raise SourceError(self.ref.start, "a global must have a static shape")
        if form.map.is_identity:
            return "elements", ""
        too_many = max(count, size) > limits.INITIALIZER_ELEMENTS
        oversized = (
            f"it would have {max(count, size):,} elements, over the limit of {limits.INITIALIZER_ELEMENTS:,}"
        )
        if too_many and end - start > 1000:
            return "oversized", oversized
        old, new = ([size or 0 for size in shape] for shape in (form.logical, form.physical))
        literal = dense.read_literal(text[start:end], node.memref.element, old)
        if literal is None:
            return (
                "opaque",
                f"{text[start:end][:40].partition('<')[0]} does not list its elements in a known form",
            )
        if literal.is_zero_splat or (literal.is_splat and form.is_gap_free):
            return "elements", ""
        if too_many:
            return "oversized", oversized
        if (growth := seen.initializer_growth + literal.growth(old, new)) > limits.INITIALIZER_GROWTH:
            return (
                "oversized",
                f"initializers would grow by more than {limits.INITIALIZER_GROWTH:,} characters",
            )
        terms = sum(1 + len(result.applications()) for result in form.map.results)
        if (steps := seen.initializer_steps + count * terms) > limits.INITIALIZER_STEPS + 8 * len(text):
            return "oversized", "moving the module's initializers would take too many steps"
        self.literal, seen.initializer_growth, seen.initializer_steps = literal, growth, steps
        if not literal.is_splat and not form.is_one_to_one:
            firsts = array("i", [-1]) * size  # the first logical element at each address
            for position, address in enumerate(_addresses(form)):
                if firsts[address] < 0:
                    firsts[address] = position
                elif literal[firsts[address]] != literal[position]:
                    return "colliding", "the map puts two different values on one element"
        return "elements", ""

    def rewrite(self, out: Conversion) -> None:
        node = out.seen.node_at(self.ref)
        if not (node and out.moves(node) and node.form and self.initializer):
            return
        shape = [size or 0 for size in node.form.physical]
        text = out.text[slice(*self.initializer)]
        if self.literal:
            text = self.literal.moved(_addresses(node.form), shape)
        if self.attribute:
            out.replace(
                self.attribute,
                f"{text} : tensor<{spell_shape(node.form.physical)}{node.memref.element.text}>",
            )
        else:
            out.replace(self.initializer, text)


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
    trait: ClassVar = "described"
    symbol: SymbolRef
    ref: TypeRef

    def observe(self, seen: GraphBuilder) -> None:
        name = f"@{self.symbol.path[-1]}"
        node = seen.result(self.op, self.ref.type, self.ref)
        target = seen.program.lookup(self.op, self.symbol)
        if target is None:
            raise SourceError(self.symbol.start, f"undefined global {name}")
        role = seen.program.role(target)
        if not isinstance(role, Global):
            seen.note_all(node, facts.EntersFrom(target.name), self.op)
        elif role.ref.type.key != self.ref.type.key:
            raise SourceError(
                self.ref.start, f"{name} has type {role.ref.type.text}, not {self.ref.type.text}"
            )
        elif node and (own := role.node(seen)):
            own.tie(node)
