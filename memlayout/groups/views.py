"""Follows each view back to its base. The verdicts and the rewrite both ask here, so they agree."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Literal, NamedTuple

from .. import limits, traits
from ..facts import GroupFact
from ..layout import affine, views
from ..layout.affine import Apply, Expr, Var, number
from ..layout.pitch import PaddedRows
from ..layout.shape import Shape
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
    survives_inlining: bool  # as a dimension of an affine subscript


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


Formula = Literal[
    "value",  # of one expression that has grown long
    "extent",  # the length of a base that holds a strided view: of its offset, strides and sizes
    "if unit",  # of a size and two expressions: the first if the size is 1
]


class Computed(NamedTuple):
    """An index that is computed once, where the view is made."""

    at: int
    formula: Formula
    inputs: Exprs


Scalar = Index | Dim | Companion | LogicalSize | Computed


class Symbols:
    """The symbols of the views that come from one buffer."""

    def __init__(self) -> None:
        self.meanings: list[tuple[Scalar, Validity]] = []
        self._known: dict[Scalar, Expr] = {}

    def of(self, scalar: Scalar, validity: Validity) -> Expr:
        if (symbol := self._known.get(scalar)) is None:
            symbol = self._known[scalar] = affine.variable("s", len(self.meanings))
            self.meanings.append((scalar, validity))
        return symbol

    def validity(self, expr: Expr) -> Validity:
        least = Validity.SYMBOL
        for atom, _ in expr.terms:
            if isinstance(atom, Apply):
                left, right = self.validity(atom.left), self.validity(atom.right)
                least = min(least, left, right) if Validity.SYMBOL in (left, right) else Validity.NOTHING
            else:
                least = min(least, self.meanings[atom.position][1])
        return least


# Where a base comes from: the node of the value that it is, or this


class Flattening(NamedTuple):
    """A new `reinterpret_cast`, before the op at this offset or, with None, before the op that wants it."""

    at: int | None


# The ops that make views


class SourceSize(NamedTuple):
    """A `memref.dim` of the view's own source."""

    axis: int


Item = int | tuple[Index, Validity] | SourceSize | None  # None is a size that the op leaves out


NEEDS_A_SYMBOL = "an affine op in a loop needs a size of its result as a symbol"


class Step(NamedTuple):
    """How an op makes a view of `source`. Its role's `compose` knows what the lists and groups mean."""

    compose: Callable[[Making], View]
    at: int  # where the op starts
    is_top_level: bool
    source: Node | None
    result: Memref
    lists: Sequence[Sequence[Item]]
    groups: Sequence[Sequence[int]]  # kept axes, a permutation, or a reassociation
    makes_base: bool  # the op's own result may become the base
    is_whole: bool  # its result has its source's elements at the same indices
    gives_symbol: bool  # an affine op needs a size of its plain result as a symbol


def allocates(step: Step | None) -> bool:
    """Whether a view is of memory that its own op makes."""
    return step is not None and step.source is None


class Making(NamedTuple):
    """A step, with the view that it starts from."""

    step: Step
    node: Node | None  # its result, unless the type of that is plain
    view: View
    symbols: Symbols
    given: Sequence[Sequence[Expr | None]]

    @property
    def lists(self) -> list[Exprs]:
        return [tuple([item or views.ZERO for item in items]) for items in self.given]

    def computed(self, formula: Formula, *inputs: Expr) -> Expr:
        return self.symbols.of(Computed(self.step.at, formula, inputs), _validity(self.step.is_top_level))

    def holding(self, offset: Expr, strides: Exprs, sizes: Exprs, memory: Base | None) -> View:
        """A strided view of a new base that is just long enough for it: in `memory`, or the op's result."""
        span = views.reach(offset, strides, sizes)
        length = number(span[1] + 1) if span else self.computed("extent", offset, *strides, *sizes)
        origin = Flattening(self.step.at) if memory else self.node
        is_sealed = memory is None and self.node is not None and self.node.is_sealed
        base = Base(origin, views.static([length]), (length,), memory is None, memory, is_sealed=is_sealed)
        return views.strided(base, offset, strides, sizes)

    def rebased(self) -> View:
        """The same view, with the op's result as its base."""
        base = self.view.base
        if base.of and base.is_sealed:
            return self.view._replace(base=base._replace(of=base.of._replace(origin=self.node)))
        return self.view._replace(base=base._replace(origin=self.node, of=None, unravels=False))


class Resolved(NamedTuple):
    view: View
    symbols: Symbols

    @property
    def undivided(self) -> Resolved:
        """The same view, with its elements reached in its flat base."""
        return self._replace(view=self.view._replace(base=self.view.base.undivided))

    def is_plain(self, node: Node | None) -> bool:
        """Whether it can be had as a plain buffer. A plain view does not go only to be made again."""
        view = self.view
        return view.is_base if node and node.is_inert else view.spells_identity and not view.is_moved

    def is_affine(self, may_be_inlined: bool) -> bool:
        """Whether an affine subscript stays one in the base."""
        validity, view = self.symbols.validity, self.view
        if view.base.unravels and None in view.base.reached.shape[1:]:
            return False  # it divides by a run-time size
        if not all(map(validity, view.offsets)) or any(
            validity(step) != Validity.SYMBOL for step in view.steps
        ):
            return False
        # mlir-opt prints two results of one op in a subscript as `%r#1` and `%r#2`, which it cannot read.
        used = set[Var]().union(*(expr.variables() for expr in (*view.offsets, *view.steps)))
        scalars = [self.symbols.meanings[var.position][0] for var in used]
        if may_be_inlined and not all(isinstance(one, Index) and one.survives_inlining for one in scalars):
            return False
        producers = list(map(_producer, scalars))
        return len(set(producers) - {None}) == len(producers) - producers.count(None)


Wanted = (
    Literal[
        "nothing", "whole", "affine", "contiguous", "unit stride", "moved", "unmoved", "inside", "allocated"
    ]
    | LaneFit
)


class Demand(NamedTuple):
    """An op can be rewritten for a view only if the view is like this."""

    node: Node
    place: Place
    wanted: Wanted
    detail: str
    otherwise: GroupFact | None = None  # what holds for any other view, if the op has a second choice

    def is_met(self, resolved: Resolved, may_be_inlined: bool) -> bool:
        view = resolved.view
        if isinstance(self.wanted, LaneFit):
            return self.wanted.within(view) is not None
        if self.wanted == "allocated":
            is_static = views.reach(view.offset, view.strides, view.sizes) is not None
            return view.base.root.is_allocation or is_static
        if view.is_moved and self.wanted not in ("affine", "inside"):
            return self.wanted == "moved"
        return (
            self.wanted == "unmoved"
            or (self.wanted == "inside" and view.base.reached.of is None)
            or (self.wanted == "whole" and resolved.is_plain(self.node))
            or (self.wanted == "affine" and resolved.is_affine(may_be_inlined))
            or (self.wanted == "contiguous" and view.is_contiguous)
            or (self.wanted == "unit stride" and view.strides[-1:] in ((), (views.ONE,)))
        )


class ViewResolver:
    """`form_of` gives the form of a value where sources meet, and None for any other.

    A plain value that `stays` is a base, whatever it is made of.
    """

    def __init__(
        self,
        steps: Mapping[Node, Step],
        form_of: Callable[[Node], ViewForm | None],
        stays: Callable[[Node], bool],
    ) -> None:
        self._stays = stays
        self._steps = steps
        self._form_of = form_of
        self._known: dict[Node, Resolved] = {}

    def __call__(self, source: Node) -> Resolved:
        known, node = self._known, source
        if node in known:
            return known[node]
        chain = []  # not recursive, because a chain may have thousands of links
        while node not in known:
            chain.append((node, step := self._step(node)))
            if not (step and step.source):
                break
            node = step.source
        for node, step in reversed(chain):
            known[node] = self.apply(step, node) if step else self._start(node)
        return known[source]

    def _step(self, node: Node) -> Step | None:
        return None if node.type.is_tracked and self._stays(node) else self._steps.get(node)

    def _start(self, node: Node) -> Resolved:
        symbols, memref, validity = Symbols(), node.memref, _validity(node.is_top_level)
        form, strides = self._form_of(node), memref.strides
        is_allocation = traits.ALLOCATES in traits.of(node.place.op)

        def logical_sizes() -> Exprs:
            return tuple(
                symbols.of(LogicalSize(node, axis), validity) if size is None else number(size)
                for axis, size in enumerate(memref.shape)
            )

        if memref.is_tracked and self._stays(node):
            return Resolved(views.whole(new_base(symbols, node, memref.shape, is_allocation)), symbols)
        if form is None and node.request and node.form:
            base = Base(
                node, memref.shape, logical_sizes(), is_allocation, layout=node.form.map, is_sealed=True
            )
            return Resolved(views.whole(base), symbols)
        if form is None and (node.form or not (memref.layout and strides)):
            shape = node.form.physical if node.form else memref.shape
            view = views.whole(new_base(symbols, node, shape, is_allocation))
            if node.form and isinstance(node.form.map, PaddedRows):
                view = view._replace(sizes=tuple(number(size or 0) for size in memref.shape))
            elif strides and node.form and not node.form.map.is_identity:  # they go into its subscripts
                offset, *steps = (number(item or 0) for item in (strides.offset, *strides.strides))
                view = views.strided(view.base, offset, tuple(steps), logical_sizes())
            return Resolved(view, symbols)
        assert strides
        form = form or typed_form(memref.shape, strides)
        base = new_base(symbols, node, form.carried, form.is_allocation)
        view = form.arrived(base, lambda position: symbols.of(Companion(node, position), validity))
        return Resolved(views.refined(view, memref.shape, strides), symbols)

    def apply(self, step: Step, node: Node | None) -> Resolved:
        """The view that an op makes. `node` is its result, unless the type of that is plain."""
        view, symbols = self(step.source) if step.source else (views.whole(Base(None, (), ())), Symbols())

        def expr(item: tuple[Index, Validity] | SourceSize | None) -> Expr | None:
            if isinstance(item, SourceSize):
                return view.sizes[item.axis]
            return item and symbols.of(*item)

        def settled(item: Expr) -> Expr:
            return making.computed("value", item) if _is_long(item) else affine.in_64_bits(item)

        given = [
            [number(item) if isinstance(item, int) else expr(item) for item in one] for one in step.lists
        ]
        making = Making(step, node, view, symbols, given)
        made = step.compose(making)
        assert step.result.strides
        made = views.refined(made, step.result.shape, step.result.strides)
        if _are_settled((*made.offsets, *made.steps, *made.sizes)):
            return Resolved(made, symbols)
        offsets, steps, sizes = (tuple(map(settled, one)) for one in (made.offsets, made.steps, made.sizes))
        return Resolved(View(made.base, offsets, made.axes, steps, sizes), symbols)


def _is_long(expr: Expr) -> bool:
    return len(expr.terms) + len(expr.applications()) > limits.VIEW_TERMS


@lru_cache(maxsize=4096)
def _are_settled(exprs: Exprs) -> bool:
    return not any(_is_long(expr) or affine.in_64_bits(expr) != expr for expr in exprs)


def new_base(symbols: Symbols, node: Node, shape: Shape, is_allocation: bool) -> Base:
    def size_of(axis: int) -> Expr:
        return symbols.of(Dim(Base(node, shape, ()), axis), _validity(node.is_top_level))

    sizes = tuple([size_of(axis) if size is None else number(size) for axis, size in enumerate(shape)])
    return Base(node, shape, sizes, is_allocation, is_sealed=node.is_sealed)


def _validity(is_top_level: bool) -> Validity:
    return Validity.SYMBOL if is_top_level else Validity.NOTHING


def _producer(scalar: Scalar) -> int | None:
    if isinstance(scalar, Companion | LogicalSize) and not traits.of(scalar.node.place.op) & {
        traits.LABEL,
        traits.FUNCTION,
    }:
        return scalar.node.place.span[0]
    return scalar.producer if isinstance(scalar, Index) else None
