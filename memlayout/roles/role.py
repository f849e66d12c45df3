"""The part that an op plays. One object both reports its facts and rewrites it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from ..facts import TraitName
from ..layout.affine import Expr
from ..syntax.ir import Op, Use, Value
from ..syntax.lists import Typed, TypeRef
from ..syntax.types import Memref

if TYPE_CHECKING:
    from ..editing.conversion import Conversion
    from ..editing.patch import Patch
    from ..groups.builder import GraphBuilder
    from ..program.program import Program
    from ..program.ranges import Ranges


class Folding(NamedTuple):
    old: TypeRef
    new: Memref
    edit_operands: Callable[[Patch], None]
    takes: Sequence[Typed] = ()  # operands whose sharper types `new` builds on


@dataclass(eq=False, slots=True)
class Role:
    """The defaults claim nothing, so whatever a role leaves out keeps its layout."""

    op: Op
    trait: ClassVar[TraitName | None] = None

    @property
    def is_disposable(self) -> bool:
        """Whether it has no state and nothing to conclude, and is so common that keeping it would cost."""
        return False

    def observe(self, seen: GraphBuilder) -> None:
        """Claim the op's operands and results, join their groups, and note facts."""

    def conclude(self, seen: GraphBuilder) -> None:
        """Note the facts that need every group and view to be known."""

    def rewrite(self, out: Conversion) -> None:
        """Make the changes that go beyond new types."""

    def takes_view(self, use: Use, affine_offsets: bool) -> bool:
        """Whether a subview at `use` can be folded into this op."""
        return False

    def sharpened(self, types: Mapping[Value, Memref]) -> Sequence[Typed]:
        """The operands that may take these more static types directly. An allow list."""
        return ()

    def constant(self, program: Program, depth: int) -> int | None:
        """The op's result, if it is a known integer."""
        return None

    def size(self, axis: int) -> int | Use | Typed | None:
        """A logical size of the op's result: a number, an operand, or that of another buffer."""
        return None

    def index_value(self, value: Value, ranges: Ranges) -> Expr | None:
        """What is known about an index that the op defines."""
        return None

    def is_affine_index(self, value: Value, program: Program, depth: int) -> bool:
        """Whether an index that the op defines may be used in an affine subscript."""
        return False

    def fold(self, program: Program, types: Mapping[Value, Memref]) -> Folding | None:
        """How constant operands, and the `types` that earlier folds gave, move into the result's type."""
        return None
