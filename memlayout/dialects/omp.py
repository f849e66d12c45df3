"""The OpenMP dialect."""

from __future__ import annotations

from ..layout.affine import AffineMap, dimension
from ..program.program import Reader
from ..roles.flow import Bound, Induction, Loop
from ..roles.role import Role
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Cursor
from .common import clauses, control

_CONSTRUCTS = """parallel teams sections section single wsloop simd distribute loop task taskloop taskgroup
    taskwait target target_data target_enter_data target_exit_data target_update scan flush private
    declare_reduction"""


def _loop_nest(cursor: Cursor) -> Role:
    op = cursor.op
    if op.generic:
        uses = cursor.generic().uses
        count, is_inclusive = (
            len(uses) // 3,
            any(one in cursor.attributes for one in ("loop_inclusive", "inclusive")),
        )
        lowers, uppers, steps = (uses[at * count : (at + 1) * count] for at in range(3))
    else:
        count = len(cursor.enclosed("()", cursor.binder))
        cursor.after(":", cursor.type)
        lowers, uppers = (
            cursor.after(word, lambda: cursor.enclosed("()", cursor.use)) for word in ("=", "to")
        )
        is_inclusive = cursor.take("inclusive")
        steps = cursor.after("step", lambda: cursor.enclosed("()", cursor.use))
        cursor.skip_rest()
        is_inclusive |= "loop_inclusive" in cursor.attributes
    if not count == len(lowers) == len(uppers) == len(steps):
        raise Unreadable("expected bounds and a step for each induction variable")
    end = AffineMap(1, 0, (dimension(0) + int(is_inclusive),))
    rows = zip(control.induction_values(op, count), lowers, uppers, steps, strict=True)
    return Loop(
        op,
        inductions=[
            Induction(value, control.value_bound(lower), Bound(end, [upper]), step, may_descend=True)
            for value, lower, upper, step in rows
        ],
    )


OPS: dict[str, Reader] = {
    **{f"omp.{name}": clauses.sharing() for name in _CONSTRUCTS.split()},
    "omp.map.info": clauses.sharing(moves_memory=True),
    "omp.yield": clauses.yields,
    "omp.loop_nest": _loop_nest,
}
