"""A view as a plain base and a map to its indices, and how each op that makes a view changes that map.

Offsets, steps and sizes are expressions over symbols. What a symbol stands for is the caller's business.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, reduce
from itertools import pairwise
from typing import NamedTuple

from .affine import AffineMap, Expr, apply, are_linear, number, simplify, times, total
from .shape import Form, Shape, Strided, identity_form, row_major_strides

Exprs = tuple[Expr, ...]
ZERO, ONE = number(0), number(1)


class Base(NamedTuple):
    """A buffer with no layout."""

    origin: Hashable  # tells the rewrite which value it is
    shape: Shape  # as its type has it
    sizes: Exprs
    is_allocation: bool = False  # no view of its memory can reach past it
    of: Base | None = None  # the buffer that this one reinterprets as one axis
    unravels: bool = False  # single elements are reached in `of` instead, by division
    layout: AffineMap | None = None  # a requested one. The shape, sizes and strides here are then logical
    is_sealed: bool = False  # it gets no alias, so one that reinterprets it always unravels

    @property
    def root(self) -> Base:
        """The buffer that has its memory."""
        base = self
        while base.of:
            base = base.of
        return base

    @property
    def reached(self) -> Base:
        """The buffer in which its elements are reached."""
        return self.of if self.of and self.unravels else self

    @property
    def is_value(self) -> bool:
        """Whether an op may take it as a plain buffer of its shape."""
        return not (self.layout or (self.of and self.unravels and self.is_sealed))

    @property
    def undivided(self) -> Base:
        return self if self.of and self.of.is_sealed else self._replace(unravels=False)

    @property
    def strides(self) -> Exprs:
        return packed_strides(self.sizes)


class View(NamedTuple):
    """Along its axis `v`, a view moves by `steps[v]` on the axis `axes[v]` of its base."""

    base: Base
    offsets: Exprs  # one for each axis of the base
    axes: tuple[int, ...]
    steps: Exprs
    sizes: Exprs

    @property
    def offset(self) -> Expr:
        return _position(self.offsets, self.base.sizes)

    @property
    def strides(self) -> Exprs:
        in_base = self.base.strides
        return tuple(times(step, in_base[axis]) for axis, step in zip(self.axes, self.steps, strict=True))

    def spans(self, axis: int) -> bool:
        """Whether it covers all of one axis of the base, in order."""
        along = self.axes[axis]
        is_full = self.sizes[axis] == self.base.sizes[along] and self.axes.count(along) == 1
        return is_full and self.steps[axis] == ONE and self.offsets[along] == ZERO

    @property
    def is_permuted_base(self) -> bool:
        rank = len(self.offsets)
        return len(self.axes) == self.offsets.count(ZERO) == rank and all(map(self.spans, range(rank)))

    @property
    def is_whole(self) -> bool:
        return self.axes == tuple(range(len(self.offsets))) and self.is_permuted_base

    @property
    def is_base(self) -> bool:
        """Whether an op may take its base in its place."""
        return self.is_whole and self.base.is_value

    @property
    def is_moved(self) -> bool:
        """Whether a requested layout puts its elements elsewhere than its strides say."""
        return self.base.root.layout is not None

    @property
    def is_contiguous(self) -> bool:
        """Whether its elements follow each other in memory, in row-major order."""
        triples = zip(self.strides, packed_strides(self.sizes), self.sizes, strict=True)
        return all(stride == packed or size == ONE for stride, packed, size in triples)

    @property
    def spells_identity(self) -> bool:
        return self.is_whole or (self.offset == ZERO and self.strides == packed_strides(self.sizes))

    @property
    def is_flat(self) -> bool:
        """Whether it knows only strides, and no longer the axes of the buffer that it looks into."""
        return self.base.of is not None or len(self.offsets) == 1 < len(self.axes)


def product(factors: Sequence[Expr]) -> Expr:
    return reduce(times, factors, ONE)


@lru_cache(maxsize=1024)
def packed_strides(sizes: Exprs) -> Exprs:
    return tuple(product(sizes[axis + 1 :]) for axis in range(len(sizes)))


@lru_cache(maxsize=1024)
def _position(indices: Exprs, sizes: Exprs) -> Expr:
    return total(map(times, indices, packed_strides(sizes)))


def static(items: Sequence[Expr]) -> Shape:
    return tuple([None if terms else constant for terms, constant in items])


def whole(base: Base) -> View:
    rank = len(base.shape)
    return View(base, (ZERO,) * rank, tuple(range(rank)), (ONE,) * rank, base.sizes)


def strided(base: Base, offset: Expr, strides: Exprs, sizes: Exprs) -> View:
    """A view of a base with one axis."""
    return View(base, (offset,), (0,) * len(sizes), strides, sizes)


def flattened(view: View, origin: Hashable, unravels: bool = False) -> View:
    """The same view, of its base taken as one axis."""
    base = view.base
    if len(base.shape) == 1:
        return view
    size = product(base.sizes)
    sealed = base.is_sealed
    flat = Base(origin, static([size]), (size,), base.is_allocation, base, unravels or sealed, None, sealed)
    return strided(flat, view.offset, view.strides, view.sizes)


def locate(view: View, offsets: Exprs, steps: Exprs, indices: Sequence[Expr]) -> Exprs:
    """An element's indices in the base. `offsets` and `steps` are the view's, in the terms of `indices`."""
    return _located(view.axes, offsets, steps, tuple(indices))


@lru_cache(maxsize=4096)
def _located(axes: tuple[int, ...], offsets: Exprs, steps: Exprs, indices: Exprs) -> Exprs:
    located = list(offsets)
    for axis, step, index in zip(axes, steps, indices, strict=True):
        located[axis] += index * step
    return tuple(located)


def unravel(position: Expr, sizes: Exprs) -> Exprs:
    """The indices of an element, from its place in row-major order. The first size does not matter."""
    indices = []
    for axis, (size, pitch) in enumerate(zip(sizes, packed_strides(sizes), strict=True)):
        row = apply("floordiv", position, ONE if pitch == ZERO else pitch)
        indices.append(apply("mod", row, size) if axis and size != ZERO else row)
    return tuple(indices)


def physical_shape(shape: Shape, layout: AffineMap | None) -> Shape:
    form = identity_form(shape, layout) if layout else None
    return form.physical if isinstance(form, Form) else shape


# The makers of views


def sliced(view: View, offsets: Exprs, sizes: Exprs, steps: Exprs, kept: Sequence[int]) -> View:
    starts, scaled = _slice(view.offsets, view.axes, view.steps, offsets, steps)
    full = View(view.base, starts, view.axes, scaled, sizes)
    return full if list(kept) == list(range(len(sizes))) else permuted(full, kept)


@lru_cache(maxsize=4096)
def _slice(
    starts: Exprs, axes: tuple[int, ...], outer_steps: Exprs, offsets: Exprs, steps: Exprs
) -> tuple[Exprs, Exprs]:
    """The offsets and the steps of a slice, in the base."""
    moved = list(starts)
    for axis, step, offset in zip(axes, outer_steps, offsets, strict=True):
        moved[axis] += times(offset, step)
    return tuple(moved), tuple(map(times, outer_steps, steps))


def permuted(view: View, order: Sequence[int]) -> View:
    """The axes in `order`. One that is left out stays at index 0."""
    return view._replace(
        axes=tuple(view.axes[axis] for axis in order),
        steps=tuple(view.steps[axis] for axis in order),
        sizes=tuple(view.sizes[axis] for axis in order),
    )


def expanded(
    view: View, groups: Sequence[Sequence[int]], given: Sequence[Expr | None], origin: Hashable
) -> View:
    """`given` has the new sizes. Before LLVM 19, one in each group could be left to a division."""
    if not groups:  # a single element gains unit axes
        view = view if view.offsets else flattened(view, origin)
        ones = (ONE,) * len(given)
        return view._replace(axes=(len(view.offsets) - 1,) * len(given), steps=ones, sizes=ones)
    axes, steps, sizes = list[int](), list[Expr](), list[Expr]()
    for axis, group in enumerate(groups):
        known = product([size for new in group if (size := given[new])])
        part = tuple(given[new] or apply("floordiv", view.sizes[axis], known) for new in group)
        axes += [view.axes[axis]] * len(group)
        steps += (times(stride, view.steps[axis]) for stride in packed_strides(part))
        sizes += view.sizes[axis : axis + 1] if len(group) == 1 else part
    return view._replace(axes=tuple(axes), steps=tuple(steps), sizes=tuple(sizes))


def collapsed(
    view: View,
    groups: Sequence[Sequence[int]],
    typed: tuple[Shape, Shape],
    origin: Hashable,
    if_unit: Callable[[Expr, Expr, Expr], Expr],
) -> View:
    """A group takes the stride of its last axis whose size is not 1. `typed` has the shape and the strides.

    `if_unit(size, a, b)` stands for `a` where the size is 1 at run time, and for `b` elsewhere.
    """
    shape, strides = typed

    def moving(group: Sequence[int]) -> Sequence[int]:
        """Of unit axes alone, MLIR takes the first with a run-time stride."""
        longer = [axis for axis in group if shape[axis] != 1]
        return longer or [next((axis for axis in group if strides[axis] is None), group[-1])]

    def continues(outer: int, inner: int) -> bool:
        step = times(view.steps[inner], view.sizes[inner])
        return view.axes[outer] == view.axes[inner] and view.steps[outer] == step

    def step_of(axes: Sequence[int]) -> Expr:
        step = view.steps[axes[0]]
        for inner in axes[1:]:
            size, own = view.sizes[inner], view.steps[inner]
            if size != ONE:
                step = own if size.is_constant or step == times(own, size) else if_unit(size, step, own)
        return step

    moves = list(map(moving, groups))
    if not all(continues(*pair) for axes in moves for pair in pairwise(axes)):
        view = flattened(view, origin, unravels=all(view.base.shape[1:]))
    sizes = tuple(product([view.sizes[axis] for axis in group]) for group in groups)
    axes = tuple(view.axes[axes[-1]] for axes in moves)
    view = View(view.base, view.offsets, axes, tuple(map(step_of, moves)), sizes)
    return view._replace(base=view.base.undivided) if view.is_whole else view


def reach(offset: Expr, strides: Exprs, sizes: Exprs) -> tuple[int, int] | None:
    """The first and the last position that a strided view touches, if they are known and it is not empty."""
    if None in static((offset, *strides, *sizes)) or any(size.constant < 1 for size in sizes):
        return None
    moves = [(size.constant - 1) * stride.constant for size, stride in zip(sizes, strides, strict=True)]
    return offset.constant + sum(min(0, move) for move in moves), offset.constant + sum(
        max(0, move) for move in moves
    )


def reinterpreted(base: Base, offset: Expr, strides: Exprs, sizes: Exprs, origin: Hashable) -> View | None:
    """A strided view of the base's memory, or None if it may reach past the base."""
    span, size = reach(offset, strides, sizes), product(base.sizes)
    is_inside = span is not None and size.is_constant and span[1] < size.constant
    if is_inside and (window := _as_window(base, offset.constant, strides, sizes)):
        return window
    return (
        strided(flattened(whole(base), origin).base, offset, strides, sizes)
        if is_inside or base.is_allocation or base.layout
        else None
    )


def _as_window(base: Base, offset: int, strides: Exprs, sizes: Exprs) -> View | None:
    """Put each stride on an axis of the base, unless some index would then carry into the next."""
    shape = static(base.sizes)
    pitches = [pitch or 1 for pitch in row_major_strides(shape)]
    if not shape:
        return View(base, (), (), (), ()) if not sizes else None
    axes, steps, last = [], [], len(shape) - 1
    for stride in (stride.constant for stride in strides):
        fits = (axis for axis in range(last) if shape[axis] != 1 and stride and stride % pitches[axis] == 0)
        axes.append(next(fits, last))
        steps.append(number(stride // pitches[axes[-1]]))
    offsets = unravel(number(offset), base.sizes)
    for axis, limit in enumerate(shape):
        along = [at for at, other in enumerate(axes) if other == axis]
        span = reach(offsets[axis], tuple(steps[at] for at in along), tuple(sizes[at] for at in along))
        if not (span and span[0] >= 0 and span[1] < (limit or 0)):
            return None
    return View(base, offsets, tuple(axes), tuple(steps), sizes)


@lru_cache(maxsize=1024)
def _are_numbers(exprs: Exprs) -> bool:
    return all(expr.is_constant for expr in exprs)


def refined(view: View, shape: Shape, layout: Strided) -> View:
    """The view with what its type promises."""
    if (len(view.offsets) != 1 or layout.offset is None) and _are_numbers(view.sizes + view.steps):
        return view
    sizes, steps, base = list(view.sizes), list(view.steps), view.base
    for axis, size in enumerate(shape):
        if size is not None and sizes[axis].terms:
            if not base.of:  # a flat base is made earlier, where the promise may not hold
                base = base._replace(
                    sizes=tuple(number(size) if one == sizes[axis] else one for one in base.sizes)
                )
            sizes[axis] = number(size)
    for axis, stride in enumerate(layout.strides):
        if stride is not None and steps[axis].terms:
            pitch = base.strides[view.axes[axis]]
            if pitch.is_constant and pitch.constant and stride % pitch.constant == 0:
                steps[axis] = number(stride // pitch.constant)
    offsets = (
        (number(layout.offset),) if len(view.offsets) == 1 and layout.offset is not None else view.offsets
    )
    return View(base, offsets, view.axes, tuple(steps), tuple(sizes))


def simplified(indices: Exprs) -> Exprs:
    if are_linear(indices):
        return indices
    return tuple(simplify(index) if index.applications() else index for index in indices)
