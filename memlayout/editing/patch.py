"""Collects the edits of one rewrite. Text outside them stays as it is, and no comment is lost."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property

from ..program.program import Program
from ..syntax import splices
from ..syntax.attributes import Attributes
from ..syntax.cursor import Generic
from ..syntax.ir import FUNCTION_OPS, Op, Use, Value
from ..syntax.lexical import COMMENT, SUFFIX, Span, without_comments
from ..syntax.splices import Splice
from .op_builder import Line, OpBuilder, Operand

_NAME = re.compile(rf"%{SUFFIX}")
_REST_OF_LINE = re.compile(rf"[ \t]*+{COMMENT}")
# These allow no other ops inside, so new ones go before them.
_CLOSED_REGIONS = frozenset(
    {"vector.mask", "scf.forall.in_parallel", "omp.atomic.capture", "acc.atomic.capture"}
)


class _Names:
    """The value names in one function, and new ones that collide with none."""

    def __init__(self, taken: set[str], outer: set[str]) -> None:
        self.taken = taken
        self.outer = outer
        self.counters: dict[str, int] = {}

    def fresh(self, hint: str) -> str:
        stem = hint.lstrip("%").replace("#", "_")
        name = stem = f"%v{stem}" if stem[0].isdigit() else f"%{stem}"
        while name in self.taken or name in self.outer:
            self.counters[stem] = self.counters.get(stem, 0) + 1
            name = f"{stem}_{self.counters[stem]}"
        self.taken.add(name)
        return name


class Patch:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.text = program.text
        self._newline = splices.newline_of(self.text)
        self._splices: list[Splice] = []
        self._respellings: list[Splice] = []  # dropped where a splice replaces the text around them
        self._renamed: dict[Value, str] = {}
        self._redirected: dict[Use, str] = {}
        self._before: dict[Op, OpBuilder] = {}
        self._after: dict[Op, OpBuilder] = {}
        self._names: dict[Op | None, _Names] = {}
        self._prefixed: dict[str, bool] = {}

    # Names

    def fresh(self, op: Op, hint: str) -> str:
        function = op.function if op.function and op.function.name in FUNCTION_OPS else None
        if function not in self._names:
            span = (function.start, function.end) if function else (0, len(self.text))
            self._names[function] = _Names(set(_NAME.findall(self.text, *span)), self._outer_names)
        name = self._names[function].fresh(hint)
        if function is None:
            self._outer_names.add(name)
        return name

    @cached_property
    def _outer_names(self) -> set[str]:
        """Names outside all functions. MLIR does not let a function shadow them."""
        outside = [op for op in self.program.ops if not (op.function and op.function.name in FUNCTION_OPS)]
        results = {name for op in outside for name, _ in op.result_groups}
        return results | {use.name for op in outside for use in op.uses}

    def usable_at(self, use: Use, value: Operand) -> str:
        """A name for `value` in the place of `use`. MLIR takes no `%r#1` for a switch's default block."""
        op, name = use.op, value.name
        if "#" not in name or op.generic or op.name not in ("cf.switch", "switch"):
            return name
        if without_comments(self.text[op.start : use.start]).count("^") != 1:
            return name
        if name.endswith("#0"):
            return name.removesuffix("#0")
        if value.type == "index":
            return self.before(op).copy_of_index(name)
        return self.before(op).convert("builtin.unrealized_conversion_cast", value, value)

    def name_of(self, value: Value) -> str:
        return self._renamed.get(value, value.name)

    def name(self, use: Use) -> str:
        assert use.value
        return self._redirected.get(use) or self._renamed.get(use.value) or use.spelling

    def rename(self, value: Value, name: str) -> None:
        """Give every use of `value` a new name. Call it before any new text names the value."""
        self._renamed[value] = name

    def redirect(self, use: Use, name: str) -> None:
        self._redirected[use] = name

    # Text

    def line_break(self, op: Op) -> str:
        """What separates ops beside `op`: a new line at its indentation, or a space if it shares a line."""
        start = splices.line_start(self.text, op.start)
        return " " if start is None else self._newline + self.text[start : op.start]

    def replace(self, span: Span, text: str) -> None:
        if self.text[span[0] : span[1]] != text:
            self._splices.append(splices.replacement(self.text, *span, text))

    def respell(self, span: Span, text: str) -> None:
        """Replace a type or a name, unless a larger replacement covers it."""
        self._respellings.append(splices.replacement(self.text, *span, text))

    def delete(self, op: Op) -> None:
        self._splices.append(splices.removal(self.text, op.start, op.end))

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
        old = op.function is not None and op.function.name == "func"

        def is_bare(dialect: str) -> bool:
            if old and dialect in ("arith", "memref") and dialect not in self._prefixed:
                self._prefixed[dialect] = re.search(rf"(?m)(?:^\s*|= ){dialect}\.\w", self.text) is not None
            return old and not self._prefixed.get(dialect, True)

        return OpBuilder(lambda hint: self.fresh(op, hint), op.generic, is_bare)

    def before(self, op: Op) -> OpBuilder:
        while op.parent and op.parent.name in _CLOSED_REGIONS:
            op = op.parent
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
        gap = self.line_break(op)
        step = "" if gap == " " else "\t" if "\t" in gap else "  "
        return [
            step * line.depth + (line.result and f"{line.result} = ") + line.head + line.tail
            for line in lines
        ]

    def finish(self) -> list[Splice]:
        for op, builder in self._after.items():
            gap = self.line_break(op)
            comment = gap != " " and _REST_OF_LINE.match(self.text, op.end)
            end = comment.end() if comment else op.end
            self.replace((end, end), "".join(gap + line for line in self.render(op, builder.lines)))
        for op, builder in self._before.items():
            gap = self.line_break(op)
            self.replace((op.start, op.start), "".join(line + gap for line in self.render(op, builder.lines)))
        for use in {use for value in self._renamed for use in value.uses} | self._redirected.keys():
            self.respell((use.start, use.end), self.name(use))
        self._splices.sort(key=splices.place)
        starts = [splice.start for splice in self._splices]

        def is_needed(respelling: Splice) -> bool:
            index = bisect_right(starts, respelling.start) - 1
            covered = index >= 0 and respelling.end <= self._splices[index].end
            return not covered and self.text[respelling.start : respelling.end] != respelling.text

        return sorted([*self._splices, *filter(is_needed, self._respellings)], key=splices.place)
