"""Move constant operands into types, with one cast for the users that need the old type."""

from __future__ import annotations

from ..editing.operands import Operand
from ..editing.patch import Patch
from ..groups.nodes import Remark
from ..groups.places import Places
from ..program.program import Program
from ..roles.casts import ShapeCast
from ..roles.role import Folding, role_of
from ..roles.transfer import has_narrow_transfers, users_through_casts
from ..syntax.ir import Use, Value
from ..syntax.lists import Typed
from ..syntax.types import Memref
from . import Outcome


def fold(program: Program) -> Outcome:
    foldings: dict[Value, Folding] = {}
    types: dict[Value, Memref] = {}
    for op in program.ops:
        role = role_of(program, op) if op.mentions and len(op.results) == 1 else None
        if (
            role
            and (folding := role.fold(program, types))
            and _casts_agree(program, op.results[0], folding.new)
            and not has_narrow_transfers(program, op.results[0])
        ):
            foldings[op.results[0]], types[op.results[0]] = folding, folding.new
    taken = {typed.use: typed for folding in foldings.values() for typed in folding.takes}

    def takes_directly(use: Use) -> Typed | None:
        role = role_of(program, use.op)
        allowed = role.sharpened(types) if role else ()
        return taken.get(use) or next((typed for typed in allowed if typed.use is use), None)

    patch, places, remarks = Patch(program), Places(program), []
    for value, (old, new, _, _) in foldings.items():
        remarks.append(Remark("ML411", places(value.op), f"{value.name} becomes {new.text}"))
        if new.key == old.type.key:
            continue
        patch.respell(old[1:], new.text)
        needy = []
        for use in value.uses:
            if typed := takes_directly(use):
                patch.respell(typed.ref[1:], new.text)
            else:
                needy.append(use)
        if needy:
            source, result = Operand(value.name, new.text), Operand(f"{value.name}_cast", old.type.text)
            cast = patch.after(value.op).convert("memref.cast", source, result)
            for use in needy:
                patch.redirect(use, cast)
                remarks.append(
                    Remark("ML412", places(use.op), f"{use.op.name} needs {value.name} as {old.type.text}")
                )
    for folding in foldings.values():
        folding.edit_operands(patch)
    return Outcome(patch.finish(), remarks)


def _casts_agree(program: Program, value: Value, new: Memref) -> bool:
    """A cast in a branch that is not taken may promise other sizes, and MLIR folds chains of casts."""
    return all(user.takes(new) for user in users_through_casts(program, value) if isinstance(user, ShapeCast))
