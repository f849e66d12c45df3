"""Ops on indices. They are never rewritten; proofs about subscripts read them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .. import traits
from ..layout.affine import AffineMap
from ..program.program import Bound, Mixed, Program
from ..syntax.ir import Use, Value
from .role import Role


@dataclass(eq=False)
class Constant(Role):
    value: int | None

    def constant(self, program: Program, depth: int) -> int | None:
        return self.value

    def is_affine_index(self, value: Value, is_valid: Callable[[Mixed], bool], depth: int) -> bool:
        return True


@dataclass(eq=False)
class IndexFormula(Role):
    map: AffineMap
    operands: Sequence[Use]

    def index_source(self, value: Value) -> Bound:
        mapping, results = self.map, self.op.results
        if len(results) > 1:
            mapping = AffineMap(mapping.dims, mapping.symbols, (mapping.results[results.index(value)],))
        return Bound(mapping, self.operands)

    def is_affine_index(self, value: Value, is_valid: Callable[[Mixed], bool], depth: int) -> bool:
        # Deep in a chain, follow single operands only, so that the question stays linear.
        simple = (
            traits.AFFINE_APPLY in self.op.traits
            and not self.map.symbols
            and (depth < 3 or len(self.operands) < 2)
        )
        return simple and all(map(is_valid, self.operands))
