"""A module with the role of each op, and what those roles know about a value."""

from __future__ import annotations

from collections.abc import Callable

from .. import limits
from ..roles.role import Role
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Cursor
from ..syntax.ir import LABEL, Op, Use, Value
from ..syntax.lists import Typed, TypeRef
from ..syntax.types import Memref
from .outline import Outline

Reader = Callable[[Cursor], Role]
_KEPT_ROLES = 20_000  # past this, memory matters more than reading an op twice


class Program(Outline):
    def __init__(self, text: str, reader_for: Callable[[Op], Reader | None], skim: bool) -> None:
        super().__init__(text, skim)
        self.misread: dict[Op, str] = {}  # described ops that are in another form, and how
        self._reader_for = reader_for
        self._roles: dict[Op, Role | None] = {}

    def role(self, op: Op) -> Role | None:
        if op in self._roles:
            return self._roles[op]
        reader = self._reader_for(op)
        try:
            role = reader(Cursor(self.types, op)) if reader else None
        except Unreadable as problem:
            role, self.misread[op] = None, str(problem)
        if len(self._roles) < _KEPT_ROLES or not (role and role.is_disposable):
            self._roles[op] = role
        return role

    def mentions(self, op: Op) -> list[TypeRef]:
        """The types with layouts that the op spells."""
        return [ref for ref in map(self.types.ref_at, op.mentions) if ref.type.has_layout]

    # Questions about one value

    def definer(self, value: Value) -> Role | None:
        """The role that gives `value`. For an entry block's argument, that of the op around it."""
        op = value.op
        if op.name == LABEL and op.parent and op.block is op.block.region.blocks[0]:
            op = op.parent
        return self.role(op)

    def constant(self, operand: int | Use, depth: int = 0) -> int | None:
        if isinstance(operand, int):
            return operand
        role = self.definer(operand.value) if operand.value and depth < limits.LOOKUP_DEPTH else None
        return role.constant(self, depth + 1) if role else None

    def size(self, buffer: Typed, axis: int) -> int | Use | None:
        """A logical size, from the type or from the op that made the buffer."""
        for _ in range(limits.LOOKUP_DEPTH):
            memref, value = buffer.ref.type, buffer.use.value
            if not (isinstance(memref, Memref) and value and 0 <= axis < len(memref.shape)):
                break
            if memref.shape[axis] is not None:
                return memref.shape[axis]
            size = role.size(axis) if (role := self.definer(value)) else None
            if not isinstance(size, Typed):
                return size
            buffer = size
        return None

    def is_affine_index(self, operand: int | Use, depth: int = 0) -> bool:
        """Whether MLIR certainly takes `operand` as a dimension of an affine subscript."""
        if isinstance(operand, int) or (not depth and self.constant(operand) is not None):
            return True  # a number takes its place, but not among the operands of an op that stays
        value = operand.value
        if value is None or depth > limits.LOOKUP_DEPTH:
            return False
        if value.is_top_level:
            return True
        role = self.definer(value)
        return role is not None and role.is_affine_index(value, self, depth + 1)
