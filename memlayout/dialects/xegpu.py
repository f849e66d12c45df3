"""The xegpu dialect. A descriptor clips each block at the edge of its buffer, so a base is no stand-in."""

from __future__ import annotations

from ..program.program import Reader
from .common import buffers

OPS: dict[str, Reader] = {
    "xegpu.create_nd_tdesc": buffers.whole(),
    "xegpu.create_tdesc": buffers.whole(),
    "xegpu.create_mem_desc": buffers.whole(),
    "xegpu.load": buffers.whole(),
    "xegpu.prefetch": buffers.whole(),
    "xegpu.store": buffers.whole("second"),
}
