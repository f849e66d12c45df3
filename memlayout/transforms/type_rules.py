"""Rules that say what a type decomposes into, and the one for tuples."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .. import limits
from ..editing.operands import Operand
from ..errors import SourceError
from ..syntax.lexical import split_items
from ..syntax.type_reader import TypeReader
from ..syntax.types import Type


@dataclass(frozen=True)
class TypeRule:
    """How values of some types become several values, one, or none.

    `split(type)` gives the types of the parts, or None if the rule does not apply.
    `pack(parts, type)` spells an op that builds the whole; `unpack(whole, index, type)` one that gives
    a part. Both leave out `%result =`. Without them, `builtin.unrealized_conversion_cast` does the job.
    With `boundaries_only`, values that loops and branches carry stay whole.
    """

    split: Callable[[str], Sequence[str] | None]
    pack: Callable[[Sequence[Operand], str], str] | None = None
    unpack: Callable[[Operand, int, str], str] | None = None
    boundaries_only: bool = False


def tuple_rule(ops: tuple[str, str] | None = None) -> TypeRule:
    """The rule for `tuple<...>`. `ops` names the op that makes one, and the op that gets its `index`."""

    def split(type_: str) -> list[str] | None:
        found = re.match(r"tuple\s*<", type_)
        return (
            [type_[start:end] for start, end in split_items(type_, found.end(), len(type_) - 1)]
            if found
            else None
        )

    if ops is None:
        return TypeRule(split)

    def pack(parts: Sequence[Operand], type_: str) -> str:
        names, types = ", ".join(part.name for part in parts), ", ".join(part.type for part in parts)
        return f'"{ops[0]}"({names}) : ({types}) -> {type_}'

    def unpack(whole: Operand, index: int, type_: str) -> str:
        result = f"({type_})" if type_.startswith("(") else type_
        return f'"{ops[1]}"({whole.name}) {{index = {index} : i32}} : ({whole.type}) -> {result}'

    return TypeRule(split, pack, unpack)


class Split(NamedTuple):
    """A type and what it decomposes into. A leaf has no rule."""

    type: Type
    rule: TypeRule | None = None
    parts: Sequence[Split] = ()

    def leaves(self) -> Iterator[Split]:
        if self.rule is None:
            yield self
        for part in self.parts:
            yield from part.leaves()


class Splitter:
    """Applies the first rule that fits a type, and again to the parts."""

    def __init__(self, types: TypeReader, rules: Sequence[TypeRule]) -> None:
        self._types = types
        self._rules = rules
        self._splits: dict[Type, Split] = {}

    def __call__(self, type_: Type, depth: int = 0) -> Split:
        if type_ not in self._splits:
            if depth > limits.TYPE_DEPTH:
                raise ValueError(f"the rules never stop splitting {type_.text[:80]}")
            self._splits[type_] = self._split(type_, depth)
        return self._splits[type_]

    def _split(self, type_: Type, depth: int) -> Split:
        for rule in self._rules:
            if (parts := rule.split(type_.spelling)) is not None:
                try:
                    types = [self._types.read(part.strip()) for part in parts]
                except SourceError as error:
                    raise ValueError(f"a rule splits {type_.text} into {parts}: {error.message}") from None
                return Split(type_, rule, [self(part, depth + 1) for part in types])
        return Split(type_)
