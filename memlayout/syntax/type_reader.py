"""Read types and attribute aliases out of a module's text, once per spelling."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import accumulate

from .. import limits, traits
from ..errors import SourceError
from ..layout.affine import AffineMap
from ..layout.shape import Foreign, Incomputable, Layout, Shape, Strided
from . import grammar
from .ir import Alias, Module
from .lexical import (
    SPACE,
    STRING,
    SUFFIX,
    WORD,
    Span,
    on_one_line,
    read_integer,
    skip_dialect_body,
    skip_group,
    skip_space,
    split_items,
    without_comments,
)
from .lists import TypeRef
from .patterns import deferred
from .types import AsyncValue, FunctionType, Memref, TupleType, Type, Vector

_NAMED = re.compile(rf"![\w$-]++(?![.<])|(?:!{SUFFIX}|{WORD})({SPACE}<)?")  # an alias has no brackets
_SHORT = 120  # characters, within which a type that was seen before is recognized
_ALIAS = re.compile(rf"[!#]{SUFFIX}")
_SIZE = re.compile(rf"{SPACE}(\?|\*|[0-9]++|\[{SPACE}[0-9]++{SPACE}\]){SPACE}x")
_LEADING_ZEROS = re.compile(r"(?<![0-9])0+(?=[0-9])")
_INNER_TYPE = deferred(rf"(?:\b|(?<=x))memref\s*+<|!{SUFFIX}|{STRING}")
_INTEGER_TYPE = re.compile(r"([su]?i)0++(?=[0-9])")
_VERBOSE_DIALECT_TYPE = re.compile(r"(![\w$]++)<([A-Za-z][\w.]*+(?:<.*>)?)>", re.DOTALL)
_SPACE_NUMBER = deferred(
    r"(-?)\s*+(0x[0-9a-fA-F]{1,64}|[0-9]{1,80})\s*+(?::\s*+(?:[su]?i([0-9]{1,4})|index))?"
)
_NESTING = {"<": 1, "(": 1, ">": -1, ")": -1}
_STRIDED = re.compile(r"strided\s*<\s*\[([^\]]*)\]\s*(?:,\s*offset\s*:([^>]*))?>")
_STRIDED_2020 = re.compile(r"offset\s*:([^,]*),\s*strides\s*:\s*\[([^\]]*)\]")


class _OverLimit(SourceError):
    """The text may well be a type, but is too large to read."""


class TypeReader:
    def __init__(self, module: Module, tracks_plain: bool = False) -> None:
        self.module = module
        self.tracks_plain = tracks_plain
        self._elements = TypeReader(module) if tracks_plain else None  # what another type holds stays plain
        self.text = module.text
        self._known: dict[str, Type] = {}

    def _recognized(self, start: int) -> str | None:
        """The spelling at `start`, if it is that of a short type that ends in `>` and was read before."""
        text, limit = self.text, start + _SHORT
        end = text.find(">", start, limit) + 1
        if (spelling := text[start:end]) in self._known:
            return spelling
        if end and (spelling := text[start : text.find(">", end, limit) + 1]) in self._known:  # `strided<>`
            return spelling
        return None

    def known_at(self, start: int) -> TypeRef | None:
        """The type at `start`, if it can be told without reading it."""
        spelling = self._recognized(start)
        return TypeRef(self._known[spelling], start, start + len(spelling)) if spelling else None

    def end_of_type(self, start: int) -> int | None:
        """Where the type that starts at `start` ends, if one does."""
        text = self.text
        if text.startswith("(", start):
            arrow = skip_space(text, skip_group(text, start))
            if not text.startswith("->", arrow):
                return None
            start = skip_space(text, arrow + 2)
            if text.startswith("(", start):
                return skip_group(text, start)
        found = _NAMED.match(text, start)
        if found is None:
            return None
        return skip_group(text, found.end() - 1) if found[1] else found.end()

    def ref_at(self, start: int) -> TypeRef:
        """The type that is known to start at `start`."""
        if ref := self.known_at(start):
            return ref
        end = self.end_of_type(start)
        assert end
        return TypeRef(self.at(start, end), start, end)

    def type_at(self, start: int) -> Type:
        spelling = self._recognized(start)
        return self._known[spelling] if spelling else self.at(start, self.end_of_type(start) or start)

    def at(self, start: int, end: int, depth: int = 0) -> Type:
        spelling = self.text[start:end]
        if (known := self._known.get(spelling)) is None:
            if depth > limits.TYPE_DEPTH or (depth == 4 and _is_runaway(spelling)):
                raise too_deep(start)
            if self.end_of_type(start) != end:
                raise SourceError(start, "expected a type")
            known = self._read(self._spelled(start, end), start, end, depth + 1)
            if known.size > limits.TYPE_SIZE + len(known.spelling):
                raise _OverLimit(start, "the type is too large once its aliases are expanded")
            if _depth(known) > limits.TYPE_DEPTH:
                raise too_deep(start)
            self._known[spelling] = known
        return known

    def read(self, spelling: str) -> Type:
        """A type that is not in the text, but may use the text's aliases."""
        if spelling not in self._known:
            text, aliases = self._alias_table
            module = Module(text + spelling, self.module.body, aliases, self.module.ops)
            reader = TypeReader(module, self.tracks_plain)
            reader._known = self._known
            reader.at(len(text), len(reader.text))
        return self._known[spelling]

    @cached_property
    def _alias_table(self) -> tuple[str, dict[str, Alias]]:
        values = {
            name: self.text[alias.value_start : alias.end] for name, alias in self.module.aliases.items()
        }
        ends = accumulate(len(value) + 1 for value in values.values())
        spans = {
            name: (end - 1 - len(value), end - 1)
            for (name, value), end in zip(values.items(), ends, strict=True)
        }
        return "".join(f"{value}\n" for value in values.values()), {
            name: Alias(s, s, e) for name, (s, e) in spans.items()
        }

    def expand(self, start: int, end: int) -> Span:
        """Follow an attribute that is an alias to its definition."""
        for _ in range(limits.TYPE_DEPTH + 1):
            name = self.text[start:end]
            if not name.startswith("#") or "." in name or not _ALIAS.fullmatch(name):
                return start, end
            if name not in self.module.aliases:
                raise SourceError(start, f"undefined alias {name}")
            _, start, end, _ = self.module.aliases[name]
        raise too_deep(start)

    def map_at(self, start: int, end: int) -> AffineMap:
        start, end = self.expand(start, end)
        try:
            return grammar.read_map(self.text[start:end])
        except SourceError as error:
            raise SourceError(start + error.offset, error.message) from None

    def inside(self, start: int, end: int, depth: int = 0) -> Iterator[TypeRef]:
        """The memref types and type aliases in `name<...>`, where other text may only look like one."""
        code = without_comments(self.text[start:end])
        position = code.index("<")
        while found := _INNER_TYPE.search(code, position):
            position, is_memref = found.end(), found[0].startswith("memref")
            try:
                position = skip_dialect_body(code, position - 1) if is_memref else position
                spelled = code[found.start() : position]  # a `//` that is left here runs past its end
                if (is_memref and without_comments(spelled) == spelled) or found[0] in self.module.aliases:
                    first, last = start + found.start(), start + position
                    yield TypeRef(self.at(first, last, depth), first, last)
            except _OverLimit:
                raise
            except SourceError:
                continue

    def _list(self, start: int, end: int, depth: int) -> tuple[Type, ...]:
        return tuple(self.at(*span, depth) for span in split_items(self.text, start, end))

    def _read(self, spelling: str, start: int, end: int, depth: int) -> Type:
        text = self.text
        if (
            self._elements
            and spelling[0] != "("
            and (spelling[0] != "!" or spelling not in self.module.aliases)
        ):
            type_ = self._elements.at(start, end, depth - 1)
            is_plain = isinstance(type_, Memref) and not type_.is_laid_out
            return replace(type_, is_tracked=True) if is_plain else type_
        if spelling[0] == "(":
            inputs_end = skip_group(text, start)
            inputs = self._list(start + 1, inputs_end - 1, depth)
            after = skip_space(text, skip_space(text, inputs_end) + 2)
            trim = text[after] == "("
            results = self._list(after + trim, end - trim, depth)
            return FunctionType(spelling, spelling, inputs + results, len(inputs))
        name, angle, _ = spelling.partition("<")
        if not angle:
            if name[0] != "!" or "." in name:
                return Type(spelling, _INTEGER_TYPE.sub(r"\1", spelling, 1) if "i0" in name[:3] else spelling)
            if name not in self.module.aliases:
                raise SourceError(start, f"undefined type alias {name}")
            alias = self.module.aliases[name]
            return replace(self.at(alias.value_start, alias.end, depth), text=spelling)
        inner, name = skip_space(text, start + len(name.strip())) + 1, name.strip()
        if name == "memref":
            return self._memref(spelling, inner, end - 1, depth)
        if name == "tuple":
            return TupleType(spelling, spelling, self._list(inner, end - 1, depth))
        if name == "vector":
            sizes, position = self._sizes(inner)
            if len(elements := self._list(position, end - 1, depth)) != 1:
                raise SourceError(start, "malformed vector type")
            shape = tuple(int(size) if size.isdigit() else None for size in sizes)
            return Vector(spelling, spelling, (), shape, tuple(sizes), element=elements[0])
        hidden = tuple(ref.type for ref in self.inside(start, end, depth) if ref.type.has_layout)
        if (
            name == "!async.value"
            and hidden
            and isinstance(held := self._list(inner, end - 1, depth)[0], Memref)
        ):
            return AsyncValue(spelling, spelling, (held,))
        verbose = _VERBOSE_DIALECT_TYPE.fullmatch(spelling)  # `!llvm<ptr>` is `!llvm.ptr`
        return Type(spelling, f"{verbose[1]}.{verbose[2]}" if verbose else spelling, hidden)

    def _sizes(self, position: int) -> tuple[list[str], int]:
        sizes = []
        while found := _SIZE.match(self.text, position):
            size = _LEADING_ZEROS.sub("", "".join(without_comments(found[1]).split()))
            if len(size) > 19 or (size.isdigit() and int(size) > limits.INDEX_MAX):
                raise SourceError(found.start(1), "the size does not fit in 63 bits")
            sizes.append(size)
            position = found.end()
        if len(sizes) > limits.RANK:
            raise SourceError(position, f"the type has more than {limits.RANK} axes")
        return sizes, position

    def _memref(self, spelling: str, start: int, end: int, depth: int) -> Memref:
        sizes, position = self._sizes(start)
        ranked = sizes != ["*"]
        items = split_items(self.text, position, end)
        if not items or (ranked and any(size[0] in "*[" for size in sizes)):
            raise SourceError(start, "malformed memref type")
        shape = tuple(None if size == "?" else int(size) for size in sizes) if ranked else ()
        element, rest = self.at(*items[0], depth), items[1:]
        space = ""
        number: int | None = 0
        if rest and not self._is_layout(*rest[-1]):
            space, meaning = self._spelled(*rest[-1]), self._spelled(*self.expand(*rest.pop()))
            number = _space_number(meaning)
        layout_text = self._spelled(rest[0][0], rest[-1][1]) if rest else ""
        layout = self._layout(rest, layout_text, shape) if rest else None
        if layout and not ranked:
            raise SourceError(start, "an unranked memref cannot have a layout")
        return Memref(spelling, spelling, (element,), shape, ranked, layout, layout_text, space, number)

    def _spelled(self, start: int, end: int) -> str:
        return on_one_line(self.text[start:end])

    def _is_layout(self, start: int, end: int) -> bool:
        return self.text.startswith(("affine_map", "strided", "strides"), self.expand(start, end)[0])

    def _layout(self, items: list[Span], spelling: str, shape: Shape) -> Layout | None:
        if old := _STRIDED_2020.fullmatch(spelling):
            return _strided(old[2], old[1], shape, items[0][0])
        if len(items) > 1 and not self._composes_layouts:
            items = items[-1:]
        where = items[0][0]
        definition = self._spelled(*self.expand(*items[0]))
        if len(items) > 1 or not definition.startswith(("affine_map", "strided")):
            return Foreign(spelling)
        if definition.startswith("strided"):
            if not (found := _STRIDED.fullmatch(definition)):
                raise SourceError(where, "malformed strided layout")
            return _strided(found[1], found[2] or "0", shape, where)
        try:
            mapping = self.map_at(*items[0])
        except grammar.IncomputableMap as problem:
            return Incomputable(f"its map {problem.deed}", problem.lack)
        if mapping.dims != len(shape):
            message = f"the layout map has {mapping.dims} dimensions, but the memref has rank {len(shape)}"
            raise SourceError(where, message)
        # MLIR may not see through `5 - (5 - d0)`, so only the plain spelling counts as no layout.
        computes = re.search(r"[-+*]|floordiv|ceildiv|\bmod\b", definition.rpartition("->")[2])
        return None if mapping.is_identity and not (computes or mapping.symbols) else mapping

    @cached_property
    def _composes_layouts(self) -> bool:
        """MLIR once composed the layouts of a type that lists several. Since LLVM 14 it keeps the last."""
        return any(traits.BEFORE_LLVM_15 in op.traits for op in self.module.ops)


def _space_number(attribute: str) -> int | None:
    """The bits of an integer, since `255 : i8` is `-1 : i8`."""
    if attribute in ("true", "false"):
        return int(attribute == "true")
    if not (found := _SPACE_NUMBER.fullmatch(attribute)):
        return None
    return int(found[1] + found[2], 16 if "x" in found[2] else 10) % (1 << int(found[3] or 64))


def too_deep(offset: int) -> SourceError:
    return _OverLimit(offset, f"types or aliases nest more than {limits.TYPE_DEPTH} deep, or in a cycle")


def _is_runaway(spelling: str) -> bool:
    """Each level of a type scans all that is inside it, so count the levels before reading them."""
    steps = (_NESTING.get(token, 0) for token in re.findall(rf"->|[<>()]|{STRING}", spelling))
    return any(depth > 16 * limits.TYPE_DEPTH for depth in accumulate(steps))


def _depth(type_: Type) -> int:
    return 1 + max(map(_depth, set(type_.parts)), default=0)


def _strided(strides: str, offset: str, shape: Shape, where: int) -> Strided:
    items = [item.strip() for item in (*(strides.split(",") if strides.strip() else ()), offset)]
    if any(item != "?" and read_integer(item) is None for item in items):
        raise SourceError(where, "malformed strided layout")
    if len(items) - 1 != len(shape):
        raise SourceError(
            where, f"the layout has {len(items) - 1} strides, but the memref has rank {len(shape)}"
        )
    return Strided(tuple(map(read_integer, items[:-1])), read_integer(items[-1]))
