"""A view's base, offsets, sizes and steps as values of the rewritten program."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from ..groups.fates import Fate
from ..groups.graph import Graph
from ..groups.nodes import Node
from ..groups.views import (
    Companion,
    Computed,
    Dim,
    Flattening,
    Index,
    LogicalSize,
    Resolved,
    Scalar,
    Symbols,
    Validity,
    ViewResolver,
)
from ..layout import affine, views
from ..layout.affine import Expr
from ..layout.shape import Shape, are_compatible
from ..layout.view_forms import ViewForm
from ..layout.views import Base
from ..syntax.ir import Op, Use, Value
from ..syntax.types import Memref
from .one_name import OneName
from .op_builder import OpBuilder
from .operands import Operand, Size, Terms


class Host(Protocol):
    """What the conversion of the whole module provides."""

    graph: Graph
    names: OneName

    def fate(self, node: Node | None) -> Fate: ...
    def type_of(self, node: Node) -> str: ...
    def name_of(self, value: Value) -> str: ...
    def before(self, op: Op) -> OpBuilder: ...
    def companion_names(self, node: Node) -> list[str]: ...
    def size(self, node: Node, axis: int, code: OpBuilder) -> Size: ...


class Located(NamedTuple):
    buffer: Operand
    indices: tuple[Expr, ...]


class ViewValues:
    """New ops go into the given `code`, or before the view's own op if all its uses share them."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._graph = graph = host.graph
        self._ops = {step.at: op for op, step in graph.step_of.items()}
        self._names: dict[tuple[object, Scalar], Size] = {}
        self._flat: dict[tuple[object, ...], Operand] = {}
        self.resolve = ViewResolver(
            graph.steps, lambda node: host.fate(node).form, lambda node: not host.fate(node).goes
        )

    # Indices

    def size(self, view: Resolved, expr: Expr, code: OpBuilder, hint: str) -> Size:
        if expr.is_constant:
            return expr.constant
        terms = Terms()
        [spelled] = self.over(view.symbols, [expr], terms, code)
        return spelled.constant if spelled.is_constant else code.index(spelled, terms, hint)

    def sizes(self, view: Resolved, code: OpBuilder) -> list[Size]:
        return [self.size(view, size, code, f"size{axis}") for axis, size in enumerate(view.view.sizes)]

    def over(
        self, symbols: Symbols, exprs: Sequence[Expr], terms: Terms, code: OpBuilder, multiplies: bool = False
    ) -> tuple[Expr, ...]:
        """`exprs` over the values in `terms`. Where they multiply, what can be a symbol is one."""
        exprs, values = tuple(exprs), []
        if not (variables := affine.variables_in(exprs)):
            return exprs
        multiplies = multiplies or not affine.are_linear(exprs)
        for var in variables:
            scalar, validity = symbols.meanings[var.position]
            kind = "s" if multiplies and validity == Validity.SYMBOL else "d"
            values.append(terms.of(self._scalar(symbols, scalar, code), kind))
        return affine.substituted(exprs, tuple(values))

    def _scalar(self, symbols: Symbols, scalar: Scalar, code: OpBuilder) -> Size:
        if isinstance(scalar, Index):
            return self._name(self._graph.step_uses[scalar.use])
        if isinstance(scalar, Companion):
            return self._host.companion_names(scalar.node)[scalar.position]
        if isinstance(scalar, Computed):
            return self._shared(symbols, scalar)
        if (code, scalar) not in self._names:
            if isinstance(scalar, LogicalSize):
                self._names[code, scalar] = self._host.size(scalar.node, scalar.axis, code)
            else:
                assert isinstance(scalar, Dim)
                buffer = self.base(symbols, scalar.base, code)
                self._names[code, scalar] = code.dim(buffer, scalar.axis, f"{buffer.name}_size{scalar.axis}")
        return self._names[code, scalar]

    def _shared(self, symbols: Symbols, wanted: Computed) -> Size:
        pending = [wanted]  # not recursive, because in a long chain each needs the one before
        while pending:
            variables = (var for expr in pending[-1].inputs for var in sorted(expr.variables()))
            inputs = (symbols.meanings[var.position][0] for var in variables)
            if missing := [
                one for one in inputs if isinstance(one, Computed) and (symbols, one) not in self._names
            ]:
                pending += missing
            elif (symbols, scalar := pending.pop()) not in self._names:
                self._names[symbols, scalar] = self._compute(symbols, scalar)
        return self._names[symbols, wanted]

    def _compute(self, symbols: Symbols, scalar: Computed) -> str:
        code, terms = self._host.before(self._ops[scalar.at]), Terms()
        if scalar.formula == "extent":
            return self._extent(symbols, scalar.inputs, code)
        first, *sides = (
            code.index(one, terms, "view_index") for one in self.over(symbols, scalar.inputs, terms, code)
        )
        if scalar.formula == "value":
            return first
        is_unit = code.equal(first, code.constant(1), "is_unit")
        return code.select(is_unit, sides[0], sides[1], Operand("stride", "index"))

    def _extent(self, symbols: Symbols, inputs: Sequence[Expr], code: OpBuilder) -> str:
        """One past the farthest element. An axis that is empty or runs backwards adds nothing."""
        terms, (offset, *rest), rank = Terms(), inputs, len(inputs) // 2
        moves = [
            affine.times(size - 1, stride) for stride, size in zip(rest[:rank], rest[rank:], strict=True)
        ]
        length, *spelled = self.over(symbols, [offset + 1, *moves], terms, code)
        for move in spelled:
            if move.is_constant:
                length += max(0, move.constant)
            else:
                sides = [code.index(move, terms, "reach"), code.constant(0)]
                length += terms.of(code.arithmetic("arith.maxsi", sides, "index", "reach"))
        return code.index(length, terms, "length")

    def _name(self, use: Use) -> str:
        assert use.value
        return self._host.name_of(use.value)

    # Bases

    def value_of(self, base: Base) -> Value | None:
        """The value of the text that is this base, if there is one."""
        return self._graph.value_of[base.origin] if isinstance(base.origin, Node) else None

    def root(self, base: Base) -> Value:
        """The value of the text that has the base's memory."""
        origin = base.root.origin
        assert isinstance(origin, Node)
        return self._graph.value_of[origin]

    def _memref(self, base: Base, shape: Shape) -> Memref:
        """A type with the base's elements and memory space."""
        origin = base.root.origin
        assert isinstance(origin, Node)
        return origin.memref.plain(shape)

    def base(self, symbols: Symbols, base: Base, code: OpBuilder) -> Operand:
        origin = base.origin
        if value := self.value_of(base):
            assert isinstance(origin, Node)
            is_made = origin in self._graph.steps
            shape = views.physical_shape(base.shape, base.layout)
            type_ = origin.memref.plain(shape).text if is_made else self._host.type_of(origin)
            return Operand(self._host.name_of(value), type_)
        assert base.of and not base.of.layout
        if isinstance(origin, Flattening) and origin.at is not None:
            code = self._host.before(self._ops[origin.at])
        if (key := (code, origin, base.of.origin, base.sizes)) not in self._flat:
            self._host.names.note_second_name(self.root(base))
            terms = Terms()
            [length] = self.over(symbols, base.sizes, terms, code)
            size = length.constant if length.is_constant else code.index(length, terms, "length")
            self._flat[key] = code.plain(
                self.base(symbols, base.of, code), [size], self._memref(base, base.shape)
            )
        return self._flat[key]

    def memory(self, view: Resolved, code: OpBuilder) -> tuple[Operand, int]:
        """Any plain buffer that starts where the view's memory does, and its rank."""
        base = view.view.base
        while base.of and not (isinstance(origin := base.of.origin, Node) and not origin.memref.strides):
            base = base.of
        return self.base(view.symbols, base, code), len(views.physical_shape(base.shape, base.layout))

    def reshaped(self, view: Resolved, shape: Shape, sizes: Sequence[Size], code: OpBuilder) -> Operand:
        """The view's memory, from its start, as a plain buffer."""
        assert not view.view.is_moved
        memory, memref = self.memory(view, code)[0], self._memref(view.view.base, shape)
        if memory.type == memref.text and None not in shape:
            return memory
        self._host.names.note_second_name(self.root(view.view.base))
        return code.plain(memory, sizes, memref)

    def cast(self, view: Resolved, shape: Shape, code: OpBuilder) -> Operand:
        """The view's base, with more or fewer of its sizes static."""
        base = view.view.base
        if base.shape == shape:
            return self.base(view.symbols, base, code)
        if are_compatible(base.shape, shape):
            self._host.names.note_second_name(self.root(base))
            type_ = self._memref(base, views.physical_shape(shape, base.layout)).text
            source = self.base(view.symbols, base, code)
            return Operand(code.convert("memref.cast", source, Operand(f"{source.name}_cast", type_)), type_)
        return self.reshaped(
            view, shape, [self.size(view, size, code, "length") for size in base.sizes], code
        )

    def plain(self, view: Resolved, shape: Shape, code: OpBuilder) -> Operand:
        """A view that has the strides of a plain buffer, as one."""
        return (
            self.cast(view, shape, code)
            if view.view.is_base
            else self.reshaped(view, shape, self.sizes(view, code), code)
        )

    def with_strides(self, view: Resolved, memref: Memref, code: OpBuilder) -> Operand:
        """A view as a plain type with run-time strides, which keeps the strides that it has."""
        assert memref.strides
        self._host.names.note_second_name(self.root(view.view.base))
        sizes, strides = (
            [
                code.value(self.size(view, expr, code, hint)) if static is None else static
                for expr, static in zip(exprs, typed, strict=True)
            ]
            for exprs, typed, hint in (
                (view.view.sizes, memref.shape, "size"),
                (view.view.strides, memref.strides.strides, "stride"),
            )
        )
        return Operand(code.reinterpret(self.memory(view, code)[0], sizes, strides, memref.text), memref.text)

    def passed(self, view: Resolved, form: ViewForm, code: OpBuilder) -> list[str]:
        """The base and the indices that stand for the view where it meets others."""
        if form.name == "plain" and not form.is_sealed:
            return [self.plain(view, form.base, code).name]
        if form.name == "flat":
            view = view._replace(view=views.flattened(view.view, Flattening(None)))
        pairs = zip(form.travelling(view.view), form.companions, strict=True)
        carried = view._replace(view=views.whole(view.view.base.reached)) if form.is_sealed else view
        base = self.cast(carried, form.carried, code)
        return [base.name, *(code.value(self.size(view, expr, code, name)) for expr, name in pairs)]

    # Elements

    def map_over(self, view: Resolved, terms: Terms, code: OpBuilder) -> tuple[views.Exprs, views.Exprs]:
        """The offsets and the steps. Call it before `terms` gets a name that may have to be a symbol."""
        offsets, steps = view.view.offsets, view.view.steps
        spelled = self.over(view.symbols, offsets + steps, terms, code, bool(affine.variables_in(steps)))
        return spelled[: len(offsets)], spelled[len(offsets) :]

    def locate(self, view: Resolved, indices: Sequence[Expr], terms: Terms, code: OpBuilder) -> Located:
        base, located = view.view.base, views.locate(view.view, *self.map_over(view, terms, code), indices)
        if base.unravels and base.of:
            base = base.of
            inner = self.over(view.symbols, base.sizes[1:], terms, code, multiplies=True)
            located = views.unravel(located[0], (views.ONE, *inner)[: len(base.sizes)])
        indices = views.simplified(located)
        return Located(self.base(view.symbols, base, code), base.layout(indices) if base.layout else indices)
