"""Builds the value-flow graph from what roles say about their operands and results.

Roles claim the uses and definitions that they understand. Whatever is left unclaimed pins its group.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from .. import facts, traits
from ..errors import SourceError
from ..goals import Goals
from ..layout.views import View
from ..program.program import Mixed, Program
from ..questions import Asking, ask
from ..syntax.ir import Op, Use, Value
from ..syntax.lexical import Span
from ..syntax.lists import Binding, Typed, TypeRef
from ..syntax.types import Memref, Type
from .graph import Graph, shared_buffers
from .nodes import LAYOUTS, Node, Tracking, node_tree
from .places import Places
from .records import Recorder
from .sizes import SizeOrigins
from .view_nodes import ViewGraph, find_views
from .views import Index, Item, Making, SourceSize, Step, Validity

_used_by = lru_cache(maxsize=1024)(facts.UsedBy)
_made_by = lru_cache(maxsize=1024)(facts.MadeBy)
_NO_GOALS = Goals()


class Recipe(NamedTuple):
    """A `Step`, while its lists still hold the op's operands."""

    compose: Callable[[Making], View]
    lists: Sequence[Sequence[Mixed | None]] = ()
    groups: Sequence[Sequence[int]] = ()
    makes_base: bool = False
    is_whole: bool = False
    gives_symbol: bool = False


class GraphBuilder(Recorder):
    def __init__(self, program: Program, tracking: Tracking = LAYOUTS, goals: Goals = _NO_GOALS) -> None:
        super().__init__(Places(program))
        self.tracking = tracking
        self.goals = goals
        self.removes_views = goals.removes_views
        self.steps: dict[Op, Step] = {}
        self.made: dict[Node, Op] = {}  # the views among the results of those ops
        self.step_uses: dict[int, Use] = {}  # what the steps point to
        self.values: dict[Value, Node] = {}
        self.bindings: dict[Binding, Node | None] = {}
        self.spellings: dict[int, Node] = {}
        self.signatures: dict[Op, list[Node]] = {}
        self._bases: dict[Value, Node] = {}  # plain buffers that views are made of. No group has them
        self.sizes: dict[Node, Sequence[Mixed]] = {}
        self.same_sizes: dict[Node, Node] = {}  # the source of each cast
        self.declared: dict[Op, list[Node]] = {}  # the buffers that each normalizable op spells
        self.claimed: set[Use | Value] = set()
        self.aligned: list[tuple[Node, Op]] = []  # accesses that promise an aligned address
        self.pointers: set[Node] = set()
        self.new_values: list[Value] = []
        self._nodes: list[Node] = []
        self._merges: list[tuple[Node, Node]] = []
        self._flows: list[tuple[Node | None, Node]] = []
        self._users: set[tuple[Node, str]] = set()
        self._plain: dict[Value, Type] = {}  # arguments and results that are declared without a layout

    def find_views(self) -> Asking[frozenset[Node]]:
        if not self.removes_views:
            return frozenset(self.made)
        buffers = [buffer for node in self._nodes for buffer in node.buffers()]
        shared = list(shared_buffers(self.program, self.signatures))
        graph = ViewGraph(
            list(self.made),
            self._nodes,
            buffers,
            self._merges,
            self._flows,
            self._barriers,
            shared,
            self.goals,
        )
        return frozenset(compress(buffers, (yield from ask(find_views, graph))))

    def finish(self, views: frozenset[Node] = frozenset()) -> Graph:
        steps = {node: self.steps[op] for node, op in self.made.items()}
        return Graph(
            self.places,
            tuple(self._nodes),
            self.values,
            {node: value for value, node in (self.values | self._bases).items()},
            self.bindings,
            self.spellings,
            self.signatures,
            tuple(self._merges),
            tuple(self._flows),
            self.sizes,
            SizeOrigins.of(self.sizes.keys() | views, self.same_sizes),
            views,
            steps,
            self.steps,
            self.step_uses,
            self.records(),
            self.pointers,
            self.aligned,
        )

    # Edges

    def merge(self, first: Node, second: Node) -> None:
        """Both are one position of a signature, loop or branch."""
        self._merges.append((first, second))
        self.merge_parts(first, second)

    def merge_parts(self, first: Node, second: Node) -> None:
        if not any(first.parts):
            return
        for mine, theirs in zip(first.parts, second.parts, strict=False):
            if mine and theirs:
                self.merge(mine, theirs)

    def tie(self, first: Node, second: Node) -> None:
        """One buffer is the other, though their sizes may be known in different ways."""
        self._ties.append((first, second))
        self.merge_parts(first, second)

    def flow(self, source: Node, phi: Node) -> None:
        self._flows.append((source, phi))
        self.merge_parts(phi, source)

    # Nodes

    def new_node(self, type_: Type, op: Op, span: Span, value: Value | None = None) -> Node:
        name, is_top_level = (value.name, value.is_top_level) if value else (None, False)
        node = node_tree(self.tracking, type_, self.places(op), span, name, False, is_top_level)
        self._nodes.append(node)
        return node

    def spelled(self, ref: TypeRef | None, node: Node | None) -> None:
        """The type at `ref` is the node's, and changes with it."""
        if ref and node:
            self.spellings[ref.start] = node

    def value_node(self, value: Value, type_: Type, at: Use | None = None) -> Node | None:
        node = self.values.get(value)
        if node is None:
            if type_.is_laid_out and (plain := self._plain.get(value)) and plain.key != type_.key:
                return self._mismatch(plain, value, type_, at)
            if self.tracking.touches(type_):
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
            if (
                use.op.regions
                and traits.ISOLATED_FROM_ABOVE not in use.op.traits
                and not self.program.role(use.op)
            ):
                other = self.new_node(type_, op, op.head, value) if self.tracking.touches(type_) else None
                self.note_all(other, facts.EntersFrom(use.op.name), use.op)
                return other
        message = f"{value.name} has type {type_.text} here, but {known.text} elsewhere"
        raise SourceError(at.start if at else value.start, message)

    # Operands and results

    def operand(self, typed: Typed) -> Node | None:
        node = self.use(typed.use, typed.ref.type)
        self.spelled(typed.ref, node)
        return node

    def use(self, use: Use, type_: Type) -> Node | None:
        assert use.value
        if node := self.value_node(use.value, type_, use):
            self.claimed.add(use)
            if (user := (node, use.op.name)) not in self._users:  # one witness for each kind of op will do
                self._users.add(user)
                self.note_all(node, _used_by(use.op.name), use.op)
        return node

    def define(self, value: Value, type_: Type) -> Node | None:
        if node := self.value_node(value, type_):
            self.claimed.add(value)
        return node

    def result(self, op: Op, type_: Type, ref: TypeRef | None = None) -> Node | None:
        """The node of the op's only result, which need not have a name."""
        results = op.results
        if len(results) > 1:
            raise SourceError(op.start, f"{op.name} names {len(results)} results but has 1")
        if results:
            node = self.define(results[0], type_)
        else:
            node = self.new_node(type_, op, op.head) if self.tracking.touches(type_) else None
        self.note_all(node, _made_by(op.name), op)
        self.spelled(ref, node)
        return node

    def view(self, op: Op, source: Typed | None, result: TypeRef, recipe: Recipe) -> None:
        """The op makes its result as a view of `source`."""
        assert isinstance(result.type, Memref)
        node, origin = self.spellings.get(result.start), source and self._base(source)
        shadowed = self.program.module.shadowed
        if shadowed and (hidden := next((use for use in op.uses if use.value in shadowed), None)):
            for one in (origin, node):  # its operands would be named again at the view's uses
                self.note(one, facts.HiddenName(op.name), op, hidden_name(hidden))
        lists = [
            [item if isinstance(item, int) else self._item(item, source) for item in items]
            for items in recipe.lists
        ]
        is_top_level = all(value.is_top_level for value in op.results)
        self.steps[op] = Step(
            recipe.compose,
            op.start,
            is_top_level,
            origin,
            result.type,
            lists,
            recipe.groups,
            recipe.makes_base,
            recipe.is_whole,
            recipe.gives_symbol,
        )
        if node and result.type.ranked:
            self.made[node] = op

    def _base(self, source: Typed) -> Node:
        value, type_ = source.use.value, source.ref.type
        assert value
        if (node := self.value_node(value, type_, source.use)) or (node := self._bases.get(value)):
            return node
        span = value.start, value.end
        node = Node(type_, self.places(value.op), span, value.name, False, is_top_level=value.is_top_level)
        return self._bases.setdefault(value, node)

    def _item(self, item: Mixed | None, source: Typed | None) -> Item:
        program = self.program
        if item is None or (constant := program.constant(item)) is not None:
            return None if item is None else constant
        assert isinstance(item, Use) and item.value
        value = item.value
        asked = role.asked_size(program) if (role := program.definer(value)) else None
        if asked and source and asked[0] is source.use.value:
            return SourceSize(asked[1])
        first = value.uses[0]  # one value is one symbol, whichever use names it
        self.step_uses[first.start] = first
        validity = Validity.SYMBOL if value.is_top_level else Validity(program.is_affine_index(item))
        producer = value.op.start if value in value.op.results else None
        return Index(first.start, producer, program.is_affine_index(item, once_inlined=True)), validity

    def binding(self, binding: Binding) -> Node | None:
        if binding in self.bindings:
            return self.bindings[binding]
        type_ = binding.type
        node = self.new_node(type_, binding.op, binding.span) if self.tracking.touches(type_) else None
        self.bindings[binding] = node
        if node:
            self._flows += [(None, position) for position in node.positions()]
        for entry in binding.entries:
            if ref := entry.ref:
                if ref.type is not type_ and ref.type.key != type_.key:
                    raise SourceError(ref.start, f"expected {type_.text}, found {ref.type.text}")
                self.spelled(ref, node)
        for entry in binding.entries:
            if entry.use and (source := self.use(entry.use, type_)) and node:
                self.flow(source, node)
        for value in binding.values:
            if (target := self.define(value, type_)) and node:
                self.merge(node, target)
            elif not target:
                self._plain[value] = type_
        return node

    def link(self, op: Op, mine: Sequence[Binding], theirs: Sequence[Binding | None], what: str) -> None:
        """Merge two lists of the same values, position by position."""
        called = "the block" if traits.LABEL in op.traits else op.name
        if len(mine) != len(theirs):
            raise SourceError(
                op.start, f"{called} disagrees with {what}: it has {len(mine)}, not {len(theirs)}"
            )
        if not mine:
            return
        pairs = [(at, *pair) for at, pair in enumerate(zip(mine, theirs, strict=True))]
        for position, first, second in pairs:
            if second and first.type.key != second.type.key:
                found = f"{first.type.text} at position {position}, not {second.type.text}"
                raise SourceError(op.start, f"{called} disagrees with {what}: it has {found}")
        touches = self.tracking.touches
        for _, first, second in pairs:
            if second and (one := self.binding(first)) and (other := self.binding(second)):
                self.merge(other, one)
            elif second and self.tracking is not LAYOUTS and touches(first.type) != touches(second.type):
                # A user's type rule sees spellings, and may know only one of two that mean the same.
                self.note_all(self.binding(first) or self.binding(second), facts.LeavesTo(op.name), op)


def hidden_name(use: Use) -> str:
    return f"a region above it defines another {use.name}, so rename one of them"
