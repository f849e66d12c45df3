"""What roles report about nodes: facts with their places, ties, and the sizes that are needed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..facts import GroupFact, SizeSource
from ..program import alias_limits
from ..syntax.ir import Op
from .nodes import Node, Witness
from .places import Places
from .sizes import Barrier, Need, Size


class Records(NamedTuple):
    witnesses: tuple[Witness, ...]
    ties: tuple[tuple[Node, Node], ...]
    exposed: tuple[Node, ...]
    barriers: tuple[Barrier, ...]
    needs: tuple[Need, ...]


class Recorder:
    """Each stage that asks the roles has one of its own, and hands on only its `records`."""

    def __init__(self, places: Places) -> None:
        self.program = places.program
        self.places = places
        self._witnesses: list[Witness] = []
        self._ties: list[tuple[Node, Node]] = []
        self._exposed: list[Node] = []
        self._barriers: list[Barrier] = []
        self._needs: list[Need] = []

    def note(self, node: Node | None, fact: GroupFact, op: Op, detail: str = "") -> None:
        """Note a fact about the node's own layout."""
        if node and node.is_buffer:
            self._witnesses.append(Witness(node, fact, self.places(op), detail))

    def witness(self, witness: Witness) -> None:
        self._witnesses.append(witness)

    def note_all(self, node: Node | None, fact: GroupFact, op: Op, detail: str = "") -> None:
        """Note a fact about every layout in the node."""
        for buffer in node.buffers() if node else ():
            self._witnesses.append(Witness(buffer, fact, self.places(op), detail))
            if buffer is not node and len(self._witnesses) > alias_limits.most_types(self.program):
                raise alias_limits.too_large(op.start)  # an op need not spell the types of what it takes

    def join(self, nodes: Sequence[Node]) -> None:
        """All are rewritten, or none."""
        changing = [node for node in nodes if not node.is_inert]
        self._ties += ((changing[0], other) for other in changing[1:])

    def expose(self, node: Node | None) -> None:
        """Code that we cannot see may own or read the gaps between this buffer's elements."""
        self._exposed += node.buffers() if node else ()

    def bar(self, node: Node, source: SizeSource, op: Op, detail: str) -> None:
        """A value that travels beside the node would have to come from `source`."""
        self._barriers.append(Barrier(node, source, self.places(op), detail))

    def need(self, op: Op, sizes: Sequence[Size], if_exposed: Sequence[Node] = ()) -> None:
        if all(node.memref.shape[axis] is None for node, axis in sizes):
            self._needs.append(Need(self.places(op), tuple(sizes), tuple(if_exposed)))

    def records(self) -> Records:
        return Records(
            tuple(self._witnesses),
            tuple(self._ties),
            tuple(self._exposed),
            tuple(self._barriers),
            tuple(self._needs),
        )
