"""What is done with a buffer's memory besides reaching its elements, through all its aliases and calls."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from .. import traits
from ..program.program import Program
from ..roles.access import Access
from ..roles.bulk import Bulk
from ..roles.flow import Call, FunctionOp, Label, passed
from ..roles.metadata import Metadata
from ..roles.queries import ShapeQuery
from ..roles.reinterpretation import Reinterpretation
from ..roles.structured import Structured
from ..syntax.ir import Use, Value
from ..walk import reach


class MemoryUses:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._known: dict[Value, tuple[list[Use], list[Value]]] = {}

    def __call__(self, buffers: Iterable[Value]) -> list[Use]:
        """The uses that may free it, keep it, promise its alignment, or reach past its elements."""
        values = reach(buffers, lambda value: self._of(value)[1])
        return [use for value in values for use in self._of(value)[0]]

    def _of(self, value: Value) -> tuple[list[Use], list[Value]]:
        if value not in self._known:
            found = [(use, self.aliases(use)) for use in value.uses]
            self._known[value] = (
                [use for use, aliases in found if not self._is_harmless(use, bool(aliases))],
                [alias for _, aliases in found for alias in aliases],
            )
        return self._known[value]

    def _is_harmless(self, use: Use, has_alias: bool) -> bool:
        role = self._program.role(use.op)
        if isinstance(role, Access):
            return role.stored is not use and "alignment" not in role.attributes
        if isinstance(role, Reinterpretation | Metadata) or traits.NEEDS_THE_ADDRESS in use.op.traits:
            return False
        return has_alias or isinstance(role, Bulk | Structured | ShapeQuery)

    def aliases(self, use: Use) -> Sequence[Value]:
        """The view that the op makes of it, or the parameter as which it arrives."""
        program, op = self._program, use.op
        if traits.VIEW_LIKE in op.traits:
            return op.results[:1]
        call = program.role(op)
        target = program.lookup(op, call.callee) if isinstance(call, Call) and call.callee else None
        function = program.role(target) if target else None
        if not (isinstance(call, Call) and isinstance(function, FunctionOp)) or function.is_declaration:
            return ()
        label = function.op.regions[0].blocks[0].label
        entry = program.role(label) if label else None
        parameters = entry.bindings if isinstance(entry, Label) and entry.bindings else function.parameters
        pairs = zip(call.arguments, parameters, strict=False)
        return [
            value for argument, parameter in pairs if passed(argument) is use for value in parameter.values
        ]


def views_of(value: Value) -> Iterator[Value]:
    return (use.op.results[0] for use in value.uses if traits.VIEW_LIKE in use.op.traits and use.op.results)
