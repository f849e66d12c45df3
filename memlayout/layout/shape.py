"""The identity form of a layout: its new shape, or the reason that it has none."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count
from math import prod
from typing import Literal, NamedTuple

from .. import limits
from .affine import AffineMap, Apply, Expr, Var, apply, dimension, dimensions, number, of, times, total
from .exact import Undecided, find_point

Shape = tuple[int | None, ...]  # None is a run-time size


@dataclass(frozen=True)
class Strided:
    strides: Shape
    offset: int | None

    def __str__(self) -> str:
        *strides, offset = ("?" if item is None else str(item) for item in (*self.strides, self.offset))
        return f"strided<[{', '.join(strides)}]{'' if offset == '0' else f', offset: {offset}'}>"


@dataclass(frozen=True)
class Foreign:
    """A layout attribute of some other dialect."""

    text: str


Layout = AffineMap | Strided | Foreign


Lack = Literal["symbol", "run-time stride", "negative index", "overflow", "foreign layout"]


@dataclass(frozen=True)
class Incomputable(Foreign):
    """A map that divides by zero or overflows. `text` says which, so that all its spellings are equal."""

    lack: Lack


@dataclass(frozen=True)
class NoForm:
    lack: Lack
    detail: str


class Collision(NamedTuple):
    """Two logical indices that share an element."""

    first: tuple[int, ...]
    second: tuple[int, ...]

    def __str__(self) -> str:
        return f"{list(self.first)} and {list(self.second)} are one element"


@dataclass(frozen=True)
class Form:
    """Where the elements of a `logical` shape land in an identity-layout buffer."""

    logical: Shape
    map: AffineMap
    physical: Shape
    extents: tuple[Expr, ...]  # physical sizes before clamping at 0; dimension k is logical size k

    @cached_property
    def spelling(self) -> str:
        return str(self.map)

    @property
    def padding(self) -> int | None:
        """How many elements the new shape adds, if it is static."""
        logical, physical = element_count(self.logical), element_count(self.physical)
        return None if logical is None or physical is None else max(0, physical - logical)

    def recover(self, axis: int) -> tuple[int, Expr] | None:
        """A physical axis that preserves a logical size, and that size in terms of its extent."""
        for position, extent in enumerate(self.extents):
            if len(extent.terms) == 1 and extent.terms[0][0] == Var("d", axis):
                factor = extent.terms[0][1]
                if factor > max(0, -extent.constant):  # then only size 0 is ever clamped
                    return position, apply("floordiv", dimension(0) - extent.constant, number(factor))
        return None

    @cached_property
    def collision(self) -> Collision | None:
        """Raises Undecided."""
        if _is_plainly_invertible(self.map):
            return None
        rank = len(self.logical)
        first, second = dimensions(rank), dimensions(rank, rank)
        gaps = [a - b for a, b in zip(self.map(first), self.map(second), strict=True)]
        same = (*gaps, *(gap * -1 for gap in gaps))
        inside = (*within(first, self.logical), *within(second, self.logical))
        point = find_point((*inside, *same), tuple(a - b for a, b in zip(first, second, strict=True)))
        if point is None:
            return None
        return Collision(*sorted((coordinates(point, first), coordinates(point, second))))

    @property
    def is_one_to_one(self) -> bool | None:
        try:
            return self.collision is None
        except Undecided:
            return None

    @property
    def is_gap_free(self) -> bool:
        """Whether every physical element is provably some logical element."""
        if self.map.is_permutation:
            return True
        size = element_count(self.logical)
        return size is not None and size == element_count(self.physical) and bool(self.is_one_to_one)

    @property
    def stays_empty(self) -> bool:
        """Whether the new shape has no element whenever the logical one has none."""

        def vanishes(extent: Expr, axis: int) -> bool:
            left = extent.substitute(lambda var: number(0) if var.position == axis else of(var))
            return left.is_constant and left.constant <= 0

        empty_axes = (axis for axis, size in enumerate(self.logical) if not size)
        return all(any(vanishes(extent, axis) for extent in self.extents) for axis in empty_axes)


def element_count(shape: Shape) -> int | None:
    return None if None in shape else prod(size or 0 for size in shape)


def are_compatible(first: Shape, second: Shape) -> bool:
    return len(first) == len(second) and all(
        a == b or None in (a, b) for a, b in zip(first, second, strict=True)
    )


def row_major_strides(shape: Shape) -> Shape:
    return tuple(element_count(shape[axis + 1 :]) for axis in range(len(shape)))


def linear(indices: Sequence[Expr], strides: Shape) -> Expr | None:
    """The sum of `indices` times `strides`, if these are all static."""
    if None in strides:
        return None
    return total(index * (stride or 0) for index, stride in zip(indices, strides, strict=True))


def within(indices: Sequence[Expr], shape: Shape) -> list[Expr]:
    """Expressions that are all non-negative when `indices` are in bounds."""
    upper = [number(size - 1) - index for index, size in zip(indices, shape, strict=True) if size is not None]
    return [*indices, *upper]


def coordinates(point: dict[Var, int], indices: Sequence[Expr]) -> tuple[int, ...]:
    return tuple(index.substitute(lambda var: number(point.get(var, 0))).constant for index in indices)


def as_map(layout: Layout, rank: int) -> AffineMap | NoForm:
    if isinstance(layout, Incomputable):
        return NoForm(layout.lack, layout.text)
    if isinstance(layout, Foreign):
        return NoForm("foreign layout", f"{layout.text} is neither an affine map nor a strided layout")
    if isinstance(layout, Strided):
        address = linear(dimensions(rank), layout.strides)
        if address is None or layout.offset is None:
            what = "a stride" if address is None else "its offset"
            return NoForm("run-time stride", f"{what} is known only at run time")
        return AffineMap(rank, 0, (address + layout.offset,))
    symbols = sorted(var for result in layout.results for var in result.variables() if var.kind == "s")
    if symbols:
        return NoForm("symbol", f"its map uses the symbol {symbols[0]}")
    if not all(atom.is_affine for result in layout.results for atom in result.applications()):
        return NoForm("foreign layout", "its map divides by a negative number")
    return AffineMap(rank, 0, layout.results)


def as_strided(layout: Layout | None, shape: Shape) -> Strided | None:
    """The strides and offset of a layout that has them."""
    if layout is None or (isinstance(layout, AffineMap) and layout.is_identity):
        return Strided(row_major_strides(shape), 0)
    if isinstance(layout, Strided):
        return layout
    if isinstance(layout, Foreign) or len(layout.results) != 1:
        return None
    factors = dict(layout.results[0].terms)
    strides = tuple(factors.pop(Var("d", axis), 0) for axis in range(len(shape)))
    if all(isinstance(atom, Var) for atom in factors):
        return Strided(strides, None if factors else layout.results[0].constant)
    return None


@lru_cache(maxsize=1024)
def symbolic_strides(layout: Layout, rank: int) -> tuple[Expr, ...] | None:
    """The offset and the strides, if the layout has them, over the symbols that `memref.alloc` binds."""
    if isinstance(layout, Strided):
        symbols = (of(Var("s", position)) for position in count())
        return tuple(
            next(symbols) if item is None else number(item) for item in (layout.offset, *layout.strides)
        )
    if isinstance(layout, Foreign) or len(layout.results) != 1:
        return None
    [address] = layout.results
    if not _is_linear(address):
        return None

    def at(axis: int | None) -> Expr:
        return _multiplied_out(
            address, lambda var: of(var) if var.kind == "s" else number(int(var.position == axis))
        )

    return at(None), *(at(axis) - at(None) for axis in range(rank))


def _is_linear(expr: Expr) -> bool:
    """In the dimensions. MLIR allows a product only where one side has none."""
    return all(atom.operator == "*" for atom in expr.applications())


def _multiplied_out(expr: Expr, replace: Callable[[Var], Expr]) -> Expr:
    def term(atom: Var | Apply) -> Expr:
        if isinstance(atom, Var):
            return replace(atom)
        return times(_multiplied_out(atom.left, replace), _multiplied_out(atom.right, replace))

    return total([number(expr.constant), *(term(atom) * factor for atom, factor in expr.terms)])


@lru_cache(maxsize=4096)
def identity_form(shape: Shape, layout: Layout) -> Form | NoForm:
    mapping = as_map(layout, len(shape))
    if isinstance(mapping, NoForm):
        return mapping
    sizes = [dimension(axis) if size is None else number(size) for axis, size in enumerate(shape)]
    extents, physical = [], []
    for result in mapping.results:
        low, high = _interval(result, sizes)
        if not (low.is_constant and low.constant >= 0) and (negative := _negative_index(result, shape)):
            return NoForm("negative index", negative)
        extents.append(high + 1)
        dynamic = any(shape[var.position] is None for var in result.variables())
        physical.append(None if dynamic else max(0, high.constant + 1))
    if prod(size or 1 for size in physical) > limits.INDEX_MAX:
        return NoForm("overflow", "its new size needs more than 63 bits")
    if len(physical) > limits.RANK:
        return NoForm("overflow", f"its new shape would have more than {limits.RANK} axes")
    return Form(shape, mapping, tuple(physical), tuple(extents))


def _interval(expr: Expr, sizes: Sequence[Expr]) -> tuple[Expr, Expr]:
    """Bounds in which `e mod c` spans all of 0..c-1, which is what pads the last tile."""
    lows, highs = [number(expr.constant)], [number(expr.constant)]
    for atom, factor in expr.terms:
        if isinstance(atom, Var):
            low, high = number(0), sizes[atom.position] - 1
        elif atom.operator == "mod":
            low, high = number(0), atom.right - 1
        else:
            low, high = (apply(atom.operator, bound, atom.right) for bound in _interval(atom.left, sizes))
        lows.append((low if factor > 0 else high) * factor)
        highs.append((high if factor > 0 else low) * factor)
    return total(lows), total(highs)


def _negative_index(result: Expr, shape: Shape) -> str | None:
    indices = dimensions(len(shape))
    try:
        point = find_point((*within(indices, shape), result * -1 - 1))
    except Undecided:
        return f"{result} is too complex to prove non-negative"
    if point is None:
        return None
    index = coordinates(point, indices)
    return f"{result} is {result.evaluate(index)} at index {list(index)}"


def _is_plainly_invertible(mapping: AffineMap) -> bool:
    """Whether each dimension can be put together from results: spares most runs from loading isl."""
    pending = list(mapping.results)
    known: set[Expr] = set()
    while pending:
        expr = pending.pop()
        if len(expr.terms) != 1 or of(expr.terms[0][0]) in known:
            continue
        atom = expr.terms[0][0]
        known.add(of(atom))
        if isinstance(atom, Apply) and all(
            of(Apply(operator, atom.left, atom.right)) in known for operator in ("floordiv", "mod")
        ):
            pending.append(atom.left)
    return known.issuperset(dimensions(mapping.dims))
