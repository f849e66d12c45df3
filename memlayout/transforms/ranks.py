"""An unranked parameter that is only ever cast takes a ranked type, through which views are followed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence, Set
from typing import NamedTuple

from ..editing.operands import Operand
from ..editing.patch import Patch
from ..groups.nodes import Remark
from ..groups.places import Places
from ..layout.shape import Layout, Shape, Strided, element_count
from ..program.program import Program
from ..questions import Asking, ask
from ..roles.casts import ShapeCast, can_cast
from ..roles.flow import Call, FunctionOp, direct_calls, passed
from ..roles.reinterpretation import Reinterpretation
from ..roles.transfer import has_narrow_transfers
from ..syntax.ir import Use, Value
from ..syntax.lists import Binding
from ..syntax.types import Memref, Type
from . import Outcome


class _Parameter(NamedTuple):
    """An unranked one, of which its function only makes ranked buffers."""

    casts: Sequence[Memref]  # what it is cast to
    is_sure: bool  # a cast in a branch that is not taken promises nothing
    is_hidden: bool


class _Unranked(NamedTuple):
    """What one part knows of a parameter."""

    key: Hashable
    parameter: _Parameter | None  # if it has the definition, and that may change
    sources: Sequence[Memref] | None  # what its calls cast, unless one does not


class _Rank(NamedTuple):
    shape: Shape
    layout: Layout | None = None

    def of(self, program: Program, unranked: Type) -> Memref:
        """The elements are spelled as they were there, since an alias of another op may be defined later."""
        assert isinstance(unranked, Memref)
        new = program.types.read(unranked.plain(self.shape).spell(self.shape, str(self.layout or "")))
        assert isinstance(new, Memref)
        return new


def rank_parameters(program: Program, at_edges: bool, with_plain: bool, shared: Set[str]) -> Asking[Outcome]:
    """Without `with_plain`, only a parameter of which a view with a layout is made.

    Another file may declare the functions in `shared`, so they stay.
    """
    functions = (role for op in program.functions if isinstance(role := program.role(op), FunctionOp))
    found = [
        _Position(program, function, at)
        for function in functions
        if program.name_of(function.op) not in shared
        for at, binding in enumerate(function.parameters)
        if isinstance(binding.type, Memref) and not binding.type.ranked
    ]
    ranks = yield from ask(_ranks, [one.known(at_edges, with_plain) for one in found])
    patch, places, remarks = Patch(program), Places(program), list[Remark]()
    passes = list[tuple[Binding, ShapeCast, Memref]]()
    for one, rank in zip(found, ranks, strict=True):
        if rank and one.sources is not None:
            new, op = rank.of(program, one.bindings[0].type), one.function.op
            _retype(patch, new, one.bindings, one.users)
            for argument, cast in one.sources.items():
                passes.append((argument, cast, rank.of(program, argument.type)))
                _retype(patch, passes[-1][2], [argument], ())
            detail = f"argument {one.position} of @{program.name_of(op)} becomes {new.text}"
            remarks.append(Remark("ML322", places(op), detail))
    passes.sort(key=lambda one: one[0].span)
    replaced = {_pass(patch, *one) for one in passes}  # only now are all names known
    for value in dict.fromkeys(use.value for use in replaced):
        if value and replaced.issuperset(value.uses):
            patch.delete(value.op)
    return Outcome(patch.finish(), remarks)


class _Position:
    """An unranked parameter, with the ops that make it and those that use it."""

    def __init__(self, program: Program, function: FunctionOp, position: int) -> None:
        self._program, self.function, self.position = program, function, position
        label = None if function.is_declaration else function.op.regions[0].blocks[0].label
        in_label = getattr(label and program.role(label), "bindings", ())[position : position + 1]
        self.bindings: Sequence[Binding] = [function.parameters[position], *in_label]
        self.users = _users(program, next((value for one in self.bindings for value in one.values), None))
        calls = direct_calls(program, function.op)
        self.sources = None if calls is None else _sources(program, calls, position)

    def known(self, at_edges: bool, with_plain: bool) -> _Unranked:
        function, users, parameter = self.function, self.users, None
        is_hidden, is_wanted = (
            function.is_hidden(self._program),
            with_plain or any(user.after.is_laid_out for user in users),
        )
        if users and is_wanted and (is_hidden or at_edges) and not function.wholes:
            casts = [user for user in users if isinstance(user, ShapeCast)]
            is_sure = all(cast.op.results and cast.op.results[0].is_top_level for cast in casts)
            parameter = _Parameter([cast.after for cast in casts], is_sure, is_hidden)
        sources = None if self.sources is None else [cast.before for cast in self.sources.values()]
        return _Unranked((self._program.key(function.op), self.position), parameter, sources)


def _users(program: Program, value: Value | None) -> list[ShapeCast | Reinterpretation]:
    roles = [program.role(use.op) for use in value.uses] if value else []
    users = [
        role for role in roles if isinstance(role, ShapeCast | Reinterpretation) and role.after.is_strided
    ]
    return users if value and len(users) == len(roles) and not has_narrow_transfers(program, value) else []


def _sources(program: Program, calls: Sequence[Call], position: int) -> dict[Binding, ShapeCast] | None:
    """The cast of a ranked buffer that each call passes, if all do."""
    found = {}
    for call in calls:
        use = passed(call.arguments[position]) if position < len(call.arguments) else None
        cast = program.definer(use.value) if use and use.value else None
        if (
            not (isinstance(cast, ShapeCast) and cast.before.is_strided)
            or cast.source.use.value in program.module.shadowed
        ):
            return None
        found[call.arguments[position]] = cast
    return found


def _ranks(parts: Sequence[Sequence[_Unranked]]) -> list[list[_Rank | None]]:
    by_key: dict[Hashable, list[_Unranked]] = defaultdict(list)
    for one in (one for part in parts for one in part):
        by_key[one.key].append(one)
    ranks = {}
    for key, shares in by_key.items():
        parameter = next((one.parameter for one in shares if one.parameter), None)
        if parameter and all(one.sources is not None for one in shares):
            ranks[key] = _ranked(parameter, [source for one in shares for source in one.sources or ()])
    return [[ranks.get(one.key) for one in part] for part in parts]


def _ranked(parameter: _Parameter, sources: Sequence[Memref]) -> _Rank | None:
    casts, is_sure, is_hidden = parameter
    if (
        is_hidden
        and len({source.key for source in sources}) == 1
        and all(can_cast(sources[0], cast) for cast in casts)
    ):
        return _Rank(sources[0].shape, sources[0].layout)
    if not casts:  # only its memory matters
        is_flat = all(
            not one.is_laid_out and (len(one.shape) == 1 or None not in one.shape) for one in sources
        )
        return _Rank((None,)) if is_flat else None
    types = [*sources, *casts]
    if len({len(one.shape) for one in types}) != 1:
        return None
    columns = zip(*(one.shape for one in types), strict=True)
    shape = tuple(sizes[0] if is_sure and len(set(sizes)) == 1 else None for sizes in columns)
    if (is_sure or is_hidden) and not any(one.is_laid_out for one in types):
        return _Rank(shape)
    return _Rank(shape, Strided((None,) * len(shape), None))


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
