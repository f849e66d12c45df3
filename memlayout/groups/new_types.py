"""The type that each node has once the rewrite is done. Reports and the rewriter both ask here."""

from __future__ import annotations

from ..syntax.lists import TypeRef
from ..syntax.types import FunctionType
from .builder import GraphBuilder
from .nodes import Node


class NewTypes:
    def __init__(self, seen: GraphBuilder, going: set[Node]) -> None:
        self.seen = seen
        self._going = going
        self._carried = seen.sizes.carried(self.goes)

    def goes(self, node: Node | None) -> bool:
        """Whether the node's own layout is removed."""
        return node in self._going

    def moves(self, node: Node | None) -> bool:
        """Whether the node's layout is removed, and its elements get other indices by that."""
        return node is not None and self.goes(node) and not node.keeps_indices

    def type_of(self, node: Node) -> str:
        type_ = node.type
        if not any(node.parts):
            return (self.goes(node) and node.memref.identity_spelling) or type_.text
        parts = [[part.text] for part in type_.parts]
        for position, part in enumerate(node.parts):
            if part:
                sizes = len(self.carried(part)) if isinstance(type_, FunctionType) else 0
                parts[position] = [self.type_of(part), *["index"] * sizes]
        if self.goes(node) and node.form:
            return node.memref.spell(node.form.physical, "", parts[0][0])
        return type_.text if parts == [[part.text] for part in type_.parts] else type_.with_parts(parts)

    def type_at(self, ref: TypeRef) -> str:
        node = self.seen.node_at(ref)
        return self.type_of(node.base if node.view and self.goes(node) else node) if node else ref.type.text

    def carried(self, node: Node) -> list[int]:
        """The axes whose logical sizes travel beside the node."""
        return self._carried.get(node.phi, []) if self._carried else []
