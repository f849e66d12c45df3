"""Move an initializer's elements to their places in a new shape. Importing this loads numpy.

Elements move as text, a block at a time, so no value is ever converted and only the result is large.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import limits
from ..layout.affine import ARITHMETIC, Expr, Var, number
from ..layout.shape import Form, linear, row_major_strides
from .dense import Hex, Listed, spell_list

_Array = NDArray[Any]
_BLOCK = 1 << 17  # elements


def as_dense(literal: Listed | Hex, form: Form) -> str:
    """The literal in the new shape, with zeros for padding."""
    shape = [size or 0 for size in form.physical]
    if 0 in shape:
        return "dense<>"
    if isinstance(literal, Hex):
        return as_hex(literal, form, 'dense<"0x', '">')
    return spell_list(_placed(literal, form, _zeros(literal, form)).tolist(), shape)


def as_hex(literal: Hex, form: Form, opening: str, closing: str) -> str:
    """The digits in the new shape, between two short texts."""
    length = prod(size or 0 for size in form.physical) * literal.width
    characters = np.full(len(opening) + length + len(closing), ord("0"), np.uint8)
    characters[: len(opening)] = list(opening.encode())
    characters[len(opening) + length :] = list(closing.encode())
    _placed(literal, form, characters[len(opening) : len(opening) + length].view(_type(literal)))
    return str(characters.data, "ascii")


def collides(literal: Listed | Hex, form: Form) -> bool:
    """Whether the map puts two different values on one element."""

    def comparable(values: _Array) -> object:
        return values.tobytes().upper() if isinstance(literal, Hex) else values.tolist()

    placed = _placed(literal, form, _zeros(literal, form))
    return any(comparable(placed[places]) != comparable(values) for places, values in _moves(literal, form))


def _type(literal: Hex) -> np.dtype[Any]:
    """One item for each element's digits. Integers move fastest."""
    return np.dtype(f"u{literal.width}" if literal.width in (2, 4, 8) else f"V{literal.width}")


def _zeros(literal: Listed | Hex, form: Form) -> _Array:
    size = prod(size or 0 for size in form.physical)
    if isinstance(literal, Hex):
        return np.full(size * literal.width, ord("0"), np.uint8).view(_type(literal))
    return np.array([literal.zero], object).repeat(size)


def _placed(literal: Listed | Hex, form: Form, target: _Array) -> _Array:
    for places, values in _moves(literal, form):
        target[places] = values
    return target


def _moves(literal: Listed | Hex, form: Form) -> Iterator[tuple[_Array, _Array]]:
    """For each block of elements, their positions in the new buffer and their text."""
    done = 0
    for places in _addresses(form):
        first, last = (0, 1) if literal.is_splat else (done, done + len(places))
        done += len(places)
        if isinstance(literal, Hex):
            digits = literal.text[
                literal.start + first * literal.width : literal.start + last * literal.width
            ]
            yield places, np.frombuffer(digits.encode(), _type(literal))
        else:
            yield places, np.array(literal.elements[first:last], object)


def _addresses(form: Form) -> Iterator[_Array]:
    """The position in the new buffer of each logical element, in row-major order."""
    shape = [size or 0 for size in form.logical]
    if 0 in shape:
        return
    address = linear(form.map.results, row_major_strides(form.physical)) or number(0)
    kind = np.int64 if _bound(address, shape) <= limits.INDEX_MAX else object
    long_axes = [axis for axis, size in enumerate(shape) if size > 1]  # numpy has a limit on the rank
    indices: list[_Array | int] = [0] * len(shape)
    for block in _blocks([shape[axis] for axis in long_axes]):
        for depth, (axis, run) in enumerate(zip(reversed(long_axes), reversed(block), strict=True)):
            indices[axis] = np.arange(run.start, run.stop).astype(kind).reshape(-1, *[1] * depth)
        places = np.asarray(_evaluate(address, indices), np.intp)
        yield np.broadcast_to(places, [len(run) for run in block]).ravel()


def _blocks(shape: Sequence[int]) -> Iterator[tuple[range, ...]]:
    """Boxes of about `_BLOCK` consecutive elements, as a range of each axis."""
    runs = []
    for axis, size in enumerate(shape):
        step = max(1, _BLOCK // prod(shape[axis + 1 :]))
        runs.append([range(at, min(size, at + step)) for at in range(0, size, step)])
    return product(*runs)


def _evaluate(expr: Expr, indices: Sequence[_Array | int]) -> Any:
    """Each term is computed only along the axes that it uses, and the sum broadcasts."""
    sums: dict[tuple[int, ...], Any] = {(): expr.constant}
    for atom, factor in expr.terms:
        if isinstance(atom, Var):
            value: Any = indices[atom.position]
        else:
            value = ARITHMETIC[atom.operator](_evaluate(atom.left, indices), _evaluate(atom.right, indices))
        sums[np.shape(value)] = sums.get(np.shape(value), 0) + value * factor
    return sum(sums[shape] for shape in sorted(sums, key=len))


def _bound(expr: Expr, shape: Sequence[int]) -> int:
    """No number that arises in `_evaluate` is further from zero."""
    bound = abs(expr.constant)
    for atom, factor in expr.terms:
        if isinstance(atom, Var):
            bound += abs(factor) * shape[atom.position]
        else:
            left, right = _bound(atom.left, shape), _bound(atom.right, shape)
            bound += abs(factor) * (left * right if atom.operator == "*" else max(left, right))
    return bound
