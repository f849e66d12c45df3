"""Turns ops into places that can outlive them."""

from __future__ import annotations

from .. import traits
from ..program.offers import Offer, Offers
from ..program.program import Program
from ..syntax.ir import Op
from .nodes import Place, Symbol, Unit


class Places:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.unit = Unit()
        self.symbols = {
            op: Symbol(self.unit, name.path[0], self._modules(op), (op.start, op.end), name[1:])
            for op, name in program.symbols.items()
        }
        self._fitting = Offers(program)
        self._offered: dict[Op, tuple[Offer, ...]] = {}
        self._last: tuple[Op, Place] | None = None  # one op is asked about several times in a row
        self.stubs = frozenset(symbol for op, symbol in self.symbols.items() if program.is_stub(op))
        self.shared = [
            symbol
            for op, symbol in self.symbols.items()
            if program.key(op) == symbol.name and symbol not in self.stubs
        ]

    def _modules(self, op: Op) -> tuple[str, ...]:
        names = []
        while parent := op.parent:
            names += [self.program.name_of(parent)] if parent in self.program.symbols else []
            op = parent
        return tuple(reversed(names))

    def __call__(self, op: Op) -> Place:
        if (last := self._last) and last[0] is op:
            return last[1]
        symbols = self.symbols
        function = symbols.get(op.function) if op.function else None
        name = symbols[op].name if op in symbols else op.name
        place = Place(self.unit, op.name, op.head, function, name, self._offers(op))
        self._last = op, place
        return place

    def _offers(self, op: Op) -> tuple[Offer, ...]:
        if traits.OF_LLVM in op.traits or not op.has_prefix:
            return ()
        if op not in self._offered:
            role = self.program.role(op)
            is_open = role.is_only_retyped if role else not self.program.misreading(op)
            self._offered[op] = self._fitting(op) if is_open else ()
        return self._offered[op]
