"""What the verdicts mean for each buffer, and its new type. Reports and the rewrite both ask here."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ..syntax.types import FunctionType
from .nodes import Node


class Fate(NamedTuple):
    goes: bool
    is_exposed: bool = False
    sizes: tuple[int, ...] = ()  # the axes whose logical sizes travel beside it


_STAYS = Fate(False)


class TypeConverter:
    def __init__(self, fates: Mapping[Node, Fate]) -> None:
        self._fates = fates

    def fate(self, node: Node | None) -> Fate:
        return self._fates.get(node, _STAYS) if node else _STAYS

    def goes(self, node: Node | None) -> bool:
        """Whether the node's own layout is removed."""
        return node is not None and self._fates.get(node, _STAYS).goes

    def companions(self, node: Node) -> list[str]:
        """What each index that travels beside the node is called."""
        return [f"size{axis}" for axis in self.fate(node).sizes]

    def type_of(self, node: Node) -> str:
        type_ = node.type
        if not any(node.parts):
            return (self.goes(node) and node.memref.identity_spelling) or type_.text
        parts = [[part.text] for part in type_.parts]
        for position, part in enumerate(node.parts):
            if part:
                count = len(self.companions(part)) if isinstance(type_, FunctionType) else 0
                parts[position] = [self.type_of(part), *["index"] * count]
        if self.goes(node) and node.form:
            return node.memref.spell(node.form.physical, "", parts[0][0])
        return type_.text if parts == [[part.text] for part in type_.parts] else type_.with_parts(parts)
