"""The scf dialect."""

from __future__ import annotations

from ..program.program import Reader
from ..roles.flow import Exit, Flow, Induction, Loop
from ..roles.role import Role
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Cursor
from ..syntax.lists import Listing, make_bindings
from .common import control


def _for(cursor: Cursor) -> Role:
    if cursor.op.generic:
        generic = cursor.generic()
        lower, upper, step = (generic.typed(position).use for position in range(3))
        is_unsigned = "unsignedCmp" in cursor.attributes
        results, carried = generic.results, [generic.operands, generic.inputs]
    else:
        is_unsigned = cursor.take("unsigned")
        cursor.binder()
        lower, upper, step = (cursor.after(keyword, cursor.use) for keyword in ("=", "to", "step"))
        assignments, results = control.iter_args(cursor)
        carried = [assignments]
    header = control.Header(
        control.value_bound(lower), None if is_unsigned else control.value_bound(upper), step
    )
    return control.loop(cursor.op, [header], results, carried)


def _parallel(cursor: Cursor) -> Role:
    """Only its induction variables are described; buffers that it reduces keep their layouts."""
    op = cursor.op
    if op.generic:
        uses, count = cursor.generic().uses, cursor.attributes.segments(4)[0].value
        columns = [uses[at * count : (at + 1) * count] for at in range(3)]
    else:
        count = len(cursor.enclosed("()", cursor.binder))
        columns = [
            cursor.after(keyword, lambda: cursor.enclosed("()", cursor.use))
            for keyword in ("=", "to", "step")
        ]
    if any(len(column) != count for column in columns):
        raise Unreadable("expected bounds and a step for each induction variable")
    rows = zip(control.induction_values(op, count), *columns, strict=True)
    return Loop(
        op,
        inductions=[
            Induction(v, control.value_bound(low), control.value_bound(high), step)
            for v, low, high, step in rows
        ],
    )


def _while(cursor: Cursor) -> Role:
    op = cursor.op
    if op.generic:
        generic = cursor.generic()
        values, inputs, outputs = generic.operands, generic.inputs, generic.results
    else:
        values = cursor.listing(cursor.assignment) if cursor.peek_any("(") else Listing([])
        cursor.expect(":")
        signature = cursor.signature()
        if not (signature.input_listing and signature.result_listing):
            raise Unreadable("its type is an alias")
        inputs, outputs = signature.input_listing, signature.result_listing
    before = make_bindings(op, inputs.types, inputs.entries, values.entries)
    after = make_bindings(op, outputs.types, outputs.entries, results=True)
    exits = {0: Exit("scf.condition", after), 1: Exit("scf.yield", before)}
    return Flow(op, before + after, [values, inputs, outputs], entries={0: before, 1: after}, exits=exits)


def _switch_header(cursor: Cursor) -> None:
    cursor.use()
    cursor.dictionary()


OPS: dict[str, Reader] = {
    "scf.for": _for,
    "scf.parallel": _parallel,
    "scf.while": _while,
    "scf.if": control.result_region_op("scf.yield", Cursor.use),
    "scf.index_switch": control.result_region_op("scf.yield", _switch_header, enclosed=False),
    "scf.execute_region": control.result_region_op("scf.yield", Cursor.dictionary),
    "scf.yield": control.terminator("scf.yield"),
    "scf.condition": control.terminator("scf.condition", conditional=True),
}
