"""Parts of a file that are read on their own, and stay valid wherever they move in it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from ..errors import InputError
from ..groups.fates import Fate
from ..groups.nodes import Symbol, Unit
from ..groups.view_nodes import ViewGraph
from ..syntax.lexical import Span
from ..syntax.positions import Origin
from ..transforms.boundaries import culprits
from .layouts import Assigned
from .run import verdicts_on
from .section import Digest, Output
from .source import Source
from .together import read


class Fragment:
    """What reading a text gave, without its ops. Raises InputError."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._outputs: tuple[object, Sequence[Output]] = None, ()
        self._assigned: Fragment | None = None
        with read(source) as sections:
            self.digests = [self._without_stubs(section.digest) for section in sections]
            self.growth = sum(
                len(new) - (end - start) for one in sections for start, end, new in one.early.splices
            )
            found = sections[0].extraction
            has_stubs = source.around.has_stubs and source.config.remove_views
            self.view_graph = ViewGraph.of(found.graph) if found and has_stubs else None

    def _start(self, digest: Digest, unit: Unit, span: Span) -> int:
        """From the end of the stubs."""
        return digest.origins[unit].span(*span)[0] - self.source.around.stubs_end

    def _without_stubs(self, digest: Digest) -> Digest:
        return digest._replace(
            remarks=[
                one for one in digest.remarks if self._start(digest, one.place.unit, one.place.span) >= 0
            ],
            exports=[
                one for one in digest.exports if self._start(digest, one.place.unit, one.place.span) >= 0
            ],
        )

    @cached_property
    def definitions(self) -> Mapping[str, Symbol]:
        """What the stubs of other fragments may stand for."""
        digest = self.digests[0]
        symbols = (*digest.summary.signatures, *digest.summary.functions[:1]) if digest.summary else ()
        return {one.name: one for one in symbols if not self._start(digest, one.unit, one.span)}

    @cached_property
    def keeps_a_tuple(self) -> bool:
        if not (self.source.config.decompose_tuples and "tuple" in self.source.text):
            return False
        digest = self.source.tuple_digest()
        assert digest.summary
        return any(culprits(verdicts_on([digest]), digest.summary.unit, str))

    def with_layouts(self, assigned: Sequence[Assigned]) -> Fragment:
        if not any(assigned):
            return self
        if not (self._assigned and self._assigned.source.assigned == assigned):
            self._assigned = Fragment(replace(self.source, assigned=assigned))
        return self._assigned

    def outputs(self, fates: Sequence[Sequence[Fate]], repeats: bool | None) -> Sequence[Output]:
        if self._outputs[0] != (fates, repeats):
            with read(self.source) as sections:
                found = [one.output(own, repeats) for one, own in zip(sections, fates, strict=True)]
            self._outputs = (fates, repeats), found
        return self._outputs[1]


class Placed(NamedTuple):
    """A fragment in one version of a file."""

    fragment: Fragment
    shift: int  # from its offsets to the file's
    definitions: Mapping[str, Symbol] | None = None  # what its stubs stand for
    section: int | None = None  # that it is in, unless it is the whole file

    @property
    def start(self) -> int:
        return self.shift + self.fragment.source.around.stubs_end

    @contextmanager
    def errors_in(self, file: Source) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            offset = self.fragment.source.lines.offset(error.line, error.column) or 0
            position = file.lines.position(max(self.start, self.shift + offset))
            raise InputError(error.message, position.line, position.column) from None

    def moved(self, digest: Digest, file: Source) -> Digest:
        origins = {
            unit: Origin(file.path, file.lines, one.base + self.shift, one.traces)
            for unit, one in digest.origins.items()
        }
        return digest._replace(origins=origins, definitions=self.definitions)
