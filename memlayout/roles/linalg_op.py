"""The parts of a linalg op, whatever its name and its syntax."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from .. import traits
from ..editing import tiles
from ..editing.op_builder import OpBuilder
from ..editing.operands import Operand
from ..editing.tiles import Body
from ..layout.affine import AffineMap
from ..program.program import Program
from ..program.validity import takers_of_symbol
from ..syntax.attributes import Attributes, Unreadable
from ..syntax.cursor import Generic
from ..syntax.ir import Op, Use, Value
from ..syntax.lexical import Span
from ..syntax.lists import Typed
from ..syntax.types import Memref
from .role import Role

# What a named op says in attributes, a generic one says in its maps and its body.
NAMED_ATTRIBUTES = frozenset(
    {"cast", "kind", "strides", "dilations", "permutation", "dimensions", "indexing_maps"}
    | {"fun", "linalg.memoized_indexing_maps"}
)


@dataclass(eq=False)
class LoopIndex(Role):
    """`linalg.index`. The op around it rewrites it."""

    loop: int
    attributes: str
    end: int


@dataclass(eq=False)
class LinalgOp(Role):
    operands: Sequence[Typed]
    input_count: int
    maps: Sequence[AffineMap]
    reductions: frozenset[int]
    attributes: Attributes
    generic: Generic | None
    end: int
    body: Body | None = None  # for a named op that is written without its region
    arguments: Span | None = None  # the `(%in: T, ...)` before the region of `linalg.map` or `reduce`
    is_named: bool = True

    def __post_init__(self) -> None:
        if len(self.maps) != len(self.operands) or len({mapping.dims for mapping in self.maps}) != 1:
            raise Unreadable("it does not have one indexing map for each operand")
        for (_, ref), mapping in zip(self.operands, self.maps, strict=True):
            if mapping.symbols or (
                isinstance(ref.type, Memref) and len(ref.type.shape) != len(mapping.results)
            ):
                raise Unreadable("an indexing map does not fit its operand")
            if any(part.has_layout for part in ref.type.parts):
                raise Unreadable("its elements have layouts")

    @property
    def own_attributes(self) -> frozenset[str]:
        """Those that no loop inherits, beside a named op's."""
        return frozenset({"iterator_types", "doc", "library_call", self.attributes.segments_name})

    @property
    def calls_a_library(self) -> bool:
        return "library_call" in self.attributes and self.attributes.value("library_call").strip() != '""'

    @property
    def body_ops(self) -> Sequence[Op]:
        return self.op.regions[0].blocks[0].ops if self.op.regions else ()

    @property
    def body_arguments(self) -> list[Value]:
        """One for each operand, but an older `linalg.map` has none for its output."""
        owner = self.op.regions[0].blocks[0].label or self.op
        return [use.value for use in owner.uses if use.binds and use.value]

    def affine_users_of_indices(self) -> list[Op]:
        """The affine ops in its body that take `linalg.index` as a symbol. No `scf.for` variable is one."""
        indices = (op for op in self.body_ops if traits.LINALG_INDEX in op.traits)
        return [user for index in indices for user in takers_of_symbol(index)]

    def only_reads(self, use: Use) -> bool:
        return any(use is operand.use for operand in self.operands[: self.input_count])

    def has_readable_region(self) -> bool:
        if len(self.op.regions) != 1 or len(self.op.regions[0].blocks) != 1 or not self.body_ops:
            return False
        last, counts = self.body_ops[-1], (self.input_count, len(self.operands))
        is_yield = traits.LINALG_YIELD in last.traits and len(last.uses) == counts[1] - counts[0]
        return is_yield and all(use.value for use in last.uses) and len(self.body_arguments) in counts

    @cached_property
    def loop_axes(self) -> Sequence[Sequence[tuple[Typed, int]]]:
        return tiles.loop_axes(self.operands, self.maps)

    def elements_read(self, program: Program) -> Sequence[bool]:
        """Which operands a named op's body reads, found by writing it once on trial. Raises Unreadable."""
        assert self.body
        types = self._element_types
        if (key := (self.body, *types)) not in program.tried_bodies:
            code = OpBuilder(str, program.llvm)
            marked = [Operand(f"<{at}>", type_) for at, type_ in enumerate(types)]
            text = " ".join([self.body(code, marked).name, *[line.head for line in code.lines]])
            program.tried_bodies[key] = [element.name in text for element in marked]
        return program.tried_bodies[key]

    @property
    def _element_types(self) -> list[str]:
        return [
            (type_.element if isinstance(type_, Memref) else type_).spelling
            for _, (type_, _, _) in self.operands
        ]

    def elements(self, fresh: Callable[[str], str]) -> list[Operand]:
        types = enumerate(self._element_types)
        return [Operand(fresh("in" if at < self.input_count else "out"), type_) for at, type_ in types]
