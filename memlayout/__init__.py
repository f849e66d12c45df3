"""Normalize MLIR memref layouts: right or untouched, and never silent.

`__all__` is the public API. Its names load on first use, which keeps `memlayout --help` quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .version import VERSION as __version__

if TYPE_CHECKING:
    from .api import analyze, analyze_files, decompose_types, fold_shapes, normalize, normalize_files
    from .config import Config
    from .editing.operands import Operand
    from .errors import InputError
    from .pipeline.document import Document, Workspace
    from .results import (
        Analysis,
        Buffer,
        Diagnostic,
        Edit,
        Function,
        Position,
        Proof,
        Range,
        Reason,
        Rewrite,
        Site,
    )
    from .transforms.type_rules import TypeRule, tuple_rule

__all__ = [
    "Analysis",
    "Buffer",
    "Config",
    "Diagnostic",
    "Document",
    "Edit",
    "Function",
    "InputError",
    "Operand",
    "Position",
    "Proof",
    "Range",
    "Reason",
    "Rewrite",
    "Site",
    "TypeRule",
    "Workspace",
    "__version__",
    "analyze",
    "analyze_files",
    "decompose_types",
    "fold_shapes",
    "normalize",
    "normalize_files",
    "tuple_rule",
]

_HOMES = ("errors", "config", "results", "transforms.type_rules", "api", "pipeline.document")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module in _HOMES if name in __all__ else ():
            if found := getattr(import_module(f".{module}", __name__), name, None):
                return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
