"""Read one op piece by piece. The descriptions in `dialects/` are written with this."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from ..errors import SourceError
from ..layout.affine import AffineMap
from . import grammar
from .attributes import Attribute, Attributes, CutShort, Unreadable
from .ir import Op, SymbolRef, Use
from .lexical import SPACE, STRING, SUFFIX, WORD, Span, read_integer, skip_group, without_comments
from .lists import Entry, Listing, Typed, TypeRef
from .patterns import deferred
from .type_reader import TypeReader
from .types import FunctionType, Type

_T = TypeVar("_T")
_SPACE = re.compile(SPACE)
_NO_SPACE = frozenset(map(chr, range(33, 127))) - {"/"}  # what starts neither a space nor a comment
_WORD = re.compile(WORD)
_INTEGER = re.compile(rf"(?:-{SPACE})?(?:0x[0-9a-fA-F]++|[0-9]++)")
_PROPERTIES = re.compile(rf"<{SPACE}(?:\{{|#{SUFFIX}{SPACE}>)")
_PLAIN_LIST = re.compile(r"\[[\w%, ]{1,200}+\]")
_PLAIN_ITEM = re.compile(rf"[0-9]{{1,18}}|%{SUFFIX}")
_ATOM = deferred(rf"[#^]{SUFFIX}|{WORD}|{STRING}|-?[0-9][\w.]*+")


@dataclass(slots=True)
class Signature:
    """A function type. Its listings are None when it is spelled as an alias."""

    ref: TypeRef | None  # None for a function that lists its arguments by name
    inputs: list[Type]
    results: list[Type]
    input_listing: Listing | None
    result_listing: Listing | None


@dataclass(slots=True)
class Generic:
    """`"name"(operands)[successors] <{properties}> (regions) {attributes} : (inputs) -> results`."""

    operands: Listing
    inputs: Listing
    results: Listing
    attributes: Attributes

    @property
    def uses(self) -> list[Use]:
        return [entry.use for entry in self.operands.entries if entry.use]

    def typed(self, position: int) -> Typed:
        if position >= len(self.operands.entries):
            raise Unreadable("it has too few operands")
        use, ref = self.operands.entries[position].use, self.inputs.entries[position].ref
        assert use and ref
        return Typed(use, ref)

    def result(self) -> TypeRef:
        if len(self.results.entries) != 1 or not (ref := self.results.entries[0].ref):
            raise Unreadable("expected one result")
        return ref


class Cursor:
    """`position` is always at the next token, and `last` at the end of the one before."""

    __slots__ = ("_next_use", "attributes", "last", "op", "position", "text", "types")

    def __init__(self, types: TypeReader, op: Op) -> None:
        self.types = types
        self.text = types.text
        self.op = op
        self.position = self.last = op.name_start + op.name_width
        self.attributes = Attributes(types, self.last)
        self._next_use = 0
        self.advance(self.last)

    def advance(self, end: int) -> None:
        self.last = self.position = end
        if end < self.op.end and (blank := self.text[end]) not in _NO_SPACE:
            if blank == " " and self.text[end + 1] in _NO_SPACE:
                self.position = end + 1
            elif space := _SPACE.match(self.text, end, self.op.end):
                self.position = space.end()

    def peek_any(self, characters: str) -> bool:
        """Whether one of `characters` is next."""
        return self.position < self.op.end and self.text[self.position] in characters

    def starts_with(self, *prefixes: str) -> bool:
        return self.text.startswith(prefixes, self.position, self.op.end)

    def take(self, token: str) -> bool:
        """Consume punctuation or a whole keyword, if it is next."""
        start = self.position
        if start >= self.op.end or self.text[start] != token[0]:
            return False
        if len(token) > 1 and not self.text.startswith(token, start, self.op.end):
            return False
        if token[0].isalpha() and (word := _WORD.match(self.text, start)) and word[0] != token:
            return False
        self.advance(start + len(token))
        return True

    def _lacks(self, what: str) -> Unreadable:
        self._refuse_stray_angle()
        return (CutShort if self.position >= self.op.end else Unreadable)(f"expected {what}")

    def _refuse_stray_angle(self) -> None:
        """The scanner lets `>` pass, since an unknown op may compare with it. No described op does."""
        if self.peek_any(">"):
            raise SourceError(self.position, "'>' closes nothing")

    def expect(self, *tokens: str) -> None:
        for token in tokens:
            if not self.take(token):
                raise self._lacks(f"'{token}'")

    def atom(self) -> Span:
        """A keyword, number, string, block name, bracketed group, or attribute such as `name<...>`."""
        start = self.position
        found = _ATOM.match(self.text, start, self.op.end)
        if found:
            self.advance(found.end())
        if self.peek_any("<" if found else "([{<"):
            self.advance(skip_group(self.text, self.position))
        elif not found:
            raise self._lacks("a keyword or an attribute")
        return start, self.last

    def skip_to(self, character: str) -> None:
        """Pass over keywords, operands and hints that no rewrite touches, keeping attributes."""
        while not self.peek_any(character):
            self.skip()

    def skip(self) -> None:
        if self.peek_any("%"):
            self.use()
        elif self.at_region():
            raise Unreadable("it has a region in an unexpected place")
        elif self.peek_any("{"):
            self.dictionary()
        elif self.peek_any("@"):
            self.symbol()
        elif not any(map(self.take, (",", "->", ":", "="))):
            self.atom()

    def separated(self, item: Callable[[], _T], closer: str | None = None) -> list[_T]:
        """Items with commas between them: at least one, or any number up to `closer`."""
        if closer and self.take(closer):
            return []
        items = [item()]
        while self.take(","):
            items.append(item())
        if closer and not self.take(closer):
            raise self._lacks(f"'{closer}'")
        return items

    def enclosed(self, brackets: str, item: Callable[[], _T]) -> list[_T]:
        if not self.take(brackets[0]):
            raise self._lacks(f"'{brackets[0]}'")
        return self.separated(item, brackets[1])

    def after(self, keyword: str, item: Callable[[], _T]) -> _T:
        self.expect(keyword)
        return item()

    def finish(self) -> None:
        """Check that only a location is left. `last` stays before it."""
        end = self.last
        if end == self.op.end:
            return
        if self.take("loc"):
            self.atom()
        if self.position < self.op.end:
            self._refuse_stray_angle()
            raise Unreadable(f"unexpected '{self.text[self.position : self.op.end][:20].split()[0]}'")
        self.last = end

    # Values

    def _first_use_ahead(self) -> int:
        uses, index = self.op.uses, self._next_use
        while index < len(uses) and uses[index].start < self.position:
            index += 1
        self._next_use = index
        return index

    def _name(self) -> Use:
        uses, index = self.op.uses, self._next_use
        if index == len(uses) or uses[index].start != self.position:
            index = self._first_use_ahead()
        if index == len(uses) or (use := uses[index]).start != self.position:
            raise self._lacks("a value")
        self._next_use = index + 1
        self.advance(use.start + use.width)
        return use

    def use(self) -> Use:
        return defined(self._name())

    def binder(self) -> Use:
        if not (use := self._name()).binds:
            raise Unreadable(f"{use.name} is already defined")
        if self.take("loc"):
            self.atom()
        return use

    def integer(self) -> int:
        found = _INTEGER.match(self.text, self.position, self.op.end)
        if not found or (value := read_integer(without_comments(found[0]))) is None:
            raise self._lacks("an integer")
        self.advance(found.end())
        return value

    def mixed(self) -> int | Use:
        return self.use() if self.peek_any("%") else self.integer()

    def mixed_list(self) -> list[int | Use]:
        """`[%i, 4]`. The same few lists recur, so a plainly spelled one is split only once."""
        start = self.position
        found = _PLAIN_LIST.match(self.text, start, self.op.end)
        if not (found and (plain := _plain_items(found[0]))):
            return self.enclosed("[]", self.mixed)
        items: list[int | Use] = []
        for offset, number in plain:
            if number is None:
                self.position = start + offset
            items.append(self.use() if number is None else number)
        self.advance(found.end())
        return items

    def symbol(self) -> SymbolRef:
        for symbol in self.op.symbols:
            if symbol.start == self.position:
                self.advance(symbol.end)
                return symbol
        raise self._lacks("a symbol")

    def symbol_attribute(self, name: str) -> SymbolRef:
        """The symbol that an attribute holds. Where that is an alias, the reference is at the alias."""
        start = self.attributes.span(name)[0]
        if self.text[start] != "@":
            raise Unreadable(f"its '{name}' attribute is not a symbol")
        self.position = self.attributes.entries[name].value_start
        return self.symbol()

    def affine_list(self) -> tuple[AffineMap, Sequence[Use]]:
        """`[%i + 1, symbol(%n)]` or `(%i, 4)`, as a map and its operands."""
        if not self.peek_any("[("):
            raise self._lacks("subscripts")
        end = skip_group(self.text, self.position)
        try:
            mapping, mentions = grammar.read_subscript(self.text[self.position + 1 : end - 1])
        except grammar.Ungrammatical:
            raise Unreadable("its subscripts are not affine expressions") from None
        except SourceError as error:
            raise SourceError(self.position, error.message) from None
        uses, first = self.op.uses, self._first_use_ahead()
        self.advance(end)
        return mapping, tuple([defined(uses[first + mention]) for mention in mentions])

    def applied_map(self) -> tuple[AffineMap, list[Use]]:
        """`#map(%d)[%s]`."""
        mapping = self.types.map_at(*self.atom())
        operands = self.enclosed("()", self.use) + (
            self.enclosed("[]", self.use) if self.peek_any("[") else []
        )
        if len(operands) != mapping.dims + mapping.symbols:
            raise Unreadable("its map and its operands disagree")
        return mapping, operands

    # Types and attributes

    def type(self) -> TypeRef:
        start = self.position
        if (ref := self.types.known_at(start)) and ref.end <= self.op.end:
            self.advance(ref.end)
            return ref
        end = self.types.end_of_type(start)
        if end is None or end > self.op.end:
            raise self._lacks("a type")
        self.advance(end)
        return TypeRef(self.types.at(start, end), start, end)

    def dictionary(self) -> None:
        """Take an attribute dictionary into `attributes`, if one is next."""
        self.attributes.anchor = self.last
        if self.peek_any("{") and not self.at_region():
            self.attributes.add(self.atom())

    def properties(self) -> bool:
        """Take `<{name = value}>`, or `<#alias>` of such a dictionary, into `attributes`, if it is next."""
        if not _PROPERTIES.match(self.text, self.position, self.op.end):
            return False
        self.expect("<")
        self.attributes.add(self.atom(), holds_properties=True)
        self.expect(">")
        return True

    def listed_properties(self) -> None:
        """Like `properties`, but also as LLVM 23 and later list them: `<name = value, flag>`."""
        if not self.properties() and self.peek_any("<"):
            self.attributes.note(self.attributes.items_between(*self.atom()), are_properties=True)

    def clauses(self, *names: str) -> None:
        """Take any of these properties, spelled `name = value` or `name(value)`, into `attributes`."""
        while self.starts_with(*names):
            start = self.position
            if (name := next(filter(self.take, names), None)) is None:
                return
            value = self.after("=", self.atom) if self.peek_any("=") else self.atom()
            self.attributes.note([Attribute(name, start, *value)], are_properties=True)
            self.attributes.anchor = self.last
            self.take(",")

    def refuse_overrides(self, *names: str) -> None:
        """MLIR lets a custom op's dictionary override what its syntax gives these attributes."""
        for name in names if self.attributes.entries and not self.op.generic else ():
            if name in self.attributes:
                raise Unreadable(f"its '{name}' attribute overrides its own syntax")

    def colon_type(self) -> TypeRef:
        self.attributes.anchor = self.last
        if not self.take(":"):
            self.dictionary()
            self.expect(":")
        return self.type()

    def at_region(self) -> bool:
        return any(region.start == self.position for region in self.op.regions)

    def skip_rest(self) -> None:
        """Pass over regions, the keywords between them, and trailing attributes."""
        if self.op.regions:
            self.advance(self.op.regions[-1].end)
        self.dictionary()
        self.finish()

    # Lists

    def listing(self, entry: Callable[[], Entry]) -> Listing:
        start = self.position + 1
        return Listing(self.enclosed("()", entry), inside=(start, self.last - 1))

    def use_entry(self) -> Entry:
        use = self.use()
        return Entry(use.start, self.last, None, use)

    def type_entry(self) -> Entry:
        ref = self.type()
        return Entry(ref.start, ref.end, None, None, ref)

    def parameter(self) -> Entry:
        """`%arg: T {attributes} loc(...)`, where all but the type is optional."""
        start, binder = self.position, None
        if self.peek_any("%"):
            binder = self.binder()
            self.expect(":")
        ref = self.type()
        if self.peek_any("{"):
            self.atom()
        if self.take("loc"):
            self.atom()
        return Entry(start, self.last, binder, ref=ref)

    def assignment(self) -> Entry:
        binder = self.binder()
        self.expect("=")
        return Entry(binder.start, (use := self.use()).end, binder, use)

    def result_types(self) -> Listing:
        if self.peek_any("("):
            return self.listing(self.parameter)
        return Listing([self.type_entry()], bare=True)

    def arrow_types(self, enclosed: bool = True) -> Listing:
        """An optional `-> results`. Most ops put several results in parentheses."""
        start = self.last
        if not self.take("->"):
            return Listing([])
        listing = self.result_types() if enclosed else Listing(self.separated(self.type_entry))
        listing.vanishes = start, self.last
        return listing

    def values_and_types(self) -> tuple[Listing, Listing]:
        """An optional `%a, %b : A, B`."""
        if not self.peek_any("%"):
            return Listing([]), Listing([])
        start = self.last
        values = Listing(self.separated(self.use_entry))
        values.vanishes = start, self.last
        self.expect(":")
        types = Listing(self.separated(self.type_entry))
        types.vanishes = values.vanishes[1], self.last
        return values, types

    def signature(self) -> Signature:
        start = self.position
        ref = self.type()
        if not isinstance(ref.type, FunctionType):
            raise Unreadable("expected a function type")
        inputs, results = ref.type.parts[: ref.type.input_count], ref.type.parts[ref.type.input_count :]
        signature = Signature(ref, list(inputs), list(results), None, None)
        if self.text[start] == "(":
            self.position = start
            signature.input_listing = self.listing(self.type_entry)
            self.expect("->")
            signature.result_listing = self.result_types()
        return signature

    def generic(self) -> Generic:
        operands = self.listing(self.use_entry)
        self.generic_attributes()
        self.expect(":")
        signature = self.signature()
        self.finish()
        if not (signature.input_listing and signature.result_listing):
            raise Unreadable("its signature is an alias")
        if len(operands.entries) != len(signature.inputs):
            counts = f"{len(operands.entries)} operands for {len(signature.inputs)} types"
            raise SourceError(self.op.start, f"{self.op.name} has {counts}")
        return Generic(operands, signature.input_listing, signature.result_listing, self.attributes)

    def generic_attributes(self) -> None:
        """Read from the end of a generic op's operands to its type."""
        if self.peek_any("["):
            self.atom()
        is_aliased = self.properties() and self.text[self.attributes.dictionaries[0][0]] == "#"
        if self.peek_any("("):
            self.advance(self.op.regions[-1].end if self.op.regions else self.position + 1)
            self.expect(")")
        self.dictionary()
        if is_aliased:  # only now, so that a symbol's name has been read
            raise Unreadable("its properties are an alias")


@lru_cache(maxsize=1024)
def _plain_items(spelling: str) -> list[tuple[int, int | None]]:
    """The offset of each item, and its number or None for a value. Empty unless all are spelled plainly."""
    items, offset = [], 1
    for item in spelling[1:-1].split(", "):
        if not _PLAIN_ITEM.fullmatch(item):
            return []
        items.append((offset, None if item[0] == "%" else int(item)))
        offset += len(item) + 2
    return items


def defined(use: Use) -> Use:
    if use.value is None or use.value.start == use.start:
        raise SourceError(use.start, f"undefined value {use.spelling}")
    return use
