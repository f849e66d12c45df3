"""Globals and their readers. An initializer is in logical order, so its values move with the layout."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import prod
from typing import ClassVar, Literal, NamedTuple

from .. import facts, limits
from ..editing.conversion import Conversion
from ..errors import SourceError
from ..groups.builder import GraphBuilder
from ..groups.nodes import Node
from ..layout.affine import dimension, number, simplify
from ..layout.shape import Form, element_count, linear, row_major_strides
from ..syntax import dense, resources
from ..syntax.ir import Entry, Module, SymbolRef
from ..syntax.lexical import Span
from ..syntax.lists import TypeRef
from ..syntax.types import Type, spell_shape
from .role import Examination, Role


class _Initializer(NamedTuple):
    form: Literal["elements", "opaque", "colliding", "oversized"]
    detail: str = ""
    literal: dense.Listed | dense.Hex | None = None  # None if its text can stay
    resource: Entry | None = None  # where the new text goes, if not into the op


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

    @property
    def _is_behind_alias(self) -> bool:
        return self.initializer is not None and not self.op.start <= self.initializer[0] < self.op.end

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
        count = element_count(form.logical)
        if count is None or None in form.physical:
            raise SourceError(self.ref.start, "a global must have a static shape")
        key = resources.key_at(text, start)
        has_no_shape = key is not None or dense.hex_digits(text, start, end) is not None
        if form.map.is_identity or (has_no_shape and _keeps_order(form)):
            return _Initializer("elements")
        element = node.memref.element
        if key is not None:
            found = self._read_resource(exam.program.module, key, element, count)
        elif literal := dense.read_literal(text, self.initializer, element, [n or 0 for n in form.logical]):
            is_same = literal.is_zero_splat or (literal.is_splat and form.is_gap_free)
            found = _Initializer("elements", literal=None if is_same else literal)
        else:
            name = text[start : min(end, start + 40)].partition("<")[0]
            found = _Initializer("opaque", f"{name} does not list its elements in a known form")
        return self._obstacle(exam, found, form) or found

    def _read_resource(self, module: Module, key: str, element: Type, count: int) -> _Initializer:
        """A resource changes in place only if nothing else names it. Otherwise the global takes a copy."""
        data = resources.elements(module, key, element, count)
        if isinstance(data, str):
            return _Initializer("opaque", data)
        places = resources.mentions(module)[key]
        if len(places) == 1 and self.op.start < places[0] < self.op.end and not self._is_behind_alias:
            return _Initializer("elements", literal=data, resource=module.resources[key][0])
        if literal := dense.of_resource(data, element):
            return _Initializer("elements", literal=literal)
        return _Initializer("opaque", "its resource is shared, and no dense literal has the same bytes")

    def _obstacle(self, exam: Examination, found: _Initializer, form: Form) -> _Initializer | None:
        """Why elements that could be read cannot move. Those that can count against the module's limits."""
        if not (self.initializer and found.literal):
            return None
        old, new = ([size or 0 for size in shape] for shape in (form.logical, form.physical))
        start, end = (found.resource.value_start, found.resource.end) if found.resource else self.initializer
        freed, length = 0 if self._is_behind_alias else end - start, len(exam.program.text)
        growth = exam.initializer_growth + max(0, found.literal.length(old, new) - freed)
        if growth > (room := limits.INITIALIZER_GROWTH) + limits.INITIALIZER_GROWTH_FACTOR * length:
            return _Initializer("oversized", f"initializers would grow by more than {room:,} characters")
        terms = sum(1 + len(result.applications()) for result in form.map.results)
        steps = exam.initializer_steps + prod(old) * max(1, terms)
        if steps > limits.INITIALIZER_STEPS + limits.INITIALIZER_STEPS_FACTOR * length:
            return _Initializer("oversized", "moving the module's initializers would take too many steps")
        exam.initializer_growth, exam.initializer_steps = growth, steps
        if found.literal.is_splat or form.is_one_to_one:
            return None
        from ..syntax.reordering import collides

        if collides(found.literal, form):
            return _Initializer("colliding", "the map puts two different values on one element")
        return None

    def rewrite(self, out: Conversion) -> None:
        node = out.graph.node_at(self.ref)
        if not (node and out.moves(node) and node.form and self.initializer):
            return
        plan = out.plan(self.op, _Initializer)
        literal = _moved(out, plan, node.form) if plan else None
        span, suffix = self.attribute or self.initializer, ""
        if self.op.generic:
            suffix = f" : tensor<{spell_shape(node.form.physical)}{node.memref.element.text}>"
        if self._is_behind_alias:
            out.replace(span, (literal or out.text[slice(*self.initializer)]) + suffix)
            return
        if literal:
            out.replace(self.initializer, literal)
        if suffix:
            out.replace((self.initializer[1], span[1]), suffix)


def _moved(out: Conversion, plan: _Initializer, form: Form) -> str | None:
    """The op's new literal, if it needs one. A resource is replaced where it stands."""
    if plan.literal is None:
        return None
    from ..syntax import reordering

    if not (plan.resource and isinstance(plan.literal, dense.Hex)):
        return reordering.as_dense(plan.literal, form)
    _, _, start, end, _ = plan.resource
    alignment = out.text[start : plan.literal.start]
    out.replace((start, end), reordering.as_hex(plan.literal, form, alignment, '"'))
    return None


def _keeps_order(form: Form) -> bool:
    """Whether the new shape plainly holds the same elements in the same row-major order, and no others."""
    if element_count(form.logical) != element_count(form.physical):
        return False
    indices = [number(0) if size == 1 else dimension(axis) for axis, size in enumerate(form.logical)]
    new = linear(form.map(indices), row_major_strides(form.physical))
    return new is not None and simplify(new) == linear(indices, row_major_strides(form.logical))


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
