"""Dense literals: tell a literal's elements apart. Hex digits are never copied out of the text whole."""

from __future__ import annotations

import re
from binascii import a2b_hex
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

from .lexical import SPACE, Span, skip_space, skip_string, without_comments
from .patterns import deferred
from .types import COMPLEX, Type, byte_width

_DENSE = deferred(rf"dense{SPACE}<{SPACE}")
_ELEMENT = re.compile(r"\([^()]*+\)|[^\s,\[\]]++")
_ZERO = re.compile(r"false|0+(\.0*)?([eE][-+]?0+)?")
_DIGITS_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class Listed:
    """Elements as they are spelled. A splat has one, for all."""

    elements: Sequence[str]
    zero: str
    is_splat: bool

    @property
    def is_zero_splat(self) -> bool:
        return self.is_splat and bool(_ZERO.fullmatch(self.elements[0]))

    def length(self, old: Sequence[int], new: Sequence[int]) -> int:
        """About how many characters it has once it has moved from one shape to another."""
        own = sum(map(len, self.elements)) * (prod(old) if self.is_splat else 1)
        brackets = 0 if 0 in new else 2 * sum(prod(new[:axis]) for axis in range(len(new)))
        return own + max(0, prod(new) - prod(old)) * len(self.zero) + 2 * prod(new) + brackets


@dataclass(frozen=True)
class Hex:
    """Elements of `width` hex digits each, at `start:end` of the module's text."""

    text: str
    start: int
    end: int
    width: int
    is_splat: bool

    @property
    def is_zero_splat(self) -> bool:
        return self.is_splat and not self.text[self.start : self.end].strip("0")

    @property
    def has_only_digits(self) -> bool:
        try:
            for at in range(self.start, self.end, _DIGITS_AT_ONCE):
                a2b_hex(self.text[at : min(at + _DIGITS_AT_ONCE, self.end)])
        except ValueError:
            return False
        return True

    def length(self, old: Sequence[int], new: Sequence[int]) -> int:
        return prod(new) * self.width


def spell_list(items: Sequence[str], shape: Sequence[int]) -> str:
    for size in reversed(shape) if items else ():
        items = [f"[{', '.join(items[at : at + size])}]" for at in range(0, len(items), size)]
    return f"dense<{''.join(items)}>"


def hex_digits(text: str, start: int, end: int) -> Span | None:
    """Where the digits are, if `start:end` is `dense<"0x...">`."""
    opened = _DENSE.match(text, start, end)
    if not (opened and text.startswith('"0x', opened.end())):
        return None
    after = skip_string(text, opened.end())
    return (opened.end() + len('"0x'), after - 1) if skip_space(text, after) == end - 1 else None


def read_literal(text: str, span: Span, element: Type, shape: Sequence[int]) -> Listed | Hex | None:
    """The literal for `shape`, or None if it is in a form whose elements cannot be told apart."""
    opened, zero = _DENSE.match(text, *span), _zero(element.spelling)
    if not opened or zero is None:
        return None
    if digits := hex_digits(text, *span):
        return _read_hex(text, *digits, element, prod(shape))
    body = re.sub(r"-\s+", "-", without_comments(text[opened.end() : span[1] - 1]).strip())
    elements = _ELEMENT.findall(body)
    is_splat = len(elements) == 1 and body[0] != "["
    complete = '"' not in body and (is_splat or (len(elements) == prod(shape) and _is_nested_as(body, shape)))
    return Listed(elements, zero, is_splat) if complete else None


def of_resource(data: Hex, element: Type) -> Listed | Hex | None:
    """What can stand in `dense<...>` for a resource's elements. An `i1` of a resource takes a byte."""
    zero = _zero(element.spelling) or ""
    if "false" not in zero:
        return data
    truth = {"00": "false", "01": "true"}
    items = [truth.get(data.text[at : at + data.width], "") for at in range(data.start, data.end, data.width)]
    return Listed(items, zero, False) if all(items) else None


def _read_hex(text: str, start: int, end: int, element: Type, count: int) -> Listed | Hex | None:
    width, zero = 2 * (byte_width(element) or 0), _zero(element.spelling) or ""
    literal = Hex(text, start, end, width, end - start == width)
    if not (width and literal.has_only_digits):
        return None
    if zero == "false":
        return _bits(a2b_hex(text[start:end]), count)
    if "false" in zero:  # releases disagree on `complex<i1>`, and some misread what they print
        return None
    return literal if end - start in (width, width * count) else None


def _is_nested_as(listed: str, shape: Sequence[int]) -> bool:
    if 0 in shape:
        return True
    punctuation = ""
    for size in reversed(shape):
        punctuation = f"[{','.join([punctuation] * size)}]"
    return "".join(_ELEMENT.sub("", listed).split()) == punctuation


def _bits(data: bytes, count: int) -> Listed | None:
    """Hex `i1`. It is written back as a list, which every LLVM reads.

    Up to LLVM 22 a byte holds eight elements, lowest bit first. Later it holds one, and a lone byte is a
    splat. The length tells which is meant, except for one byte and up to eight elements.
    """
    readings = []
    if data in (b"\x00", b"\xff"):
        readings.append([data != b"\x00"])
    elif len(data) == -(-count // 8):
        readings.append([bool(data[at // 8] >> at % 8 & 1) for at in range(count)])
    if len(data) in (1, count):
        readings.append([byte != 0 for byte in data])
    if not readings or set(readings[0]) != set(readings[-1]):
        return None
    return Listed(["true" if bit else "false" for bit in readings[-1]], "false", len(readings[-1]) == 1)


def _zero(element: str) -> str | None:
    if inner := COMPLEX.fullmatch(element):
        part = _zero(inner[1])
        return part and f"({part}, {part})"
    if re.fullmatch(r"[su]?i1", element):
        return "false"
    if re.fullmatch(r"[su]?i[0-9]+|index", element):
        return "0"
    return "0.0" if re.fullmatch(r"[bt]?f[0-9]+\w*", element) else None
