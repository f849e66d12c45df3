"""The async dialect. A buffer changes together with each `!async.value` that holds it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..groups.builder import GraphBuilder
from ..program.program import Reader
from ..roles.carriers import Carrier, tie_wrapped
from ..roles.flow import Exit, FunctionOp
from ..roles.role import Role
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Cursor
from ..syntax.ir import Value
from ..syntax.lists import Binding, Entry, Listing, make_bindings
from ..syntax.types import Type
from . import func
from .common import control

_VALUE = "!async.value"


def _held(cursor: Cursor, outer: Binding, *values: Value) -> Binding:
    """The value inside `outer`."""
    name, _, rest = outer.type.spelling.partition("<")
    if name.strip() != _VALUE:
        raise Unreadable(f"expected {_VALUE}, found {outer.type.text}")
    inner: Type = outer.type.parts[0] if outer.type.parts else cursor.types.read(rest[:-1].strip())
    return Binding(cursor.op, inner, (), values)


def _values(bindings: Sequence[Binding]) -> list[Binding]:
    """Without the tokens."""
    return [binding for binding in bindings if binding.type.spelling != "!async.token"]


def _unwrapping(cursor: Cursor) -> Entry:
    """`%value as %argument: T`."""
    use, binder = cursor.use(), cursor.after("as", cursor.binder)
    ref = cursor.after(":", cursor.type)
    return Entry(use.start, ref.end, binder, use, ref)


def _execute(cursor: Cursor) -> Role:
    op = cursor.op
    if op.generic:
        generic = cursor.generic()
        operands, entries = _values(control.operand_bindings(op, generic)), generic.results.entries[1:]
        arguments = [_held(cursor, operand) for operand in operands]
    else:
        if cursor.peek_any("["):
            cursor.enclosed("[]", cursor.use)
        operands, arguments = [], []
        for entry in cursor.listing(lambda: _unwrapping(cursor)).entries if cursor.peek_any("(") else ():
            assert entry.ref and entry.binder and entry.binder.value
            operands.append(
                Binding(op, entry.ref.type, (Entry(entry.start, entry.end, None, entry.use, entry.ref),))
            )
            arguments.append(_held(cursor, operands[-1], entry.binder.value))
        entries = cursor.arrow_types().entries
    if op.results and len(op.results) != 1 + len(entries):
        raise Unreadable("it does not give a token and its values")
    results = make_bindings(op, Listing(entries).types, entries)
    for result, value in zip(results, op.results[1:], strict=False):
        result.values = (value,)
    yielded = [_held(cursor, result) for result in results]
    return Carrier(
        op,
        [*operands, *arguments, *results, *yielded],
        entries={0: arguments},
        exits={0: Exit("async.yield", yielded)},
        wrapped=list(zip(arguments + yielded, operands + results, strict=True)),
    )


def _await(cursor: Cursor) -> Role:
    op = cursor.op
    if op.generic:
        generic = cursor.generic()
        operands, spelled = control.operand_bindings(op, generic), tuple(generic.results.entries)
    else:
        values, types = cursor.values_and_types()
        operands, spelled = make_bindings(op, types.types, types.entries, values.entries), ()
    if len(operands) != 1 or len(op.results) > 1:
        raise Unreadable("expected one operand")
    if not operands[0].type.has_layout:
        return Carrier(op, operands)
    result = _held(cursor, operands[0], *op.results)
    result.entries = spelled
    return Carrier(op, [*operands, result], wrapped=[(result, operands[0])])


@dataclass(eq=False)
class _AsyncFunction(FunctionOp):
    """Its body returns what its results hold."""

    wrapped: Sequence[tuple[Binding, Binding]] = ()

    def connect(self, graph: GraphBuilder) -> None:
        super().connect(graph)
        tie_wrapped(graph, self.wrapped)


def _function(cursor: Cursor) -> Role:
    role = _AsyncFunction(**vars(func.function(cursor, "func.return")), op=cursor.op)
    role.wrapped = [(_held(cursor, result), result) for result in _values(role.results)]
    role.exits = {0: Exit("func.return", [inner for inner, _ in role.wrapped])}
    return role


OPS: dict[str, Reader] = {
    "async.func": _function,
    "async.call": func.direct_call,
    "async.return": func.OPS["func.return"],
    "async.execute": _execute,
    "async.yield": control.terminator("async.yield"),
    "async.await": _await,
}
