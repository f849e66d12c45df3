"""From the digests of a program's sections to verdicts, and from those to one file's results."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

from ..analysis.linking import link
from ..analysis.verdicts import decide
from ..explain.explanation import Explanation
from ..explain.listing import FileListing
from ..explain.proofs import prove
from ..results import Analysis, Buffer, Edit, Proof
from ..syntax.lexical import Span
from ..syntax.splices import Splice, apply
from .section import Digest, Section
from .source import Source


def explain(digests: Sequence[Digest]) -> Explanation:
    verdicts = decide(link([digest.summary for digest in digests if digest.summary]))
    origins = {unit: origin for digest in digests for unit, origin in digest.origins.items()}
    return Explanation(verdicts, origins, (remark for digest in digests for remark in digest.remarks))


class Run:
    """Everything about one text. It never changes once made, so threads may share it."""

    def __init__(self, source: Source) -> None:
        self.source = source

    def __reduce__(self) -> tuple[type[Run], tuple[object, ...]]:
        return Run, (self.source,)  # another process redoes the work only if asked

    @cached_property
    def listing(self) -> FileListing:
        return FileListing(explain([section.digest for section in self.source.sections]), self.source.path)

    def analysis(self) -> Analysis:
        listing = self.listing
        diagnostics = listing.explanation.narrator.diagnostics(listing.path)
        return Analysis(
            listing.functions, tuple(listing.buffers.values()), diagnostics, listing.selective_gain, self
        )

    def why(self, function: int) -> Proof:
        listing = self.listing
        return prove(listing.explanation, listing.symbols[function], listing.functions[function])

    # Edits

    @cached_property
    def _rewrites(self) -> list[tuple[Section, list[Splice]]]:
        verdicts = self.listing.explanation.verdicts
        return [
            (
                section,
                section.rewrite(
                    verdicts.fates_in(summary.unit) if (summary := section.digest.summary) else ()
                ),
            )
            for section in self.source.sections
        ]

    @cached_property
    def splices(self) -> list[Splice]:
        return [splice for section, splices in self._rewrites for splice in section.in_file(splices)]

    def rewritten(self) -> str:
        return apply(self.source.text, self.splices)

    def edits(self, function: int | None) -> tuple[Edit, ...]:
        splices = self.splices if function is None else self._splices_with(function)
        return tuple(Edit(self.source.lines.range(start, end), text) for start, end, text in splices)

    def _splices_with(self, function: int) -> list[Splice]:
        for section, splices in self._rewrites:
            count = len(summary.functions) if (summary := section.digest.summary) else 0
            if function < count:
                return section.in_file(list(filter(section.belongs_with(function), splices)))
            function -= count
        raise IndexError(function)

    # Positions

    @cached_property
    def _occurrences(self) -> list[tuple[Span, Buffer]]:
        return sorted(self._find_occurrences(), key=lambda item: item[0])

    def _find_occurrences(self) -> Iterator[tuple[Span, Buffer]]:
        buffers, group_of = self.listing.buffers, self.listing.explanation.verdicts.linked.group_of
        alike = {(group_of[node], node.type.key): buffer for node, buffer in reversed([*buffers.items()])}
        yield from (
            ((buffer.range.start.offset, buffer.range.end.offset), buffer) for buffer in buffers.values()
        )
        for span, node in (item for section in self.source.sections for item in section.occurrences()):
            found = (
                buffers.get(part) or alike.get((group_of[part], part.type.key)) for part in node.buffers()
            )
            if buffer := next(filter(None, found), None):
                yield span, buffer

    def buffer_at(self, line: int, column: int) -> Buffer | None:
        if (offset := self.source.lines.offset(line, column)) is None:
            return None
        index = bisect_right(self._occurrences, offset, key=lambda item: item[0][0]) - 1
        return self._occurrences[index][1] if index >= 0 and offset < self._occurrences[index][0][1] else None
