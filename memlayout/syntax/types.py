"""MLIR types, as far as layouts and decomposition need to see into them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..layout.affine import AffineMap, number
from ..layout.shape import (
    Form,
    Layout,
    NoForm,
    Shape,
    Strided,
    identity_form,
    row_major_strides,
    symbolic_strides,
)
from .patterns import deferred

COMPLEX = deferred(r"complex\s*<\s*(\w+)\s*>")


@dataclass(eq=False)
class Type:
    """Any type. One that is not understood has as `parts` the laid-out types inside it."""

    text: str  # as written, which may be an alias
    spelling: str  # with the outermost alias expanded
    parts: tuple[Type, ...] = ()
    is_laid_out: bool = field(init=False, default=False)
    is_tracked: bool = field(default=False, kw_only=True)  # a plain memref, under options that may change it
    has_layout: bool = field(init=False)  # it or a part is laid out, or is tracked as if it were
    size: int = field(init=False)
    key: object = field(init=False)  # equal for types that MLIR holds equal, and for a few that it does not

    def __post_init__(self) -> None:
        self.has_layout = self.is_laid_out or self.is_tracked or any(part.has_layout for part in self.parts)
        self.size = 1 + sum(part.size for part in self.parts)
        self.key = self._key()

    def _key(self) -> object:
        name = re.match(r"[!\w.]*", self.spelling)
        return name and name[0], tuple(part.key for part in self.parts)

    def with_parts(self, parts: Sequence[Sequence[str]]) -> str:
        """The spelling of this type once each part has become a list of types."""
        return self.text


@dataclass(eq=False)
class Memref(Type):
    shape: Shape = ()
    ranked: bool = True
    layout: Layout | None = None  # None for the plainly spelled identity map too
    layout_text: str = ""
    space: str = ""
    space_number: int | None = 0  # None for a space that is an attribute of some dialect

    @property
    def element(self) -> Type:
        return self.parts[0]

    def __post_init__(self) -> None:
        self.is_laid_out = self.layout is not None
        super().__post_init__()

    def _key(self) -> object:
        is_identity = isinstance(self.layout, AffineMap) and self.layout.is_identity
        layout = None if is_identity else self.layout  # MLIR sees through some other spellings of it
        return self.shape, self.ranked, layout, self.element.key, self.space_number

    @cached_property
    def form(self) -> Form | NoForm | None:
        return None if self.layout is None else identity_form(self.shape, self.layout)

    @cached_property
    def strides(self) -> Strided | None:
        """What its type says of its offset and strides, if it has any."""
        if not self.ranked:
            return None
        if self.layout is None or (isinstance(self.layout, AffineMap) and self.layout.is_identity):
            return Strided(row_major_strides(self.shape), 0)
        found = symbolic_strides(self.layout, len(self.shape))
        offset, *strides = (item.constant if item.is_constant else None for item in found or [number(0)])
        return Strided(tuple(strides), offset) if found else None

    @property
    def is_strided(self) -> bool:
        """Whether it can be a view, or have one. A buffer of buffers with layouts cannot."""
        return self.strides is not None and not self.element.has_layout

    @cached_property
    def identity_spelling(self) -> str | None:
        """The type that normalizing gives, if its element stays as it is."""
        return self.spell(self.form.physical, "") if isinstance(self.form, Form) else None

    def spell(self, shape: Shape, layout: str, element: str | None = None) -> str:
        sizes = spell_shape(shape) if self.ranked else "*x"
        pieces = (sizes + (element or self.element.text), layout, self.space)
        return f"memref<{', '.join(filter(None, pieces))}>"

    def plain(self, shape: Shape) -> Memref:
        """A ranked type with these elements in this memory space, and no layout."""
        if shape not in self._plain_types:
            text = f"memref<{', '.join(filter(None, (spell_shape(shape) + self.element.text, self.space)))}>"
            self._plain_types[shape] = replace(
                self, text=text, spelling=text, shape=shape, ranked=True, layout=None, layout_text=""
            )
        return self._plain_types[shape]

    @cached_property
    def _plain_types(self) -> dict[Shape, Memref]:
        return {}

    def reshaped(self, shape: Shape, layout: Strided | None = None) -> Memref:
        """This type with another shape and, if one is given, another layout."""
        layout_text = str(layout) if layout else self.layout_text
        text = self.spell(shape, layout_text)
        return replace(
            self, text=text, spelling=text, shape=shape, layout=layout or self.layout, layout_text=layout_text
        )

    def with_parts(self, parts: Sequence[Sequence[str]]) -> str:
        return self.spell(self.shape, self.layout_text, parts[0][0])


@dataclass(eq=False)
class FunctionType(Type):
    input_count: int = 0

    def _key(self) -> object:
        return self.input_count, tuple(part.key for part in self.parts)

    def with_parts(self, parts: Sequence[Sequence[str]]) -> str:
        inputs = [text for part in parts[: self.input_count] for text in part]
        return spell_function(inputs, [text for part in parts[self.input_count :] for text in part])


@dataclass(eq=False)
class TupleType(Type):
    def with_parts(self, parts: Sequence[Sequence[str]]) -> str:
        return f"tuple<{', '.join(text for part in parts for text in part)}>"


@dataclass(eq=False)
class AsyncValue(Type):
    """One that holds a layout."""

    def with_parts(self, parts: Sequence[Sequence[str]]) -> str:
        return f"!async.value<{parts[0][0]}>"


@dataclass(eq=False)
class Vector(Type):
    shape: Shape = ()  # None is a scalable size
    sizes: tuple[str, ...] = ()  # "4" or "[4]"
    element: Type = field(kw_only=True)

    def _key(self) -> object:
        return self.sizes, self.element.key


def spell_shape(shape: Shape) -> str:
    return "".join("?x" if size is None else f"{size}x" for size in shape)


def spell_function(inputs: Sequence[str], results: Sequence[str]) -> str:
    bare = len(results) == 1 and not results[0].startswith("(")
    return f"({', '.join(inputs)}) -> " + (results[0] if bare else f"({', '.join(results)})")


def byte_width(element: Type) -> int | None:
    """The bytes that one element takes, for the builtin types whose size is certain."""
    spelling = element.spelling
    if spelling == "index":
        return 8
    if found := re.fullmatch(r"(?:[su]?i|b?f)([0-9]{1,4})(?:E\w+)?", spelling):
        return -(-int(found[1]) // 8)
    if inner := COMPLEX.fullmatch(spelling):
        return (width := byte_width(Type(inner[1], inner[1]))) and 2 * width
    return None


def padding_bytes(form: Form, element: Type) -> int | None:
    """What the new shape adds, if the sizes and the element's width are known."""
    width = byte_width(element)
    return None if width is None or form.padding is None else width * form.padding
