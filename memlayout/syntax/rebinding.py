"""Find the uses that may mean a region's argument, though they have the name of a value outside.

An op that is isolated from above may name its arguments after its operands, as `emitc.expression` does. Its
syntax does not say so. Text that is right either way gives such a use the name that the operand has, and
reaches the value through that name alone.
"""

from __future__ import annotations

from .. import traits
from .ir import Module, Region, Use, Value


def operands_behind(module: Module) -> dict[Use, Use]:
    """For each such use, the operand of the outermost op that may have bound its name again."""
    behind: dict[Use, Use] = {}
    operands: dict[Value, Use] = {}  # of the ops around

    def visit(region: Region) -> None:
        for op in (op for block in region.blocks for op in block.ops):
            uses = [(use.value, use) for use in op.uses if use.value and not use.binds]
            behind.update((use, operands[value]) for value, use in uses if value in operands)
            may_rebind = op.regions and not (op.generic or traits.UPSTREAM in op.traits)
            own = {value: use for value, use in uses if value not in operands} if may_rebind else {}
            operands.update(own)
            for inner in op.regions:
                visit(inner)
            for value in own:
                del operands[value]

    visit(module.body)
    return behind
