"""What each file is told before it is rewritten: its fates, and what the files that it meets mean for it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from ..analysis.symbols import Meetings
from ..goals import Goals, Hazard, OtherFiles
from ..groups.fates import Fate
from .section import Digest, Orders, leaves_more_to_do
from .source import Source


class Decided(NamedTuple):
    source: Source
    digests: Sequence[Digest]
    fates: Sequence[Sequence[Fate]]  # for each digest

    @property
    def hazards(self) -> set[Hazard]:
        return {hazard for digest in self.digests for hazard in digest.hazards}

    @property
    def is_unfinished(self) -> bool:
        pairs = zip(self.digests, self.fates, strict=True)
        return any(one.summary and leaves_more_to_do(one.summary, own) for one, own in pairs)


def orders_for(files: Sequence[Decided], met: Meetings) -> dict[str, Sequence[Orders]]:
    """By path, with one for each digest."""
    sets = defaultdict[str, list[Decided]](list)
    for file in files:
        sets[met.sets[file.source.path]].append(file)
    return dict(item for own in sets.values() for item in _in_one_set(own, met))


def _in_one_set(files: Sequence[Decided], met: Meetings) -> Iterator[tuple[str, Sequence[Orders]]]:
    """They have a second round together, if one needs it and all have the same goals."""
    goals, *other_goals = {Goals.of(file.source.config) for file in files}
    repeats = bool(goals.refused) and not other_goals and any(file.is_unfinished for file in files)
    hazards = Counter(hazard for file in files for hazard in file.hazards)
    if other_goals:  # a file for another target has not looked for any
        hazards.update(get_args(Hazard))
    for file in files:
        # A file follows its own calls, but another may carry a global to its op that needs an alignment.
        path, elsewhere = file.source.path, frozenset(hazards - Counter(file.hazards & {"calls at once"}))
        if len(files) == 1 or not Goals.of(file.source.config).refused:
            yield path, list(map(Orders, file.fates))
            continue
        names = ({export.symbol.name for export in digest.exports} for digest in file.digests)
        others = (OtherFiles(True, frozenset(own & met.names[path]), elsewhere) for own in names)
        yield path, [Orders(*pair, repeats) for pair in zip(file.fates, others, strict=True)]
