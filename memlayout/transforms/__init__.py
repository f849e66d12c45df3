"""Rewrites that run before normalization, because each exposes layouts that it can then remove."""

from __future__ import annotations

from typing import NamedTuple

from ..syntax.ir import Op
from ..syntax.splices import Splice


class Remark(NamedTuple):
    """What a rewrite did at an op, or why it did not."""

    code: str
    op: Op
    detail: str


class Outcome(NamedTuple):
    splices: list[Splice]
    remarks: list[Remark]
