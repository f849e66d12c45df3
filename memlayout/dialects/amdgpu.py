"""The amdgpu dialect."""

from __future__ import annotations

from ..program.program import Reader
from .common import buffers

_ADDRESSED = "gather_to_lds transpose_load make_dma_base make_gather_dma_base"
# The hardware checks these against the size of the buffer, which a view's base does not have.
_RAW = "load store atomic_cmpswap atomic_fadd atomic_fmax atomic_smax atomic_umin"

OPS: dict[str, Reader] = {
    **{f"amdgpu.{name}": buffers.block("address") for name in _ADDRESSED.split()},
    **{f"amdgpu.raw_buffer_{name}": buffers.whole("subscripted") for name in _RAW.split()},
    "amdgpu.fat_raw_buffer_cast": buffers.whole(gives=True),
}
