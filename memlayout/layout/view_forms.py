"""The forms in which a view travels where several sources meet, and what an op may ask of a view."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from .affine import AffineMap, Expr, number
from .shape import Shape, Strided, row_major_strides
from .views import ONE, Base, Exprs, View, flattened, physical_shape, static, whole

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
    is_sealed: bool = False
    of: Shape | None = None  # of the sealed buffer that travels in the place of a flat base
    layout: AffineMap | None = None  # the requested one of the buffer that travels

    @property
    def carried(self) -> Shape:
        """The logical shape of the buffer that travels."""
        return self.base if self.of is None else self.of

    @property
    def physical(self) -> Shape:
        return physical_shape(self.carried, self.layout)

    @property
    def companions(self) -> Sequence[str]:
        """What the travelling indices are called, in their order."""
        return _companions(self)

    @property
    def _items(self) -> Shape:
        return *self.offsets, *self.sizes, *self.steps, *self._lost

    @property
    def _lost(self) -> Shape:
        """The sizes that a requested layout hides."""
        return self.carried if self.layout else ()

    def travelling(self, view: View) -> list[Expr]:
        """What a source must pass beside its base."""
        lost = view.base.root.sizes if self.layout else ()
        pairs = zip((*view.offsets, *view.sizes, *view.steps, *lost), self._items, strict=True)
        return [expr for expr, item in pairs if item is None]

    def arrived(self, base: Base, companion: Callable[[int], Expr]) -> View:
        """`base` is the buffer that travels."""
        offsets, given, steps, lost = _filled(self, tuple(map(companion, range(len(self.companions)))))
        if self.layout or self.is_sealed or base.layout:
            base = base._replace(
                sizes=lost or base.sizes, layout=self.layout, is_sealed=self.is_sealed or base.is_sealed
            )
        if self.of is not None:
            base = flattened(whole(base), None).base
        triples = zip(self.axes, self.sizes, given, strict=True)
        sizes = tuple([base.sizes[axis] if size == OF_BASE else expr for axis, size, expr in triples])
        return View(base, offsets, self.axes, steps, sizes)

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
            of=None if self.of is None or other.of is None else common(self.of, other.of),
            is_allocation=self.is_allocation and other.is_allocation,
            offsets=common(self.offsets, other.offsets),
            sizes=tuple(number_ if size is None else size for size, number_ in sizes),
            steps=common(self.steps, other.steps),
        )


@lru_cache(maxsize=1024)
def _companions(form: ViewForm) -> tuple[str, ...]:
    is_flat = form.name == "flat"
    names = [
        *("offset" if is_flat else f"offset{axis}" for axis in range(len(form.offsets))),
        *(f"size{axis}" for axis in range(len(form.sizes))),
        *(f"{'stride' if is_flat else 'step'}{axis}" for axis in range(len(form.steps))),
        *(f"base_size{axis}" for axis in range(len(form._lost))),
    ]
    return tuple(name for name, item in zip(names, form._items, strict=True) if item is None)


@lru_cache(maxsize=1024)
def _filled(form: ViewForm, companions: Exprs) -> tuple[Exprs, ...]:
    """The offsets, sizes, steps and lost sizes, with the companions where the form has no number."""
    rest = iter(companions)
    lists = form.offsets, form.sizes, form.steps, form._lost
    return tuple(tuple(next(rest) if item is None else number(item) for item in items) for items in lists)


def plain_form(shape: Shape, is_allocation: bool = False) -> ViewForm:
    rank = len(shape)
    return ViewForm(
        "plain", shape, is_allocation, tuple(range(rank)), (0,) * rank, (OF_BASE,) * rank, (1,) * rank
    )


def typed_form(shape: Shape, layout: Strided) -> ViewForm:
    """The flat form that a type alone gives, so that code that is rewritten separately agrees on it."""
    return ViewForm("flat", (None,), False, (0,) * len(shape), (layout.offset,), shape, layout.strides)


def form_of(name: FormName, view: View, shape: Shape, is_sealed: bool) -> ViewForm:
    """The form that would fit this source alone. `shape` is that of the view's type."""
    view = flattened(view, None) if name == "flat" else view
    base, reached = view.base, view.base.reached
    if name == "plain":
        known = (
            own if size is None or size < 0 else size
            for size, own in zip(static(view.sizes), shape, strict=True)
        )
        form = plain_form(base.shape if is_sealed else tuple(known), base.is_allocation and view.is_whole)
    else:
        sizes = tuple(
            OF_BASE
            if size == base.sizes[axis]
            else size.constant
            if size.is_constant and size.constant >= 0
            else None
            for axis, size in zip(view.axes, view.sizes, strict=True)
        )
        carried = base.shape if is_sealed else static(base.sizes)
        form = ViewForm(
            name, carried, base.is_allocation, view.axes, static(view.offsets), sizes, static(view.steps)
        )
    if not is_sealed:
        return form
    return form._replace(is_sealed=True, of=None if reached is base else reached.shape, layout=reached.layout)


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
        if targets is None or not view.base.is_value:
            return None
        return view._replace(base=view.base.undivided), targets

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
