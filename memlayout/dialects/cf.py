"""The cf dialect: branches that pass block arguments."""

from __future__ import annotations

from ..program.program import Reader
from ..roles.flow import Branch
from ..roles.role import Role
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Cursor
from ..syntax.lists import Binding, Count, Listing, make_bindings
from .common import control


def _custom(cursor: Cursor) -> Role:
    """Every `^block(%values : types)`, whatever lies between them."""
    op, targets, listings = cursor.op, list[list[Binding]](), list[Listing]()
    while len(targets) < len(op.successors):
        if cursor.peek_any("%"):
            cursor.use()
        elif cursor.peek_any("^"):
            start = cursor.atom()[1]
            values = types = Listing([])
            if cursor.take("("):
                values, types = cursor.values_and_types()
                cursor.expect(")")
                values.vanishes, types.vanishes = (start, cursor.last), (cursor.last, cursor.last)
            listings += [values, types]
            targets.append(make_bindings(op, types.types, types.entries, values.entries))
        elif not any(map(cursor.take, ",:[")):
            cursor.atom()
    return Branch(op, [binding for target in targets for binding in target], listings, targets=targets)


def _generic(cursor: Cursor, conditions: int) -> Role:
    op, generic = cursor.op, cursor.generic()
    bindings = control.operand_bindings(op, generic, conditions)
    counts: list[Count] = []
    targets: list[list[Binding]] = [bindings]
    if conditions:
        _, first, rest = cursor.attributes.segments(3)
        has_cases = "case_operand_segments" in cursor.attributes
        cases = cursor.attributes.counts("case_operand_segments") if has_cases else [rest]
        position, targets = 0, []
        for count in (first, *cases):
            targets.append(bindings[position : position + count.value])
            counts.append(count._replace(bindings=targets[-1]))
            position += count.value
        counts += [rest._replace(bindings=bindings[first.value :])] if has_cases else []
        if len({count.start for count in (first, rest, *cases)}) < 2 + has_cases * len(cases):
            raise Unreadable("its operand segments are a splat behind an alias")
        if position != len(bindings):
            raise Unreadable("its operand segments do not add up")
    if len(targets) != len(op.successors):
        raise Unreadable("expected operands for each successor")
    return Branch(op, bindings, [generic.operands, generic.inputs], counts, targets=targets)


def _branch(conditions: int) -> Reader:
    return lambda cursor: _generic(cursor, conditions) if cursor.op.generic else _custom(cursor)


OPS: dict[str, Reader] = {"cf.br": _branch(0), "cf.cond_br": _branch(1), "cf.switch": _branch(1)}
