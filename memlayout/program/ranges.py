"""What loops and index arithmetic say about the values that subscripts take."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from .. import limits
from ..layout.affine import AffineMap, Expr, dimension, number
from ..syntax.ir import Use, Value
from .program import Bound, Induction, Program

Exprs = tuple[Expr, ...]


class Ranges:
    """Indices as expressions over free variables. Knowing less is safe: it can only fail a proof."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.known: list[Expr] = []  # each is non-negative
        self.gave_up = False  # then a counterexample may be one that cannot happen
        self._values: dict[Value | None, Expr] = {}
        self.variables = 0
        self._depth = 0

    def fresh(self) -> Expr:
        self.variables += 1
        return dimension(self.variables - 1)

    def of(self, operand: int | Use) -> Expr:
        if isinstance(operand, int):
            return number(operand)
        value = operand.value
        if value not in self._values:
            self._values[value] = self._describe(value)
        return self._values[value]

    def results(self, mapping: AffineMap, operands: Sequence[int | Use]) -> Exprs:
        inputs = tuple(map(self.of, operands))
        return inputs if mapping is AffineMap.identity(len(inputs)) else mapping(inputs)

    def _describe(self, value: Value | None) -> Expr:
        if not (value and (role := self.program.definer(value))):
            return self.fresh()
        if (constant := role.constant(self.program, 1)) is not None:
            return number(constant)
        if self._depth < limits.PROOF_DEPTH:
            self._depth += 1
            expr = self._computed(role.index_source(value))
            self._depth -= 1
            if expr is None or len(expr.applications()) <= limits.PROOF_TERMS:
                return self.fresh() if expr is None else expr
        self.gave_up = True
        return self.fresh()

    def _computed(self, source: Bound | Induction | None) -> Expr | None:
        if isinstance(source, Induction):
            lowers, uppers = (self.results(*bound) if bound else () for bound in (source.lower, source.upper))
            step = self.of(source.step)
            if source.may_descend and not (step.is_constant and step.constant > 0):
                return None
            index, known = _induction(self.fresh(), lowers, uppers, step)
            self.known += known
            return index
        try:
            return self.results(*source)[0] if source else None
        except ZeroDivisionError:
            return None


@lru_cache(maxsize=1024)
def _induction(index: Expr, lowers: Exprs, uppers: Exprs, step: Expr) -> tuple[Expr, Exprs]:
    if len(lowers) == 1 and step.is_constant and step.constant > 0:
        index = lowers[0] + index * step.constant
    return index, (*(index - lower for lower in lowers), *(upper - index - 1 for upper in uppers))
