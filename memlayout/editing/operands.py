"""The values that new ops take, as text."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ..layout import affine
from ..layout.affine import Expr, Var

Size = int | str  # a number, or the name of an index value
DYNAMIC = -(1 << 63)  # marks a run-time item in a generic op's static list


class Operand(NamedTuple):
    """An SSA value as text: its name and its type."""

    name: str
    type: str


class Terms:
    """The values that some index expressions are built over."""

    def __init__(self) -> None:
        self.names: dict[Var, str] = {}
        self._variables: dict[str, Expr] = {}

    def copy(self) -> Terms:
        other = Terms()
        other.names, other._variables = self.names.copy(), self._variables.copy()
        return other

    def of(self, size: Size, kind: str = "d") -> Expr:
        if isinstance(size, int):
            return affine.number(size)
        if (expr := self._variables.get(size)) is None:
            var, expr = _variable(kind, len(self.names))
            self.names[var], self._variables[size] = size, expr
        return expr

    def spell(self, subscripts: tuple[Expr, ...]) -> str:
        """What an affine access has between its brackets."""
        return _template(subscripts).format(*self.names.values())


@lru_cache(maxsize=1024)
def _variable(kind: str, position: int) -> tuple[Var, Expr]:
    return Var(kind, position), affine.variable(kind, position)


@lru_cache(maxsize=1024)
def _template(subscripts: tuple[Expr, ...]) -> str:
    def name(var: Var) -> str:
        return f"symbol({{{var.position}}})" if var.kind == "s" else f"{{{var.position}}}"

    return ", ".join(subscript.spell(name) for subscript in subscripts)


def spell_mixed(items: Sequence[Size]) -> str:
    return f"[{', '.join(map(str, items))}]"


def spell_static(items: Sequence[Size]) -> str:
    listed = ", ".join(str(item if isinstance(item, int) else DYNAMIC) for item in items)
    return f"array<i64: {listed}>" if items else "array<i64>"


def indices(names: Sequence[str]) -> list[Operand]:
    return [Operand(name, "index") for name in names]
