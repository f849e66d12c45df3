"""An unranked parameter that is only ever cast takes a ranked type, through which views are followed."""

from __future__ import annotations

from collections.abc import Sequence

from ..editing.operands import Operand
from ..editing.patch import Patch
from ..groups.nodes import Remark
from ..groups.places import Places
from ..layout.shape import Strided, element_count
from ..program.program import Program
from ..roles.casts import ShapeCast
from ..roles.flow import Call, FunctionOp, direct_calls, passed
from ..roles.reinterpretation import Reinterpretation
from ..syntax.ir import Use, Value
from ..syntax.lists import Binding
from ..syntax.types import Memref
from . import Outcome


def rank_parameters(program: Program, at_edges: bool, with_plain: bool) -> Outcome:
    """Without `with_plain`, only a parameter of which a view with a layout is made."""
    patch, places, remarks, passes = (
        Patch(program),
        Places(program),
        list[Remark](),
        list[tuple[Binding, ShapeCast, Memref]](),
    )
    for op in program.functions:
        role = program.role(op)
        if not isinstance(role, FunctionOp) or role.is_declaration or role.wholes:
            continue
        calls, is_hidden = direct_calls(program, op), role.is_hidden(program)
        if calls is None or not (is_hidden or at_edges):
            continue
        for position, binding in enumerate(role.parameters):
            if not isinstance(binding.type, Memref) or binding.type.ranked:
                continue
            bindings = [binding, *_in_the_label(program, role, position)]
            value = next((value for one in bindings for value in one.values), None)
            users, sources = _users(program, value), _sources(program, calls, position)
            if (
                not users
                or sources is None
                or not (with_plain or any(user.after.is_laid_out for user in users))
            ):
                continue
            if new := _ranked(binding.type, users, [source.before for source in sources], is_hidden):
                _retype(patch, new, [*bindings, *(call.arguments[position] for call in calls)], users)
                passes += (
                    (call.arguments[position], cast, new) for call, cast in zip(calls, sources, strict=True)
                )
                remarks.append(
                    Remark(
                        "ML322",
                        places(op),
                        f"argument {position} of @{program.name_of(op)} becomes {new.text}",
                    )
                )
    replaced = {_pass(patch, *one) for one in passes}  # only now are all names known
    for value in dict.fromkeys(use.value for use in replaced):
        if value and replaced.issuperset(value.uses):
            patch.delete(value.op)
    return Outcome(patch.finish(), remarks)


def _in_the_label(program: Program, function: FunctionOp, position: int) -> Sequence[Binding]:
    label = function.op.regions[0].blocks[0].label
    return getattr(label and program.role(label), "bindings", ())[position : position + 1]


def _users(program: Program, value: Value | None) -> list[ShapeCast | Reinterpretation]:
    roles = [program.role(use.op) for use in value.uses] if value else []
    users = [
        role for role in roles if isinstance(role, ShapeCast | Reinterpretation) and role.after.is_strided
    ]
    return users if len(users) == len(roles) else []


def _sources(program: Program, calls: Sequence[Call], position: int) -> list[ShapeCast] | None:
    """The cast of a ranked buffer that each call passes, if all do."""
    uses = (passed(call.arguments[position]) if position < len(call.arguments) else None for call in calls)
    roles = [program.definer(use.value) if use and use.value else None for use in uses]
    casts = [role for role in roles if isinstance(role, ShapeCast) and role.before.is_strided]
    is_visible = not any(cast.source.use.value in program.module.shadowed for cast in casts)
    return casts if len(casts) == len(roles) and is_visible else None


def _ranked(
    old: Memref, users: Sequence[ShapeCast | Reinterpretation], sources: Sequence[Memref], is_hidden: bool
) -> Memref | None:
    casts = [user for user in users if isinstance(user, ShapeCast)]
    if (
        is_hidden
        and len({source.key for source in sources}) == 1
        and all(cast.takes(sources[0]) for cast in casts)
    ):
        return sources[0]
    if not casts:  # only its memory matters
        is_flat = all(
            not one.is_laid_out and (len(one.shape) == 1 or None not in one.shape) for one in sources
        )
        return old.plain((None,)) if is_flat else None
    types = [*sources, *(cast.after for cast in casts)]
    if len({len(one.shape) for one in types}) != 1:
        return None
    # A cast in a branch that is not taken promises nothing.
    is_sure = all(cast.op.results and cast.op.results[0].is_top_level for cast in casts)
    columns = zip(*(one.shape for one in types), strict=True)
    new = old.plain(tuple(sizes[0] if is_sure and len(set(sizes)) == 1 else None for sizes in columns))
    if (is_sure or is_hidden) and not any(one.is_laid_out for one in types):
        return new
    return new.reshaped(new.shape, Strided((None,) * len(new.shape), None))


def _retype(
    patch: Patch, new: Memref, bindings: Sequence[Binding], users: Sequence[ShapeCast | Reinterpretation]
) -> None:
    refs = [entry.ref for binding in bindings for entry in binding.entries if entry.ref]
    for ref in (*refs, *(user.source.ref for user in users)):
        patch.respell(ref[1:], new.text)
    for user in users:
        if (
            isinstance(user, ShapeCast)
            and user.after.key == new.key
            and user.op.results
            and user.source.use.value
        ):
            patch.rename(user.op.results[0], user.source.use.value)
            patch.delete(user.op)


def _pass(patch: Patch, argument: Binding, cast: ShapeCast, new: Memref) -> Use:
    use, source = passed(argument), Operand(patch.name(cast.source.use), cast.before.text)
    assert use
    code = patch.before(use.op)
    if len(cast.before.shape) != len(new.shape):
        length = element_count(cast.before.shape) or 0
        source = code.plain(source, [length], new.plain((length,)))
    if cast.before.key != new.key:
        source = source._replace(
            name=code.convert("memref.cast", source, Operand(f"{use.name}_ranked", new.text))
        )
    patch.redirect(use, source.name)
    return use
