"""What is done with a buffer's memory besides reaching its elements, through all its aliases and calls."""

from __future__ import annotations

from collections.abc import Iterable

from .. import traits
from ..program.program import Program
from ..roles.access import Access
from ..roles.bulk import Bulk
from ..roles.flow import aliases_of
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
            found = [(use, aliases_of(self._program, use)) for use in value.uses]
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
