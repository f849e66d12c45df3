"""The mpi dialect. A call that does not block keeps a pointer to its buffer."""

from __future__ import annotations

from ..program.program import Reader
from .common import buffers

OPS: dict[str, Reader] = {
    "mpi.send": buffers.dense(writes=[]),
    "mpi.recv": buffers.dense(writes=[0]),
    "mpi.allreduce": buffers.dense(writes=[1]),
    "mpi.isend": buffers.whole(),
    "mpi.irecv": buffers.whole(),
}
