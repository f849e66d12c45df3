"""Find the uses that may mean a region's argument, though they have the name of a value outside.

An op that is isolated from above may name its arguments after its operands, as `emitc.expression` does. Its
syntax does not say so. Text that is right either way gives such a use the name that the operand has, and
reaches the value through that name alone.
"""

from __future__ import annotations

from .ir import Module, Use
from .op_starts import UPSTREAM


def operands_behind(module: Module) -> dict[Use, Use]:
    """For each such use, the operand of the outermost op that may have bound its name again."""
    behind: dict[Use, Use] = {}
    for op in module.ops:
        if op.regions and not (op.generic or UPSTREAM.match(op.name)):
            operands = {use.value: use for use in op.uses if use.value and not use.binds}
            for region in op.regions if operands else ():
                for use in (use for inner in region.walk() for use in inner.uses):
                    if use.value and use.value in operands:
                        behind.setdefault(use, operands[use.value])
    return behind
