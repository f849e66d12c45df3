"""The edits to linked files for all that can change in them, or for one part and all that must follow it."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence

from ..groups.nodes import Symbol
from ..groups.partition import Partition
from ..results import Buffer, Edit
from .run import Run

Selected = Mapping[str, Sequence[Edit]]


def everything(runs: Mapping[str, Run]) -> Selected:
    return {name: run.edits(None) for name, run in runs.items()}


def with_function(runs: Mapping[str, Run], name: str, function: int) -> Selected:
    """The functions and globals that symbols connect to it, in any of the files."""
    if any(run.changes_as_one for run in runs.values()):
        return everything(runs)
    explanation = runs[name].listing.explanation
    path_of = explanation.narrator.path

    def set_of(symbol: Symbol) -> Hashable:
        return runs[path_of(symbol.unit)].set_of(symbol)

    links = (
        same for same in explanation.verdicts.linked.resolution.links if path_of(same[0].symbol.unit) in runs
    )
    sets = Partition((set_of(same[0].symbol), set_of(one.symbol)) for same in links for one in same)
    chosen = sets[set_of(runs[name].listing.symbols[function])]
    return {path: run.edits_in(lambda one: sets[one] == chosen) for path, run in runs.items()}


def with_buffer(runs: Mapping[str, Run], name: str, buffer: Buffer) -> Selected:
    """The values that share its type, in any of the files."""
    verdicts = runs[name].verdicts_with_only(buffer)
    return {path: run.edits_under(verdicts) for path, run in runs.items()}
