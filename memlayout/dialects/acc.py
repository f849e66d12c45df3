"""The OpenACC dialect."""

from __future__ import annotations

from ..program.program import Reader
from .common import clauses

_CONSTRUCTS = """parallel serial kernels kernel_environment loop data enter_data exit_data host_data update
    declare declare_enter declare_exit private.recipe firstprivate.recipe reduction.recipe"""
_ONLY_NAME_A_BUFFER = "private firstprivate reduction getdeviceptr deviceptr use_device cache delete"
_MAP_A_BUFFER = """copyin copyout create present nocreate attach detach update_device update_host
    firstprivate_map declare_device_resident declare_link"""

OPS: dict[str, Reader] = {
    **{f"acc.{name}": clauses.sharing() for name in f"{_CONSTRUCTS} {_ONLY_NAME_A_BUFFER}".split()},
    **{f"acc.{name}": clauses.sharing(moves_memory=True) for name in _MAP_A_BUFFER.split()},
    "acc.yield": clauses.yields,
}
