"""Linalg ops on the new shapes: where each operand's elements are, and the operands and maps to write."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set

from ..goals import Goals
from ..groups.views import Resolved
from ..layout import views
from ..layout.affine import AffineMap, Expr, Var
from ..layout.shape import Form, Shape, identity_form
from ..layout.tiling import Placed, Tiling
from ..program.program import Program
from ..program.usage import usage
from ..syntax.ir import Op
from ..syntax.lists import Typed
from ..syntax.types import Memref
from .conversion import Conversion
from .op_builder import OpBuilder
from .operands import Operand, Size

Body = Callable[[OpBuilder, Sequence[Operand]], Operand]  # one element of each operand -> the new output


def loop_axes(operands: Sequence[Typed], maps: Sequence[AffineMap]) -> list[list[tuple[Typed, int]]]:
    """For each loop, the axes of operands that give its length."""
    found: list[list[tuple[Typed, int]]] = [[] for _ in range(maps[0].dims)]
    for operand, mapping in zip(operands, maps, strict=True):
        if not isinstance(operand.ref.type, Memref):
            continue
        for axis, result in enumerate(mapping.results):
            if isinstance(atom := result.atom, Var):
                found[atom.position].append((operand, axis))
    return found


def loop_sizes(operands: Sequence[Typed], maps: Sequence[AffineMap]) -> Shape:
    def size(axes: Sequence[tuple[Typed, int]]) -> int | None:
        sizes = (ref.type.shape[axis] for (_, ref), axis in axes if isinstance(ref.type, Memref))
        return next((size for size in sizes if size is not None), None)

    return tuple(map(size, loop_axes(operands, maps)))


def placed(
    program: Program, goals: Goals, operand: Typed, indices: tuple[Expr, ...], form: Form | None
) -> Placed:
    """`form` is that of an operand that is normalized."""
    type_, value = operand.ref.type, operand.use.value
    may_expand = isinstance(type_, Memref) and value is not None and usage(program, value).may_have_two_names
    may_expand = may_expand and not goals.removes_aliases
    if form:
        own = tuple(isinstance(result.atom, Var) for result in form.map.results)
        return Placed(form.map(indices), form.physical, own, may_expand)
    shape = type_.shape if isinstance(type_, Memref) else (None,) * len(indices)
    return Placed(indices, shape, (True,) * len(indices), may_expand and not type_.is_laid_out)


def needs_loops(view: Resolved | None) -> bool:
    """Whether only a loop can reach the elements of an operand that is this view."""
    return view is not None and not (view.view.is_permuted_base and view.view.base.reached is view.view.base)


def placed_after(out: Conversion, operand: Typed, indices: tuple[Expr, ...]) -> Placed | None:
    """None if only a loop can reach the operand's elements."""
    node = out.graph.node_of(operand.use)
    if resolved := out.view(operand.use):
        if needs_loops(resolved):
            return None
        view = resolved.view
        located = views.locate(view, view.offsets, view.steps, indices)
        may_expand = (
            not out.goals.removes_aliases and usage(out.program, out.base_of(operand.use)).may_have_two_names
        )
        if view.base.layout:
            form = identity_form(view.base.shape, view.base.layout)
            assert isinstance(form, Form)
            own = tuple(isinstance(result.atom, Var) for result in form.map.results)
            return Placed(form.map(located), form.physical, own, may_expand)
        return Placed(located, view.base.shape, (True,) * len(indices), may_expand)
    return placed(out.program, out.goals, operand, indices, out.graph.form(node) if out.goes(node) else None)


def tiled_operands(
    out: Conversion,
    op: Op,
    operands: Sequence[Typed],
    shapes: Sequence[Placed],
    tiling: Tiling,
    as_typed: bool = False,
) -> list[Operand]:
    """Each operand as the op takes it: a view's base, expanded where an axis holds several loops."""
    code, found, expanded = out.before(op), [], dict[object, Operand]()
    for operand, shape, digits in zip(operands, shapes, tiling.expansions, strict=True):
        view = out.view(operand.use)
        if view and as_typed and not view.view.is_moved and isinstance(memref := operand.ref.type, Memref):
            buffer = out.views.cast(
                view, tuple(size for _, size in sorted(zip(view.view.axes, memref.shape, strict=True))), code
            )
        else:
            buffer = out.views.base(view.symbols, view.view.base, code) if view else out.operand(operand)
        if digits and isinstance(memref := operand.ref.type, Memref):
            sizes: list[Size] = []
            groups = []
            for axis, (size, inside) in enumerate(zip(shape.shape, digits, strict=True)):
                groups.append(range(len(sizes), len(sizes) + max(1, len(inside))))
                sizes += [tiling.digits[digit].size or 0 for digit in inside] or [
                    code.dim(buffer, axis, f"{buffer.name}_size{axis}") if size is None else size
                ]
            new = memref.plain(tuple(size if isinstance(size, int) else None for size in sizes))
            if (key := (buffer, new.shape)) not in expanded:  # one buffer stays one value
                expanded[key] = code.expand(buffer, groups, sizes, new)
            buffer = expanded[key]
        found.append(buffer)
    return found


def generic_attributes(tiling: Tiling, reductions: Set[int], quoted: bool) -> dict[str, str]:
    """Only generic syntax since LLVM 16 spells the iterator types as attributes of the dialect."""
    maps = [AffineMap(len(tiling.digits), 0, results) for results in tiling.maps]
    kinds = ["reduction" if digit.loop in reductions else "parallel" for digit in tiling.digits]
    iterators = ", ".join(f'"{kind}"' if quoted else f"#linalg.iterator_type<{kind}>" for kind in kinds)
    return {"indexing_maps": f"[{', '.join(map(str, maps))}]", "iterator_types": f"[{iterators}]"}


def generic_head(
    given: dict[str, str], operands: Sequence[Operand], input_count: int, attributes: str
) -> str:
    """`linalg.generic` in custom syntax, up to its region."""
    head = f"linalg.generic {{{', '.join(f'{name} = {value}' for name, value in given.items())}}}"
    for keyword, group in (("ins", operands[:input_count]), ("outs", operands[input_count:])):
        if group:
            names, types = (", ".join(column) for column in zip(*group, strict=True))
            head += f" {keyword}({names} : {types})"
    return f"{head} attrs = {attributes}" if attributes else head


def write_generic(
    code: OpBuilder,
    tiling: Tiling,
    reductions: Set[int],
    operands: Sequence[Operand],
    elements: Sequence[Operand],
    body: Body,
    attributes: str,
) -> None:
    """A `linalg.generic` with one output. `elements` are its body's arguments."""
    given, inputs = generic_attributes(tiling, reductions, not code.has_properties), len(operands) - 1
    head, closing = generic_head(given, operands, inputs, attributes), ("}", "")
    if code.has_properties:
        listed = ", ".join(f"{name} = {text}" for name, text in given.items())
        names, types = (", ".join(column) for column in zip(*operands, strict=True))
        head = f'"linalg.generic"({names}) <{{{listed}, operandSegmentSizes = array<i32: {inputs}, 1>}}> ('
        closing = f"}}) {attributes}".rstrip(), f" : ({types}) -> ()"
    code.open_region(head + ("{" if code.has_properties else " {"), elements)
    result = body(code, elements)
    code.op("linalg.yield", (f" {result.name}", f" : {result.type}"), [result])
    code.close_region(*closing)
