"""Readers for the ops that are a line of data: those that take whole buffers, or a block's first element."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from ...program.program import Reader
from ...roles.blocks import Block, Needs
from ...roles.dense import Dense
from ...roles.role import Role
from ...roles.whole import Alike, Whole
from ...syntax.attributes import Unreadable
from ...syntax.cursor import Cursor
from ...syntax.lists import Typed
from ...syntax.types import Memref
from . import accesses, operands
from .operands import Where


def whole(where: Where = "first", gives: bool = False) -> Reader:
    def read(cursor: Cursor) -> Role:
        buffers, results = operands.placed(cursor, where, gives)
        return Whole(cursor.op, buffers, next((ref for ref in results if isinstance(ref.type, Memref)), None))

    return read


def alike(cursor: Cursor) -> Role:
    return Alike(cursor.op, operands.placed(cursor, "first").operands)


def dense(writes: Collection[int], where: Where = "first", mark: str = "") -> Reader:
    return lambda cursor: dense_role(cursor, operands.placed(cursor, where).operands, writes, mark)


def dense_role(cursor: Cursor, buffers: Sequence[Typed], writes: Collection[int], mark: str = "") -> Dense:
    """`writes` are positions among all the op's operands."""
    op = cursor.op
    if not all(isinstance(ref.type, Memref) and ref.type.ranked for _, ref in buffers):
        raise Unreadable("one of its buffers is unranked")
    return Dense(op, buffers, written={use for at, use in enumerate(op.uses) if at in writes}, mark=mark)


def block(needs: Needs, run: Callable[[Block], int | None] = lambda _: None) -> Reader:
    """`run` counts the elements of an op that touches only adjacent ones."""

    def read(cursor: Cursor) -> Block:
        subscripts, generic = accesses.subscripts(cursor, is_affine=False)
        role = Block(cursor.op, subscripts, cursor.attributes, generic, needs=needs)
        role.run = run(role)
        return role

    return read
