"""Reads each version of one file, and reuses the fragments that the versions before it had too.

It takes the smallest fragments that give what the whole text would: each top-level op with stubs for the
symbols that it names, or else runs of ops that name nothing outside them, or else a section or the file.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from itertools import islice
from typing import NamedTuple, TypeVar

from .. import facts, limits
from ..errors import InputError, SourceError
from ..goals import Goals
from ..groups.fates import Fate
from ..groups.nodes import Node, Symbol
from ..groups.summary import Summary
from ..groups.view_nodes import ViewGraph, find_views
from ..syntax import requests
from ..syntax.lexical import is_in_code
from ..syntax.splices import Splice
from .fragments import Fragment, Placed
from .pieces import Parts, Split, closed_runs, resplit, split, with_stubs
from .section import Digest, Surroundings, leaves_more_to_do
from .source import UNRANKED, Source
from .together import Edits, Survey

_T = TypeVar("_T")
_OVERSIZED = facts.Initializer("oversized")  # the limits grow with the whole module
_Make = Callable[[str, Surroundings], Fragment]


class _Cut(NamedTuple):
    """One section, as it was last split."""

    text: str
    split: Split
    parts: Parts | None


class Reading(NamedTuple):
    source: Source
    placed: Sequence[Placed]
    digests: Sequence[Digest]
    used: dict[Hashable, Fragment]

    @staticmethod
    def of(source: Source, placed: Sequence[Placed], used: dict[Hashable, Fragment]) -> Reading:
        digests = [one.moved(digest, source) for one in placed for digest in one.fragment.digests]
        return Reading(source, placed, digests, used)


class Reader:
    """Its jobs stand in for those of `together.py`. All the sources that it is given have one `Config`."""

    def __init__(self, in_pieces: bool) -> None:
        self.in_pieces = in_pieces  # worth it only for a file that is being edited
        self._readings: list[Reading] = []  # of one text, with what the other files may make of it
        self._cuts: dict[int, _Cut] = {}
        self._tuples: tuple[str, Digest] | None = None

    def survey(self, source: Source, with_edits: bool) -> Survey:
        return Survey(self.read(source).digests, None, None)

    def rewrite(self, source: Source, fates: Sequence[Sequence[Fate]]) -> Edits:
        """The splices only tell where the text changes: they leave the aliases as they are."""
        splices, digests = list[Splice](), list[Digest]()
        shares = list(_shares(self.read(source).placed, fates))
        repeating = {
            placed.section
            for placed, own in shares
            if (summary := placed.fragment.digests[0].summary) and leaves_more_to_do(summary, own[0])
        }
        for placed, own in shares:
            repeats = None if placed.section is None else placed.section in repeating
            with placed.errors_in(source):
                outputs = placed.fragment.outputs(own, repeats)
            shift = placed.shift
            splices += (
                Splice(shift + start, shift + end, new) for one in outputs for start, end, new in one.splices
            )
            digests += (placed.moved(one.digest, source) for one in outputs)
        return Edits(splices, digests)

    def tuple_digest(self, source: Source) -> Digest:
        if not (self._tuples and self._tuples[0] == source.text):
            self._tuples = source.text, source.tuple_digest()
        return self._tuples[1]

    def read(self, source: Source) -> Reading:
        """Raises InputError."""
        if source.assigned:
            return _with_layouts(self.read(replace(source, assigned=())), source)
        for reading in self._readings:
            if _fields(reading.source) == _fields(source):
                return reading
        used: dict[Hashable, Fragment] = {}
        placed = None
        if self.in_pieces and not _is_told_as_one(source):
            with suppress(InputError, SourceError):  # the whole text tells which error comes first, and where
                placed = self._in_sections(source, used)
        reading = Reading.of(source, placed or [Placed(Fragment(source), 0)], used)
        self._readings = [reading, *(one for one in self._readings[:1] if one.source.text == source.text)]
        return reading

    def _in_sections(self, source: Source, used: dict[Hashable, Fragment]) -> list[Placed] | None:
        seen = Counter[Hashable]()
        model = replace(
            source,
            config=replace(source.config, split_input_file=False),
            is_one_of_several=source.links,
            kept=None,
            follows_requests=_tracks_requests(source),
        )

        def make(text: str, around: Surroundings) -> Fragment:
            key = text, around, model.is_one_of_several, model.follows_requests
            seen[key] += 1  # two alike fragments are two modules
            known = next(filter(None, (one.used.get((key, seen[key])) for one in self._readings)), None)
            used[key, seen[key]] = known or Fragment(replace(model, text=text, around=around))
            return used[key, seen[key]]

        placed: list[Placed] = []
        for number, (start, end) in enumerate(source.spans):
            text = source.text[start:end]
            found = self._in_section(number, text, source, make)
            if not found and len(source.spans) == 1:
                return None
            placed += (
                one._replace(shift=one.shift + start, section=number)
                for one in found or [Placed(make(text, Surroundings()), 0)]
            )
        return placed

    def _in_section(self, number: int, text: str, source: Source, make: _Make) -> list[Placed] | None:
        config, old = source.config, self._cuts.get(number)
        if not (old and old.text == text):
            old = next((one for one in self._cuts.values() if one.text == text), old)
        found = (old and resplit(old.text, old.split, text, config)) or split(text, config)
        if not (found and found.pieces):
            return None
        goals = Goals.of(config)
        # These follow bases down the calls, and into the bodies of the callees.
        needs_bodies = (
            goals.refused or _tracks_requests(source) or (goals.removes_views and is_in_code(UNRANKED, text))
        )
        parts = None if needs_bodies else with_stubs(found, old and old.parts)
        self._cuts[number] = _Cut(text, found, parts)
        texts = parts.texts if parts else closed_runs(text, found)
        if not texts or _needs_all(text, found, source):
            return None
        is_asked = source.has_requests and bool(requests.attributes(text))
        signs = found.frame.signs.union(*(piece.signs for piece in found.pieces))
        fragments = [make(one.text, Surroundings(one.start, bool(parts), signs, is_asked)) for one in texts]
        if not _are_independent(fragments, source):
            return None
        if parts and goals.removes_views:
            fragments = list(_with_views(fragments, make))
        definitions = _definitions(fragments) if parts else None
        return [
            Placed(fragment, one.at - one.start, definitions)
            for fragment, one in zip(fragments, texts, strict=True)
        ]


def _fields(source: Source) -> list[object]:
    return [getattr(source, field.name) for field in fields(source)]


def _shares(placed: Sequence[Placed], items: Sequence[_T]) -> Iterator[tuple[Placed, list[_T]]]:
    """There is one item for each digest."""
    left = iter(items)
    return ((one, list(islice(left, len(one.fragment.digests)))) for one in placed)


def _with_layouts(reading: Reading, source: Source) -> Reading:
    placed = []
    for one, own in _shares(reading.placed, source.assigned):
        with one.errors_in(source):
            placed.append(one._replace(fragment=one.fragment.with_layouts(own)))
    return Reading.of(source, placed, reading.used)


def _tracks_requests(source: Source) -> bool:
    return source.has_requests or source.follows_requests


def _is_told_as_one(source: Source) -> bool:
    """Whether it is given something that only the whole file can take."""
    has_sections_among_files = source.is_one_of_several and not source.links
    is_asked = source.config.layouts or (source.has_requests and has_sections_among_files)
    return bool(is_asked) or any(source.kept or ())


def _definitions(fragments: Sequence[Fragment]) -> dict[str, Symbol]:
    return {name: symbol for fragment in fragments for name, symbol in fragment.definitions.items()}


def _summaries(fragments: Sequence[Fragment]) -> list[Summary]:
    return [digest.summary for fragment in fragments for digest in fragment.digests if digest.summary]


def _needs_all(text: str, found: Split, source: Source) -> bool:
    """Whether the text shows that ops which name no common symbol depend on each other."""
    refused = Goals.of(source.config).refused
    if source.links and ("heap" in refused or any(piece.is_module for piece in found.pieces)):
        return True  # any declaration may call any public function, and only one module links
    if refused or _tracks_requests(source):
        return "dense_resource" in text or "di_subprogram" in text
    return any(piece.reads_a_resource for piece in found.pieces)


def _are_independent(fragments: Sequence[Fragment], source: Source) -> bool:
    """The same question, for what only reading shows."""
    names = [one.symbol.name for fragment in fragments for one in fragment.digests[0].exports]
    tracks_plain = _tracks_requests(source) or bool(Goals.of(source.config).refused)
    return (
        len(set(names)) == len(names)
        and not any(fragment.keeps_a_tuple for fragment in fragments)
        and all(summary.tracks_plain == tracks_plain for summary in _summaries(fragments))
        and not any(_OVERSIZED in group.facts for one in _summaries(fragments) for group in one.groups)
        and sum(fragment.growth for fragment in fragments) < limits.COPY_GROWTH // 2
    )


def _with_views(fragments: Sequence[Fragment], make: _Make) -> Iterator[Fragment]:
    """Whether a parameter is a view may depend on other ops. A fragment that guessed wrong is told."""
    summaries, definitions = {one.unit: one for one in _summaries(fragments)}, _definitions(fragments)
    pairs: list[tuple[Node, Node]] = []
    for summary in summaries.values():
        for stub in summary.stubs & summary.signatures.keys():
            real = definitions[stub.name]
            pairs += zip(
                summaries[real.unit].signatures[real].buffers, summary.signatures[stub].buffers, strict=True
            )

    def is_view(node: Node) -> bool:
        return node in summaries[node.place.unit].views

    if all(is_view(one) == is_view(other) for one, other in pairs):
        yield from fragments
        return
    graphs = [fragment.view_graph for fragment in fragments if fragment.view_graph]
    views = find_views(ViewGraph.joined(graphs, pairs), Goals.of(fragments[0].source.config))
    for fragment, graph in zip(fragments, graphs, strict=True):
        if all(is_view(node) == (node in views) for node in graph.buffers):
            yield fragment
        else:
            told = frozenset(at for at, node in enumerate(graph.buffers) if node in views)
            yield make(fragment.source.text, fragment.source.around._replace(views=told))
