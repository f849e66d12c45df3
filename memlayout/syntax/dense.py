"""Dense literals: tell a literal's elements apart, and write them back in another order."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import prod

from .lexical import without_comments
from .types import COMPLEX, Type, byte_width

_DENSE = re.compile(r"dense\s*<")
_ELEMENT = re.compile(r"\([^()]*+\)|[^\s,\[\]]++")
_HEX = re.compile(r'"0x([0-9a-fA-F]*+)"')
_ZERO = re.compile(r"false|0+(\.0*)?([eE][-+]?0+)?")


@dataclass(frozen=True)
class Listed:
    """Elements as they are spelled. A splat has one, for all."""

    elements: Sequence[str]
    zero: str
    is_splat: bool

    def __getitem__(self, position: int) -> str:
        return self.elements[0 if self.is_splat else position]

    @property
    def is_zero_splat(self) -> bool:
        return self.is_splat and bool(_ZERO.fullmatch(self[0]))

    def growth(self, old: Sequence[int], new: Sequence[int]) -> int:
        """About how many characters it gains from one shape to another."""
        padding = max(0, prod(new) - prod(old)) * (len(self.zero) + 2)
        if self.is_splat:
            return padding + prod(old) * (len(self[0]) + 2) + _brackets(new)
        return padding + max(0, _brackets(new) - _brackets(old))

    def moved(self, addresses: Iterable[int], shape: Sequence[int]) -> str:
        """A literal of `shape` with these elements at `addresses`, and zero elsewhere."""
        items = [self.zero] * prod(shape)
        for position, address in enumerate(addresses):
            items[address] = self[position]
        for size in reversed(shape) if items else ():
            items = [f"[{', '.join(items[at : at + size])}]" for at in range(0, len(items), size)]
        return f"dense<{''.join(items)}>"


@dataclass(frozen=True)
class Hex:
    """Elements of `width` bytes each."""

    data: bytes
    width: int

    def __getitem__(self, position: int) -> bytes:
        start = position * self.width % len(self.data)
        return self.data[start : start + self.width]

    @property
    def is_splat(self) -> bool:
        return len(self.data) == self.width

    @property
    def is_zero_splat(self) -> bool:
        return self.is_splat and not any(self.data)

    def growth(self, old: Sequence[int], new: Sequence[int]) -> int:
        return 2 * max(0, prod(new) * self.width - len(self.data))

    def moved(self, addresses: Iterable[int], shape: Sequence[int]) -> str:
        data, width = bytearray(prod(shape) * self.width), self.width
        for position, address in enumerate(addresses):
            data[address * width : (address + 1) * width] = self[position]
        return f'dense<"0x{data.hex().upper()}">' if data else "dense<>"


def _brackets(shape: Sequence[int]) -> int:
    return 0 if 0 in shape else 2 * sum(prod(shape[:axis]) for axis in range(len(shape)))


def read_literal(text: str, element: Type, shape: Sequence[int]) -> Listed | Hex | None:
    """The literal for `shape`, or None if it is in a form whose elements cannot be told apart."""
    count = prod(shape)
    opened = _DENSE.match(text := without_comments(text))
    zero = _zero(element.spelling)
    if not opened or zero is None:
        return None
    body = text[opened.end() : -1].strip()
    if not (digits := _HEX.fullmatch(body)):
        elements = _ELEMENT.findall(body := re.sub(r"-\s+", "-", body))
        is_splat = len(elements) == 1 and body[0] != "["
        complete = '"' not in body and (is_splat or (len(elements) == count and _is_nested_as(body, shape)))
        return Listed(elements, zero, is_splat) if complete else None
    if len(digits[1]) % 2:
        return None
    data = bytes.fromhex(digits[1])
    if zero == "false":
        return _bits(data, count)
    if "false" in zero:  # releases disagree on `complex<i1>`, and some misread what they print
        return None
    width = byte_width(element)
    return Hex(data, width) if width and len(data) in (width, width * count) else None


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
