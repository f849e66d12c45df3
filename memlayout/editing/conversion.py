"""What roles rewrite with: new types, logical sizes, and the place of an element in a new shape."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..groups.builder import GraphBuilder
from ..groups.new_types import NewTypes
from ..groups.nodes import Mixed, Node
from ..groups.sizes import carrier
from ..layout.affine import Expr
from ..layout.shape import Form
from ..syntax.cursor import Generic
from ..syntax.ir import Op, Use, Value
from ..syntax.lists import Binding, Typed
from ..syntax.types import Memref
from .one_to_n import Expansion, OneToN
from .op_builder import OpBuilder, Operand, Size, Terms
from .patch import Patch


class Located(NamedTuple):
    buffer: Operand
    indices: tuple[Expr, ...]


class Conversion(Patch, NewTypes):
    def __init__(self, seen: GraphBuilder, going: set[Node]) -> None:
        Patch.__init__(self, seen.program)
        NewTypes.__init__(self, seen, going)
        self._size_names: dict[Value, list[str]] = {}
        bindings = {binding: node for binding, node in seen.bindings.items() if node and self.carried(node)}
        self.one_to_n = OneToN(self, {binding: self._widened(node) for binding, node in bindings.items()})

    def operand(self, typed: Typed) -> Operand:
        return Operand(self.name(typed.use), self.type_at(typed.ref))

    def operands(self, generic: Generic) -> list[Operand]:
        return [self.operand(generic.typed(position)) for position in range(len(generic.operands.entries))]

    # Sizes

    def _widened(self, node: Node) -> Expansion:
        axes = self.carried(node)
        suffixes = ["", *(f"_size{axis}" for axis in axes)]
        return Expansion([self.type_of(node), *["index"] * len(axes)], suffixes, share_attributes=False)

    def size_names(self, node: Node) -> list[str]:
        """The names of the sizes that travel beside a value."""
        value = node.value
        assert value
        if value in self.one_to_n.names:
            return self.one_to_n.names[value][1:]
        if value not in self._size_names:
            self._size_names[value] = [
                self.fresh(value.op, f"{value.name}_size{axis}") for axis in self.carried(node)
            ]
        return self._size_names[value]

    def with_sizes(self, use: Use, binding: Binding) -> list[str]:
        node, phi, code = (
            use.value and self.seen.values[use.value],
            self.seen.bindings[binding],
            self.before(use.op),
        )
        assert node and phi
        return [self.name(use), *(code.value(self.size(node, axis, code)) for axis in self.carried(phi))]

    def mixed(self, item: Mixed) -> Size:
        return item if isinstance(item, int) else self.name(item)

    def size(self, node: Node, axis: int, code: OpBuilder) -> Size:
        """The logical size of a value's axis, for the op that `code` writes before."""
        node = carrier(node, axis) if self.goes(node) else node
        if (static := node.memref.shape[axis]) is not None:
            return static
        if node.sizes is not None:
            return self.mixed(node.sizes[axis])
        assert node.value
        buffer, hint = Operand(self.name_of(node.value), self.type_of(node)), f"{node.value.name}_size{axis}"
        if not (self.goes(node) and node.form):
            return code.dim(buffer, axis, hint)
        if recovered := node.form.recover(axis):
            terms = Terms()
            terms.of(code.dim(buffer, recovered[0], hint))
            return code.index(recovered[1], terms, hint)
        return self.size_names(node)[self.carried(node).index(axis)]

    def size_of(self, buffer: Typed, axis: int, code: OpBuilder) -> Size:
        """Like `size`, for a buffer that may have no layout at all."""
        memref = buffer.ref.type
        assert isinstance(memref, Memref) and buffer.use.value
        if node := self.seen.values.get(buffer.use.value):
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

    def locate(self, buffer: Typed, indices: Sequence[Expr], terms: Terms, op: Op) -> Located:
        """Where a logical element is once the rewrite is done. New ops go before `op`."""
        node = self.seen.values.get(buffer.use.value) if buffer.use.value else None
        if not (node and self.goes(node)):
            return Located(self.operand(buffer), tuple(indices))

        def operand(item: Mixed) -> Expr:
            constant = self.program.constant(item)
            return terms.of(self.mixed(item) if constant is None else constant)

        def scale(index: Expr, stride: Expr) -> Expr:
            if index.is_constant or stride.is_constant:
                return index * stride
            code = self.before(op)
            factors = [code.index(factor, terms, "index") for factor in (index, stride)]
            return terms.of(code.arithmetic("arith.muli", factors, "index", "scaled"))

        while node.view:
            indices, buffer = node.view.to_source(indices, operand, scale), node.view.operand
            node = node.view.source
        assert node.form
        return Located(Operand(self.name(buffer.use), self.type_of(node)), node.form.map(indices))
