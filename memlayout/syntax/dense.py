"""Dense literals: split one into its elements, and write elements back as one."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .lexical import without_comments
from .types import Type, byte_width

_DENSE = re.compile(r"dense\s*<")
_ELEMENT = re.compile(r"\([^()]*+\)|[^\s,\[\]]++")
_HEX = re.compile(r'"0x[0-9a-fA-F]*+"')


@dataclass(frozen=True)
class Literal:
    """`elements` are spellings, or for a hex literal strings of digits. A splat has one, for all."""

    elements: Sequence[str]
    zero: str
    is_hex: bool
    is_splat: bool

    def placed(self, addresses: Iterable[int], size: int) -> list[str]:
        """`size` elements, with this literal's at `addresses` and zero elsewhere."""
        placed = [self.zero] * size
        elements, is_splat = self.elements, self.is_splat
        for position, address in enumerate(addresses):
            placed[address] = elements[0 if is_splat else position]
        return placed

    def spell(self, elements: list[str], shape: Sequence[int]) -> str:
        if not elements:
            return "dense<>"
        if self.is_hex:
            return f'dense<"0x{"".join(elements)}">'
        for size in reversed(shape):
            elements = [f"[{', '.join(elements[at : at + size])}]" for at in range(0, len(elements), size)]
        return f"dense<{elements[0]}>"

    @property
    def is_all_zero(self) -> bool:
        return self.is_splat and bool(re.fullmatch(r"false|0+(\.0*)?([eE][-+]?0+)?", self.elements[0]))


def read_literal(text: str, element: Type, count: int) -> Literal | None:
    """The literal for `count` elements, or None if it is in a form whose elements cannot be told apart."""
    opened = _DENSE.match(text := without_comments(text))
    zero = _zero(element.spelling)
    if not opened or zero is None:
        return None
    body = text[opened.end() : -1].strip()
    if not _HEX.fullmatch(body):
        elements = _ELEMENT.findall(re.sub(r"-\s+", "-", body))
        is_splat = len(elements) == 1 and body[0] != "["
        complete = '"' not in body and (is_splat or len(elements) == count)
        return Literal(elements, zero, False, is_splat) if complete else None
    digits = body[3:-1]
    if zero == "false":
        return _bits(digits, count)
    inner = re.fullmatch(r"complex\s*<\s*(\w+)\s*>", element.spelling)
    width = 2 * (2 * (byte_width(Type(inner[1], inner[1])) or 0) if inner else byte_width(element) or 0)
    if not width or len(digits) not in (width, width * count):
        return None
    shared: dict[str, str] = {}  # weights repeat, and one string per element would not fit in memory
    pieces = (digits[at : at + width] for at in range(0, len(digits), width))
    return Literal(
        [shared.setdefault(piece, piece) for piece in pieces], "0" * width, True, len(digits) == width
    )


def _bits(digits: str, count: int) -> Literal | None:
    """Hex `i1`, eight to a byte, lowest bit first. It is written back as a list, which every LLVM reads."""
    if digits.upper() in ("00", "FF"):
        return Literal(["false" if digits == "00" else "true"], "false", False, True)
    if len(digits) != 2 * -(-count // 8):
        return None
    data = bytes.fromhex(digits)
    return Literal(
        ["true" if data[at // 8] >> at % 8 & 1 else "false" for at in range(count)], "false", False, False
    )


def _zero(element: str) -> str | None:
    if inner := re.fullmatch(r"complex\s*<\s*(\w+)\s*>", element):
        part = _zero(inner[1])
        return part and f"({part}, {part})"
    if re.fullmatch(r"[su]?i1", element):
        return "false"
    if re.fullmatch(r"[su]?i[0-9]+|index", element):
        return "0"
    return "0.0" if re.fullmatch(r"[bt]?f[0-9]+\w*", element) else None
