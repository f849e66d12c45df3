"""The part that an op plays. One object both reports its facts and rewrites it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from ..config import Config
from ..editing.conversion import Conversion
from ..editing.patch import Patch
from ..facts import Knowledge
from ..groups.builder import GraphBuilder
from ..groups.graph import Graph
from ..groups.nodes import Node
from ..groups.records import Recorder
from ..groups.views import Demand, Wanted
from ..program.program import Description, Program
from ..syntax.ir import Op, Use, Value
from ..syntax.lists import Typed, TypeRef
from ..syntax.types import Memref

if TYPE_CHECKING:
    from ..layout.reach import Reach


class Examination(Recorder):
    """Collects the facts that need the finished graph."""

    def __init__(self, graph: Graph, config: Config, has_requests: bool) -> None:
        super().__init__(graph.places)
        self.graph = graph
        self.config = config
        self.reaches: dict[Hashable, Reach] = {}
        self.initializer_growth = 0  # in characters, if all that can move do
        self.initializer_steps = 0
        self.has_requests = has_requests  # anywhere in the program
        # Whether the pointers in some buffers are not only compared. None where that does not matter.
        self.leaks: Callable[[Sequence[Value]], bool] | None = None
        self.demands: list[Demand] = []

    def demand(self, node: Node, op: Op, wanted: Wanted, detail: str) -> None:
        self.demands.append(Demand(node, self.places(op), wanted, detail))

    def keep_order(self, node: Node | None, op: Op) -> None:
        """The op relies on where the elements lie, so no request may move them."""
        if node and node.is_buffer and self.program.types.tracks_plain and node.memref.strides:
            self.demand(node, op, "unmoved", "it relies on where the elements lie in memory")


class Folding(NamedTuple):
    old: TypeRef
    new: Memref
    edit_operands: Callable[[Patch], None]
    takes: Sequence[Typed] = ()  # operands whose sharper types `new` builds on


@dataclass(eq=False, slots=True)
class Role(Description):
    """The defaults claim nothing, so whatever a role leaves out keeps its layout. Roles never change."""

    known_as: ClassVar[Knowledge | None] = None

    def connect(self, graph: GraphBuilder) -> None:
        """Claim the op's operands and results, and say which of them change together."""

    def needs_rows(self) -> Sequence[tuple[Use, bool]]:
        """The operands for which one axis will not do, each with whether that holds for a view's base too."""
        return ()

    def examine(self, exam: Examination) -> object:
        """Note the facts that need the whole graph. What it returns, `rewrite` finds in `out.plan`."""
        return None

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        """Say what the op needs of a view that it takes, if it cannot be written on just any base."""
        exam.demand(
            view, self.op, "nothing", "it takes the whole buffer, and must not be given the view's base"
        )

    def prepare(self, out: Conversion) -> None:
        """Rename values. This comes before any op's `rewrite`, which may name them."""

    def rewrite(self, out: Conversion) -> None:
        """Make the changes that go beyond new types."""

    def sharpened(self, types: Mapping[Value, Memref]) -> Sequence[Typed]:
        """The operands that may take these more static types directly. An allow list."""
        return ()

    def fold(self, program: Program, types: Mapping[Value, Memref]) -> Folding | None:
        """How constant operands, and the `types` that earlier folds gave, move into the result's type."""
        return None


def role_of(program: Program, op: Op) -> Role | None:
    return program.role(op)  # type: ignore[return-value]  # every reader in `dialects/` gives one
