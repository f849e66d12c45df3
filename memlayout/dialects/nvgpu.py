"""The nvgpu dialect."""

from __future__ import annotations

import re

from ..program.program import Reader
from ..roles.blocks import Block
from ..roles.memory import memref_of
from .common import buffers

_WIDTH = re.compile(r"(?:[su]?i|b?f)([1-9][0-9]{0,3})")
_ROW_BITS = 128  # each thread gives `ldmatrix` the address of one such row
_COUNT = re.compile(r"\]\s*,\s*([0-9]{1,9})\b")


def _row(role: Block) -> int | None:
    found = _WIDTH.match(memref_of(role.subscripts[0].buffer.ref).element.spelling)
    return -(-_ROW_BITS // int(found[1])) if found else None


def _copied(role: Block) -> int | None:
    if role.generic:
        return role.attributes.integer("dstElements")
    found = _COUNT.match(role.attributes.text, role.subscripts[-1].span[1])
    return int(found[1]) if found else None


OPS: dict[str, Reader] = {
    "nvgpu.ldmatrix": buffers.block("address", _row),
    "nvgpu.device_async_copy": buffers.block("address", _copied),
    "nvgpu.warpgroup.mma.store": buffers.whole("last"),
}
