"""Forms that move no element in memory, and the one among them that keeps padded rows as rows."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from .affine import AffineMap, Expr, apply, dimension, dimensions, number
from .shape import Form, Shape, Strided, linear, row_major_strides


class PaddedRows(AffineMap):
    """Its results say `d mod pitch` for a padded axis, so that nothing takes it for the identity.

    No index of such an axis reaches its pitch, so applying the map changes none.
    """

    def __call__(self, inputs: Sequence[Expr]) -> tuple[Expr, ...]:
        return tuple(inputs)


def pitched_form(shape: Shape, layout: Strided) -> Form | None:
    """The form of the same rank that has these strides, if the rows nest and start at offset 0."""
    sizes, strides = [size or 0 for size in shape], [stride or 0 for stride in layout.strides]
    if len(sizes) < 2 or min(*sizes, *strides) < 1 or (layout.offset, strides[-1]) != (0, 1):
        return None
    if any(outer % inner for outer, inner in pairwise(strides)):
        return None
    physical = (sizes[0], *(outer // inner for outer, inner in pairwise(strides)))
    if any(pitch < size for pitch, size in zip(physical, sizes, strict=True)):
        return None
    results = tuple(
        dimension(axis) if pitch == size else apply("mod", dimension(axis), number(pitch))
        for axis, (pitch, size) in enumerate(zip(physical, sizes, strict=True))
    )
    return Form(shape, PaddedRows(len(shape), 0, results), physical, tuple(map(number, physical)))


def keeps_addresses(form: Form, layout: Strided | None) -> bool:
    """Whether each element lies as far from the buffer's start as these strides put it."""
    if layout is None or layout.offset is None:
        return False
    if keeps_shape(form):
        return True
    index = dimensions(len(form.logical))
    old, new = linear(index, layout.strides), linear(form.map(index), row_major_strides(form.physical))
    return old is not None and old + layout.offset == new


def keeps_shape(form: Form) -> bool:
    return form.map.is_identity and form.physical == form.logical


def keeps_rows(form: Form) -> bool:
    return keeps_shape(form) or isinstance(form.map, PaddedRows)
