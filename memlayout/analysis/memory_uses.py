"""Which uses do more with a buffer's memory than reach its elements."""

from __future__ import annotations

from .. import traits
from ..program.program import Program
from ..roles.access import Access
from ..roles.bulk import Bulk
from ..roles.metadata import Metadata
from ..roles.queries import ShapeQuery
from ..roles.reinterpretation import Reinterpretation
from ..roles.structured import Structured
from ..syntax.ir import Use


def is_harmless(program: Program, use: Use) -> bool:
    """Any other use may free the buffer, keep it, promise its alignment, or reach past its elements."""
    role = program.role(use.op)
    if isinstance(role, Access):
        return role.stored is not use and "alignment" not in role.attributes
    if isinstance(role, Reinterpretation | Metadata) or traits.NEEDS_THE_ADDRESS in use.op.traits:
        return False
    is_view = traits.VIEW_LIKE in use.op.traits and bool(use.op.results)
    return is_view or isinstance(role, Bulk | Structured | ShapeQuery)
