"""Decides, for each base in a function, whether its affine accesses stay affine.

MLIR's affine passes assume that two values are two buffers, and overlook accesses that are not affine.
"""

from __future__ import annotations

from .. import traits
from ..program.program import Program
from ..program.usage import is_in_affine_loop, usage
from ..syntax.ir import Op, Use, Value


class OneName:
    """Hears what the rewrite does to each base. The affine ops come last, and ask `plain_accesses`."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._affine_functions = program.affine_functions
        self.has_any_affine_op = bool(self._affine_functions)
        self._plain: dict[Value, None] = {}
        self._without_symbol: set[Use] = set()

    def has_affine_ops(self, function: Op | None) -> bool:
        return function in self._affine_functions

    def _matters(self, base: Value) -> bool:
        return base not in self._plain and base.op.function in self._affine_functions

    def note_second_name(self, base: Value) -> None:
        if self._matters(base) and not usage(self._program, base).may_have_two_names:
            self._plain[base] = None

    def note_loops(self, base: Value, op: Op) -> None:
        """`op` becomes accesses to `base` that are not affine."""
        if self._matters(base) and is_in_affine_loop(op):
            self._plain[base] = None

    def note_lost_symbol(self, base: Value, access: Use) -> None:
        """A subscript of this affine access becomes an index that is no affine dimension or symbol."""
        self._without_symbol.add(access)
        self.note_loops(base, access.op)

    def note_views(self, base: Value) -> None:
        """The accesses to its views move onto `base`, whether or not they are affine."""
        for use in usage(self._program, base).accesses if self._matters(base) else ():
            if traits.AFFINE_ACCESS not in use.op.traits:
                self.note_loops(base, use.op)

    def plain_accesses(self) -> set[Use]:
        uses = (use for base in self._plain for use in usage(self._program, base).accesses)
        return {use for use in uses if traits.AFFINE_ACCESS in use.op.traits} | self._without_symbol
