"""A scanned module with its symbols and calls: all that is known without reading any op's own syntax."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from .. import traits
from ..syntax import names, scanner, skimming
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Cursor
from ..syntax.ir import Op, SymbolRef
from ..syntax.lexical import COMMENT, SECTION_BREAK, STRING, skip_group, unquote
from ..syntax.type_reader import TypeReader

_BEFORE_A_NAME = re.compile(rf"[@(\[{{]|{STRING}|{COMMENT}")
_CERTAIN_SYMBOLS = {traits.ISOLATED_FROM_ABOVE, traits.MODULE, traits.GLOBAL}


DeclaredTraits = Callable[[str], frozenset[traits.Trait]]  # what the user's roles add, by an op's name


class Calls(NamedTuple):
    """`caller` calls `callee`, or takes its address, at `start:end`."""

    caller: Op
    callee: Op
    start: int
    end: int


class Outline:
    def __init__(
        self, text: str, skim: bool, declared: DeclaredTraits | None = None, tracks_plain: bool = False
    ) -> None:
        self.text = text
        self.module = scanner.scan(text, skim and not tracks_plain)
        self._declared = declared
        self._add_declared_traits(0)
        self.types = TypeReader(self.module, tracks_plain)
        self.symbols: dict[Op, SymbolRef] = {}  # the name that each op defines
        self._tables: dict[Op | None, dict[str, Op]] = {}
        names.resolve(self.module, self.module.body, {}, None)
        self.ops = self.module.ops
        for op in self.ops:
            if traits.FUNCTION in op.traits or traits.GLOBAL in op.traits or (op.regions and _is_module(op)):
                self._declare(op)
        others = [op for op in self.ops if not (op.function or op in self.symbols)]
        for op in others:
            if op.regions:
                self._declare_if_free(op)
        for op in others:  # one with a layout, as `ml_program.global` may have, defines a name that is free
            if op.mentions and (symbol := self.seeming_symbol(op)) and self.spells_layout(op):
                self._tables.setdefault(op.parent, {})[symbol.path[0]] = op
        self._refuse_clashing_values()

    def _add_declared_traits(self, first: int) -> None:
        if self._declared:
            for op in self.module.ops[first:]:
                if more := self._declared(op.name):
                    op.traits |= more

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
        del self.ops, self.module.ops, self.module.body.blocks, self.module.body.labels

    @cached_property
    def functions(self) -> list[Op]:
        return [op for op in self.symbols if op.is_function]

    def name_of(self, op: Op) -> str:
        return self.symbols[op].path[0] if op in self.symbols else op.name

    def symbol_names(self) -> set[str]:
        """All that the module defines or names, which a new symbol must avoid."""
        named = {symbol.path[-1] for op in self.ops for symbol in op.symbols}
        return named.union(map(self.name_of, self.symbols))

    def spells_layout(self, op: Op) -> bool:
        return any(self.types.type_at(start).has_layout for start in op.mentions)

    def _declare(self, op: Op) -> None:
        symbol = self._defined_symbol(op)
        if symbol is None:
            return
        self.symbols[op] = symbol
        earlier = self._tables.setdefault(op.parent, {}).setdefault(symbol.path[0], op)
        if earlier is not op and op.traits & _CERTAIN_SYMBOLS and _is_module(op.parent):
            raise scanner.redefinition(self.text, symbol.start, f"@{symbol.path[0]}")

    def _declare_if_free(self, op: Op) -> None:
        """Custom syntax does not say whether `acme.op @f {...}` defines `@f` or names it."""
        symbol = self._defined_symbol(op)
        other = self.lookup(op, symbol) if symbol and not op.generic else None
        if not (other and (other.parent is op.parent or other.is_function or traits.GLOBAL in other.traits)):
            self._declare(op)

    def seeming_symbol(self, op: Op) -> SymbolRef | None:
        """The name that an op of an unknown dialect seems to define, since no other op does."""
        if op.uses or op.results or op in self.symbols or traits.DEFINES_NO_OTHER_SYMBOL in op.traits:
            return None
        symbol = self._defined_symbol(op)
        return symbol if symbol and self.lookup(op, symbol) in (None, op) else None

    def _defined_symbol(self, op: Op) -> SymbolRef | None:
        if not op.generic:
            return self._first_symbol_outside_brackets(op) if op.symbols else None
        cursor = Cursor(self.types, op)
        with suppress(Unreadable):  # the name may come before what cannot be read
            cursor.atom()
            cursor.generic_attributes()
        if not (name := re.match(STRING, cursor.attributes.value("sym_name"))):  # a type may follow it
            return None
        return SymbolRef((unquote(name[0]),), *cursor.attributes.entries["sym_name"][2:])

    def _first_symbol_outside_brackets(self, op: Op) -> SymbolRef | None:
        position, end = op.name_end, op.regions[0].start if op.regions else op.end
        while position < end and (found := _BEFORE_A_NAME.search(self.text, position, end)):
            if found[0] == "@":
                here = (symbol for symbol in op.symbols if symbol.start == found.start())
                return next((symbol for symbol in here if len(symbol.path) == 1), None)
            position = skip_group(self.text, found.start()) if found[0] in "([{" else found.end()
        return None

    def _refuse_clashing_values(self) -> None:
        """Elsewhere a repeated name may be our misreading, but across `// -----` it is two modules."""
        ends: dict[str, int] = {}
        for value in (value for op in self.module.body.blocks[0].ops for value in op.results):
            if value.name in ends and SECTION_BREAK.search(self.text, ends[value.name], value.start):
                raise scanner.redefinition(self.text, value.start, value.name)
            ends[value.name] = value.end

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
        users = [op for op in self.ops if op.symbols or op.function is op]
        return [reference for op in users for reference in self._references(op)]

    def _references(self, op: Op) -> Iterator[tuple[Op, SymbolRef, Op]]:
        bodies = [region for region in op.regions if region.skimmed]
        inside = [
            symbol for body in bodies for symbol in skimming.symbols_in(self.text, body.start, body.end)
        ]
        for symbol in (*op.symbols, *inside):
            if symbol is not self.symbols.get(op) and (target := self.lookup(op, symbol)):
                yield op, symbol, target

    def open(self, function: Op) -> None:
        """Scan a skimmed body after all."""
        for region in function.regions:
            if region.skimmed:
                first = len(self.module.ops)
                scanner.scan_skimmed(self.module, region)
                self._add_declared_traits(first)
                names.resolve(self.module, region, names.bound_by(function), function)
                self.__dict__.pop("references", None)

    @cached_property
    def calls(self) -> list[Calls]:
        return [
            Calls(user.function, target, *((symbol.start, symbol.end) if user.is_function else user.head))
            for user, symbol, target in self.references
            if user.function and target.is_function and self._is_callee(user, symbol)
        ]

    @cached_property
    def affine_functions(self) -> Set[Op | None]:
        return {op.function for op in self.ops if traits.AFFINE in op.traits}

    @cached_property
    def users(self) -> Mapping[Op, Sequence[Op]]:
        """The ops that name each symbol."""
        found: dict[Op, list[Op]] = {}
        for user, _, target in self.references:
            found.setdefault(target, []).append(user)
        return found

    def _is_callee(self, user: Op, symbol: SymbolRef) -> bool:
        if traits.CALL in user.traits and len(user.symbols) == 1:
            return True
        return skimming.follows_a_call(self.text, user.name_start, symbol.start)


def _is_module(op: Op | None) -> bool:
    return op is None or traits.SYMBOL_TABLE in op.traits
