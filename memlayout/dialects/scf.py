"""The scf dialect."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..program.program import Mixed, Reader
from ..roles.flow import Exit, Flow, Induction, Loop, Terminator
from ..roles.role import Role
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Cursor
from ..syntax.ir import Op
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
    op = cursor.op
    if op.generic:
        generic = cursor.generic()
        uses, count = generic.uses, cursor.attributes.segments(4)[0].value
        columns = [uses[at * count : (at + 1) * count] for at in range(3)]
        results, carried = generic.results, [generic.operands, generic.inputs]
    else:
        count = len(cursor.enclosed("()", cursor.binder))
        columns = [
            cursor.after(keyword, lambda: cursor.enclosed("()", cursor.use))
            for keyword in ("=", "to", "step")
        ]
        carried = [cursor.listing(cursor.use_entry) if cursor.take("init") else Listing([])]
        results = cursor.arrow_types()
    headers = _headers(count, columns)
    body = op.regions[0].blocks[0].ops if op.regions else []
    if not (body and body[-1].name == "scf.reduce"):  # before LLVM 18 it was no terminator
        return Loop(op, inductions=_inductions(op, headers))
    role = control.loop(op, headers, results, carried)
    exits = {0: Exit("scf.reduce", role.bindings)}
    return replace(role, entries={0: [None] * count}, exits=exits, fixed=role.bindings)


def _headers(count: int, columns: Sequence[Sequence[Mixed]]) -> list[control.Header]:
    """From the lower bounds, the upper bounds and the steps."""
    if any(len(column) != count for column in columns):
        raise Unreadable("expected bounds and a step for each induction variable")
    rows = zip(*columns, strict=True)
    return [
        control.Header(control.value_bound(low), control.value_bound(high), step) for low, high, step in rows
    ]


def _inductions(op: Op, headers: Sequence[control.Header]) -> list[Induction]:
    values = control.induction_values(op, len(headers))
    return [Induction(value, *header) for value, header in zip(values, headers, strict=True)]


def _reduce(cursor: Cursor) -> Role:
    """Each operand has a region, which makes one such value of two."""
    op = cursor.op
    if op.generic:
        generic = cursor.generic()
        values, types = generic.operands, generic.inputs
    else:
        values, types = cursor.values_and_types() if cursor.take("(") else (Listing([]), Listing([]))
    bindings = make_bindings(op, types.types, types.entries, values.entries)
    if len(bindings) != len(op.regions) or op is not op.block.ops[-1]:
        raise Unreadable("it does not end its loop with a region for each operand")
    return Terminator(
        op,
        bindings,
        [values, types],
        entries={at: [binding, binding] for at, binding in enumerate(bindings)},
        exits={at: Exit("scf.reduce.return", [binding]) for at, binding in enumerate(bindings)},
        name="scf.reduce",
    )


def _forall(cursor: Cursor) -> Role:
    """It shares only tensors."""
    op = cursor.op
    if op.generic:
        uses = iter(cursor.generic().uses)
        columns = [
            control.mixed_list(cursor.attributes.integers(f"static{name}"), uses)
            for name in ("LowerBound", "UpperBound", "Step")
        ]
        count = len(columns[0])
    else:
        count = len(cursor.enclosed("()", cursor.binder))
        if cursor.take("in"):
            columns = [[0] * count, cursor.enclosed("()", cursor.mixed), [1] * count]
        else:
            columns = [
                cursor.after(keyword, lambda: cursor.enclosed("()", cursor.mixed))
                for keyword in ("=", "to", "step")
            ]
    return Loop(op, inductions=_inductions(op, _headers(count, columns)))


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
    "scf.reduce": _reduce,
    "scf.reduce.return": control.terminator("scf.reduce.return"),
    "scf.forall": _forall,
    "scf.while": _while,
    "scf.if": control.result_region_op("scf.yield", Cursor.use),
    "scf.index_switch": control.result_region_op("scf.yield", _switch_header, enclosed=False),
    "scf.execute_region": control.result_region_op("scf.yield", Cursor.dictionary),
    "scf.yield": control.terminator("scf.yield"),
    "scf.condition": control.terminator("scf.condition", conditional=True),
}
