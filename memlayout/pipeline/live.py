"""A program that is being edited. Only the files that may link with a changed one are decided again."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from ..analysis.symbols import meetings
from ..errors import InputError
from ..explain.listing import FileListing
from ..goals import Goals
from ..groups.nodes import Node
from ..groups.partition import Partition
from ..groups.summary import Export
from ..results import Edit
from ..syntax.lexical import Span
from ..syntax.splices import Splice
from . import together
from .deciding import Decider
from .reader import Reader, Reading
from .run import Run, explained, fates_of, ignored
from .section import Orders
from .source import Source
from .together import run_together

_Result = TypeVar("_Result")


@dataclass(eq=False)
class _File:
    """One version."""

    source: Source
    reader: Reader
    decider: Decider

    @cached_property
    def exports(self) -> Sequence[Export] | InputError:
        try:
            return [export for digest in self.reader.read(self.source).digests for export in digest.exports]
        except InputError as error:
            return _in_file(error, self.source.path)


def _in_file(error: InputError, path: str) -> InputError:
    return InputError(error.message, error.line, error.column, error.path or path or None)


@dataclass(eq=False)
class _Circle:
    """Files whose verdicts do not depend on any other's."""

    files: Mapping[str, _File]

    @cached_property
    def decided(self) -> tuple[Mapping[str, LiveRun], Partition[str]] | InputError:
        first = next(iter(self.files.values()))
        is_alone = len(self.files) == 1 and not (first.source.is_one_of_several and first.source.has_requests)
        try:
            if is_alone:
                return {first.source.path: self._alone(first)}, Partition()
            return self._together()
        except InputError as error:
            return _in_file(error, first.source.path if is_alone else "")
        finally:
            for file in self.files.values():
                file.reader.rest()

    def _together(self) -> tuple[Mapping[str, LiveRun], Partition[str]]:
        found = run_together([file.source for file in self.files.values()], self._each, with_edits=False)
        runs = {
            name: LiveRun(
                self._scratch, self.files[name].reader.read(run.source), run.listing, found.splices.get(name)
            )
            for name, run in found.runs.items()
        }
        return runs, found.sets

    def _alone(self, file: _File) -> LiveRun:
        source, reading = file.source, file.reader.read(file.source)
        verdicts, edits = file.decider.verdicts(reading), together.Edits([], ())
        if Goals.of(source.config).refused:
            edits = file.reader.rewrite(source, list(map(Orders, fates_of(verdicts, reading.digests))))
        explanation = explained(verdicts, [*reading.digests, *edits.digests])
        listing = FileListing(explanation, source.path, ignored(explanation, [source]))
        return LiveRun(self._scratch, reading, listing, edits.splices)

    def _each(self, job: Callable[..., _Result], work: Sequence[tuple[Any, ...]]) -> list[_Result]:
        own: dict[object, Callable[..., Any]] = {
            together.survey: Reader.survey,
            together.resurvey: Reader.resurvey,
            together.rewrite: Reader.rewrite,
            together.tuple_digests: Reader.tuple_digests,
        }
        return together.in_turn(
            lambda source, *rest: own[job](self.files[source.path].reader, source, *rest), work
        )

    @cached_property
    def _scratch(self) -> Scratch:
        return Scratch([file.source for file in self.files.values()])


@dataclass(eq=False)
class Scratch:
    """The same texts, read whole when edits are first asked for."""

    sources: Sequence[Source]

    @cached_property
    def runs(self) -> Mapping[str, Run]:
        if self.sources[0].is_one_of_several:
            return run_together(self.sources, together.in_turn, with_edits=True).runs
        source = replace(self.sources[0])
        source.release_when_dropped()
        return {source.path: Run(source)}


class LiveRun(Run):
    """Verdicts from fragments."""

    def __init__(
        self, scratch: Scratch, reading: Reading, listing: FileListing, drafted: Sequence[Splice] | None
    ) -> None:
        super().__init__(reading.source)
        self.digests, self.listing, self.verdicts = reading.digests, listing, listing.explanation.verdicts
        self.scratch = scratch
        self.is_drafted = bool(drafted)  # under a target, a text may change although no layout goes
        self._placed = reading.placed
        self._near: dict[int, Sequence[tuple[Span, Node]]] = {}

    def __reduce__(self) -> tuple[Any, tuple[object, ...]]:
        return _from_scratch, (self.scratch.sources, self.source.path)

    @property
    def whole(self) -> Run:
        return self.scratch.runs[self.source.path]

    def edits(self, function: int | None) -> tuple[Edit, ...]:
        return self.whole.edits(function)

    @cached_property
    def defined(self) -> set[str]:
        """The names that it may define for other files."""
        digests = self.digests
        if not self.source.is_one_of_several:  # a lone file is read without its exports
            digests = together.survey(replace(self.source, is_one_of_several=True), with_edits=False).digests
        return {
            one.symbol.name for digest in digests for one in digest.exports if one.is_defined is not False
        }

    def occurrences_near(self, offset: int) -> Sequence[tuple[Span, Node]]:
        number = max(0, bisect_right(self._placed, offset, key=lambda one: one.start) - 1)
        if number not in self._near:
            placed = self._placed[number]
            with placed.fragment.sections() as sections:
                pairs = zip(sections, placed.known, strict=True)
                found = [one for pair in pairs for one in self.occurrences_in(*pair, placed.shift)]
            self._near[number] = [one for one in found if one[0][0] >= placed.start]
        return self._near[number]


def _from_scratch(sources: Sequence[Source], name: str) -> Run:
    return Scratch(sources).runs[name]


@dataclass(eq=False)
class LiveProgram:
    """Nothing is read until it is asked for. A file that cannot be read is left out of the program."""

    _files: dict[str, _File] = field(default_factory=dict)
    _circles: dict[str, _Circle] | None = None
    _earlier: dict[tuple[_File, ...], _Circle] = field(default_factory=dict)

    def update(self, sources: Sequence[Source], edited: Set[str]) -> None:
        """Each source has a path of its own. The files in `edited` are likely to change again."""
        old, self._files = self._files, {}
        sources = [
            old[one.path].source if one.path in old and _is_same(old[one.path].source, one) else one
            for one in sources
        ]
        has_requests = any(one.is_one_of_several and one.has_requests for one in sources)
        for source in sources:
            file = old.get(source.path)
            reserved = (file.source if file else source).reserved  # until `_sets` knows better
            if (source.follows_requests, source.reserved) != (has_requests, reserved):
                source = replace(source, follows_requests=has_requests, reserved=reserved)
            in_pieces = source.path in edited
            if not (file and file.source.config == source.config and file.reader.in_pieces >= in_pieces):
                file = _File(source, Reader(in_pieces), Decider())
            elif file.source is not source:
                file = _File(source, file.reader, file.decider)
            self._files[source.path] = file
        if [*old.values()] != [*self._files.values()]:
            self._circles = None

    @property
    def errors(self) -> dict[str, InputError]:
        """Those in reading the files."""
        return {
            name: file.exports for name, file in self._files.items() if isinstance(file.exports, InputError)
        }

    def result(self, name: str) -> LiveRun | InputError:
        """An error may also refuse a request for a layout, in any file that may link with this one."""
        if isinstance(error := self._files[name].exports, InputError):
            return error
        decided = self._circle(name).decided
        return decided if isinstance(decided, InputError) else decided[0][name]

    def linked(self, name: str) -> dict[str, LiveRun]:
        """The file, which has a result, and those that must change with it."""
        decided = self._circle(name).decided
        assert not isinstance(decided, InputError)
        runs, sets = decided
        return {other: run for other, run in runs.items() if sets[other] == sets[name]}

    def _circle(self, name: str) -> _Circle:
        if self._circles is None:
            sets, members = self._sets(), defaultdict[str, list[_File]](list)
            for path, file in self._files.items():
                if not isinstance(file.exports, InputError):
                    members[sets[path]].append(file)
            self._earlier = {
                files: self._earlier.get(files) or _Circle({file.source.path: file for file in files})
                for files in map(tuple, members.values())
            }
            self._circles = {path: circle for circle in self._earlier.values() for path in circle.files}
        return self._circles[name]

    def _sets(self) -> Partition[str]:
        """It also tells each file which symbols it shares."""
        files = self._files
        met = meetings(
            {path: one.exports for path, one in files.items() if not isinstance(one.exports, InputError)}
        )
        for path in met.names:
            if (source := files[path].source.among(met)) is not files[path].source:
                files[path] = _File(source, files[path].reader, files[path].decider)
        if any(file.source.config.layouts for file in files.values()):  # any file may have the buffer
            return Partition((next(iter(files)), path) for path in files)
        return met.sets


def _is_same(old: Source, new: Source) -> bool:
    return (old.text, old.config, old.is_one_of_several) == (new.text, new.config, new.is_one_of_several)
