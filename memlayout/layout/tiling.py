"""Split an iteration space where its operands are tiled, so that no index divides."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from .affine import Apply, Expr, Var, apply, dimension, number, of, total
from .shape import Shape

Exprs = tuple[Expr, ...]


class Digit(NamedTuple):
    """A new loop. An old loop's index is the sum of its digits, each times its weight."""

    loop: int
    weight: int
    size: int | None


class Placed(NamedTuple):
    """An operand, once its layout is gone."""

    indices: Exprs  # over the old loops
    shape: Shape
    own: tuple[bool, ...]  # for each axis, whether it is one of the operand's logical axes as it was
    may_expand: bool


class Tiling(NamedTuple):
    """A linalg op on the new shapes."""

    digits: tuple[Digit, ...]
    maps: tuple[Exprs, ...]  # over the digits
    expansions: tuple[tuple[tuple[int, ...], ...] | None, ...]  # for each operand, the digits in each axis

    def logical(self, loop: int) -> Expr:
        return index_of(self.digits, loop)

    def reordered(self, order: Sequence[int]) -> Tiling:
        new = {old: position for position, old in enumerate(order)}
        maps = tuple(
            tuple(one.substitute(lambda var: dimension(new[var.position])) for one in results)
            for results in self.maps
        )
        groups = (
            each and tuple(tuple(new[digit] for digit in axis) for axis in each) for each in self.expansions
        )
        return Tiling(tuple(self.digits[old] for old in order), maps, tuple(groups))


def index_of(digits: Sequence[Digit], loop: int) -> Expr:
    return total(dimension(at) * digit.weight for at, digit in enumerate(digits) if digit.loop == loop)


def split_loops(indices: Sequence[Expr], sizes: Shape) -> tuple[Digit, ...]:
    """Each loop's digits stand side by side, so the iterations keep their order. Partial tiles split none."""
    cuts: dict[int, set[int]] = {loop: {1} for loop in range(len(sizes))}
    for atom in (atom for index in indices for atom in index.applications() if atom.is_affine):
        if found := _scale(atom.left, len(sizes)):
            cuts[found[0]].add(found[1] * atom.right.constant)
    digits: list[Digit] = []
    for loop, size in enumerate(sizes):
        bounds = [size or 0, *sorted((cut for cut in cuts[loop] if cut <= (size or 0)), reverse=True)]
        if size and all(outer % inner == 0 for outer, inner in pairwise(bounds)):
            digits += (Digit(loop, inner, outer // inner) for outer, inner in pairwise(bounds))
        else:
            digits.append(Digit(loop, 1, size))
    return tuple(digits)


def _scale(expr: Expr, loops: int) -> tuple[int, int] | None:
    """The one loop that `expr` counts, and how many of its iterations make one step of that."""
    atom = expr.atom
    if isinstance(atom, Apply) and atom.is_affine and (inner := _scale(atom.left, loops)):
        return inner[0], inner[1] * (atom.right.constant if atom.operator == "floordiv" else 1)
    return (
        (atom.position, 1) if isinstance(atom, Var) and atom.kind == "d" and atom.position < loops else None
    )


def within_tiles(expr: Expr, sizes: Shape) -> Expr:
    """Drop the divisions that do nothing while the first dimensions stay below `sizes`."""
    parts = [number(expr.constant)]
    for atom, factor in expr.terms:
        term = of(atom)
        if isinstance(atom, Apply) and atom.is_affine:
            term = apply(atom.operator, within_tiles(atom.left, sizes), atom.right)
            term = total(
                [number(term.constant), *(_without_division(one, sizes) * times for one, times in term.terms)]
            )
        parts.append(term * factor)
    return total(parts)


def _without_division(atom: Var | Apply, sizes: Shape) -> Expr:
    if isinstance(atom, Apply) and atom.is_affine and atom.operator != "ceildiv":
        largest = _largest(atom.left, sizes)
        if largest is not None and largest < atom.right.constant:
            return atom.left if atom.operator == "mod" else number(0)
    return of(atom)


def _largest(expr: Expr, sizes: Shape) -> int | None:
    """The largest value of a sum of loop indices with positive factors."""
    largest = expr.constant
    for atom, factor in expr.terms:
        size = (
            sizes[atom.position]
            if isinstance(atom, Var) and atom.kind == "d" and atom.position < len(sizes)
            else None
        )
        if size is None or factor < 0:
            return None
        largest += (size - 1) * factor
    return largest if expr.constant >= 0 else None


@lru_cache(maxsize=1024)
def tile(operands: tuple[Placed, ...], sizes: Shape, linear: bool) -> Tiling | None:
    """With `linear`, a map may keep a sum such as `d0 * 6 + d1`. Upstream tiling gets those right,
    but not one with a constant, a negative factor or a division."""
    digits = split_loops([index for operand in operands for index in operand.indices], sizes)
    for keeps_sums in (True, False) if linear else (False,):
        placed = [list(_place(operand, digits, keeps_sums)) for operand in operands]
        lengths: dict[Expr, set[int | None]] = {}
        for operand, axes in zip(operands, placed, strict=True):
            for size, results in zip(operand.shape, axes, strict=True):
                for result in results or ():
                    lengths.setdefault(result, set()).add(size if len(results or ()) == 1 else None)
        is_bounded = all(
            dimension(at) in lengths and len((lengths[dimension(at)] | {digit.size}) - {None}) <= 1
            for at, digit in enumerate(digits)
        )
        if is_bounded and all(None not in axes for axes in placed):
            maps = tuple(tuple(result for results in axes for result in results or ()) for axes in placed)
            return Tiling(digits, maps, tuple(map(_expansion, placed)))
    return None


def _expansion(axes: Sequence[Exprs | None]) -> tuple[tuple[int, ...], ...] | None:
    if all(len(results or ()) == 1 for results in axes):
        return None
    return tuple(
        tuple(var.position for result in results for var in result.variables())
        if results and results[1:]
        else ()
        for results in axes
    )


def _place(operand: Placed, digits: Sequence[Digit], keeps_sums: bool) -> Iterator[Exprs | None]:
    """For each axis, the results that index it: several if it must be expanded, None if nothing fits."""
    sizes = tuple(digit.size for digit in digits)
    split = {digit.loop for digit in digits if digit.weight > 1}
    for old, size, is_own in zip(operand.indices, operand.shape, operand.own, strict=True):
        index = within_tiles(old.substitute(lambda var: index_of(digits, var.position)), sizes)
        is_split = any(var.position in split for var in old.variables())
        is_sum = not index.constant and all(
            isinstance(atom, Var) and factor > 0 for atom, factor in index.terms
        )
        if is_own and not is_split:
            yield (index,)
        elif not is_sum:
            yield None
        elif isinstance(index.atom, Var) or not index.terms:
            length = sizes[index.atom.position] if isinstance(index.atom, Var) else 1
            yield (index,) if size is not None and size == length else None
        elif keeps_sums and not is_split:
            yield (index,)
        else:
            digits_of_axis = _as_digits(index, size, sizes)
            yield digits_of_axis if operand.may_expand or not digits_of_axis else (index,)


def _as_digits(index: Expr, size: int | None, sizes: Shape) -> Exprs | None:
    """The loops of a sum that counts through all of an axis, from the slowest to the fastest."""
    loops = [
        (factor, sizes[atom.position] or 0, of(atom)) for atom, factor in index.terms if isinstance(atom, Var)
    ]
    weight = 1
    for factor, length, _ in sorted(loops):
        if factor != weight or not length:
            return None
        weight *= length
    return tuple(loop for _, _, loop in sorted(loops, reverse=True)) if weight == size else None


def fast_order(tiling: Tiling, output: int, ordered: frozenset[int]) -> Tiling:
    """Tiles outside and elements inside, with the output's last axis innermost.

    The digits of the `ordered` loops keep their order among themselves, so every sum adds up as it did.
    """
    digits = tiling.digits
    atoms = (result.atom for result in tiling.maps[output])
    in_output = list(dict.fromkeys(atom.position for atom in atoms if isinstance(atom, Var)))
    fixed = [at for at, digit in enumerate(digits) if digit.loop in ordered or at not in in_output]
    if not fixed:
        return tiling.reordered(in_output)
    order = sorted(range(len(digits)), key=lambda at: (digits[at].weight == 1, [at] == in_output[-1:]))
    in_turn = iter(fixed)
    return tiling.reordered([next(in_turn) if at in fixed else at for at in order])


def passes_for_a_matmul(maps: Sequence[Exprs]) -> bool:
    """Whether the maps are a matmul's with a transposed input. `--linalg-specialize-generic-ops` drops that.

    It leaves alone the same op with its inputs swapped, whose output it then takes for transposed.
    """
    if len(maps) != 3 or len(maps[2]) < 2:
        return False
    (*batch, m, n), inputs = maps[2], [set(one[-2:]) for one in maps[:2]]
    if len(shared := inputs[0] & inputs[1]) != 1 or any(list(one[:-2]) != batch for one in maps[:2]):
        return False
    [k] = shared
    return inputs == [{m, k}, {k, n}] and (maps[0][-1], maps[1][-2]) != (k, k)
