"""A module whose ops are read on demand, and what their descriptions say about a value."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence, Set
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple

from .. import limits, traits
from ..errors import SourceError
from ..layout.affine import AffineMap
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Cursor
from ..syntax.ir import Op, Use, Value
from ..syntax.lists import Typed, TypeRef
from ..syntax.types import Memref
from .llvm_release import LlvmRelease
from .outline import DeclaredTraits, Outline

Mixed = int | Use  # a static number or a run-time operand, like MLIR's OpFoldResult
_KEPT_ROLES = 20_000  # past this, memory matters more than reading an op twice


class Bound(NamedTuple):
    """A map and what it is applied to."""

    map: AffineMap
    operands: Sequence[Mixed]


class Induction(NamedTuple):
    """A variable from the largest result of `lower` up to the smallest of `upper`."""

    value: Value | None
    lower: Bound | None
    upper: Bound | None
    step: Mixed
    may_descend: bool = (
        False  # with a negative step it runs down, and then the bounds are the other way round
    )


@dataclass(eq=False, slots=True)
class Description:
    """What an op says about the values that it defines. `roles.Role` adds what it does to a layout."""

    op: Op

    @property
    def is_disposable(self) -> bool:
        """Whether it is so common and so cheap to read again that keeping it would cost more."""
        return False

    @property
    def is_only_retyped(self) -> bool:
        """Whether all that is known of it is that it takes new types."""
        return False

    def constant(self, program: Program, depth: int) -> int | None:
        """The op's result, if it is a known integer."""
        return None

    def size(self, axis: int) -> Mixed | Typed | None:
        """A logical size of the op's result: a number, an operand, or that of another buffer."""
        return None

    def only_reads(self, use: Use) -> bool:
        """Whether the op certainly writes nothing through this operand."""
        return False

    def asked_size(self, program: Program) -> tuple[Value | None, int] | None:
        """The buffer and the axis, if the op's result is a size of one."""
        return None

    def index_source(self, value: Value) -> Bound | Induction | None:
        """How an index that the op defines is computed."""
        return None

    def is_affine_index(self, value: Value, is_valid: Callable[[Mixed], bool], depth: int) -> bool:
        """Whether an index that the op defines may be used in an affine subscript."""
        return False


Reader = Callable[[Cursor], Description]


class Program(Outline):
    """Read-only once it is made: it only remembers what it has read."""

    def __init__(
        self,
        text: str,
        reader_for: Callable[[Op], Reader | None],
        skim: bool,
        llvm: LlvmRelease,
        stubs_end: int = 0,
        declared: DeclaredTraits | None = None,
        tracks_plain: bool = False,
    ) -> None:
        super().__init__(text, skim, declared, tracks_plain)
        self.llvm = llvm
        self._identity = object()
        self._stubs_end = stubs_end
        self._reader_for = reader_for
        self._roles: dict[Op, Description | None] = {}
        self._misread: dict[Op, str] = {}
        # Once the analysis has accepted the text, a malformed op that it did not need counts as unknown.
        self.is_accepted = False
        self.called_elsewhere: Set[Hashable] = frozenset()  # by the other parts of the file
        self.feeds_a_symbol: dict[Op, bool] = {}  # what `validity.py` has found so far
        self.usages: dict[Value, object] = {}  # and `usage.py`
        self.tried_bodies: dict[tuple[object, ...], list[bool]] = {}  # which elements each reads
        for user in self.users_of_layouts():
            self.open(user)

    def role(self, op: Op) -> Description | None:
        if op in self._roles:
            return self._roles[op]
        reader = self._reader_for(op)
        try:
            role = reader(Cursor(self.types, op)) if reader else None
        except Unreadable as problem:
            role, self._misread[op] = None, str(problem)
        except SourceError as error:
            if not self.is_accepted:
                raise
            role, self._misread[op] = None, error.message
        if len(self._roles) < _KEPT_ROLES or not (role and role.is_disposable):
            self._roles[op] = role
        return role

    def is_stub(self, op: Op) -> bool:
        """Whether it only stands for a definition in a part of the file that is read on its own."""
        return op.end <= self._stubs_end

    def key(self, op: Op) -> Hashable:
        """Stands for a symbol in every part of the file that names it."""
        name, parent = self.name_of(op), op.parent
        is_around = op.start < self._stubs_end < op.end  # the module that holds the part
        is_at_the_top = not is_around and (parent is None or parent.start < self._stubs_end)
        return (
            name
            if is_at_the_top and self._tables.get(parent, {}).get(name) is op
            else (self._identity, op.start)
        )

    @cached_property
    def callees(self) -> Set[Op]:
        elsewhere = (op for op in self.functions if self.key(op) in self.called_elsewhere)
        return {call.callee for call in self.calls}.union(elsewhere if self.called_elsewhere else ())

    def misreading(self, op: Op) -> str | None:
        """How a described op differs from the form that its description reads, if it does."""
        return None if self.role(op) else self._misread.get(op)

    def users_of_layouts(self) -> list[Op]:
        """The ops that name a symbol whose type has a layout."""
        laid_out = cache(lambda op: (op in self.symbols or not op.function) and self.spells_layout(op))
        return [user for user, _, target in self.references if laid_out(target)]

    def mentions(self, op: Op) -> list[TypeRef]:
        """The types with layouts that the op spells."""
        return [ref for ref in map(self.types.ref_at, op.mentions) if ref.type.has_layout]

    # Questions about one value

    def definer(self, value: Value) -> Description | None:
        """The role that gives `value`. For an entry block's argument, that of the op around it."""
        op = value.op
        if traits.LABEL in op.traits and op.parent and op.block is op.block.region.blocks[0]:
            op = op.parent
        return self.role(op)

    def constant(self, operand: Mixed, depth: int = 0) -> int | None:
        if isinstance(operand, int):
            return operand
        role = self.definer(operand.value) if operand.value and depth < limits.LOOKUP_DEPTH else None
        return role.constant(self, depth + 1) if role else None

    def size(self, buffer: Typed, axis: int) -> Mixed | None:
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

    def is_affine_index(self, operand: Mixed, once_inlined: bool = False, depth: int = 0) -> bool:
        """Whether MLIR certainly takes `operand` as a dimension of an affine subscript.

        A value at the top of a function is one only until the function is inlined into a loop.
        """
        if isinstance(operand, int) or (not depth and self.constant(operand) is not None):
            return True  # a number takes its place, but not among the operands of an op that stays
        value = operand.value
        if value is None or depth > limits.LOOKUP_DEPTH:
            return False
        if value.is_top_level and not once_inlined:
            return True
        role, is_valid = (
            self.definer(value),
            partial(self.is_affine_index, once_inlined=once_inlined, depth=depth + 1),
        )
        return role is not None and role.is_affine_index(value, is_valid, depth + 1)
