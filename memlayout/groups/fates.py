"""What the verdicts mean for each buffer, and its new type. Reports and the rewrite both ask here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..layout.view_forms import ViewForm
from ..syntax.types import FunctionType, Type, spell_function
from .nodes import Node


class Fate(NamedTuple):
    goes: bool
    is_exposed: bool = False
    sizes: tuple[int, ...] = ()  # the axes whose logical sizes travel beside it
    form: ViewForm | None = None  # of a view where sources meet
    is_called_elsewhere: bool = False  # its function is, and must stay one that can be inlined


STAYS = Fate(False)


class TypeConverter:
    def __init__(self, fates: Mapping[Node, Fate]) -> None:
        self._fates = fates
        self._spellings: dict[Node, str] = {}

    def fate(self, node: Node | None) -> Fate:
        return self._fates.get(node, STAYS) if node else STAYS

    def goes(self, node: Node | None) -> bool:
        """Whether the node's own layout is removed."""
        return node is not None and self._fates.get(node, STAYS).goes

    def companions(self, node: Node) -> Sequence[str]:
        """What each index that travels beside the node is called."""
        fate = self.fate(node)
        return fate.form.companions if fate.form and fate.goes else [f"size{axis}" for axis in fate.sizes]

    def signature(self, types: Sequence[Type], nodes: Sequence[Node | None], input_count: int) -> str:
        parts = [
            self._as_several(node) if node else [type_.text] for type_, node in zip(types, nodes, strict=True)
        ]
        inputs, results = (
            [text for part in some for text in part] for some in (parts[:input_count], parts[input_count:])
        )
        return spell_function(inputs, results)

    def _as_several(self, node: Node) -> list[str]:
        return [self.type_of(node), *["index"] * len(self.companions(node))]

    def type_of(self, node: Node) -> str:
        if (spelling := self._spellings.get(node)) is None:
            spelling = self._spellings[node] = self._new_type(node)
        return spelling

    def _new_type(self, node: Node) -> str:
        type_ = node.type
        if not any(node.parts):
            fate = self.fate(node)
            if not fate.goes:
                return type_.text
            new = node.memref.plain(fate.form.physical).text if fate.form else node.new_spelling
            is_same = type_.is_tracked and new == node.memref.spell(node.memref.shape, "")
            return type_.text if is_same or not new else new
        parts = [[part.text] for part in type_.parts]
        for position, part in enumerate(node.parts):
            if part:
                parts[position] = self._as_several(part)[: None if isinstance(type_, FunctionType) else 1]
        if self.goes(node) and node.form:
            return node.memref.spell(node.form.physical, "", parts[0][0])
        return type_.text if parts == [[part.text] for part in type_.parts] else type_.with_parts(parts)
