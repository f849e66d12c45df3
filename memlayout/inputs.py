"""What the library takes as MLIR: text, or a module or an operation of any Python bindings."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, Protocol

from .config import Config


class _Bound(Protocol):
    """Each project ships MLIR's bindings under a package name of its own, so no class can be named."""

    @property
    def operation(self) -> Any: ...


Input = str | _Bound


def text_of(given: Input) -> str:
    if isinstance(given, str):
        return given
    print_ = getattr(getattr(given, "operation", None), "get_asm", None)
    if callable(print_) and isinstance(text := print_(enable_debug_info=True), str):
        return text
    advice = ""
    if isinstance(given, bytes | bytearray):
        advice = "; decode text, or parse bytecode with MLIR's bindings"
    elif isinstance(given, os.PathLike):
        advice = "; read the file first"
    raise TypeError(
        "expected MLIR as a str, or a Module or an Operation of MLIR's Python bindings, "
        f"not {type(given).__name__}{advice}"
    )


def texts_of(given: Mapping[str, Input]) -> dict[str, str]:
    if not isinstance(given, Mapping):
        raise TypeError(f"expected a mapping from names to MLIR, not {type(given).__name__}")
    return {name_of(name): text_of(text) for name, text in given.items()}


def name_of(given: str) -> str:
    if not isinstance(given, str):
        raise TypeError(f"expected a str as the name of a text, not {type(given).__name__}")
    return given


def config_of(given: Config | None) -> Config:
    if not isinstance(given, Config | None):
        raise TypeError(f"expected a memlayout.Config or None, not {type(given).__name__}")
    return given or Config()
