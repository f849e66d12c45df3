"""The forms in which a view travels where several sources meet, and what an op may ask of a view."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Literal, NamedTuple

from .affine import Expr, number
from .shape import Shape, Strided, row_major_strides
from .views import ONE, Base, View, flattened, static

FormName = Literal["plain", "window", "flat"]
OF_BASE = -1  # stands for a size that is the base's own along the same axis


class ViewForm(NamedTuple):
    """A base of one type, and a map to it. Each None is an index that travels beside the base."""

    name: FormName
    base: Shape
    is_allocation: bool
    axes: tuple[int, ...]
    offsets: Shape
    sizes: Shape
    steps: Shape

    @property
    def companions(self) -> list[str]:
        """What the travelling indices are called, in their order."""
        is_flat = self.name == "flat"
        names = [
            *("offset" if is_flat else f"offset{axis}" for axis in range(len(self.offsets))),
            *(f"size{axis}" for axis in range(len(self.sizes))),
            *(f"{'stride' if is_flat else 'step'}{axis}" for axis in range(len(self.steps))),
        ]
        return [name for name, item in zip(names, self._items, strict=True) if item is None]

    @property
    def _items(self) -> Shape:
        return *self.offsets, *self.sizes, *self.steps

    def travelling(self, view: View) -> list[Expr]:
        """What a source must pass beside its base."""
        pairs = zip((*view.offsets, *view.sizes, *view.steps), self._items, strict=True)
        return [expr for expr, item in pairs if item is None]

    def arrived(self, base: Base, companion: Callable[[int], Expr]) -> View:
        positions = iter(range(len(self._items)))

        def known(item: int | None) -> Expr:
            return companion(next(positions)) if item is None else number(item)

        offsets = tuple(map(known, self.offsets))
        sizes = tuple(
            base.sizes[axis] if size == OF_BASE else known(size)
            for axis, size in zip(self.axes, self.sizes, strict=True)
        )
        return View(base, offsets, self.axes, tuple(map(known, self.steps)), sizes)

    def joined(self, other: ViewForm) -> ViewForm:
        """What is the same in two forms of one name, with the same axes."""

        def common(mine: Shape, theirs: Shape) -> Shape:
            return tuple(a if a == b else None for a, b in zip(mine, theirs, strict=True))

        def numbers(form: ViewForm) -> Shape:
            pairs = zip(form.axes, form.sizes, strict=True)
            return tuple(form.base[axis] if size == OF_BASE else size for axis, size in pairs)

        sizes = zip(common(self.sizes, other.sizes), common(numbers(self), numbers(other)), strict=True)
        return self._replace(
            base=common(self.base, other.base),
            is_allocation=self.is_allocation and other.is_allocation,
            offsets=common(self.offsets, other.offsets),
            sizes=tuple(number_ if size is None else size for size, number_ in sizes),
            steps=common(self.steps, other.steps),
        )


def plain_form(shape: Shape, is_allocation: bool = False) -> ViewForm:
    rank = len(shape)
    return ViewForm(
        "plain", shape, is_allocation, tuple(range(rank)), (0,) * rank, (OF_BASE,) * rank, (1,) * rank
    )


def typed_form(shape: Shape, layout: Strided) -> ViewForm:
    """The flat form that a type alone gives, so that code that is rewritten separately agrees on it."""
    return ViewForm("flat", (None,), False, (0,) * len(shape), (layout.offset,), shape, layout.strides)


def form_of(name: FormName, view: View, shape: Shape) -> ViewForm:
    """The form that would fit this source alone. `shape` is that of the view's type."""
    if name == "plain":
        return plain_form(shape, view.base.is_allocation and view.is_whole)
    view = flattened(view, None) if name == "flat" else view
    base = view.base
    sizes = tuple(
        OF_BASE
        if size == base.sizes[axis]
        else size.constant
        if size.is_constant and size.constant >= 0
        else None
        for axis, size in zip(view.axes, view.sizes, strict=True)
    )
    return ViewForm(
        name,
        static(base.sizes),
        base.is_allocation,
        view.axes,
        static(view.offsets),
        sizes,
        static(view.steps),
    )


def may_be_identity(shape: Shape, layout: Strided) -> bool:
    """Whether nothing static in a type shows a real window."""
    pairs = zip((layout.offset, *layout.strides), (0, *row_major_strides(shape)), strict=True)
    return all(given is None or given == packed for given, packed in pairs)


class LaneFit(NamedTuple):
    """How the lanes of a vector may lie in a base, for an op to stay the op that it is."""

    axes: tuple[int | None, ...]  # for each axis of the vector, the view's; None broadcasts
    counts: Shape
    keeps_order: bool  # the base's axes must come in the order of the view's
    is_minor: bool  # they must be its last axes
    least_rank: int = 0
    spanning: tuple[int, ...] = ()  # axes of the view whose edge must be the base's

    def within(self, view: View, origin: Hashable = None) -> tuple[View, tuple[int | None, ...]] | None:
        """The view, flattened if need be, and the axis of its base for each axis of the vector."""
        targets = self._targets(view)
        if targets is None and len(view.offsets) != 1:
            targets = self._targets(view := flattened(view, origin))
        return None if targets is None else (view._replace(base=view.base._replace(unravels=False)), targets)

    def _targets(self, view: View) -> tuple[int | None, ...] | None:
        moving = sorted(
            (axis, count) for axis, count in zip(self.axes, self.counts, strict=False) if axis is not None
        )
        rank = len(view.offsets)
        along = (
            list(range(rank - len(moving), rank))
            if self.is_minor
            else [view.axes[axis] for axis, _ in moving]
        )
        fits = (
            rank >= max(len(moving), self.least_rank)
            and len(set(along)) == len(along)
            and (along == sorted(along) or not self.keeps_order)
            and all(map(view.spans, self.spanning))
            and all(
                (count == 1 and axis not in self.spanning)
                or (view.axes[axis], view.steps[axis]) == (target, ONE)
                for (axis, count), target in zip(moving, along, strict=True)
            )
        )
        targets = {axis: target for (axis, _), target in zip(moving, along, strict=True)}
        return tuple(None if axis is None else targets[axis] for axis in self.axes) if fits else None
