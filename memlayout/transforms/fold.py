"""Move constant operands into types, with one cast for the users that need the old type."""

from __future__ import annotations

from .. import traits
from ..editing.lanes import is_packed
from ..editing.operands import Operand
from ..editing.patch import Patch
from ..groups.nodes import Remark
from ..groups.places import Places
from ..program.program import Program
from ..roles.casts import ShapeCast
from ..roles.role import Folding, role_of
from ..roles.transfer import Transfer
from ..syntax.ir import Use, Value
from ..syntax.lists import Typed
from ..syntax.types import Memref
from ..walk import reach
from . import Outcome


def fold(program: Program) -> Outcome:
    foldings: dict[Value, Folding] = {}
    types: dict[Value, Memref] = {}
    for op in program.ops:
        role = role_of(program, op) if op.mentions and len(op.results) == 1 else None
        if (
            role
            and (folding := role.fold(program, types))
            and _survives_folded_casts(program, op.results[0], folding.new)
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


def _survives_folded_casts(program: Program, value: Value, new: Memref) -> bool:
    """MLIR folds chains of casts into their users, which then see the new type.

    A cast in a branch that is not taken may promise other sizes. A transfer packs narrow lanes by the type.
    """

    def casts(source: Value) -> list[ShapeCast]:
        roles = (program.role(use.op) for use in source.uses if traits.SHAPE_CAST in use.op.traits)
        return [role for role in roles if isinstance(role, ShapeCast)]

    values = reach([value], lambda source: (result for cast in casts(source) for result in cast.op.results))
    users = (program.role(use.op) for source in values for use in source.uses)
    return all(cast.takes(new) for source in values for cast in casts(source)) and not any(
        isinstance(user, Transfer) and is_packed(user.vector) for user in users
    )
