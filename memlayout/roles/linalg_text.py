"""Write a linalg op as a `linalg.generic` on the new shapes, or as loops. A written body stays in place."""

from __future__ import annotations

from collections.abc import Sequence

from .. import traits
from ..editing import tiles
from ..editing.conversion import Conversion
from ..editing.loop_nest import LoopNest
from ..editing.op_builder import Line
from ..editing.operands import Operand, Terms
from ..layout.affine import AffineMap, Expr, dimension
from ..layout.tiling import Tiling
from ..program.validity import must_not_be_a_dimension
from ..syntax.lexical import on_one_line
from ..syntax.types import Memref
from .access import Access
from .flow import Label
from .linalg_op import NAMED_ATTRIBUTES, LinalgOp, LoopIndex


def _loop_indices(out: Conversion, role: LinalgOp) -> list[LoopIndex]:
    found = (out.program.role(op) for op in role.body_ops if traits.LINALG_INDEX in op.traits)
    return [index for index in found if isinstance(index, LoopIndex)]


def _replace_index(out: Conversion, index: LoopIndex, expr: Expr, terms: Terms) -> None:
    out.before(index.op).apply(expr, terms, "index")
    out.become_last_written(index.op, index.end, index.attributes)


def become_generic(
    out: Conversion, role: LinalgOp, tiling: Tiling, operands: Sequence[Operand], swaps: bool
) -> None:
    """With `swaps`, the tiling and the operands have the op's two inputs in the other order."""
    op, attributes, count = role.op, role.attributes, len(tiling.digits)
    maps = [AffineMap(count, 0, results) for results in tiling.maps]
    is_old = '"' in attributes.value("iterator_types") or not out.program.llvm.is_at_least(16)
    given = tiles.generic_attributes(tiling, role.reductions, quoted=not role.generic or is_old)
    _rebuild_indices(out, role, tiling)
    if swaps and not role.body:
        _swap_arguments(out, role)
    if not role.is_named:  # keep the spelling, often an alias, of what does not change
        triples = zip(attributes.elements("indexing_maps"), role.maps, maps, strict=True)
        kept = [out.text[slice(*span)] if old == new else str(new) for span, old, new in triples]
        changes = {"indexing_maps": f"[{', '.join(kept)}]"}
        out.set_attributes(attributes, changes if count == role.maps[0].dims else given | changes)
    elif role.generic:
        out.replace((op.name_start, op.name_end), '"linalg.generic"')
        sizes = [role.input_count, len(operands) - role.input_count]
        name = "operandSegmentSizes" if out.program.llvm.is_at_least(17) else "operand_segment_sizes"
        segments = attributes.resized_segments(sizes) or {name: f"array<i32: {sizes[0]}, {sizes[1]}>"}
        out.set_attributes(attributes, dict.fromkeys(NAMED_ATTRIBUTES) | given | segments)
    else:
        others = attributes.spell(leave_out=NAMED_ATTRIBUTES | {attributes.segments_name})
        code = out.before(op)
        elements = role.elements(code.fresh)
        if role.body:
            body, order = role.body, [1, 0, 2] if swaps else range(len(elements))
            arguments = [elements[at] for at in order]
            tiles.write_generic(
                code, tiling, role.reductions, operands, arguments, lambda *_: body(code, elements), others
            )
            out.become_last_written(op, role.end, "")
            return
        assert role.arguments  # the body stays in place, and only its arguments move into it
        added = [f"{element.name}: {element.type}" for element in elements[len(role.body_arguments) :]]
        label = ", ".join(filter(None, [out.text[slice(*role.arguments)], *added]))
        head = tiles.generic_head(given, operands, role.input_count, others)
        out.replace((op.name_start, op.regions[0].start + 1), f"{head} {{{out.line_break(op)}^bb0({label}):")


def _swap_arguments(out: Conversion, role: LinalgOp) -> None:
    label = role.op.regions[0].blocks[0].label
    arguments = out.program.role(label) if label else None
    assert isinstance(arguments, Label)
    spans = [(entry.start, entry.end) for entry in arguments.listings[0].entries[:2]]
    for span, other in zip(spans, reversed(spans), strict=True):
        out.replace(span, on_one_line(out.text[slice(*other)]))


def _rebuild_indices(out: Conversion, role: LinalgOp, tiling: Tiling) -> None:
    for index in _loop_indices(out, role):
        if (expr := tiling.logical(index.loop)) == dimension(index.loop):
            continue
        code, terms = out.before(index.op), Terms()
        digits = {}
        for var in sorted(expr.variables()):
            custom, result = (f" {var.position}", " : index"), Operand("digit", "index")
            digits[var] = terms.of(code.op("linalg.index", custom, (), result, f"dim = {var.position} : i64"))
        if expr.atom:
            out.become_last_written(index.op, index.end, index.attributes)
        else:
            _replace_index(out, index, expr.substitute(digits.__getitem__), terms)


def become_loops(out: Conversion, role: LinalgOp) -> None:
    op, indices = role.op, _loop_indices(out, role)
    sizes = [out.common_size(axes, out.before(op)) for axes in role.loop_axes]
    code, elements = out.before(op) if role.body else out.builder(op), role.elements(str)
    if role.body:
        is_read = role.elements_read(out.program)
    else:
        arguments = role.body_arguments
        is_read = [at < len(arguments) and bool(arguments[at].uses) for at in range(len(elements))]
    accesses = [
        (operand, mapping.results)
        if isinstance(operand.ref.type, Memref) and (is_read[at] or at >= role.input_count)
        else None
        for at, (operand, mapping) in enumerate(zip(role.operands, role.maps, strict=True))
    ]
    nest = LoopNest(out, op, code, sizes, accesses)
    attributes = role.attributes.spell(NAMED_ATTRIBUTES | role.own_attributes)
    if role.body:
        with nest.opened(at_least_one=bool(attributes)):
            loaded = [
                nest.load(at, element)
                if accesses[at] and is_read[at]
                else Operand(out.name(operand.use), element.type)
                for at, (operand, element) in enumerate(zip(role.operands, elements, strict=True))
            ]
            nest.store(-1, role.body(code, loaded))
        out.become_last_written(op, role.end, attributes)
        return
    with nest.opened(at_least_one=True):  # the body's names must stay inside a region
        for at, argument in enumerate(role.body_arguments):
            if is_read[at] and accesses[at]:
                nest.load(at, elements[at])
                code.name_last(argument.name)
            elif is_read[at] and must_not_be_a_dimension(out.program, argument):
                code.arithmetic(
                    "arith.addi", [out.name(role.operands[at].use), code.constant(0)], "index", "scalar"
                )
                code.name_last(argument.name)
            elif is_read[at] and (scalar := role.operands[at].use.value):
                out.rename(argument, scalar)
        code.verbatim("", "")
        body = code.lines[-1]
        for at, use in enumerate(role.body_ops[-1].uses, role.input_count):
            nest.store(at, Operand(out.name(use), elements[at].type))
    for index in indices:
        expr, terms = nest.index(index.loop)
        _replace_index(out, index, expr, terms)
    for access in map(out.program.role, role.affine_users_of_indices()):
        assert isinstance(access, Access)
        for use in (subscript.buffer.use for subscript in access.subscripts):
            out.names.note_lost_symbol(out.base_of(use), use)
    _wrap_body(out, role, code.lines, body, attributes)


def _wrap_body(out: Conversion, role: LinalgOp, lines: list[Line], body: Line, attributes: str) -> None:
    """The lines before `body` replace the op's head, and those after it the yield and the op's end."""
    op, last, region = role.op, role.body_ops[-1], role.op.regions[0]
    position = next(at for at, line in enumerate(lines) if line is body)
    lines[-1].head += f" {attributes}" if attributes else ""
    lines[-1].ends_op = False  # the op's own location follows it
    gap, label = out.line_break(op), region.blocks[0].label
    start = label.end if label else region.start + 1
    out.replace((op.name_start, start), gap.join(out.render(op, lines[:position])))
    out.replace((last.start, role.end), gap.join(out.render(op, lines[position + 1 :])).lstrip())
    wanted, actual = gap + out.indentation(op) * body.depth, out.line_break(last)
    out.indent(
        (start, last.start),
        wanted.removeprefix(actual) if actual != " " and wanted.startswith(actual) else "",
    )
