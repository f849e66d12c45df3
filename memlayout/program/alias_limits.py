"""Refuse a module whose type aliases would grow without bound once a rewrite looks inside them."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from .. import limits
from ..errors import SourceError
from ..syntax.types import Type
from .program import Program


def check(program: Program, changes: Callable[[Type], bool]) -> None:
    """`changes` says which types the rewrite may spell out."""
    if not any(name[0] == "!" for name in program.module.aliases):
        return

    @cache
    def length(type_: Type) -> int:
        return len(type_.spelling) + sum(length(part) for part in type_.parts if changes(part))

    types = most_types(program)
    characters = limits.ALIAS_FACTOR * len(program.text) + limits.ALIAS_GROWTH
    for start in (start for op in program.ops for start in op.mentions):
        if changes(type_ := program.types.type_at(start)):
            types, characters = types - type_.size, characters - length(type_)
            if types < 0 or characters < 0:
                raise too_large(start)


def most_types(program: Program) -> int:
    return limits.ALIAS_FACTOR * len(program.text) + limits.UNSPELLED


def too_large(offset: int) -> SourceError:
    return SourceError(offset, "the module is too large once its type aliases are expanded")
