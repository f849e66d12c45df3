"""What is done with a buffer through its views, in its own function and in those that it is passed to."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import compress
from typing import NamedTuple

from .. import traits
from ..program.program import Program
from ..program.usage import views_of
from ..questions import Asking, Mark, carried
from ..syntax.ir import Op, Use, Value
from ..syntax.types import Memref
from ..walk import reach
from .flow import Call, FunctionOp, Label, passed

Judge = Callable[[Use], Iterable[tuple[str, str]]]  # the kinds that a use is of, each with a detail


class _Reached(NamedTuple):
    uses: Sequence[Use]
    parameters: Sequence[Hashable]  # as which it arrives in functions that have a body


class Following:
    """`follow` makes one."""

    def __init__(self, program: Program, with_body: Set[Op]) -> None:
        self._program = program
        self._with_body = with_body
        self._known: dict[Value, _Reached] = {}
        self._found: dict[Hashable, Mapping[str, str]] = {}

    def uses(self, values: Iterable[Value]) -> Sequence[Use]:
        """Those in the values' own function, except the calls that are followed."""
        return self._reached(values).uses

    def in_callees(self, values: Iterable[Value]) -> dict[str, str]:
        """The detail of the first use of each kind."""
        parameters = reversed(self._reached(values).parameters)
        return {kind: detail for one in parameters for kind, detail in self._found[one].items()}

    def of_global(self, op: Op) -> Mapping[str, str]:
        """The same for all that is done with a global."""
        return self._found[self._program.key(op)]

    def uses_in_callees(self, values: Iterable[Value]) -> Asking[list[Use]]:
        """The uses in this part that calls lead to, from the values that any part names."""
        own = dict(self._parameters())
        marks = (Mark(key, "reached") for key in self._reached(values).parameters)
        edges = ((key, other) for key, one in own.items() for other in one.parameters)
        found = yield from carried(marks, edges, own)
        return [use for one, marks_ in zip(own.values(), found, strict=True) if marks_ for use in one.uses]

    def judge(self, judge: Judge) -> Asking[None]:
        program = self._program
        readers = {
            program.key(op): self._reached(
                value for user in program.users.get(op, ()) for value in user.results
            )
            for op in program.symbols
            if traits.GLOBAL in op.traits
        }
        own = [*self._parameters(), *readers.items()]
        marks = (Mark(key, *kind) for key, one in own for use in one.uses for kind in judge(use))
        edges = ((other, key) for key, one in own for other in one.parameters)
        wanted = [*readers]
        for op in program.functions:
            if op in self._with_body and isinstance(role := program.role(op), FunctionOp):
                wanted += ((program.key(op), at) for at in range(len(role.parameters)))
        self._found = dict(zip(wanted, (yield from carried(marks, edges, wanted)), strict=True))

    def _parameters(self) -> Iterator[tuple[Hashable, _Reached]]:
        program = self._program
        for op in (op for op in program.functions if not program.is_stub(op)):
            if op in self._with_body and isinstance(role := program.role(op), FunctionOp):
                label = op.regions[0].blocks[0].label
                entry = program.role(label) if label else None
                bindings = entry.bindings if isinstance(entry, Label) and entry.bindings else role.parameters
                for position, binding in enumerate(bindings):
                    if isinstance(binding.type, Memref):
                        yield (program.key(op), position), self._reached(binding.values)

    def _reached(self, values: Iterable[Value]) -> _Reached:
        found = list(map(self._of, reach(values, views_of)))
        return _Reached(
            [use for one in found for use in one.uses], [key for one in found for key in one.parameters]
        )

    def _of(self, value: Value) -> _Reached:
        if value not in self._known:
            keys = [(use, self._parameter(use)) for use in value.uses]
            self._known[value] = _Reached(
                [use for use, key in keys if not key], [key for _, key in keys if key]
            )
        return self._known[value]

    def _parameter(self, use: Use) -> Hashable:
        program = self._program
        call = program.role(use.op) if use.op.symbols else None
        target = program.lookup(use.op, call.callee) if isinstance(call, Call) and call.callee else None
        function = program.role(target) if target in self._with_body and target else None
        if not (isinstance(call, Call) and isinstance(function, FunctionOp)):
            return None
        arguments = enumerate(call.arguments[: len(function.parameters)])
        return next(((program.key(function.op), at) for at, one in arguments if passed(one) is use), None)


def follow(program: Program, judge: Judge) -> Asking[Following]:
    """No body may have been skimmed."""
    roles = (role for op in program.functions if isinstance(role := program.role(op), FunctionOp))
    marks = (Mark(program.key(role.op), "defined") for role in roles if not role.is_declaration)
    defined = yield from carried(marks, (), map(program.key, program.functions))
    following = Following(program, set(compress(program.functions, defined)))
    yield from following.judge(judge)
    return following
