"""What a function does with the memory of a buffer, through the buffer itself and through its views."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from .. import traits
from ..syntax.ir import Op, Use, Value
from ..walk import reach
from .program import Program


class Usage:
    def __init__(self, program: Program, buffer: Value) -> None:
        self._program = program
        uses = (use for value in reach([buffer], views_of) for use in value.uses)
        self.accesses: Sequence[Use] = [use for use in uses if not use.op.traits & _NO_ACCESS]

    @cached_property
    def is_written(self) -> bool:
        roles = ((self._program.role(use.op), use) for use in self.accesses if not _only_reads(use.op))
        return not all(role and role.only_reads(use) for role, use in roles)

    @cached_property
    def has_one_user(self) -> bool:
        return len({use.op for use in self.accesses}) <= 1

    @property
    def may_have_two_names(self) -> bool:
        """Affine passes assume that two values are two buffers, and reorder their accesses."""
        return self.has_one_user or not self.is_written


_NO_ACCESS = {traits.VIEW_LIKE, traits.DIM, traits.FREES}


def _only_reads(op: Op) -> bool:
    """A loop or a select writes nothing itself, but gives the buffer another name."""
    hands_on = op.regions or op.successors or traits.TERMINATOR in op.traits or traits.SELECT in op.traits
    return traits.WRITES_NOTHING in op.traits and not hands_on


def usage(program: Program, buffer: Value) -> Usage:
    if buffer not in program.usages:
        program.usages[buffer] = Usage(program, buffer)
    found = program.usages[buffer]
    assert isinstance(found, Usage)
    return found


def is_in_affine_loop(op: Op) -> bool:
    parent = op.parent
    while parent and traits.AFFINE_LOOP not in parent.traits:
        parent = parent.parent
    return parent is not None


def views_of(value: Value) -> Iterator[Value]:
    return (use.op.results[0] for use in value.uses if traits.VIEW_LIKE in use.op.traits and use.op.results)
