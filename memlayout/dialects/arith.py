"""The arith dialect: `select`, and the index arithmetic that proofs read."""

from __future__ import annotations

from collections.abc import Callable

from ..layout.affine import AffineMap, Expr, Var, dimension, of
from ..program.program import Reader
from ..roles.arithmetic import Constant, IndexFormula
from ..roles.flow import Select
from ..roles.role import Role
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Cursor
from .func import function_value


def _constant(cursor: Cursor) -> Role:
    if cursor.op.symbols:  # a bare `constant @f` is func's
        return function_value(cursor)
    if cursor.op.generic:
        cursor.generic()
        return Constant(cursor.op, cursor.attributes.integer("value"))
    cursor.dictionary()
    cursor.refuse_overrides("value")
    value = cursor.integer()
    return Constant(cursor.op, value if cursor.peek_any(":") or cursor.position == cursor.op.end else None)


def _select(cursor: Cursor) -> Role:
    if cursor.op.generic:
        generic = cursor.generic()
        uses, refs = generic.uses, [generic.typed(1).ref, generic.typed(2).ref, generic.result()]
    else:
        uses, refs = cursor.separated(cursor.use), [cursor.colon_type()]
        if cursor.take(","):
            refs = [cursor.type()]
        cursor.finish()
    if len(uses) != 3:
        raise Unreadable("expected three operands")
    return Select(cursor.op, uses[0], uses[1:], refs, cursor.attributes.spell(), cursor.last)


def _binary(formula: Callable[[Expr, Expr], Expr]) -> Reader:
    mapping = AffineMap(1, 1, (formula(dimension(0), of(Var("s", 0))),))

    def read(cursor: Cursor) -> Role:
        uses = cursor.generic().uses if cursor.op.generic else cursor.separated(cursor.use)
        if len(uses) != 2:
            raise Unreadable("expected two operands")
        return IndexFormula(cursor.op, mapping, uses)

    return read


OPS: dict[str, Reader] = {
    "arith.constant": _constant,
    "arith.select": _select,
    "arith.addi": _binary(Expr.__add__),
    "arith.subi": _binary(Expr.__sub__),
    "arith.muli": _binary(Expr.__mul__),
}
