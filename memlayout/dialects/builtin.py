"""The builtin dialect."""

from __future__ import annotations

from ..model.program import Reader
from ..model.role import Role
from ..roles.undescribed import Conversion
from ..syntax.cursor import Cursor


def _conversion(cursor: Cursor) -> Role:
    if cursor.op.generic:
        generic = cursor.generic()
        return Conversion(cursor.op, generic.inputs.types, generic.results.types)
    _, inputs = cursor.values_and_types()
    cursor.expect("to")
    return Conversion(cursor.op, inputs.types, [ref.type for ref in cursor.separated(cursor.type)])


OPS: dict[str, Reader] = {"builtin.unrealized_conversion_cast": _conversion}
