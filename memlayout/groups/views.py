"""Follows each view back to its base. The verdicts and the rewrite both ask here, so they agree."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

from .. import limits, traits
from ..layout import affine, views
from ..layout.affine import Apply, Expr, Var, number
from ..layout.shape import Shape, symbolic_strides
from ..layout.view_forms import LaneFit, ViewForm, typed_form
from ..layout.views import Base, Exprs, View
from ..syntax.types import Memref
from .nodes import Node, Place


class Validity(IntEnum):
    """What an index may be in an affine subscript."""

    NOTHING = 0
    DIMENSION = 1
    SYMBOL = 2


# What a symbol of a view's map stands for


class Index(NamedTuple):
    """A value of the text, by the offset of one of its uses."""

    use: int
    producer: int | None  # where the op starts that has it as a result


class Dim(NamedTuple):
    base: Base
    axis: int


class Companion(NamedTuple):
    """An index that travels beside a value."""

    node: Node
    position: int


class LogicalSize(NamedTuple):
    """A size of a buffer that is normalized."""

    node: Node
    axis: int
    tag: Literal["size"] = "size"  # tuples of equal items are equal, whatever their classes


class Computed(NamedTuple):
    """An expression that has grown long, computed once where the view is made."""

    at: int
    expr: Expr


class Extent(NamedTuple):
    """The length of a base that holds a strided view."""

    at: int
    offset: Expr
    strides: Exprs
    sizes: Exprs


Scalar = Index | Dim | Companion | LogicalSize | Computed | Extent


class Symbols:
    """The symbols of the views that come from one buffer."""

    def __init__(self) -> None:
        self.meanings: list[tuple[Scalar, Validity]] = []
        self._known: dict[Scalar, Expr] = {}

    def of(self, scalar: Scalar, validity: Validity) -> Expr:
        if scalar not in self._known:
            self._known[scalar] = affine.of(Var("s", len(self.meanings)))
            self.meanings.append((scalar, validity))
        return self._known[scalar]

    def validity(self, expr: Expr) -> Validity:
        least = Validity.SYMBOL
        for atom, _ in expr.terms:
            if isinstance(atom, Apply):
                left, right = self.validity(atom.left), self.validity(atom.right)
                least = min(least, left, right) if Validity.SYMBOL in (left, right) else Validity.NOTHING
            else:
                least = min(least, self.meanings[atom.position][1])
        return least


# Where a base comes from: one of these, or the node of the value that it becomes


class TextBuffer(NamedTuple):
    """A value of the text that is no view, by the offset of one of its uses."""

    use: int
    type: Memref
    is_allocation: bool
    is_top_level: bool

    @property
    def is_plain(self) -> bool:
        return self.type.ranked and self.type.layout is None


class Flattening(NamedTuple):
    """A new `reinterpret_cast`, before the op at this offset or, with None, before the op that wants it."""

    at: int | None


# The ops that make views


class SourceSize(NamedTuple):
    """A `memref.dim` of the view's own source."""

    axis: int


Item = int | tuple[Index, Validity] | SourceSize | None  # None is a size that the op leaves out
StepKind = Literal[
    "slice", "permute", "expand", "collapse", "reinterpret", "cast", "hint", "move", "clone", "allocate"
]


class Step(NamedTuple):
    """How an op makes its result from `source`."""

    kind: StepKind
    at: int  # where the op starts
    is_top_level: bool
    source: Node | TextBuffer | None
    result: Memref
    lists: Sequence[Sequence[Item]] = ()
    groups: Sequence[Sequence[int]] = ()  # kept axes, a permutation, or a reassociation

    @property
    def makes_base(self) -> bool:
        """Whether the op's own result may become the base."""
        return self.kind in ("hint", "move", "clone", "allocate")


class Resolved(NamedTuple):
    view: View
    symbols: Symbols

    @property
    def undivided(self) -> Resolved:
        """The same view, with its elements reached in its flat base."""
        return self._replace(view=self.view._replace(base=self.view.base._replace(unravels=False)))

    @property
    def is_affine(self) -> bool:
        """Whether an affine subscript stays one in the base."""
        validity, view = self.symbols.validity, self.view
        if not all(map(validity, view.offsets)) or any(
            validity(step) != Validity.SYMBOL for step in view.steps
        ):
            return False
        # mlir-opt prints two results of one op in a subscript as `%r#1` and `%r#2`, which it cannot read.
        used = set[Var]().union(*(expr.variables() for expr in (*view.offsets, *view.steps)))
        producers = [_producer(self.symbols.meanings[var.position][0]) for var in used]
        return len(set(producers) - {None}) == len(producers) - producers.count(None)


Wanted = Literal["nothing", "whole", "affine", "contiguous", "unit stride"] | LaneFit


class Demand(NamedTuple):
    """An op can be rewritten for a view only if the view is like this."""

    node: Node
    place: Place
    wanted: Wanted
    detail: str

    def is_met(self, resolved: Resolved) -> bool:
        view = resolved.view
        if isinstance(self.wanted, LaneFit):
            return self.wanted.within(view) is not None
        return (
            (self.wanted == "whole" and view.spells_identity)
            or (self.wanted == "affine" and resolved.is_affine)
            or (self.wanted == "contiguous" and view.is_contiguous)
            or (self.wanted == "unit stride" and view.strides[-1:] in ((), (views.ONE,)))
        )


class ViewResolver:
    """`form_of` gives the form of a value where sources meet, and None for any other."""

    def __init__(self, steps: Mapping[Node, Step], form_of: Callable[[Node], ViewForm | None]) -> None:
        self._steps = steps
        self._form_of = form_of
        self._known: dict[Node, Resolved] = {}

    def __call__(self, source: Node | TextBuffer) -> Resolved:
        if isinstance(source, TextBuffer):
            symbols = Symbols()
            base = _base(symbols, source, source.type.shape, source.is_allocation, source.is_top_level)
            return Resolved(views.whole(base), symbols)
        chain = [source]  # not recursive, because a chain may have thousands of links
        while (
            chain[-1] not in self._known
            and (step := self._steps.get(chain[-1]))
            and isinstance(step.source, Node)
        ):
            chain.append(step.source)
        for node in reversed(chain):
            if node not in self._known:
                step = self._steps.get(node)
                self._known[node] = self.apply(step, node) if step else self._start(node)
        return self._known[source]

    def _start(self, node: Node) -> Resolved:
        symbols, memref, validity = Symbols(), node.memref, _validity(node.is_top_level)
        assert memref.strides
        form = self._form_of(node)
        if form is None and node.form:  # it is normalized, and keeps its strides in its subscripts
            physical, is_allocation = node.form.physical, traits.ALLOCATES in traits.of(node.place.op)
            view = views.whole(_base(symbols, node, physical, is_allocation, node.is_top_level))
            if not node.form.map.is_identity:
                offset, *strides = (
                    number(item or 0) for item in (memref.strides.offset, *memref.strides.strides)
                )
                sizes = tuple(
                    symbols.of(LogicalSize(node, axis), validity) if size is None else number(size)
                    for axis, size in enumerate(memref.shape)
                )
                view = views.strided(view.base, offset, tuple(strides), sizes)
            return Resolved(view, symbols)
        form = form or typed_form(memref.shape, memref.strides)
        base = _base(symbols, node, form.base, form.is_allocation, node.is_top_level)
        view = form.arrived(base, lambda position: symbols.of(Companion(node, position), validity))
        return Resolved(views.refined(view, memref.shape, memref.strides), symbols)

    def apply(self, step: Step, node: Node | None) -> Resolved:
        """The view that an op makes. `node` is its result, unless the type of that is plain."""
        view, symbols = self(step.source) if step.source else (views.whole(Base(None, (), ())), Symbols())

        def expr(item: Item) -> Expr | None:
            if isinstance(item, SourceSize):
                return view.sizes[item.axis]
            return number(item) if isinstance(item, int) else item and symbols.of(*item)

        def settled(item: Expr) -> Expr:
            if len(item.terms) + len(item.applications()) > limits.VIEW_TERMS:
                return symbols.of(Computed(step.at, item), _validity(step.is_top_level))
            return affine.in_64_bits(item)

        made = _made(step, view, symbols, [tuple(map(expr, items)) for items in step.lists], node)
        assert step.result.strides
        made = views.refined(made, step.result.shape, step.result.strides)
        offsets, steps, sizes = (
            tuple(map(settled, items)) for items in (made.offsets, made.steps, made.sizes)
        )
        return Resolved(View(made.base, offsets, made.axes, steps, sizes), symbols)


def _made(
    step: Step, view: View, symbols: Symbols, given: Sequence[Sequence[Expr | None]], node: Node | None
) -> View:
    lists, here = [tuple(item or views.ZERO for item in items) for items in given], Flattening(step.at)
    source = step.source.type if step.source else step.result
    assert isinstance(source, Memref)
    match step.kind:
        case "slice":
            return views.sliced(view, lists[0], lists[1], lists[2], step.groups[0])
        case "permute":
            return views.permuted(view, step.groups[0])
        case "expand":
            return views.expanded(view, step.groups, given[0], here)
        case "collapse":
            return views.collapsed(view, step.groups, source.shape, here)
        case "reinterpret":
            (offset,), sizes, strides = lists
            base = view.base
            while base.of:
                base = base.of
            is_known = not isinstance(base.origin, TextBuffer) or base.origin.is_plain
            inside = is_known and views.reinterpreted(base, offset, strides, sizes, here)
            return inside or _holding(step, symbols, here, offset, strides, sizes, base)
        case "allocate":
            assert source.layout
            bound = symbolic_strides(source.layout, len(source.shape)) or ()
            start, *pitches = (item.substitute(lambda var: lists[1][var.position]) for item in bound)
            return _holding(step, symbols, node, start, tuple(pitches), lists[0], None)
        case "clone":
            return views.whole(_base(symbols, node, step.result.shape, True, step.is_top_level))
        case "move":
            return view._replace(base=view.base._replace(origin=node, of=None, unravels=False))
        case "hint" if view.is_whole:
            return view._replace(base=view.base._replace(origin=node, of=None, unravels=False))
    return view


def _holding(
    step: Step,
    symbols: Symbols,
    origin: Hashable,
    offset: Expr,
    strides: Exprs,
    sizes: Exprs,
    memory: Base | None,
) -> View:
    """A strided view of a new base that is just long enough for it."""
    if span := views.reach(offset, strides, sizes):
        length = number(span[1] + 1)
    else:
        length = symbols.of(Extent(step.at, offset, strides, sizes), _validity(step.is_top_level))
    return views.strided(
        Base(origin, views.static([length]), (length,), memory is None, memory), offset, strides, sizes
    )


def _base(symbols: Symbols, origin: Hashable, shape: Shape, is_allocation: bool, is_top_level: bool) -> Base:
    bare = Base(origin, shape, ())
    sizes = tuple(
        symbols.of(Dim(bare, axis), _validity(is_top_level)) if size is None else number(size)
        for axis, size in enumerate(shape)
    )
    return Base(origin, shape, sizes, is_allocation)


def _validity(is_top_level: bool) -> Validity:
    return Validity.SYMBOL if is_top_level else Validity.NOTHING


def _producer(scalar: Scalar) -> int | None:
    if isinstance(scalar, Companion | LogicalSize) and not traits.of(scalar.node.place.op) & {
        traits.LABEL,
        traits.FUNCTION,
    }:
        return scalar.node.place.span[0]
    return scalar.producer if isinstance(scalar, Index) else None
