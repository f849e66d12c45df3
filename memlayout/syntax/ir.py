"""What the scanner finds: ops, regions, blocks, values and uses, each pointing into the text.

A module has millions of these, so they store widths, which Python shares, and not ends, which it does not.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .lexical import Span

LABEL = "^"  # the name of the pseudo-op that stands for a block's label
FUNCTION_OPS = frozenset({"func.func", "func", "builtin.func"})


@dataclass(eq=False, slots=True)
class Value:
    name: str  # as a use spells it: `%a` or `%r#1`
    op: Op  # the op, label or function that defines it
    start: int
    width: int
    uses: list[Use] = field(default_factory=list)

    @property
    def end(self) -> int:
        return self.start + self.width

    @property
    def occurrences(self) -> list[Value | Use]:
        """Its definition, then its uses."""
        return [self, *self.uses]


@dataclass(eq=False, slots=True)
class Use:
    """A value's name in an op. It `binds` when it introduces a region or block argument."""

    op: Op
    name: str
    number: int
    start: int
    width: int
    value: Value | None = None
    binds: bool = False

    @property
    def end(self) -> int:
        return self.start + self.width

    @property
    def spelling(self) -> str:
        return self.name if self.width == len(self.name) else f"{self.name}#{self.number}"


class ResultGroup(NamedTuple):
    """`%r:2` on the left of an op."""

    name: str
    values: tuple[Value, ...]

    @property
    def start(self) -> int:
        return self.values[0].start

    @property
    def end(self) -> int:
        return self.values[0].end


class SymbolRef(NamedTuple):
    path: tuple[str, ...]
    start: int
    end: int


@dataclass(eq=False, slots=True)
class Op:
    name: str
    generic: bool
    block: Block
    start: int
    name_start: int
    name_width: int
    end: int = 0
    is_function: bool = False  # of any dialect: `func.func`, `llvm.func`, `gpu.func`...
    function: Op | None = None  # the enclosing function; a function's is itself
    result_groups: tuple[ResultGroup, ...] = ()
    uses: Sequence[Use] = ()
    mentions: Sequence[Span] = ()  # memref types and type aliases
    symbols: Sequence[SymbolRef] = ()
    successors: Sequence[str] = ()
    regions: Sequence[Region] = ()

    @property
    def name_end(self) -> int:
        return self.name_start + self.name_width

    @property
    def results(self) -> list[Value]:
        return [value for group in self.result_groups for value in group.values]

    @property
    def parent(self) -> Op | None:
        return self.block.region.op

    @property
    def head(self) -> Span:
        """The op without its body."""
        return self.start, self.regions[0].start + 1 if self.regions else self.end


@dataclass(eq=False, slots=True)
class Block:
    region: Region
    label: Op | None = None
    ops: list[Op] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Region:
    op: Op | None
    start: int
    end: int = 0
    blocks: list[Block] = field(default_factory=list)
    labels: dict[str, Block] | None = None
    skimmed: bool = False  # only its extent is known

    def label(self, name: str) -> Op | None:
        return self.labels[name].label if self.labels and name in self.labels else None

    def walk(self) -> Iterator[Op]:
        """Every label and op inside, in the order of the text."""
        pending = [self._children()]
        while pending:
            for op in pending[-1]:
                yield op
                if op.regions:
                    pending += [region._children() for region in reversed(op.regions)]
                    break
            else:
                pending.pop()

    def _children(self) -> Iterator[Op]:
        for block in self.blocks:
            if block.label:
                yield block.label
            yield from block.ops


class Alias(NamedTuple):
    start: int
    value_start: int
    end: int


@dataclass(eq=False, slots=True)
class Module:
    text: str
    body: Region
    aliases: dict[str, Alias] = field(default_factory=dict)  # keyed with the `#` or `!`
