"""The index dialect's arithmetic, which reads like arith's."""

from __future__ import annotations

from ..program.program import Reader
from . import arith

_LIKE = {"constant": "constant", "add": "addi", "sub": "subi", "mul": "muli"}

OPS: dict[str, Reader] = {f"index.{name}": arith.OPS[f"arith.{like}"] for name, like in _LIKE.items()}
