"""Reads each version of one file, and reuses the fragments that the versions before it had too."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeVar

from ..errors import InputError, SourceError
from ..groups.fates import Fate
from ..questions import alone
from ..syntax.splices import Splice
from .fragments import Fragment, Layouts, Placed, Progress, waits_for_tuples, without_stubs
from .layouts import Assigned, assignments
from .parts import Parts, parts_of
from .pieces import Split, resplit, split
from .section import Digest, Orders
from .source import Reserved, Source, Surroundings
from .together import Edits, Survey
from .tuples import decide_tuples

_T = TypeVar("_T")
_Make = Callable[[str, Surroundings], Fragment]


class _Unconfirmed(InputError):
    """Only the whole text tells whether it is an error, and which comes first."""


class _Key(NamedTuple):
    text: str
    around: Surroundings
    is_whole_file: bool
    links: bool
    follows_requests: bool
    reserved: Reserved
    earlier: int = 0  # two alike fragments are two modules


class _Cut(NamedTuple):
    """One section, as it was last split."""

    text: str
    split: Split
    parts: Parts | None


class Reading(NamedTuple):
    source: Source
    started: Sequence[Placed]  # at their first pause
    placed: Sequence[Placed]  # waiting for their fates
    digests: Sequence[Digest]


class Reader:
    """Its jobs stand in for those of `together.py`. All the sources that it is given have one `Config`."""

    def __init__(self, in_pieces: bool) -> None:
        self.in_pieces = in_pieces  # worth it only for a file that is being edited
        self._readings: list[Reading] = []  # of one text, with what the other files may make of it
        self._cuts: dict[int, _Cut] = {}
        self._fragments: dict[_Key, Fragment] = {}
        self._progress = Progress()
        self._open: list[Placed] = []  # those that may still hold ops

    def tuple_digests(self, source: Source) -> Sequence[Digest]:
        if not source.config.decompose_tuples:  # it only keeps the other files' tuples whole
            return [alone(source.tuple_digest())]
        return _digests(source, self.read(source).started)

    def survey(self, source: Source, with_edits: bool) -> Survey:
        return Survey(self.read(source).digests, None, None)

    def resurvey(self, source: Source, orders: Sequence[Orders]) -> Sequence[Digest]:
        placed = self._told(source, self.read(source).placed, orders)
        self._rest_unless_edited()
        return [
            one.moved(without_stubs(one.fragment.source, digest), source)
            for one in placed
            for digest in one.known
        ]

    def rewrite(
        self, source: Source, orders: Sequence[Orders], later: Sequence[Sequence[Fate]] = ()
    ) -> Edits:
        """The splices only tell which parts change."""
        placed = self._told(source, self.read(source).placed, orders)
        if later:
            placed = self._told(source, placed, later)
        outputs = [(one, output) for one in placed for output in one.known]
        splices = [
            Splice(one.shift + start, one.shift + end, new)
            for one, output in outputs
            for start, end, new in output.splices
        ]
        self._rest_unless_edited()
        return Edits(splices, [one.moved(output.digest, source) for one, output in outputs])

    def rest(self) -> None:
        """Free the ops, which the next stage could have used."""
        for one in self._open:
            one.fragment.rest()
        self._open.clear()

    def _rest_unless_edited(self) -> None:
        if not self.in_pieces:  # of all the files of a program, only the edited ones hold ops at once
            self.rest()

    def _told(self, source: Source, placed: Sequence[Placed], answers: Sequence[object]) -> list[Placed]:
        return self._paused(source, [one.told(own) for one, own in _shares(placed, answers)])

    def _paused(self, source: Source, placed: Sequence[Placed]) -> list[Placed]:
        found = self._progress.paused(placed)
        self._open += found
        if not (failed := [one for one in found if one.fragment.error]):
            return found
        first, error = failed[0], failed[0].error_in(source)
        # A part may seem to be cut off at its end, where the file goes on.
        is_inside = first.start < (source.lines.offset(error.line, error.column) or 0) < first.end
        raise (
            error if len(failed) == 1 and is_inside else _Unconfirmed(error.message, error.line, error.column)
        )

    def read(self, source: Source) -> Reading:
        """Raises InputError."""
        for reading in self._readings:
            if _fields(reading.source) == _fields(source):
                return reading
        if source.assigned:
            reading = self._with_layouts(self.read(replace(source, assigned=())), source.assigned)
        elif source.kept and not source.config.decompose_tuples:
            reading = self.read(replace(source, kept=()))
        elif source.kept:
            reading = self._read_on(source, self.read(replace(source, kept=())).started)
        else:
            reading = self._read_anew(source)
            if source.has_requests and not source.is_one_of_several:
                reading = self._with_layouts(reading, assignments(reading.digests, source.config.layouts))
        self._rest_unless_edited()
        same_text = (one for one in self._readings[:3] if one.source.text == source.text)
        self._readings = [reading._replace(source=source), *same_text]
        return self._readings[0]

    def _read_anew(self, source: Source) -> Reading:
        used, seen = dict[_Key, Fragment](), Counter[_Key]()
        self.rest()
        self._progress.start_version()

        def fragment(model: Source, text: str, around: Surroundings) -> Fragment:
            alike = _Key(
                text,
                around,
                model is source,
                model.is_one_of_several,
                model.follows_requests,
                model.reserved,
            )
            key = alike._replace(earlier=seen[alike]) if alike in seen else alike
            seen[alike] += 1
            used[key] = self._fragments.get(key) or Fragment(replace(model, text=text, around=around))
            return used[key]

        if self.in_pieces:
            part = replace(
                source, config=replace(source.config, split_input_file=False), is_one_of_several=source.links
            )
            with suppress(_Unconfirmed, SourceError):
                placed = self._parts(source, partial(fragment, part))
                self._fragments = dict(used)
                return self._read_on(source, self._paused(source, placed))
        return self._read_on(
            source, self._paused(source, [Placed(fragment(source, source.text, source.around))])
        )

    def _read_on(self, source: Source, started: Sequence[Placed]) -> Reading:
        if not waits_for_tuples(started[0].fragment.source):
            return Reading(source, started, started, _digests(source, started))
        kept, notes = source.kept, Digest(None, (), {})
        if not kept:
            kept, notes = decide_tuples([one._replace(exports=()) for one in _digests(source, started)])
        placed = self._paused(source, [one.told(own) for one, own in zip(started, kept, strict=True)])
        first, *others = _digests(source, placed)
        first = first._replace(
            remarks=[*first.remarks, *notes.remarks], origins=first.origins | notes.origins
        )
        return Reading(source, started, placed, [first, *others])

    def _with_layouts(self, reading: Reading, assigned: Sequence[Assigned]) -> Reading:
        source = reading.source
        shares = _shares(reading.placed, assigned)
        placed = self._paused(source, [one.told(Layouts(own)) if any(own) else one for one, own in shares])
        digests = [
            new._replace(remarks=old.remarks, origins=old.origins | new.origins)
            for old, new in zip(reading.digests, _digests(source, placed), strict=True)
        ]
        return reading._replace(placed=placed, digests=digests)

    def _parts(self, source: Source, make: _Make) -> list[Placed]:
        placed: list[Placed] = []
        for number, (start, end) in enumerate(source.spans):
            text, module = source.text[start:end], object()
            if not (parts := self._cut(number, text, source)):
                placed.append(Placed(make(text, Surroundings(has_requests=source.has_requests)), start))
                continue
            for one in parts.texts:
                around = Surroundings(one.start, parts.signs, source.has_requests)
                placed.append(
                    Placed(
                        make(one.text, around), start + one.at - one.start, module, one.run, start + one.end
                    )
                )
        return placed

    def _cut(self, number: int, text: str, source: Source) -> Parts | None:
        config, old = source.config, self._cuts.get(number)
        if not (old and old.text == text):
            old = next((one for one in self._cuts.values() if one.text == text), old)
        found = (old and resplit(old.text, old.split, text, config)) or split(text, config)
        if not (found and found.pieces):
            return None
        parts = parts_of(text, found, old and old.parts, source.links, " ".join(config.layouts))
        self._cuts[number] = _Cut(text, found, parts)
        return parts


def _fields(source: Source) -> list[object]:
    return [getattr(source, field.name) for field in fields(source)]


def _digests(source: Source, placed: Sequence[Placed]) -> list[Digest]:
    return [one.moved(digest, source) for one in placed for digest in one.known]


def _shares(placed: Sequence[Placed], items: Sequence[_T]) -> Iterator[tuple[Placed, list[_T]]]:
    """There is one item for each digest."""
    left = iter(items)
    return ((one, list(islice(left, len(one.known)))) for one in placed)
