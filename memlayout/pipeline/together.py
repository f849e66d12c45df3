"""Several files as one program. Each is summarized by itself, the rules decide on the summaries, and each is
rewritten by itself, so only one file's ops are in memory at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple, Protocol, TypeVar

from ..analysis.symbols import meetings
from ..analysis.verdicts import Verdicts
from ..errors import InputError
from ..explain.explanation import Explanation
from ..explain.findings import Ignored
from ..explain.listing import FileListing
from ..goals import Goals
from ..groups.fates import Fate
from ..groups.partition import Partition
from ..groups.summary import Export
from ..questions import alone, known_at_pause
from ..syntax.splices import Splice
from .layouts import assignments
from .orders import Decided, orders_for
from .run import Run, explained, fates_of, ignored, verdicts_on
from .section import Digest, Orders, Section
from .source import Source
from .tuples import decide_tuples

_Result = TypeVar("_Result")
_Fates = Sequence[Sequence[Fate]]


class Mapper(Protocol):
    """Runs a job on each source and what goes with it, here or in other processes, and keeps their order."""

    def __call__(
        self, job: Callable[..., _Result], work: Sequence[tuple[Any, ...]]
    ) -> Sequence[_Result | InputError]: ...


class Together(NamedTuple):
    runs: Mapping[str, Run]
    errors: Mapping[str, InputError]
    sets: Partition[str]  # the files that link, directly or not
    clashes: Sequence[str]
    splices: Mapping[str, Sequence[Splice]]  # where they were needed


class Edits(NamedTuple):
    splices: list[Splice]
    digests: Sequence[Digest]  # with the findings about the rewritten text


class Survey(NamedTuple):
    digests: Sequence[Digest]
    orders: Sequence[Orders] | None  # what the file would get if it were alone, and the edits for that
    edits: Edits | None

    @property
    def exports(self) -> list[Export]:
        return [export for digest in self.digests for export in digest.exports]


class _LinkedRun(Run):
    def __init__(
        self,
        source: Source,
        digests: Sequence[Digest],
        explanation: Explanation,
        unheard: Ignored,
        splices: Sequence[Splice] | None,
    ) -> None:
        super().__init__(source)
        self.digests, self.listing = digests, FileListing(explanation, source.path, unheard)
        self.verdicts = explanation.verdicts
        if splices is not None:
            self.splices = splices

    def __reduce__(self) -> tuple[type[Run], tuple[object, ...]]:
        listing, splices = self.listing, self.__dict__.get("splices")  # other files had a say in them
        return _LinkedRun, (self.source, self.digests, listing.explanation, listing.ignored, splices)


def in_turn(job: Callable[..., _Result], work: Sequence[tuple[Any, ...]]) -> list[_Result]:
    """The `Mapper` that raises the first error, with its file."""
    results = []
    for source, *rest in work:
        try:
            results.append(job(source, *rest))
        except InputError as error:
            raise InputError(error.message, error.line, error.column, source.path) from None
    return results


@contextmanager
def read(source: Source) -> Iterator[Sequence[Section]]:
    sections = replace(source).sections  # a copy, so that `source` does not keep the ops
    yield sections
    for section in sections:
        section.release()


def _edits(sections: Sequence[Section], orders: Sequence[Orders], later: _Fates = ()) -> Edits:
    pairs = zip(sections, orders, strict=True)
    outputs = [(section, alone(section.output(own), later)) for section, own in pairs]
    splices = [one for section, output in outputs for one in section.in_file(output.splices)]
    return Edits(splices, [output.digest for _, output in outputs])


def tuple_digests(source: Source) -> Sequence[Digest]:
    return [alone(source.tuple_digest())]


def survey(source: Source, with_edits: bool) -> Survey:
    """Most files get the verdicts that they would alone. Rewriting them now saves reading them twice."""
    with read(source) as sections:
        digests = [section.digest for section in sections]
        if not with_edits:
            return Survey(digests, None, None)
        orders = list(map(Orders, fates_of(verdicts_on(digests), digests)))
        return Survey(digests, orders, _edits(sections, orders))


def resurvey(source: Source, orders: Sequence[Orders]) -> Sequence[Digest]:
    """The digests of the second round. A file that links has one section."""
    with read(source) as [section]:
        digests: Sequence[Digest] = known_at_pause(section.output(*orders))
        return digests


def rewrite(source: Source, orders: Sequence[Orders], later: _Fates = ()) -> Edits:
    """`later` has the fates of a second round that other files take part in."""
    with read(source) as sections:
        return _edits(sections, orders, later)


def _decide(files: Mapping[str, Sequence[Digest]]) -> tuple[Verdicts, Mapping[str, _Fates]]:
    verdicts = verdicts_on([digest for own in files.values() for digest in own])
    return verdicts, {path: fates_of(verdicts, own) for path, own in files.items()}


def run_together(given: Sequence[Source], each: Mapper, with_edits: bool) -> Together:
    """A file that fails is left out. Without `with_edits`, one is read again if its edits are asked for."""
    has_requests = any(source.has_requests or source.follows_requests for source in given)
    sources = {one.path: replace(one, is_one_of_several=True, follows_requests=has_requests) for one in given}
    has_goals = any(Goals.of(source.config).refused for source in given)
    with_edits = with_edits or has_goals
    errors: dict[str, InputError] = {}

    def results(job: Callable[..., _Result], work: Sequence[tuple[Any, ...]]) -> dict[str, _Result]:
        found = {item[0].path: result for item, result in zip(work, each(job, work), strict=True)}
        errors.update((path, result) for path, result in found.items() if isinstance(result, InputError))
        return {path: result for path, result in found.items() if not isinstance(result, InputError)}

    notes: list[Digest] = []
    if any(source.links and source.config.decompose_tuples for source in sources.values()):
        found = results(tuple_digests, [(source,) for source in sources.values() if source.links])
        kept, note = decide_tuples([digest for own in found.values() for digest in own])
        left, notes = iter(kept), [note]
        for path, own in found.items():
            sources[path] = replace(sources[path], kept=list(islice(left, len(own))))
    early = with_edits and not (has_requests or has_goals)
    surveys = results(survey, [(one, early) for path, one in sources.items() if path not in errors])
    met = meetings({path: one.exports for path, one in surveys.items()})
    told = {path: new for path in surveys if (new := sources[path].among(met)) is not sources[path]}
    sources |= told
    surveys |= results(survey, [(one, early) for one in told.values()])
    if has_requests:
        flags = [flag for path in surveys for flag in sources[path].config.layouts if not errors]
        assigned = iter(assignments([digest for one in surveys.values() for digest in one.digests], flags))
        for path, one in surveys.items():
            sources[path] = replace(sources[path], assigned=[next(assigned) for _ in one.digests])
        surveys |= results(
            survey, [(sources[path], early) for path in surveys if any(sources[path].assigned)]
        )
    digests = [digest for one in surveys.values() for digest in one.digests]
    verdicts, fates = _decide({path: one.digests for path, one in surveys.items()})
    orders = orders_for(
        [Decided(sources[path], one.digests, fates[path]) for path, one in surveys.items()], met
    )
    again = results(resurvey, [(sources[path], own) for path, own in orders.items() if own[0].repeats])
    later = _decide(again)[1] if again else {}
    edits = {path: one.edits for path, one in surveys.items() if one.edits and one.orders == orders[path]}
    left_to_edit = (path for path in surveys if with_edits and path not in edits and path not in errors)
    edits |= results(rewrite, [(sources[path], orders[path], later.get(path, ())) for path in left_to_edit])
    explanation = explained(
        verdicts, [*digests, *notes, *(digest for own in edits.values() for digest in own.digests)]
    )
    splices = {path: own.splices for path, own in edits.items()}
    unheard = ignored(explanation, sources.values())
    runs = {
        path: _LinkedRun(sources[path], one.digests, explanation, unheard, splices.get(path))
        for path, one in surveys.items()
        if path not in errors
    }
    path_of, links = explanation.narrator.path, explanation.verdicts.linked.resolution.links
    sets = Partition(
        (path_of(same[0].symbol.unit), path_of(one.symbol.unit)) for same in links for one in same
    )
    return Together(runs, errors, sets, explanation.clashes, splices)
