"""Which functions and globals of several files are one and the same."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from ..groups.nodes import Unit
from ..groups.partition import Partition
from ..groups.summary import Export


class Clash(NamedTuple):
    """Two symbols of one name that do not link."""

    first: Export
    second: Export
    why: str


class Resolution(NamedTuple):
    links: Sequence[Sequence[Export]]  # each is one symbol, with its definition first if it has one
    unlinked: Sequence[tuple[Export, Export]]  # a symbol, and one of its name that a linker may join it to
    clashes: Sequence[Clash]


def resolve(exports: Iterable[Export]) -> Resolution:
    by_name: dict[str, list[Export]] = defaultdict(list)
    for export in exports:
        by_name[export.symbol.name].append(export)
    links, unlinked, clashes = list[Sequence[Export]](), list[tuple[Export, Export]](), list[Clash]()
    for named in (named for named in by_name.values() if len(named) > 1):
        known = [one for one in named if one.meaning is not None and not (one.is_defined and one.is_private)]
        known.sort(key=lambda one: not one.is_defined)
        definitions = [one for one in known if one.is_defined]
        clashes += (Clash(definitions[0], other, "is defined twice") for other in definitions[1:])
        by_type: dict[Hashable, list[Export]] = defaultdict(list)
        for export in known if len(definitions) < 2 else ():
            by_type[export.meaning].append(export)
        clashes += (Clash(known[0], same[0], "has two types") for same in list(by_type.values())[1:])
        own = [same for same in by_type.values() if len(same) > 1]
        links += own
        linked = {one.symbol for same in own for one in same}
        unlinked += _unlinked([*own, *([one] for one in named if one.symbol not in linked)])
    return Resolution(links, unlinked, clashes)


class Meetings(NamedTuple):
    names: Mapping[str, Set[str]]  # for each file, its symbols that another file may mean
    taken: Mapping[str, Set[str]]  # for each file, others' symbols with names that its clones might get
    sets: Partition[str]  # the files that bear on each other in either way, directly or not


def meetings(files: Mapping[str, Iterable[Export]]) -> Meetings:
    by_name: dict[str, list[tuple[str, Export]]] = defaultdict(list)
    for path, exports in files.items():
        for export in exports:
            by_name[export.symbol.name].append((path, export))
    names, pairs = {path: set[str]() for path in files}, []
    for name, same in by_name.items():
        if same[0][0] != same[-1][0] and _may_meet([export for _, export in same]):
            for path, _ in same:
                names[path].add(name)
                pairs.append((same[0][0], path))
    taken = {path: set[str]() for path in files}
    for name, same in by_name.items():
        stem, _, number = name.rpartition("_")
        originals = {path for path, one in by_name.get(stem, ()) if one.is_private and one.is_defined}
        owner = next((path for path, _ in same if path not in originals), None)  # where it is no clone itself
        if number.isdigit() and owner is not None:
            for path in sorted(originals):
                taken[path].add(name)
                pairs.append((owner, path))
    return Meetings(names, taken, Partition(pairs))


def _may_meet(named: Sequence[Export]) -> bool:
    """Whether symbols of one name can link or clash, whatever their types are."""
    is_declared, public = not all(one.is_defined for one in named), sum(not one.is_private for one in named)
    return (is_declared or public > 1) and not all(one.is_separate for one in named)


def _unlinked(sets: Sequence[Sequence[Export]]) -> Iterator[tuple[Export, Export]]:
    """Each set is one symbol, and all have one name. Only a declaration makes a linker join two."""

    def may_join(first: Sequence[Export], second: Sequence[Export]) -> bool:
        one, other = first[0], second[0]
        if one.symbol.unit is other.symbol.unit or (one.is_separate and other.is_separate):
            return False
        # A declaration that links to a public definition does not mean a private one.
        return any(
            not declared[0].is_defined or (len(declared) > 1 and not rival.is_private)
            for declared, rival in ((first, other), (second, one))
        )

    def kind(same: Sequence[Export]) -> Hashable:
        return same[0].is_defined, same[0].is_private, same[0].is_separate, len(same) > 1

    samples: dict[Hashable, dict[Unit, Sequence[Export]]] = defaultdict(dict)  # so that the work is linear
    for same in sets:
        if len(alike := samples[kind(same)]) < 2:
            alike[same[0].symbol.unit] = same
    for same in sets:
        rivals = (other for alike in samples.values() for other in alike.values() if may_join(same, other))
        if rival := next(rivals, None):
            yield from ((one, rival[0]) for one in same)
