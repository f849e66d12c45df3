"""Decomposition in several files: a declaration and its definition split the same tuples."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from ..analysis.symbols import resolve
from ..groups.nodes import Symbol
from ..groups.partition import Partition
from ..groups.summary import Export


class Kept(NamedTuple):
    """What the other files want of the signatures in this one."""

    positions: Mapping[
        tuple[str, int], str
    ]  # by a function's name and a place in its signature: why it stays
    declared_elsewhere: Set[str]


NOTHING_KEPT = Kept({}, frozenset())


class Interface(NamedTuple):
    """For each function that other files may name, which positions of its signature change together."""

    exports: Sequence[Export]
    sets: Mapping[Symbol, Sequence[int | None]]
    pinned: Mapping[int, str]
    keeps_public: bool = False


def settle(interfaces: Mapping[str, Interface]) -> dict[str, Kept]:
    """For each file, what must stay whole because it does in another."""
    resolution = resolve(export for interface in interfaces.values() for export in interface.exports)
    paths = {export.symbol: path for path, interface in interfaces.items() for export in interface.exports}

    def sets_of(symbol: Symbol) -> list[tuple[str, int | None]]:
        return [(paths[symbol], number) for number in interfaces[paths[symbol]].sets.get(symbol, ())]

    sets = Partition(
        pair
        for same in resolution.links
        for other in same[1:]
        for pair in zip(sets_of(same[0].symbol), sets_of(other.symbol), strict=True)
        if pair[0][1] is not None
    )
    pinned = {
        sets[path, number]: f"{why} in {path}"
        for path, one in interfaces.items()
        for number, why in one.pinned.items()
    }
    for export, unknown in resolution.doubts:
        pinned |= {sets[one]: f"its form in {paths[unknown.symbol]}" for one in sets_of(export.symbol)}
    declared = frozenset(same[0].symbol.name for same in resolution.links)
    for path, interface in interfaces.items():
        for export in interface.exports if interface.keeps_public else ():
            if export.linkage == "public" and export.symbol.name not in declared:
                pinned |= {
                    sets[one]: f"--keep-public in {path}"
                    for one in sets_of(export.symbol)
                    if one[1] is not None
                }
    positions: dict[str, dict[tuple[str, int], str]] = defaultdict(dict)
    for symbol, path in paths.items():
        found = enumerate(pinned.get(sets[one]) for one in sets_of(symbol))
        positions[path] |= {(symbol.name, position): why for position, why in found if why}
    return {path: Kept(positions[path], declared) for path in interfaces}
