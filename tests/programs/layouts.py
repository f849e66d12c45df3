"""Random one-to-one layouts that never give a negative index, built from steps that each keep it so."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


class Result(NamedTuple):
    text: str
    at: Callable
    top: int | None  # an upper bound, unless it grows with a run-time size


@dataclass(frozen=True)
class Layout:
    text: str  # empty for a plain buffer
    results: tuple
    limits: tuple  # the largest size of each axis for which it is one-to-one
    free: frozenset  # the axes that may be `?`
    strides: tuple | None = None
    offset: int = 0

    def at(self, index):
        return [result.at(index) for result in self.results]

    @property
    def only_permutes(self):
        return sorted(result.text for result in self.results) == [f"d{n}" for n in range(len(self.limits))]

    @property
    def pads_in_place(self):
        """Whether tiles are put back together into the axis that they came from, which is then longer."""
        rank = len(self.limits)
        points = [[(n * (2 * axis + 3) + axis) % 67 for axis in range(rank)] for n in range(67)]
        return any(
            "mod" in result.text and all(result.at(point) == point[axis] for point in points)
            for result in self.results
            for axis in range(rank)
        )


def plain(sizes):
    free = frozenset(range(len(sizes)))
    return Layout("", tuple(_axes(sizes, free)), tuple(size + 2 for size in sizes), free)


def permuted(rng, sizes):
    free = frozenset(range(len(sizes)))
    return _as_map(rng.sample(_axes(sizes, free), len(sizes)), sizes, free)


def mapped(rng, sizes):
    free = frozenset(axis for axis in range(len(sizes)) if rng.random() < 0.6)
    results = _axes(sizes, free)
    for _ in range(rng.randint(1, 3)):
        step = rng.choice([_tile, _tile, _tile, _permute, _shift, _pitch, _skew, _reverse, _flatten])
        step(rng, results, rng.randrange(len(results)))
    return _as_map(results, sizes, free)


def strided(rng, sizes):
    order = list(range(len(sizes)))
    if rng.random() < 0.4:
        rng.shuffle(order)
    strides, stride, offset = [0] * len(sizes), rng.choice([1, 1, 1, 2, 3]), rng.choice([0, 0, 1, 5])
    for axis in reversed(order):
        strides[axis] = stride
        if sizes[axis] and rng.random() < 0.1:
            strides[axis], offset = -stride, offset + stride * (sizes[axis] - 1)
        stride = stride * max(sizes[axis], 1) + rng.choice([0, 0, 1, 3])
    # MLIR drops a map that is the identity, so the map spelling is only for the others.
    return _as_strided(sizes, strides, offset, as_map=(strides, offset) != ([1], 0) and rng.random() < 0.2)


def row_major(sizes):
    return _as_strided(sizes, row_major_strides(sizes), 0, free={0})


def row_major_strides(shape):
    strides = [1]
    for size in reversed(shape[1:]):
        strides.insert(0, None if None in (size, strides[0]) else size * strides[0])
    return strides


def any_layout(rng, sizes):
    return rng.choice([mapped] * 6 + [strided] * 2 + [permuted, lambda _, sizes: plain(sizes)])(rng, sizes)


def spell_strided(strides, offset):
    offset, *strides = ("?" if number is None else str(number) for number in (offset, *strides))
    return f"strided<[{', '.join(strides)}]{'' if offset == '0' else f', offset: {offset}'}>"


def spell_map(rank, results):
    return f"affine_map<({', '.join(f'd{axis}' for axis in range(rank))}) -> ({', '.join(results)})>"


def _axes(sizes, free):
    return [
        Result(f"d{axis}", lambda index, axis=axis: index[axis], None if axis in free else max(size - 1, 0))
        for axis, size in enumerate(sizes)
    ]


def _as_map(results, sizes, free):
    limits = tuple(size + 2 * (axis in free) for axis, size in enumerate(sizes))
    return Layout(spell_map(len(sizes), [result.text for result in results]), tuple(results), limits, free)


def _as_strided(sizes, strides, offset, as_map=False, free=None):
    terms = " + ".join([*(f"d{axis} * {stride}" for axis, stride in enumerate(strides)), str(offset)])
    result = Result(terms, lambda index: offset + sum(map(int.__mul__, index, strides)), None)
    text = spell_map(len(sizes), [terms]) if as_map else spell_strided(strides, offset)
    free = free or {axis for axis, stride in enumerate(strides) if stride > 0}
    return Layout(text, (result,), tuple(sizes), frozenset(free), tuple(strides), offset)


def _sum(first, factor, second):
    top = None if None in (first.top, second.top) else first.top * factor + second.top
    text = f"({first.text}) * {factor} + {second.text}"
    return Result(text, lambda index: first.at(index) * factor + second.at(index), top)


def _constant(value):
    return Result(str(value), lambda _: value, value)


def _tile(rng, results, at):
    old, tile = results[at], rng.choice([2, 3, 4, 4, 8])
    top = None if old.top is None else old.top // tile
    results[at] = Result(f"({old.text}) floordiv {tile}", lambda index: old.at(index) // tile, top)
    inner = Result(f"({old.text}) mod {tile}", lambda index: old.at(index) % tile, tile - 1)
    results.insert(rng.choice([at + 1, len(results), len(results)]), inner)


def _permute(rng, results, _):
    rng.shuffle(results)


def _shift(rng, results, at):
    results[at] = _sum(results[at], 1, _constant(rng.randint(1, 4)))


def _pitch(rng, results, at):
    results[at] = _sum(results[at], rng.randint(2, 3), _constant(rng.randint(0, 1)))


def _skew(rng, results, at):
    if others := results[:at] + results[at + 1 :]:
        results[at] = _sum(rng.choice(others), rng.randint(1, 2), results[at])


def _reverse(rng, results, at):
    if (old := results[at]).top is not None:
        top = old.top + rng.randint(0, 1)
        results[at] = Result(f"{top} - ({old.text})", lambda index: top - old.at(index), top)


def _flatten(rng, results, at):
    if at and (inner := results[at]).top is not None:
        results[at - 1 : at + 1] = [_sum(results[at - 1], inner.top + rng.choice([1, 1, 3]), inner)]
