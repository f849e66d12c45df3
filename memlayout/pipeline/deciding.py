"""The verdicts on one file's fragments. Runs of them that share no symbol are decided apart, and kept."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from dataclasses import fields, replace
from itertools import chain, groupby
from typing import Any

from ..analysis.linking import Linked
from ..analysis.verdicts import Verdicts
from ..callgraph import Hop, other_end
from ..groups.nodes import Symbol
from ..groups.partition import Partition
from .reader import Reading
from .run import verdicts_on


class Decider:
    def __init__(self) -> None:
        self._known: dict[tuple[object, ...], Verdicts] = {}

    def verdicts(self, reading: Reading) -> Verdicts:
        """What `verdicts_on` gives. No other file links with these."""
        if not all(digest.summary and digest.module for digest in reading.digests):
            return verdicts_on(reading.digests)
        pairs = zip(reading.placed, reading.digests, strict=True)
        each = (
            [digest for _, digest in run]
            for _, run in groupby(pairs, lambda one: (one[0].module, one[0].run))
        )
        runs = {tuple(digest.summary for digest in run): run for run in each}
        self._known = {key: self._known.get(key) or verdicts_on(run) for key, run in runs.items()}
        parts = list(self._known.values())
        if len(parts) == 1:
            return parts[0]
        whole: Verdicts = _joined(parts)
        outside = [part.groups_in[None] for part in parts if None in part.groups_in]
        groups_in = {**whole.groups_in, None: _joined(outside)} if outside else whole.groups_in
        return replace(whole, groups_in=groups_in, hops=_hops(parts))


def _joined(parts: Sequence[Any]) -> Any:
    """One of their type that holds all that they do, in their order."""
    first = parts[0]
    if isinstance(first, Verdicts | Linked):
        return type(first)(*(_joined([getattr(part, one.name) for part in parts]) for one in fields(first)))
    if hasattr(first, "_fields"):
        return type(first)(*map(_joined, zip(*parts, strict=True)))
    if isinstance(first, Partition):
        return Partition.joined(parts)
    if isinstance(first, Mapping):
        found: dict[object, object] = {}
        for part in parts:
            found.update(part)
        return found
    return frozenset().union(*parts) if isinstance(first, Set) else list(chain.from_iterable(parts))


def _hops(parts: Sequence[Verdicts]) -> dict[Symbol, Hop]:
    """Nearest first, and with a number of its own for each part of the call graph."""
    hops, distances, numbers = dict[Symbol, Hop](), dict[Symbol, int](), dict[tuple[int, int], int]()
    for at, part in enumerate(parts):
        for function, hop in part.hops.items():
            hops[function] = hop._replace(component=numbers.setdefault((at, hop.component), len(numbers)))
            distances[function] = 1 + distances[other_end(hop.call, function)] if hop.call else 0
    return {function: hops[function] for function in sorted(hops, key=distances.__getitem__)}
