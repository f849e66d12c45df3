"""What loops and index arithmetic say about the values that subscripts take."""

from __future__ import annotations

from .. import limits
from ..layout.affine import Expr, dimension, number
from ..syntax.ir import Use, Value
from .program import Program


class Ranges:
    """Indices as expressions over free variables. Knowing less is safe: it can only fail a proof."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.known: list[Expr] = []  # each is non-negative
        self.gave_up = False  # then a counterexample may be one that cannot happen
        self._values: dict[Value | None, Expr] = {}
        self._variables = 0
        self._depth = 0

    def fresh(self) -> Expr:
        self._variables += 1
        return dimension(self._variables - 1)

    def of(self, operand: int | Use) -> Expr:
        if isinstance(operand, int):
            return number(operand)
        value = operand.value
        if value not in self._values:
            constant = self.program.constant(operand)
            self._values[value] = self._describe(value) if constant is None else number(constant)
        return self._values[value]

    def _describe(self, value: Value | None) -> Expr:
        if not (value and (role := self.program.definer(value))):
            return self.fresh()
        if self._depth < limits.PROOF_DEPTH:
            self._depth += 1
            expr = role.index_value(value, self)
            self._depth -= 1
            if expr is None or len(expr.applications()) <= limits.PROOF_TERMS:
                return self.fresh() if expr is None else expr
        self.gave_up = True
        return self.fresh()

    def induction(self, lowers: list[Expr], uppers: list[Expr], step: Expr) -> Expr:
        """A variable that starts at the largest of `lowers` and stays below all of `uppers`."""
        index = self.fresh()
        if len(lowers) == 1 and step.is_constant and step.constant > 0:
            index = lowers[0] + index * step.constant
        self.known += [index - lower for lower in lowers] + [upper - index - 1 for upper in uppers]
        return index
