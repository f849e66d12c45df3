"""Allocations other than memref's own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .. import facts
from ..editing.operands import Operand, indices
from ..editing.patch import Patch
from ..groups.builder import GraphBuilder
from ..groups.nodes import Node
from ..program.program import Program
from ..syntax.ir import Value
from ..syntax.types import Memref
from .memory import Allocation
from .role import Examination


@dataclass(eq=False)
class AsyncAllocation(Allocation):
    """It may wait for tokens, which come before its sizes, and give one after its buffer."""

    def result_node(self, graph: GraphBuilder) -> Node | None:
        if len(self.op.results) < 2:
            return super().result_node(graph)
        node = graph.define(self.op.results[0], self.memref)
        graph.note_all(node, facts.MadeBy(self.op.name), self.op)
        graph.spelled(self.ref, node)
        return node

    def fold(self, program: Program, types: Mapping[Value, Memref]) -> None:
        return None

    def set_operands(self, patch: Patch, sizes: Sequence[str], symbols: Sequence[str]) -> None:
        if not (generic := self.generic):
            super().set_operands(patch, sizes, symbols)
            return
        count = len(generic.uses) - len(self.dynamic_sizes) - len(self.symbols)
        tokens = [Operand(patch.name(use), ref.type.text) for use, ref in map(generic.typed, range(count))]
        patch.set_operands(generic, tokens + indices([*sizes, *symbols]))
        patch.set_attributes(
            generic.attributes, generic.attributes.resized_segments([count, len(sizes), len(symbols)])
        )


@dataclass(eq=False)
class DeclaredAllocation(Allocation):
    """Its operands are its run-time sizes. Only the generic form has a known place for more or fewer."""

    def fold(self, program: Program, types: Mapping[Value, Memref]) -> None:
        return None

    @property
    def _may_grow(self) -> bool:
        return (
            self.generic is not None and self.generic.attributes.segments_name not in self.generic.attributes
        )

    def examine(self, exam: Examination) -> None:
        node = exam.graph.node_at(self.ref)
        if (
            node
            and node.form
            and not self._may_grow
            and node.form.physical.count(None) != len(self.dynamic_sizes)
        ):
            detail = (
                "it would take another number of sizes, which needs the generic form without operand segments"
            )
            exam.note(node, facts.Unsupported(self.op.name), self.op, detail)

    def set_operands(self, patch: Patch, sizes: Sequence[str], symbols: Sequence[str]) -> None:
        if self.generic and self._may_grow:
            patch.set_operands(self.generic, indices(sizes))
        else:
            for use, name in zip(self.dynamic_sizes, sizes, strict=True):
                patch.redirect(use, name)
