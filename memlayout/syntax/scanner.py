"""Split any MLIR text into ops, without knowing any op's syntax.

An op starts at `%r = name`, or at a dotted, quoted or bare name, outside all brackets. `op_starts` and
`braces` settle the cases that are in doubt. A misread op keeps every value and symbol that it names, so a
mistake here can block a rewrite but cannot hide a use from it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from sys import intern
from typing import TypeVar

from .. import limits, traits
from ..errors import SourceError
from . import characters, lexical, metadata, op_starts
from .braces import Braces
from .ir import LABEL, Alias, Block, Module, Op, Region, SymbolRef, Use, Value
from .lexical import SPACE, STRING, SUFFIX
from .patterns import deferred
from .skimming import may_hold_layout, symbols_in
from .tokens import TOKEN, values_in
from .type_reader import TypeReader, too_deep

_RESULT = deferred(rf"(%{SUFFIX})(?:{SPACE}:{SPACE}([0-9]++))?")
_BETWEEN_RESULTS = deferred(rf"(?:{SPACE}:{SPACE}[0-9]++)?{SPACE},{SPACE}")
_TYPE_NAME = r"(?:[su]?i[0-9]+|[bt]?f[0-9]\w*|index|none|memref|tensor|vector|tuple|complex)(?![\w.])"
_AFTER_LABEL = deferred(rf"{SPACE}:(?!{SPACE}(?:[(!]|{_TYPE_NAME}))")
_MAY_NAME_SOMETHING = re.compile(r"[@!#]|memref")
_ALIAS_OR_STRING = deferred(rf"[!#]{SUFFIX}|{STRING}")
_ALIAS_DEFINITION = re.compile(rf"{SPACE}={SPACE}(?:type\s++)?")
_LOCATION_ALIAS = re.compile(r"(?<=(?<![\w$.])loc\()#[\w$-]++\)")
_NAMELESS = "?"
_RUNAWAY_DEPTH = 16 * limits.TYPE_DEPTH  # brackets
OPEN_ENDS = (":", ",", "=", "->")
_T = TypeVar("_T")


def scan(text: str, skim: bool) -> Module:
    """With `skim`, a function that cannot mention a layout gets only its extent and symbols."""
    characters.check(text)
    module = Module(text, Region(None, 0, len(text)))
    _Scanner(module, module.body, skim).run(0, len(text))
    return module


def scan_skimmed(module: Module, region: Region) -> None:
    region.skimmed = False
    _Scanner(module, region, skim=False).run(region.start + 1, region.end - 1)


def truncation(offset: int) -> SourceError:
    return SourceError(offset, "the text ends in the middle of an operation")


def redefinition(text: str, offset: int, what: str) -> SourceError:
    hint = "; the file has '// -----' sections, so pass --split-input-file"
    return SourceError(offset, f"{what} is defined twice{hint if lexical.SECTION_BREAK.search(text) else ''}")


def _appended(items: Sequence[_T], item: _T) -> list[_T]:
    """Most ops have no regions, symbols or successors, and share one empty tuple until they do."""
    if not isinstance(items, list):
        return [item]
    items.append(item)
    return items


class _Scanner:
    def __init__(self, module: Module, region: Region, skim: bool) -> None:
        self.module = module
        self.text = module.text
        self.braces = Braces(self.text)
        self.types = TypeReader(module)
        self.scanned_until = 0 if skim else len(self.text)  # nothing before this is skimmed
        self.block = self._new_block(region)
        self.op: Op | None = None
        self.uses: list[Use] = []  # of the current op, which gets them as a tuple, at half the size
        self.mentions: list[int] = []
        self.opened: list[int] = []  # brackets of the current op
        self.outer: list[tuple[Op, list[Use], list[int], list[int]]] = []  # those four, for each op around it
        self.asides: dict[int, int] = {}  # comments and resources, end -> start
        self.locations: dict[str, int] = {}  # aliases, which may be defined after their first use
        self.spare = len(self.text) + limits.UNSPELLED

    def run(self, position: int, end: int) -> None:
        text, match = self.text, TOKEN.match
        handlers = {kind: getattr(self, f"_on_{kind}", None) for kind in TOKEN.groupindex}
        while (found := match(text, position, end)) and (handler := handlers[found.lastgroup or "end"]):
            position = handler(found)
        if self.opened and (brackets := [at for at in self.opened if text[at] != "<"]):
            raise lexical.never_closed(text, brackets[-1])
        if self.outer:
            raise lexical.never_closed(text, self.block.region.start)
        last = self._code_end(end)
        if text.endswith(OPEN_ENDS, 0, last) or self.opened:
            raise truncation(last)
        if not self.op and not self.block.ops and not self.module.aliases and self._is_garbage(last):
            raise SourceError(lexical.skip_space(text, 0), "expected an operation")
        self._finish_op(last)
        for name, start in self.locations.items():
            if name not in self.module.aliases and end == len(text):
                raise SourceError(start, f"undefined alias {name}; the text may be cut short")

    def _is_garbage(self, last: int) -> bool:
        return self.block.region.op is None and bool(self.text[:last].lstrip("\ufeff").strip())

    # Ops

    def _new_block(self, region: Region) -> Block:
        block = Block(region, None, [])
        region.blocks.append(block)
        return block

    def _code_end(self, position: int) -> int:
        """Where the last token before `position` ends."""
        while position:
            floor = position - 80 if position > 80 else 0
            position = floor + len(self.text[floor:position].rstrip())
            if position in self.asides:
                position = self.asides[position]
            elif position > floor:
                break
        return position

    def _continues(self, position: int) -> bool:
        """Whether the punctuation before `position` still waits for an operand or a type."""
        return self.op is not None and self.text.endswith(OPEN_ENDS, 0, self._code_end(position))

    def _is_in_brackets(self) -> bool:
        """Whether anything is open, at a place where the last `<`s can only have been comparisons."""
        while self.opened and self.text[self.opened[-1]] == "<":
            self.opened.pop()
        return bool(self.opened)

    def _finish_op(self, end: int) -> None:
        if op := self.op:
            op.end, self.op = end, None
            if self.uses:
                op.uses, self.uses = tuple(self.uses), []
            if self.mentions:
                op.mentions, self.mentions = tuple(self.mentions), []
            if op.is_alias:
                self._define_alias(op)
            elif not op.name_width:
                raise SourceError(op.start, "expected an operation")

    def _define_alias(self, op: Op) -> None:
        paths = tuple(dict.fromkeys(symbol.path for symbol in op.symbols))
        self.module.aliases[op.name] = Alias(op.start, op.name_end, op.end, paths)
        if paths:
            self.scanned_until = len(self.text)  # skimming would see no `@` where it is used

    def _begin_op(self, start: int, name_start: int, name_end: int) -> Op:
        """The op before must be finished."""
        name = self.text[name_start:name_end]
        if generic := name[0] == '"':
            lexical.check_string(self.text, name_start, name_end)
            name = name[1:-1]
            if not name or name[0] in "!#^":
                raise SourceError(name_start, "expected an operation name")
        op = Op(intern(name), generic, self.block, start, name_start, name_end - name_start, traits.of(name))
        self.op = op
        self.block.ops.append(op)
        self.module.ops.append(op)
        return op

    def _current(self, position: int) -> Op:
        if self.op is None:
            raise SourceError(position, "expected an operation")
        return self.op

    def _on_filler(self, found: re.Match[str]) -> int:
        return found.end()

    def _on_value(self, found: re.Match[str]) -> int:
        start, end = found.end(1), found.end("name_end")
        op = self.op or self._begin_result_list(start)
        self.uses.append(Use(op, intern(self.text[start:end]), 0, start, end - start))
        return end

    def _on_indices(self, found: re.Match[str]) -> int:
        start = found.end(1)
        return self._take_operands(self._current(start), start, found.end(), -1)

    def _take_operands(self, op: Op, start: int, end: int, memref: int) -> int:
        """Take the values between `start` and `end`, and the type at `memref`, unless that is negative."""
        if memref >= 0:
            self.mentions.append(memref)
        for name, offset, width in values_in(self.text[start : end if memref < 0 else memref]):
            self.uses.append(Use(op, name, 0, start + offset, width))
        return end

    def _begin_result_list(self, start: int) -> Op:
        """Hold the names of `%a, %b = ...` at the top of a block until the op's name arrives."""
        self.op = Op(_NAMELESS, False, self.block, start, start, 0)
        self.block.ops.append(self.op)
        self.module.ops.append(self.op)
        return self.op

    def _on_number(self, found: re.Match[str]) -> int:
        start, end = found.end(1), found.end()
        name = self.text[start : found.end("name_end")]
        self.uses.append(Use(self._current(start), name, int(found["number"]), start, end - start))
        return end

    def _on_assigned(self, found: re.Match[str]) -> int:
        text, name, start, end = self.text, found["op"], found.end(1), found.end("name_end")
        if name.isidentifier():
            if self.opened or not op_starts.is_result(text, self.op, start, name):
                return self._on_value(found)
        elif self.opened and self._is_in_brackets():
            return self._on_value(found)
        earlier: Sequence[int] = ()
        if self.op:
            last = self._code_end(start)
            if text[last - 1] == "," and (earlier := self._take_back_results(start)):
                last = self._code_end(earlier[0])
            self._finish_op(last)
        name_start, name_end = found.span("op")
        op = self._begin_op(earlier[0] if earlier else start, name_start, name_end)
        if earlier or text[end : end + 2] != " =":
            op.results = tuple(value for at in (*earlier, start) for value in self._result_group(op, at))
        else:
            op.results = (Value(intern(text[start:end]), op, start, end - start, []),)
        return self._take_operands(op, name_end, found.end(), found.start("assigned_type"))

    def _take_back_results(self, last: int) -> list[int]:
        """In `%a, %b = ...`, `%a` was taken for an operand of the op before. Gives where each starts."""
        uses, starts = self.uses, [last]
        while uses and _BETWEEN_RESULTS.fullmatch(self.text, uses[-1].end, starts[-1]):
            starts.append(uses.pop().start)
        if self.op and self.op.start == starts[-1]:
            self.block.ops.pop()
            self.module.ops.pop()
            self.op = None
        return starts[:0:-1]

    def _result_group(self, op: Op, start: int) -> list[Value]:
        found = _RESULT.match(self.text, start)
        assert found
        name, width = intern(found[1]), len(found[0])
        if found[2] is None:
            return [Value(name, op, start, width, [])]
        count = int(found[2][:18])
        self.spare -= count
        if count == 0 or self.spare < 0:
            raise SourceError(start, f"an op cannot have {count} results")
        return [Value(f"{name}#{n}", op, start, width, []) for n in range(count)]

    def _on_word(self, found: re.Match[str]) -> int:
        start, end = found.end(1), found.end("word_end")
        if not self.opened and self._starts_op(self.text[start:end], start):
            if self.op:
                self._finish_op(self._code_end(start))
            self._begin_op(start, start, end)
        return self._take_operands(self._current(start), end, found.end(), found.start("word_type"))

    def _starts_op(self, word: str, start: int) -> bool:
        if "." in word:
            return not self._continues(start)
        if self.op:
            return op_starts.word_starts_op(self.text, self.op, word, start) and not self._continues(start)
        if self.block.region.op is None and not op_starts.may_stand_first(self.text, start):
            raise SourceError(start, f"expected an operation, found '{word[:40]}'")
        return True

    def _on_string(self, found: re.Match[str]) -> int:
        text, start, end = self.text, found.end(1), found.end()
        lexical.check_string(text, start, end)
        if (
            not self.opened
            and end - start > 2
            and text.startswith("(", lexical.skip_space(text, end))
            and not self._continues(start)
            and (self.op is None or op_starts.string_starts_op(text, self.op, start, end))
        ):
            self._finish_op(self._code_end(start))
            self._begin_op(start, start, end)
        self._current(start)
        return end

    # Types, attributes and symbols

    def _on_memref(self, found: re.Match[str]) -> int:
        start, end = found.end(1), found.end()
        if self.text[end - 1] != ">":
            end = self._on_blob(found)
        self._current(start)
        self.mentions.append(start)
        return end

    def _on_blob(self, found: re.Match[str]) -> int:
        self._current(found.end())
        return lexical.skip_group(self.text, lexical.skip_space(self.text, found.end()))

    def _on_alias(self, found: re.Match[str]) -> int:
        start, end = found.end(1), found.end()
        name = self.text[start:end]
        at_top = not self.opened and self.block.region.op is None
        definition = at_top and _ALIAS_DEFINITION.match(self.text, end)
        if definition and not self._continues(start):
            self._finish_op(self._code_end(start))
            if name in self.module.aliases:
                raise redefinition(self.text, start, f"the alias {name}")
            self.op = Op(name, False, self.block, start, start, definition.end() - start)
            return definition.end()
        op = self._current(start)
        if self.text.startswith("<", end):
            return self._take_dialect_body(op, start, lexical.skip_dialect_body(self.text, end))
        # An op's own syntax may mean anything by the name. Deep in brackets, assume that it does.
        in_angles = len(self.opened) > 8 or any(self.text[at] == "<" for at in self.opened)
        if not in_angles and _LOCATION_ALIAS.match(self.text, start):
            self.locations.setdefault(name, start)
        for symbol in self._symbols_behind(name, start):
            op.symbols = _appended(op.symbols, symbol)
        if name[0] == "!" and "." not in name:
            if name in self.module.aliases:
                self.mentions.append(start)
            elif not in_angles:
                raise SourceError(start, f"undefined type alias {name}")
        return end

    def _symbols_behind(self, name: str, start: int) -> list[SymbolRef]:
        """The symbols that the alias at `start` names."""
        paths = self.module.aliases[name].symbols if name in self.module.aliases else ()
        self.spare -= len(paths)
        if self.spare < 0:
            raise SourceError(start, "aliases name too many symbols once they are expanded")
        return [SymbolRef(path, start, start + len(name)) for path in paths]

    def _take_dialect_body(self, op: Op, start: int, end: int) -> int:
        """It may hold any text, of which the types and the symbols count."""
        if not _MAY_NAME_SOMETHING.search(self.text, start + 1, end):
            return end
        self.mentions += (ref.start for ref in self.types.inside(start, end))
        symbols = symbols_in(self.text, start, end)
        for found in _ALIAS_OR_STRING.finditer(lexical.without_comments(self.text[start:end]), 1):
            symbols += self._symbols_behind(found[0], start + found.start())
        for symbol in sorted(symbols, key=lambda symbol: symbol.start):
            op.symbols = _appended(op.symbols, symbol)
        return end

    def _on_symbol(self, found: re.Match[str]) -> int:
        start, end = found.end(1), found.end()
        op, path = self._current(start), self.text[start:end]
        for first, last in lexical.not_code(path) if "\n" in path else ():
            if path[first] == '"':
                lexical.check_string(self.text, start + first, start + last)
        op.symbols = _appended(op.symbols, SymbolRef(lexical.symbol_path(path), start, end))
        return end

    def _on_comment(self, found: re.Match[str]) -> int:
        start = found.end(1)
        self.asides[start + len(self.text[start : found.end()].rstrip())] = start
        return found.end()

    def _on_resources(self, found: re.Match[str]) -> int:
        section = metadata.read(self.text, found.end(1))
        self.module.metadata.append(section)
        for entry in metadata.builtin_resources(section):
            self.module.resources.setdefault(entry.key, []).append(entry)
        self.asides[section.end] = section.start
        return section.end

    def _on_stray(self, found: re.Match[str]) -> int:
        if not self.opened:
            raise SourceError(found.end(1), f"expected a name after '{found[0][-1]}'")
        return found.end()

    # Blocks and regions

    def _on_caret(self, found: re.Match[str]) -> int:
        start, end = found.end(1), found.end()
        name = self.text[start:end]
        after = lexical.skip_space(self.text, end)
        if not self.opened and self.text.startswith("(", after):
            after = lexical.skip_group(self.text, after)
        colon = not self.opened and not self._continues(start) and _AFTER_LABEL.match(self.text, after)
        if not colon:
            op = self._current(start)
            op.successors = _appended(op.successors, name)
            return end
        self._finish_op(self._code_end(start))
        if self.block.ops or self.block.label:
            self.block = self._new_block(self.block.region)
        region = self.block.region
        region.labels = region.labels or {}
        region.labels[name] = self.block
        self.op = self.block.label = Op(LABEL, False, self.block, start, start, end - start, traits.of(LABEL))
        self.module.ops.append(self.op)
        self.opened.append(start)  # nothing among the arguments starts an op
        position = lexical.skip_space(self.text, end) + 1
        while position < after - 1 and (token := TOKEN.match(self.text, position, after - 1)):
            if token.lastgroup == "end":
                break
            ignored = token.lastgroup in ("brace", "open", "close", "caret") and token[0][-1] not in "<>"
            position = token.end() if ignored else getattr(self, f"_on_{token.lastgroup}")(token)
        self._finish_op(colon.end())
        self.opened.clear()
        return colon.end()

    def _on_open(self, found: re.Match[str]) -> int:
        self._current(found.end() - 1)
        self.opened.append(found.end() - 1)
        if len(self.opened) == _RUNAWAY_DEPTH and self.text.endswith("tuple", 0, found.end() - 1):
            self._refuse_deep_tuples()
        return found.end()

    def _refuse_deep_tuples(self) -> None:
        """The type reader would refuse them too, but only after several passes over all of them."""
        tuples = [at for at in self.opened if self.text.endswith("tuple", 0, at)]
        if len(tuples) > limits.TYPE_DEPTH:
            raise too_deep(tuples[0] - len("tuple"))

    def _on_brace(self, found: re.Match[str]) -> int:
        start = found.end(1)
        op = self._current(start)
        if not self._opens_region(op, start):
            return self._on_open(found)
        region = Region(op, start)
        op.regions = _appended(op.regions, region)
        if start >= self.scanned_until and traits.ISOLATED_FROM_ABOVE in op.traits and self._skim(op, region):
            return region.end
        if len(self.outer) >= limits.REGION_DEPTH:
            raise SourceError(start, f"regions nest more than {limits.REGION_DEPTH} deep")
        self.outer.append((op, self.uses, self.mentions, self.opened))
        self.op, self.uses, self.mentions, self.opened = None, [], [], []
        self.block = self._new_block(region)
        return start + 1

    def _opens_region(self, op: Op, start: int) -> bool:
        if op.generic:
            return len(self.opened) == 1 and self.text[self.opened[0]] == "("
        if op.is_alias or (self.opened and self.text[self.opened[-1]] == "<"):
            return False
        return self.braces.open_region(op, start, self._code_end(start), bool(self.opened))

    def _skim(self, op: Op, region: Region) -> bool:
        if may_hold_layout(self.text, op.start, region.start):
            return False  # without finding the body's extent first
        end = lexical.skip_group(self.text, region.start)
        if may_hold_layout(self.text, region.start, end):
            self.scanned_until = end
            return False
        region.end, region.skimmed = end, True
        return True

    def _on_close(self, found: re.Match[str]) -> int:
        position = found.end() - 1
        ends_region = self.text[position] == "}" and not (self.opened and self._is_in_brackets())
        if not (ends_region and self.outer):
            lexical.close_bracket(self.text, self.opened, position)
            return position + 1
        self._finish_op(self._code_end(position))
        self.block.region.end = position + 1
        self.op, self.uses, self.mentions, self.opened = self.outer.pop()
        self.block = self.op.block
        return position + 1
