"""The builtin dialect."""

from __future__ import annotations

from ..program.program import Reader
from ..roles.role import Role
from ..roles.undescribed import UnrealizedCast
from ..syntax.cursor import Cursor


def _conversion(cursor: Cursor) -> Role:
    if cursor.op.generic:
        generic = cursor.generic()
        return UnrealizedCast(cursor.op, generic.inputs.types, generic.results.types)
    _, inputs = cursor.values_and_types()
    cursor.expect("to")
    return UnrealizedCast(cursor.op, inputs.types, [ref.type for ref in cursor.separated(cursor.type)])


OPS: dict[str, Reader] = {"builtin.unrealized_conversion_cast": _conversion}
