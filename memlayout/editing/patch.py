"""Collects the edits of one rewrite. Text outside them stays as it is, and no comment is lost."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from .. import traits
from ..program.program import Program
from ..syntax import splices
from ..syntax.attributes import Attributes
from ..syntax.cursor import Generic
from ..syntax.ir import Op, Use, Value
from ..syntax.lexical import COMMENT, Span, on_one_line, without_comments
from ..syntax.splices import Splice
from . import seams
from .names import FreshNames
from .op_builder import Line, OpBuilder
from .operands import Operand

_REST_OF_LINE = re.compile(rf"[ \t]*+{COMMENT}")


class Patch:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.text = program.text
        self._newline = splices.newline_of(self.text)
        self._splices: list[Splice] = []
        self._respellings: dict[Span, str] = {}  # dropped where a splice replaces the text around them
        self._renamed: dict[Value, str | Value] = {}
        self._redirected: dict[Use, str] = {}
        self._before: dict[Op, OpBuilder] = {}
        self._after: dict[Op, OpBuilder] = {}
        self._deleted: dict[Op, None] = {}
        self._indented: list[tuple[Span, str]] = []
        self.fresh = FreshNames(program)
        self._default_ends: dict[Op, int] = {}  # of each switch

    # Names

    def usable_at(self, use: Use, value: Operand) -> str:
        """A name for `value` in the place of `use`. MLIR takes no `%r#1` for a switch's default block."""
        op, name = use.op, value.name
        if "#" not in name or op.generic or traits.SWITCH not in op.traits:
            return name
        if op not in self._default_ends:
            labels = without_comments(self.text[op.start : op.end]).split("^", 2)[:2]
            self._default_ends[op] = op.start + len("^".join(labels))
        if use.start > self._default_ends[op]:
            return name
        if name.endswith("#0"):
            return name.removesuffix("#0")
        if value.type == "index":
            return self.before(op).copy_of_index(name)
        return self.before(op).convert("builtin.unrealized_conversion_cast", value, value)

    def name_of(self, value: Value) -> str:
        while isinstance(new := self._renamed.get(value), Value):
            value = new
        return new or value.name

    def name(self, use: Use) -> str:
        assert use.value
        return self._redirected.get(use) or (
            self.name_of(use.value) if use.value in self._renamed else use.spelling
        )

    def rename(self, value: Value, name: str | Value) -> None:
        """Give every use of `value` a new name, or another value's. Call it before new text names it."""
        self._renamed[value] = name

    def redirect(self, use: Use, name: str) -> None:
        self._redirected[use] = name

    # Text

    def line_break(self, op: Op) -> str:
        """What separates ops beside `op`: a new line at its indentation, or a space if it shares a line."""
        start = splices.line_start(self.text, op.start)
        return " " if start is None else self._newline + self.text[start : op.start]

    def indentation(self, op: Op) -> str:
        """One level of it."""
        gap = self.line_break(op)
        return "" if gap == " " else "\t" if "\t" in gap else "  "

    def replace(self, span: Span, text: str) -> None:
        if self.text[span[0] : span[1]] != text:
            self._splices.append(splices.replacement(self.text, *span, text))

    def respell(self, span: Span, text: str) -> None:
        """Replace a type or a name, unless a larger replacement covers it. The first respelling counts."""
        self._respellings.setdefault(span, text)

    def delete(self, op: Op) -> None:
        """What is written before the op takes its place."""
        self._deleted[op] = None

    @property
    def deleted(self) -> Iterable[Op]:
        return self._deleted.keys()

    def indent(self, span: Span, extra: str) -> None:
        self._indented += [(span, extra)] if extra else []

    def set_attributes(self, attributes: Attributes, changes: Mapping[str, str | None]) -> None:
        """Set, add or (with None) remove attributes."""
        added = [f"{name} = {value}" for name, value in changes.items() if value and name not in attributes]
        if added and not attributes.dictionaries:
            self.replace((attributes.anchor, attributes.anchor), f" {{{', '.join(added)}}}")
        for dictionary in attributes.dictionaries:
            items = attributes.items(dictionary)
            changed = [item for item in items if item.name in changes]
            if (
                added
                or (changed and self.text[dictionary[0]] != "{")
                or any(not changes[i.name] for i in changed)
            ):
                kept = [
                    f"{item.name} = {changes[item.name]}"
                    if item in changed
                    else self.text[item.start : item.end]
                    for item in items
                    if changes.get(item.name, True)
                ]
                self.replace(dictionary, f"{{{', '.join(kept + added)}}}")
                added = []
            else:
                for item in changed:
                    self.replace((item.value_start, item.end), changes[item.name] or "")

    def set_operands(self, generic: Generic, operands: Sequence[Operand]) -> None:
        for listing, column in ((generic.operands, 0), (generic.inputs, 1)):
            self.replace(listing.inside, ", ".join(operand[column] for operand in operands))

    # New ops

    def builder(self, op: Op) -> OpBuilder:
        """A builder in the spelling of `op`, whose lines the caller places."""
        bare = self._bare_dialects if is_from_2020(op) else ()
        return OpBuilder(self.fresh.beside(op), self.program.llvm, op.generic, bare, self.may_be_affine(op))

    def may_be_affine(self, op: Op) -> bool:
        """Whether new ops beside `op` may be of the affine dialect."""
        return True

    @cached_property
    def _bare_dialects(self) -> list[str]:
        return [
            name for name in ("arith", "memref") if not re.search(rf"(?m)(?:^\s*|= ){name}\.\w", self.text)
        ]

    def before(self, op: Op) -> OpBuilder:
        if code := self._before.get(op):
            return code
        while (parent := op.parent) and traits.CLOSED_REGION in parent.traits:
            op = parent
        if op not in self._before:
            self._before[op] = self.builder(op)
        return self._before[op]

    def after(self, op: Op) -> OpBuilder:
        if op not in self._after:
            self._after[op] = self.builder(op)
        return self._after[op]

    def become_last_written(self, op: Op, end: int, attributes: str) -> None:
        """The last op written before `op` takes its place up to `end`, and its result and attributes."""
        last = self.before(op).lines.pop()
        self.replace((op.name_start, end), last.head + (f" {attributes}" if attributes else "") + last.tail)

    def render(self, op: Op, lines: Sequence[Line]) -> list[str]:
        """New ops take the location of the op that they serve."""
        if not lines:
            return []
        step, end = self.indentation(op), seams.end_before_location(self.text, op)
        location = f" {on_one_line(self.text[end : op.end]).lstrip()}" if end < op.end else ""
        return [
            f"{step * line.depth}{line.result}{line.result and ' = '}{line.head}{line.tail}"
            f"{location if line.ends_op else ''}"
            for line in lines
        ]

    def _place_new_ops(self) -> None:
        for op, builder in self._after.items():
            gap = self.line_break(op)
            comment = gap != " " and _REST_OF_LINE.match(self.text, op.end)
            end = comment.end() if comment else op.end
            self.replace((end, end), "".join(gap + line for line in self.render(op, builder.lines)))
        written = {op: builder.lines for op, builder in self._before.items() if builder.lines}
        for op in {**written, **self._deleted}:
            lines = self.render(op, written.get(op, ()))
            gap = self.line_break(op) if lines else ""
            if op not in self._deleted:
                self.replace((op.start, op.start), "".join(line + gap for line in lines))
            elif lines:
                self.replace((op.start, op.end), gap.join(lines))
            else:
                self._splices.append(splices.removal(self.text, op.start, op.end))
            keeps_start = lines and lines[0].startswith("%") == bool(op.results)
            is_open = not keeps_start and (previous := seams.open_op_before(self.text, op))
            if is_open and previous and previous not in self._deleted and previous not in self._after:
                self.replace((previous.end, previous.end), " loc(unknown)")  # every op may end with one

    def finish(self) -> list[Splice]:
        self._place_new_ops()
        for use in {use for value in self._renamed for use in value.uses} | self._redirected.keys():
            self.respell((use.start, use.end), self.name(use))
        self._splices.sort(key=splices.place)
        starts, text = [splice.start for splice in self._splices], self.text
        needed = []
        for (start, end), new in self._respellings.items():
            index = bisect_right(starts, start) - 1
            if (index < 0 or self._splices[index].end < end) and text[start:end] != new:
                needed.append(splices.replacement(text, start, end, new))
        edits = list(seams.spaced(text, sorted([*self._splices, *needed], key=splices.place)))
        return seams.indented(text, edits, self._indented) if self._indented else edits


def is_from_2020(op: Op) -> bool:
    return op.function is not None and traits.BEFORE_LLVM_15 in op.function.traits
