"""The value-flow graph of one module: which values change together, and where they meet.

Nodes in a *group* are rewritten together or not at all. Nodes in a *phi* are also one position of a
signature, loop or branch, so a value that travels beside one travels beside all.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from ..layout.shape import Form
from ..program.program import Mixed, Program
from ..syntax.ir import Op, Use, Value
from ..syntax.lists import Binding, TypeRef
from .nodes import Node
from .places import Places
from .records import Records
from .sizes import SizeOrigins
from .views import Step


@dataclass(frozen=True, eq=False)
class Graph:
    places: Places
    nodes: Sequence[Node]  # without their parts
    values: Mapping[Value, Node]
    value_of: Mapping[Node, Value]  # the plain bases of views too
    bindings: Mapping[Binding, Node | None]
    spellings: Mapping[int, Node]  # by the offset of the type
    signatures: Mapping[Op, Sequence[Node]]  # the buffers in the type of a function or a global
    merges: Sequence[tuple[Node, Node]]  # both are in one phi
    flows: Sequence[tuple[Node | None, Node]]  # a value into a phi; None only says that the phi can grow
    sizes: Mapping[Node, Sequence[Mixed]]  # logical sizes, where the defining op has them
    size_origins: SizeOrigins
    views: Set[Node]  # the group of each is its phi
    steps: Mapping[Node, Step]  # how each view that is no phi is made
    step_of: Mapping[Op, Step]  # the same, and the ops that make a plain buffer of a view
    step_uses: Mapping[int, Use]
    records: Records
    pointers: Set[Node]  # base buffers, which only stand for an address
    aligned: Sequence[tuple[Node, Op]]  # accesses that promise an aligned address

    @cached_property
    def buffers(self) -> Sequence[Node]:
        """In the order of the text, which another reading of the same text repeats."""
        return tuple(one for node in sorted(self.nodes, key=lambda node: node.span) for one in node.buffers())

    def node_at(self, ref: TypeRef) -> Node | None:
        return self.spellings.get(ref.start)

    def node_of(self, use: Use) -> Node | None:
        return self.values.get(use.value) if use.value else None

    def form(self, node: Node | None) -> Form | None:
        """The identity form that the node itself would get. A view gets none."""
        return None if node is None or node in self.views else node.form

    def root(self, node: Node) -> Node:
        """The value that the ops which make a view start from."""
        while (step := self.steps.get(node)) and step.source:
            node = step.source
        return node

    def keeps_indices(self, node: Node) -> bool:
        """Whether its layout is only another spelling of the identity, as `strided<[1]>` is."""
        return (form := self.form(node)) is not None and form.map.is_identity


def shared_buffers(
    program: Program, signatures: Mapping[Op, Sequence[Node]]
) -> Iterator[tuple[Hashable, Node]]:
    """Each buffer in a symbol's type, under a key that it has in the symbol's stubs too."""
    for op, buffers in signatures.items():
        key = program.key(op)
        yield from (((key, position), node) for position, node in enumerate(buffers))
