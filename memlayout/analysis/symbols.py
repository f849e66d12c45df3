"""Which functions and globals of several files are one and the same."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from ..groups.summary import Export


class Clash(NamedTuple):
    """Two symbols of one name that do not link."""

    first: Export
    second: Export
    why: str


class Resolution(NamedTuple):
    links: Sequence[Sequence[Export]]  # each is one symbol, with its definition first if it has one
    doubts: Sequence[tuple[Export, Export]]  # a symbol, and one of its name whose type is not known
    clashes: Sequence[Clash]


def resolve(exports: Iterable[Export]) -> Resolution:
    by_name: dict[str, list[Export]] = defaultdict(list)
    for export in exports:
        if export.linkage != "private":
            by_name[export.symbol.name].append(export)
    links, doubts, clashes = [], list[tuple[Export, Export]](), list[Clash]()
    for named in (named for named in by_name.values() if len(named) > 1):
        known = sorted(
            (one for one in named if one.linkage != "unknown"), key=lambda one: one.linkage != "public"
        )
        if unknown := next((one for one in named if one.linkage == "unknown"), None):
            doubts += ((one, unknown) for one in named if one.linkage != "unknown" or one.buffers)
        if len(definitions := [one for one in known if one.linkage == "public"]) > 1:
            clashes += (Clash(definitions[0], other, "is defined twice") for other in definitions[1:])
            continue
        by_type: dict[Hashable, list[Export]] = defaultdict(list)
        for export in known:
            by_type[export.meaning].append(export)
        clashes += (Clash(known[0], same[0], "has two types") for same in list(by_type.values())[1:])
        links += [same for same in by_type.values() if len(same) > 1]
    return Resolution(links, doubts, clashes)
