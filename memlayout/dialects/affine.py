"""The affine dialect."""

from __future__ import annotations

from collections.abc import Sequence

from ..editing.operands import DYNAMIC
from ..layout.affine import AffineMap, Var, dimension, number, of
from ..layout.views import unravel
from ..program.program import Reader
from ..roles.arithmetic import IndexFormula
from ..roles.flow import Bound
from ..roles.role import Role
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Cursor
from ..syntax.ir import Use
from .common import accesses, control


def _apply(cursor: Cursor) -> Role:
    if cursor.op.generic:
        operands, mapping = cursor.generic().uses, cursor.attributes.map("map")
    else:
        mapping, operands = cursor.applied_map()
    if len(mapping.results) != 1 or len(operands) != mapping.dims + mapping.symbols:
        raise Unreadable("its map and its operands disagree")
    return IndexFormula(cursor.op, mapping, operands)


def _basis(cursor: Cursor, keyword: str) -> tuple[Sequence[Use], list[int | Use]]:
    """The indices and the basis of `affine.linearize_index` or `affine.delinearize_index`."""
    if cursor.op.generic:
        uses, static = cursor.generic().uses, cursor.attributes.integers("static_basis")
        count = len(uses) - static.count(DYNAMIC)
        return uses[:count], control.mixed_list(static, iter(uses[count:]))
    cursor.take("disjoint")
    indices = cursor.enclosed("[]", cursor.use) if cursor.peek_any("[") else [cursor.use()]
    return indices, cursor.after(keyword, lambda: cursor.enclosed("()", cursor.mixed))


def _linearize(cursor: Cursor) -> Role:
    indices, basis = _basis(cursor, "by")
    if not indices or len(indices) - len(basis) not in (0, 1):
        raise Unreadable("its indices and its basis disagree")
    operands, position = list(indices), dimension(0)
    for axis, size in enumerate(basis[len(basis) - len(indices) + 1 :], 1):
        factor = number(size) if isinstance(size, int) else of(Var("s", len(operands) - len(indices)))
        operands += [] if isinstance(size, int) else [size]
        position = position * factor + dimension(axis)
    return IndexFormula(
        cursor.op, AffineMap(len(indices), len(operands) - len(indices), (position,)), operands
    )


def _delinearize(cursor: Cursor) -> Role:
    indices, basis = _basis(cursor, "into")
    count = len(cursor.op.results)
    inner = [size if isinstance(size, int) else 0 for size in basis[len(basis) - count + 1 :]]
    if len(indices) != 1 or count - len(basis) not in (0, 1) or not count or min(inner, default=1) < 1:
        raise Unreadable("its basis is not a list of positive numbers")
    return IndexFormula(
        cursor.op, AffineMap(1, 0, tuple(unravel(dimension(0), tuple(map(number, (1, *inner)))))), indices
    )


def _bound(cursor: Cursor, keyword: str) -> Bound:
    cursor.take(keyword)
    return (
        Bound(*cursor.applied_map())
        if cursor.starts_with("#", "affine_map")
        else control.value_bound(cursor.mixed())
    )


def _generic_bounds(cursor: Cursor, uses: Sequence[Use], *names: tuple[str, ...]) -> list[Bound]:
    """Bounds whose operands follow one another. Each has several spellings across LLVM versions."""
    bounds = []
    for spellings in names:
        mapping = cursor.attributes.map(
            next((name for name in spellings if name in cursor.attributes), spellings[0])
        )
        count = mapping.dims + mapping.symbols
        if len(uses) < count:
            raise Unreadable("its bounds have too few operands")
        bounds.append(Bound(mapping, uses[:count]))
        uses = uses[count:]
    return bounds


def _for(cursor: Cursor) -> Role:
    attributes = cursor.attributes
    if cursor.op.generic:
        generic = cursor.generic()
        names = ("lowerBoundMap", "lower_bound"), ("upperBoundMap", "upper_bound")
        lower, upper = _generic_bounds(cursor, generic.uses, *names)
        counts = attributes.segments(3)[2:] if attributes.segments_name in attributes else []
        header = control.Header(lower, upper, attributes.integer("step") or 1)
        return control.loop(cursor.op, [header], generic.results, [generic.operands, generic.inputs], counts)
    cursor.binder()
    cursor.expect("=")
    lower = _bound(cursor, "max")
    cursor.expect("to")
    header = control.Header(lower, _bound(cursor, "min"), cursor.integer() if cursor.take("step") else 1)
    assignments, results = control.iter_args(cursor)
    return control.loop(cursor.op, [header], results, [assignments])


def _parallel_bounds(cursor: Cursor) -> Bound | None:
    try:
        return Bound(*cursor.affine_list())
    except Unreadable:  # `min` or `max` of several: the bounds only help proofs, so do without
        cursor.atom()
        return None


def _parallel(cursor: Cursor) -> Role:
    bounds: Sequence[Bound | None]
    if cursor.op.generic:
        generic = cursor.generic()
        bounds = _generic_bounds(cursor, generic.uses, ("lowerBoundsMap",), ("upperBoundsMap",))
        steps, results = cursor.attributes.integers("steps"), generic.results
    else:
        count = len(cursor.enclosed("()", cursor.binder))
        bounds = [cursor.after(keyword, lambda: _parallel_bounds(cursor)) for keyword in ("=", "to")]
        steps = cursor.enclosed("()", cursor.integer) if cursor.take("step") else [1] * count
        if cursor.take("reduce"):
            cursor.atom()
        results = cursor.arrow_types()

    def one(bound: Bound | None, axis: int) -> Bound | None:
        if bound is None or len(bound.map.results) != len(steps):
            return None
        return Bound(AffineMap(bound.map.dims, bound.map.symbols, (bound.map.results[axis],)), bound.operands)

    headers = [
        control.Header(one(bounds[0], axis), one(bounds[1], axis), step) for axis, step in enumerate(steps)
    ]
    role = control.loop(cursor.op, headers, results, [])
    role.fixed = role.bindings  # each result has a reduction
    return role


def _condition(cursor: Cursor) -> None:
    cursor.atom()
    cursor.enclosed("()", cursor.use)
    if cursor.peek_any("["):
        cursor.enclosed("[]", cursor.use)


OPS: dict[str, Reader] = {
    "affine.load": accesses.access(True, stores=False, plain_name="memref.load"),
    "affine.store": accesses.access(True, stores=True, plain_name="memref.store"),
    "affine.prefetch": accesses.access(True, stores=False, plain_name="memref.prefetch"),
    "affine.vector_load": accesses.vector_access(True, stores=False, plain_name="vector.load"),
    "affine.vector_store": accesses.vector_access(True, stores=True, plain_name="vector.store"),
    "affine.dma_start": accesses.dma(["src_map", "dst_map", "tag_map"], count_after=2),
    "affine.dma_wait": accesses.dma(["tag_map"], count_after=0),
    "affine.apply": _apply,
    "affine.linearize_index": _linearize,
    "affine.delinearize_index": _delinearize,
    "affine.for": _for,
    "affine.parallel": _parallel,
    "affine.if": control.result_region_op("affine.yield", _condition),
    "affine.yield": control.terminator("affine.yield"),
}
