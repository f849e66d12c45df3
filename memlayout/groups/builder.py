"""Collects what roles see: nodes, the ties between them, and facts with their places.

Roles claim the uses and definitions that they understand. Whatever is left unclaimed pins its group.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from .. import facts
from ..config import Config
from ..errors import SourceError
from ..facts import GroupFact
from ..layout.reach import Reach
from ..program import expansion
from ..program.program import Program
from ..syntax.ir import FUNCTION_OPS, LABEL, Op, Use, Value
from ..syntax.lexical import Span
from ..syntax.lists import Binding, Typed, TypeRef
from ..syntax.types import Type
from .nodes import Node
from .sizes import SizeFlow

_used_by = lru_cache(maxsize=1024)(facts.UsedBy)
_made_by = lru_cache(maxsize=1024)(facts.MadeBy)


@dataclass(eq=False, slots=True)
class Witness:
    """A fact about a node's group, and where it was seen."""

    node: Node
    fact: GroupFact
    op: Op
    detail: str = ""
    span: Span | None = None  # if narrower than the op


class GraphBuilder:
    def __init__(self, program: Program, config: Config) -> None:
        self.program = program
        self.config = config
        self.sizes = SizeFlow()
        self.nodes: list[Node] = []
        self.values: dict[Value, Node] = {}
        self.bindings: dict[Binding, Node | None] = {}
        self.symbols: dict[Op, list[Node]] = {}  # the nodes of a function's signature, or of a global
        self.spellings: dict[int, Node] = {}  # by the offset of the type
        self.witnesses: list[Witness] = []
        self.claimed: set[Use | Value] = set()
        self.new_values: list[Value] = []
        self.initializer_growth = 0  # in characters, if all that can move do
        self.initializer_steps = 0
        self.reaches: dict[Hashable, Reach] = {}
        self._plain: dict[Value, Type] = {}  # arguments and results that are declared without a layout
        self._exposed: list[Node] = []

    def note(self, node: Node | None, fact: GroupFact, op: Op, detail: str = "") -> None:
        """Note a fact about the node's own layout."""
        if node and node.is_buffer:
            self.witnesses.append(Witness(node, fact, op, detail))

    def note_all(self, node: Node | None, fact: GroupFact, op: Op, detail: str = "") -> None:
        """Note a fact about every layout in the node."""
        for buffer in node.buffers() if node else ():
            self.witnesses.append(Witness(buffer, fact, op, detail))
            if buffer is not node and len(self.witnesses) > expansion.most_types(self.program):
                raise expansion.too_large(op.start)  # an op need not spell the types of what it takes

    def new_node(self, type_: Type, op: Op, span: Span, value: Value | None = None) -> Node:
        node = Node(type_, op, span, value)
        self.nodes.append(node)
        return node

    def spelled(self, ref: TypeRef | None, node: Node | None) -> None:
        """The type at `ref` is the node's, and changes with it."""
        if ref and node:
            self.spellings[ref.start] = node

    def node_at(self, ref: TypeRef) -> Node | None:
        return self.spellings.get(ref.start)

    def node_of(self, value: Value, type_: Type, at: Use | None = None, force: bool = False) -> Node | None:
        node = self.values.get(value)
        if node is None:
            if type_.is_laid_out and (plain := self._plain.get(value)) and plain.key != type_.key:
                return self._mismatch(plain, value, type_, at)
            if type_.has_layout or force:
                span = value.start, value.start + value.width
                node = self.values[value] = self.new_node(type_, value.op, span, value)
                self.new_values.append(value)
        elif node.type is not type_ and node.type.key != type_.key:
            return self._mismatch(node.type, value, type_, at)
        return node

    def _mismatch(self, known: Type, value: Value, type_: Type, at: Use | None) -> Node | None:
        op = at.op if at else value.op
        for use in value.uses:
            # An unknown op with regions may have bound this name again.
            if use.op.regions and use.op.name not in FUNCTION_OPS and not self.program.role(use.op):
                other = self.new_node(type_, op, op.head, value) if type_.has_layout else None
                self.note_all(other, facts.EntersFrom(use.op.name), use.op)
                return other
        message = f"{value.name} has type {type_.text} here, but {known.text} elsewhere"
        raise SourceError(at.start if at else value.start, message)

    def operand(self, typed: Typed) -> Node | None:
        node = self.use(typed.use, typed.ref.type)
        self.spelled(typed.ref, node)
        return node

    def use(self, use: Use, type_: Type) -> Node | None:
        assert use.value
        if node := self.node_of(use.value, type_, use):
            self.claimed.add(use)
            self.note_all(node, _used_by(use.op.name), use.op)
        return node

    def define(self, value: Value, type_: Type, force: bool = False) -> Node | None:
        if node := self.node_of(value, type_, force=force):
            self.claimed.add(value)
        return node

    def result(self, op: Op, type_: Type, ref: TypeRef | None = None, force: bool = False) -> Node | None:
        """The node of the op's only result, which need not have a name."""
        results = op.results
        if len(results) > 1:
            raise SourceError(op.start, f"{op.name} names {len(results)} results but has 1")
        if results:
            node = self.define(results[0], type_, force)
        else:
            node = self.new_node(type_, op, op.head) if type_.has_layout or force else None
        self.note_all(node, _made_by(op.name), op)
        self.spelled(ref, node)
        return node

    def binding(self, binding: Binding) -> Node | None:
        if binding in self.bindings:
            return self.bindings[binding]
        type_ = binding.type
        node = self.bindings[binding] = (
            self.new_node(type_, binding.op, binding.span) if type_.has_layout else None
        )
        for position in node.positions() if node else ():
            self.sizes.feed(position)
        for entry in binding.entries:
            if ref := entry.ref:
                if ref.type is not type_ and ref.type.key != type_.key:
                    raise SourceError(ref.start, f"expected {type_.text}, found {ref.type.text}")
                self.spelled(ref, node)
        for entry in binding.entries:
            if entry.use and (source := self.use(entry.use, type_)) and node:
                node.tie(source)
                self.sizes.feed(node, source)
        for value in binding.values:
            if (target := self.define(value, type_)) and node:
                node.unify(target)
            elif not target:
                self._plain[value] = type_
        return node

    def link(self, op: Op, mine: Sequence[Binding], theirs: Sequence[Binding | None], what: str) -> None:
        check_agreement(op, mine, theirs, what)
        for first, second in zip(mine, theirs, strict=True):
            if second and (one := self.binding(first)) and (other := self.binding(second)):
                other.unify(one)

    def expose(self, node: Node | None) -> None:
        """Code that we cannot see may own or read the gaps between this buffer's elements."""
        self._exposed += node.buffers() if node else ()

    @cached_property
    def _exposed_buffers(self) -> set[Node]:
        """Groups may still merge, so this holds their members."""
        groups = {node.group for node in self._exposed}
        return {buffer for node in self.nodes for buffer in node.buffers() if buffer.group in groups}

    def may_write_gaps(self, node: Node) -> bool:
        """Whether writing the whole new shape harms nobody. Ask only once all ops are observed."""
        form = node.form
        return form is not None and (node not in self._exposed_buffers or form.is_gap_free)

    def may_read_gaps(self, node: Node) -> bool:
        """Whether the whole new shape is memory. An empty view from elsewhere need have none behind it."""
        form = node.form
        return form is not None and (node not in self._exposed_buffers or form.stays_empty)


def check_agreement(op: Op, mine: Sequence[Binding], theirs: Sequence[Binding | None], what: str) -> None:
    if len(mine) != len(theirs):
        raise SourceError(
            op.start, f"{_called(op)} disagrees with {what}: it has {len(mine)}, not {len(theirs)}"
        )
    for position, (first, second) in enumerate(zip(mine, theirs, strict=True)):
        if second and first.type.key != second.type.key:
            found = f"{first.type.text} at position {position}, not {second.type.text}"
            raise SourceError(op.start, f"{_called(op)} disagrees with {what}: it has {found}")


def _called(op: Op) -> str:
    return "the block" if op.name == LABEL else op.name
