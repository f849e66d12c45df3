"""A scanned module with its symbols, its calls and the role of each op."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from ..facts import Calls
from ..syntax import names, scanner
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Cursor
from ..syntax.ir import FUNCTION_OPS, LABEL, Op, SymbolRef, Use, Value
from ..syntax.lexical import SPACE, STRING, unquote
from ..syntax.lists import Typed, TypeRef
from ..syntax.type_reader import TypeReader
from ..syntax.types import Memref
from .role import Role

Reader = Callable[[Cursor], Role]
GLOBAL_OP = "memref.global"
_SYM_NAME = re.compile(rf"\bsym_name{SPACE}={SPACE}({STRING})")
_CALL_SITE = re.compile(rf"(?:call|constant|(?:callee|value){SPACE}=){SPACE}\Z")
_KEPT_ROLES = 20_000  # past this, memory matters more than reading an op twice
_LOOKUP_DEPTH = 32  # how many ops a question about one value may pass through


class Program:
    def __init__(self, text: str, reader_for: Callable[[Op], Reader | None], skim: bool) -> None:
        self.text = text
        self.module = scanner.scan(text, skim)
        self.types = TypeReader(self.module)
        self.misread: dict[Op, str] = {}  # described ops that are in another form, and how
        self.symbols: dict[Op, SymbolRef] = {}  # the name that each op defines
        self._reader_for = reader_for
        self._roles: dict[Op, Role | None] = {}
        self._tables: dict[Op | None, dict[str, Op]] = {}
        names.resolve(self.module, self.module.body, {}, None)
        self.ops = list(self.module.body.walk())
        for op in self.ops:
            if op.regions or op.is_function or op.name == GLOBAL_OP:
                self._declare(op)
        self._check_ending()

    def _check_ending(self) -> None:
        """Text that is cut outside all brackets can be told only by the syntax of its last op."""
        op = next(reversed(self.module.body.blocks[-1].ops), None)
        if op is None or op.regions or not (reader := self._reader_for(op)):
            return
        cursor = Cursor(self.types, op)
        try:
            reader(cursor)
        except Unreadable as problem:
            wants_more = cursor.position == op.end and str(problem).startswith("expected")
            if (wants_more and not op.generic) or op.name == "func.func":
                raise scanner.truncation(op.end) from None
        else:
            if op.name == "func.func" and op.uses and "private" not in self.text[op.start : op.end]:
                raise scanner.truncation(op.end)

    def release(self) -> None:
        """Cut the cycles among the ops, so that they are freed at once and not in a collector's pause.

        Attributes are deleted, not emptied, so that using an op afterwards fails instead of misleading.
        """
        for op in self.ops:
            for use in op.uses:
                del use.value
            for region in op.regions:
                del region.op, region.blocks, region.labels
            del op.block, op.function, op.uses, op.results
        del self.ops, self.module.body.blocks, self.module.body.labels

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

    def spells_layout(self, op: Op) -> bool:
        return any(self.types.ref_at(start).type.has_layout for start in op.mentions)

    def mentions(self, op: Op) -> list[TypeRef]:
        """The types with layouts that the op spells."""
        return [ref for ref in map(self.types.ref_at, op.mentions) if ref.type.has_layout]

    # Symbols

    @cached_property
    def functions(self) -> list[Op]:
        return [op for op in self.symbols if op.is_function]

    def name_of(self, op: Op) -> str:
        return self.symbols[op].path[0] if op in self.symbols else op.name

    def _declare(self, op: Op) -> None:
        symbol = self._defined_symbol(op)
        if symbol is None:
            return
        self.symbols[op] = symbol
        earlier = self._tables.setdefault(op.parent, {}).setdefault(symbol.path[0], op)
        if earlier is not op and (op.name in FUNCTION_OPS or op.name == GLOBAL_OP) and _is_module(op.parent):
            raise scanner.redefinition(self.text, symbol.start, f"@{symbol.path[0]}")

    def _defined_symbol(self, op: Op) -> SymbolRef | None:
        if not (op.is_function or op.name == GLOBAL_OP or _is_module(op) or op.function is None):
            return None
        if not op.generic:
            return op.symbols[0] if op.symbols and op.symbols[0].start < op.head[1] else None
        tail = op.regions[-1].end if op.regions else op.end
        found = _SYM_NAME.search(self.text, *op.head) or _SYM_NAME.search(self.text, tail, op.end)
        return SymbolRef((unquote(found[1]),), *found.span(1)) if found else None

    def lookup(self, user: Op, symbol: SymbolRef) -> Op | None:
        """Symbols resolve in their own module."""
        scope = user.parent
        while not _is_module(scope) and symbol.path[0] not in self._tables.get(scope, ()):
            scope = scope and scope.parent
        for name in symbol.path:
            if (scope := self._tables.get(scope, {}).get(name)) is None:
                return None
        return scope

    @cached_property
    def references(self) -> list[tuple[Op, SymbolRef, Op]]:
        """Each op that names a symbol, with the name and its definition. A skimmed body is one op."""
        return [
            reference for op in self.ops if op.symbols or op.regions for reference in self._references(op)
        ]

    def _references(self, op: Op) -> Iterator[tuple[Op, SymbolRef, Op]]:
        inside = [s for region in op.regions if region.skimmed for s in scanner.symbols_in(self.text, region)]
        for symbol in (*op.symbols, *inside):
            if symbol is not self.symbols.get(op) and (target := self.lookup(op, symbol)):
                yield op, symbol, target

    def open(self, function: Op) -> None:
        """Scan a skimmed body after all."""
        added: list[Op] = []
        for region in function.regions:
            if region.skimmed:
                scanner.scan_skimmed(self.module, region)
                names.resolve(self.module, region, names.bound_by(function), function)
                added += region.walk()
        if added:
            self.ops += added
            self.__dict__.pop("references", None)

    @cached_property
    def calls(self) -> list[Calls]:
        return [
            Calls(user.function, target, *((symbol.start, symbol.end) if user.is_function else user.head))
            for user, symbol, target in self.references
            if user.function
            and target.is_function
            and _CALL_SITE.search(self.text, max(0, symbol.start - 200), symbol.start)
        ]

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
        role = self.definer(operand.value) if operand.value and depth < _LOOKUP_DEPTH else None
        return role.constant(self, depth + 1) if role else None

    def size(self, buffer: Typed, axis: int) -> int | Use | None:
        """A logical size, from the type or from the op that made the buffer."""
        for _ in range(_LOOKUP_DEPTH):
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
        if value is None or depth > _LOOKUP_DEPTH:
            return False
        if value.is_top_level:
            return True
        role = self.definer(value)
        return role is not None and role.is_affine_index(value, self, depth + 1)


def _is_module(op: Op | None) -> bool:
    return op is None or op.name == "module" or op.name.endswith(".module")
