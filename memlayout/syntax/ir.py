"""What the scanner finds: ops, regions, blocks, values and uses, each pointing into the text.

They point at each other, so none has a `repr` of its fields.
A module has millions of these, so they store widths, which Python shares, and not ends, which it does not.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from .. import traits
from .lexical import Span

LABEL = "^"  # the name of the pseudo-op that stands for a block's label


class Unreadable(Exception):
    """The op is not in the form that its description expects, so it counts as unknown."""


@dataclass(eq=False, slots=True, repr=False)
class Value:
    name: str  # as a use spells it: `%a` or `%r#1`
    op: Op  # the op, label or function that defines it
    start: int
    width: int
    uses: list[Use]

    @property
    def end(self) -> int:
        return self.start + self.width

    @property
    def is_top_level(self) -> bool:
        """Whether a function defines it outside all loops and other regions."""
        op = self.op
        is_result = self.start < op.name_start
        holder = op.parent if is_result or traits.LABEL in op.traits else op
        return holder is not None and traits.AFFINE_SCOPE in holder.traits

    @property
    def occurrences(self) -> list[Value | Use]:
        """Its definition, then its uses."""
        return [self, *self.uses]


@dataclass(eq=False, slots=True, repr=False)
class Use:
    """A value's name in an op. It `binds` when it introduces a region or block argument."""

    op: Op
    name: str
    number: int
    start: int
    width: int
    value: Value | None = None

    @property
    def binds(self) -> bool:
        return self.value is not None and self.value.start == self.start

    @property
    def end(self) -> int:
        return self.start + self.width

    @property
    def spelling(self) -> str:
        return self.name if self.width == len(self.name) else f"{self.name}#{self.number}"


class SymbolRef(NamedTuple):
    path: tuple[str, ...]
    start: int
    end: int


@dataclass(eq=False, slots=True, repr=False)
class Op:
    name: str
    generic: bool
    block: Block
    start: int
    name_start: int
    name_width: int
    traits: frozenset[traits.Trait] = frozenset()
    end: int = 0
    function: Op | None = None  # the enclosing function; a function's is itself
    results: Sequence[Value] = ()
    uses: Sequence[Use] = ()
    mentions: Sequence[int] = ()  # where memref types and type aliases start
    symbols: Sequence[SymbolRef] = ()
    successors: Sequence[str] = ()
    regions: Sequence[Region] = ()

    @property
    def is_function(self) -> bool:
        """Of any dialect: `func.func`, `llvm.func`, `gpu.func`..."""
        return traits.FUNCTION in self.traits

    @property
    def has_prefix(self) -> bool:
        return "." in self.name

    @property
    def is_alias(self) -> bool:
        """The scanner holds an alias's definition in an op until it ends."""
        return self.name[0] in "!#"

    @property
    def name_end(self) -> int:
        return self.name_start + self.name_width

    @property
    def result_groups(self) -> Sequence[tuple[str, Sequence[Value]]]:
        """Each name on the left of the op with its values, of which `%r:2` has two."""
        results = self.results
        if len(results) == 1 and "#" not in results[0].name:
            return ((results[0].name, results),)
        groups = [tuple(values) for _, values in groupby(results, key=lambda value: value.start)]
        return [(values[0].name.partition("#")[0], values) for values in groups]

    @property
    def parent(self) -> Op | None:
        return self.block.region.op

    @property
    def head(self) -> Span:
        """The op without its body."""
        return self.start, self.regions[0].start + 1 if self.regions else self.end


@dataclass(eq=False, slots=True, repr=False)
class Block:
    region: Region
    label: Op | None
    ops: list[Op]


@dataclass(eq=False, slots=True, repr=False)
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
        for block in self.blocks:
            for op in (block.label, *block.ops) if block.label else block.ops:
                yield op
                for region in op.regions:
                    yield from region.walk()


class Alias(NamedTuple):
    start: int
    value_start: int
    end: int
    symbols: Sequence[tuple[str, ...]] = ()  # the paths that it names, which count at each of its uses


class Entry(NamedTuple):
    """`key: value` in the file's metadata, or a whole `{-# ... #-}`, which has no key."""

    key: str
    start: int
    value_start: int
    end: int
    entries: Sequence[Entry] = ()  # if the value is a dictionary


@dataclass(eq=False, slots=True, repr=False)
class Module:
    text: str
    body: Region
    aliases: dict[str, Alias] = field(default_factory=dict)  # keyed with the `#` or `!`
    ops: list[Op] = field(default_factory=list)  # with the labels, at any depth, as they were scanned
    metadata: list[Entry] = field(default_factory=list)
    resources: dict[str, list[Entry]] = field(default_factory=dict)  # the builtin dialect's, by key
    resource_mentions: dict[str, list[int]] | None = None  # what `resources.mentions` has found
    # Values whose names an earlier region defines too, though it may use them. Such a name must not move.
    shadowed: set[Value] = field(default_factory=set)
