"""Which functions may run twice at once, so that no global can hold their buffers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from .. import traits
from ..callgraph import on_cycles
from ..goals import OtherFiles
from ..program.program import Program
from ..questions import Asking, ask
from ..roles.flow import Call, FunctionOp
from ..syntax.ir import Op
from ..walk import reach


class _Calls(NamedTuple):
    """What one part knows."""

    names: Mapping[Hashable, str]  # of its functions
    calls: Sequence[tuple[Hashable, Hashable]]
    why: Mapping[Hashable, str]
    declared: Sequence[Hashable]  # in other files
    public: Sequence[Hashable]
    wanted: Sequence[Hashable]


def called_at_once(program: Program) -> dict[Op, str]:
    """The functions that an op of this text may run twice at once, and why."""
    why = {}
    for user, _, target in (one for one in program.references if one[2].is_function):
        role = program.role(user)
        if isinstance(role, Call) and any(whole.holder for whole in role.wholes):
            why[target] = f"{user.name} takes the address of @{program.name_of(target)}"
        elif region := parallel_around(user):
            why[target] = f"@{program.name_of(target)} is called inside {region.name}"
    return why


def concurrent(program: Program, functions: Iterable[Op], others: OtherFiles) -> Asking[dict[Op, str | None]]:
    """For each of `functions`, why it may."""
    key = program.key
    references = ((user.function, target) for user, _, target in program.references if target.is_function)
    calls = [(key(caller), key(callee)) for caller, callee in references if caller]
    why = {key(op): reason for op, reason in called_at_once(program).items()}
    own, wanted = [op for op in program.functions if not program.is_stub(op)], list(dict.fromkeys(functions))
    roles = [role for op in own if isinstance(role := program.role(op), FunctionOp)]
    shared = [role for role in roles if program.name_of(role.op) in others.shared]
    for role in shared if "calls at once" in others.hazards else ():
        why.setdefault(
            key(role.op), f"another file may call @{program.name_of(role.op)} inside a parallel op"
        )
    known = _Calls(
        {key(op): program.name_of(op) for op in own},
        calls,
        why,
        [key(role.op) for role in shared if role.is_declaration],
        [key(role.op) for role in roles if not role.is_private],
        list(map(key, wanted)),
    )
    return dict(zip(wanted, (yield from ask(_reasons, known, is_for_all=others.exist)), strict=True))


def _reasons(parts: Sequence[_Calls]) -> list[list[str | None]]:
    if not any(part.wanted for part in parts):
        return [[] for _ in parts]
    callees: dict[Hashable, list[Hashable]] = defaultdict(list)
    for caller, callee in (call for part in parts for call in part.calls):
        callees[caller].append(callee)
    declared = [one for part in parts for one in part.declared]
    for one in declared[1:]:  # any of them may call back, and the first stands for all
        callees[one].append(declared[0])
    if declared:
        callees[declared[0]] += [one for part in parts for one in part.public] or declared[:1]
    recursive = on_cycles((caller, callee) for caller, some in callees.items() for callee in some)
    why = {one: reason for part in parts for one, reason in part.why.items()}
    why |= {
        one: f"@{name} may call itself"
        for part in parts
        for one, name in part.names.items()
        if one in recursive
    }
    starts = reach(why, callees.__getitem__)
    return [[why[starts[one]] if one in starts else None for one in part.wanted] for part in parts]


def parallel_around(op: Op) -> Op | None:
    """The op of its function that may run it twice at once."""
    parent = op.parent
    while parent and traits.IN_ORDER in parent.traits and not parent.is_function:
        parent = parent.parent
    return (
        None
        if parent is None or traits.IN_ORDER in parent.traits or traits.MODULE in parent.traits
        else parent
    )
