"""The x86vector dialect."""

from __future__ import annotations

from ..program.program import Reader
from .common import buffers

OPS: dict[str, Reader] = {
    "x86vector.avx.bcst_to_f32.packed": buffers.whole(),
    "x86vector.avx.cvt.packed.even.indexed_to_f32": buffers.whole(),
    "x86vector.avx.cvt.packed.odd.indexed_to_f32": buffers.whole(),
}
