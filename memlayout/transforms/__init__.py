"""Rewrites that run before normalization, because each exposes layouts that it can then remove."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..groups.nodes import Remark
from ..program.program import Program
from ..questions import Asking
from ..syntax.splices import Splice, Trace


class Outcome(NamedTuple):
    splices: Sequence[Splice]
    remarks: Sequence[Remark]
    trace: Trace | None = None  # where the splices alone do not say which text is which


Pass = Callable[[Program], Outcome | Asking[Outcome]]
