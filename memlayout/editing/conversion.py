"""What roles rewrite with: new types, logical sizes, and the place of an element in a new shape."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from functools import cached_property
from typing import TypeVar

from ..goals import Goals
from ..groups.fates import Fate, TypeConverter
from ..groups.graph import Graph
from ..groups.nodes import Node
from ..groups.views import Resolved
from ..layout.affine import Expr
from ..layout.shape import Form
from ..program.program import Mixed
from ..syntax.cursor import Generic
from ..syntax.ir import Op, Use, Value
from ..syntax.lists import Typed, TypeRef
from ..syntax.types import Memref
from .one_name import OneName
from .one_to_n import Expansion, OneToN
from .op_builder import OpBuilder
from .operands import Operand, Size, Terms
from .patch import Patch, is_from_2020
from .view_values import Located, ViewValues

_Plan = TypeVar("_Plan")


class Conversion(Patch, TypeConverter):
    def __init__(
        self,
        graph: Graph,
        plans: Mapping[Op, object],
        fates: Mapping[Node, Fate],
        goals: Goals,
    ) -> None:
        Patch.__init__(self, graph.places.program)
        TypeConverter.__init__(self, fates)
        self.graph = graph
        self.goals = goals
        self._plans = plans
        self.names = OneName(self.program)
        self.plain_accesses: set[Use] = set()  # affine ones that must not stay so
        self._views: dict[Value | None, Resolved | None] = {}
        self._retargeted: dict[int, str] = {}
        self._companion_names: dict[Value, list[str]] = {}
        given_views = {phi for source, phi in graph.flows if source in graph.views or phi in graph.views}
        growing = {
            binding: node
            for binding, node in graph.bindings.items()
            if node and self.goes(node) and (node in given_views or self.companions(node))
        }
        self.one_to_n = OneToN(self, {binding: self._expansion(node) for binding, node in growing.items()})

    def plan(self, op: Op, kind: type[_Plan]) -> _Plan | None:
        """What the op's role found when it examined the graph."""
        plan = self._plans.get(op)
        return plan if isinstance(plan, kind) else None

    # Views

    @cached_property
    def views(self) -> ViewValues:
        return ViewValues(self)

    def view(self, use: Use) -> Resolved | None:
        """The map to its base, if the operand is a view that goes."""
        if not self.graph.views:
            return None
        if use.value not in self._views:
            node = self.graph.node_of(use)
            goes = node in self.graph.views and self.goes(node)
            self._views[use.value] = self.views.resolve(node) if node and goes else None
        return self._views[use.value]

    def strided(self, use: Use) -> Resolved | None:
        """Like `view`, but also for a buffer with static strides that is normalized."""
        node = self.graph.node_of(use)
        return self.views.resolve(node) if node and self.goes(node) else None

    def base_of(self, use: Use) -> Value:
        """The value whose memory an op reaches through an operand."""
        view = self.view(use)
        value = self.views.root(view.view.base) if view else use.value
        assert value
        return value

    def retarget(self, typed: Typed, operand: Operand) -> None:
        """Give an op another operand."""
        self.redirect(typed.use, operand.name)
        self.respell(typed.ref[1:], operand.type)
        self._retargeted[typed.ref.start] = operand.type

    def may_be_affine(self, op: Op) -> bool:
        """MLIR inlines no affine op into `scf.for`. With layouts alone, mlir-opt writes `affine.apply`."""
        function = op.function
        is_free = function not in self.callees and function not in self._functions_with_views
        return is_free or is_from_2020(op) or self.names.has_affine_ops(function)

    @cached_property
    def callees(self) -> Set[Op]:
        """The functions that may be inlined into a loop."""
        called = {node.place.function for node, fate in self._fates.items() if fate.is_called_elsewhere}
        return self.program.callees | {
            op for op, symbol in self.graph.places.symbols.items() if symbol in called
        }

    @cached_property
    def _functions_with_views(self) -> set[Op | None]:
        value_of = self.graph.value_of
        return {
            value_of[node].op.function for node in self.graph.views if node in value_of and self.goes(node)
        }

    # Types

    def moves(self, node: Node | None) -> bool:
        """Whether the node's layout is removed, and its elements get other indices by that."""
        return node is not None and self.goes(node) and not self.graph.keeps_indices(node)

    def type_at(self, ref: TypeRef) -> str:
        if ref.start in self._retargeted:
            return self._retargeted[ref.start]
        node = self.graph.node_at(ref)
        return self.type_of(node) if node else ref.type.text

    def operand(self, typed: Typed) -> Operand:
        return Operand(self.name(typed.use), self.type_at(typed.ref))

    def operands(self, generic: Generic) -> list[Operand]:
        return [self.operand(generic.typed(position)) for position in range(len(generic.operands.entries))]

    # Sizes

    def _expansion(self, node: Node) -> Expansion:
        names = self.companions(node)
        suffixes = ["", *(f"_{name}" for name in names)]
        return Expansion([self.type_of(node), *["index"] * len(names)], suffixes, share_attributes=False)

    def companion_names(self, node: Node) -> list[str]:
        """The names of the indices that travel beside a value."""
        value = self.graph.value_of[node]
        if value in self.one_to_n.names:
            return self.one_to_n.names[value][1:]
        if value not in self._companion_names:
            hints = (f"{value.name}_{name}" for name in self.companions(node))
            self._companion_names[value] = [self.fresh(value.op, hint) for hint in hints]
        return self._companion_names[value]

    def mixed(self, item: Mixed) -> Size:
        return item if isinstance(item, int) else self.name(item)

    def size(self, node: Node, axis: int, code: OpBuilder) -> Size:
        """The logical size of a value's axis, for the op that `code` writes before."""
        graph = self.graph
        if node in graph.views and self.goes(node):
            view = self.views.resolve(node)
            return self.views.size(view, view.view.sizes[axis], code, f"{node.name}_size{axis}")
        node = graph.size_origins.origin(node, axis) if self.goes(node) else node
        if (static := node.memref.shape[axis]) is not None:
            return static
        if node in graph.sizes and node not in graph.views:
            return self.mixed(graph.sizes[node][axis])
        value = graph.value_of[node]
        buffer, hint = Operand(self.name_of(value), self.type_of(node)), f"{value.name}_size{axis}"
        if not (self.goes(node) and node.form):
            return code.dim(buffer, axis, hint)
        if recovered := node.form.recover(axis):
            terms = Terms()
            terms.of(code.dim(buffer, recovered[0], hint))
            return code.index(recovered[1], terms, hint)
        return self.companion_names(node)[self.fate(node).sizes.index(axis)]

    def common_size(self, axes: Sequence[tuple[Typed, int]], code: OpBuilder) -> Size:
        """The size that all these axes share, from the one that gives it most cheaply."""

        def cost(choice: tuple[Typed, int]) -> int:
            (use, ref), axis = choice
            node = self.graph.node_of(use)
            if isinstance(ref.type, Memref) and ref.type.shape[axis] is not None:
                return 0
            if view := self.view(use):
                return 0 if view.view.sizes[axis].is_constant else 2
            if not (node and self.goes(node)):
                return 1
            carrier = self.graph.size_origins.carrier(node, axis)
            return 2 if carrier is None else 3 if axis in self.fate(carrier).sizes else 4

        return self.size_of(*min(axes, key=cost), code)

    def size_of(self, buffer: Typed, axis: int, code: OpBuilder) -> Size:
        """Like `size`, for a buffer that may have no layout at all."""
        memref = buffer.ref.type
        assert isinstance(memref, Memref) and buffer.use.value
        if (node := self.graph.values.get(buffer.use.value)) and (self.goes(node) or not memref.is_tracked):
            return self.size(node, axis, code)
        static = memref.shape[axis]
        return (
            code.dim(self.operand(buffer), axis, f"{buffer.use.name}_size{axis}")
            if static is None
            else static
        )

    def extents(self, op: Op, form: Form, sizes: Sequence[Size]) -> list[Size]:
        """The new shape for these logical sizes, computed before `op` where it is not static."""
        code, stem = self.before(op), op.result_groups[0][0] if op.results else "buffer"
        return [
            code.extent(extent, sizes.__getitem__, f"{stem}_extent{axis}") if size is None else size
            for axis, (size, extent) in enumerate(zip(form.physical, form.extents, strict=True))
        ]

    # Elements

    def terms_for(self, buffer: Typed, op: Op, view: Resolved | None = None) -> Terms:
        """What the indices that `locate` takes must be built over."""
        terms = Terms()
        if view := view or self.view(buffer.use):
            self.views.map_over(view, terms, self.before(op))
        return terms

    def locate(
        self, buffer: Typed, indices: Sequence[Expr], terms: Terms, op: Op, view: Resolved | None = None
    ) -> Located:
        """Where a logical element is once the rewrite is done. New ops go before `op`."""
        if view := view or self.view(buffer.use):
            return self.views.locate(view, indices, terms, self.before(op))
        node = self.graph.node_of(buffer.use)
        if not (node and self.goes(node)):
            return Located(self.operand(buffer), tuple(indices))
        assert node.form
        return Located(Operand(self.name(buffer.use), self.type_of(node)), node.form.map(indices))
