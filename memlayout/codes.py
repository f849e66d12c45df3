"""The catalogue of diagnostic codes, read from `codes.toml`. A code is never reused."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal


@dataclass(frozen=True)
class Code:
    code: str
    title: str
    meaning: str
    example: str
    remedies: Sequence[str]
    message: str = "{detail}"
    help: str = ""
    upstream_help: str = ""  # for an op of MLIR's own, which the user should not declare
    fix: Sequence[str] = ()
    by_clause: Mapping[str, Mapping[str, Any]] = field(
        default_factory=dict
    )  # other advice, for these clauses
    flags: str = ""  # that the example needs
    cause: Literal["site", "op", "type", "all"] = (
        "site"  # what several places share when they are one finding
    )

    def told_by(self, clause: str) -> Code:
        return replace(self, **self.by_clause[clause]) if clause in self.by_clause else self


@cache
def catalogue() -> Mapping[str, Code]:
    import tomllib

    table = tomllib.loads(Path(__file__).with_name("codes.toml").read_text(encoding="utf-8"))
    return {code: Code(code, **entry) for code, entry in table.items()}
