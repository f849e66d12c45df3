"""One module of a file on its way through the rewrites, and its edits to the original text."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..analysis.exports import exports
from ..analysis.extract import Extraction, extract
from ..config import Config
from ..dialects import read_program
from ..errors import InputError, SourceError
from ..groups.fates import Fate
from ..groups.nodes import Node, Remark, Symbol, Unit
from ..groups.partition import Partition
from ..groups.places import Places
from ..groups.summary import Export, Summary
from ..program.program import Program
from ..rewrite import rewrite
from ..syntax import aliases, resources
from ..syntax.inlining import inline_aliases
from ..syntax.ir import Module, Op
from ..syntax.lexical import Span
from ..syntax.positions import Origin
from ..syntax.splices import Splice, Trace, apply, compose
from ..transforms import Outcome, Pass


class Digest(NamedTuple):
    """What the verdicts and the reports need of a section. It holds no op."""

    summary: Summary | None  # None if normalization is off
    remarks: Sequence[Remark]  # of the rewrites before normalization
    origins: dict[Unit, Origin]
    exports: Sequence[Export] = ()


@contextmanager
def located_errors(origin: Origin) -> Iterator[None]:
    try:
        yield
    except SourceError as error:
        position = origin.range((error.offset, error.offset)).start
        raise InputError(error.message, position.line, position.column) from None


def read_section(
    original: str,
    origin: Origin,
    config: Config,
    passes: Sequence[Pass],
    links: bool = False,
    stubs_end: int = 0,
) -> Section:
    text, early, remarks = original, list[Splice](), list[Remark]()
    origins: dict[Unit, Origin] = {}

    def read(for_pass: bool) -> Program:
        with located_errors(origin):
            return read_program(text, config, not for_pass, stubs_end)

    program = read(for_pass=bool(passes))  # malformed text is refused even if nothing is asked of it
    with located_errors(origin):
        defined, inlined = program.module, inline_aliases(program.types)
    pending = [lambda _: Outcome(inlined, ()), *passes] if inlined else list(passes)
    while pending:
        with located_errors(origin):
            outcome = pending.pop(0)(program)
        program.release()
        remarks += outcome.remarks
        origins |= {remark.place.unit: origin for remark in outcome.remarks}
        early, text = compose(early, text, outcome.splices), apply(text, outcome.splices)
        origin = replace(origin, traces=(*origin.traces, Trace(outcome.splices)))
        if pending or config.normalize or links:
            program = read(for_pass=bool(pending))
    with located_errors(origin):
        extraction = extract(program, config) if config.normalize else None
        places = extraction.graph.places if extraction else Places(program) if links else None
        graph = extraction.graph if extraction else None
        exported = (
            tuple(exports(graph, places, config.normalize, config.separate)) if places and links else ()
        )
    if places:
        origins[places.unit] = origin
    digest = Digest(extraction.summary if extraction else None, remarks, origins, exported)
    return Section(original, defined, frozenset(inlined), early, text, origin, extraction, digest)


@dataclass(frozen=True, eq=False)
class Section:
    """A module of its own: the whole text, or what lies between two `// -----` lines."""

    original: str
    module: Module  # that of `original`, for its aliases and resources
    inlined: frozenset[Splice]  # aliases that are spelled out, in case their ops change
    early: Sequence[Splice]  # turn `original` into `text`
    text: str
    origin: Origin
    extraction: Extraction | None
    digest: Digest

    def release(self) -> None:
        if self.extraction:
            self.extraction.graph.places.program.release()

    def rewrite(self, fates: Sequence[Fate]) -> list[Splice]:
        """The edits to `original`, which `in_file` completes."""
        with located_errors(self.origin):
            late = rewrite(self.extraction, fates) if self.extraction else []
        splices = compose(self.early, self.text, late)
        return [splice for splice in splices if splice not in self.inlined] if self.inlined else splices

    def in_file(self, splices: list[Splice]) -> list[Splice]:
        """These edits and the removal of what they leave unused, as offsets into the file."""
        splices = aliases.with_unused_removed(self.original, self.module.aliases, splices)
        splices, base = resources.with_unused_removed(self.module, splices), self.origin.base
        return [Splice(base + start, base + end, text) for start, end, text in splices] if base else splices

    def belongs_with(self, function: int) -> Callable[[Splice], bool]:
        """Tells the edits that must come with those of one function."""
        assert self.extraction
        places = self.extraction.graph.places
        program = places.program

        def owner(op: Op) -> Symbol | None:
            """The outermost function or the global around `op`. None stands for all other top-level code."""
            while op.parent and op.parent.function:
                op = op.parent
            return places.symbols.get(op) if op.is_function or not op.regions else None

        symbols = [symbol for op, symbol in places.symbols.items() if owner(op) is symbol]
        owners = list[Symbol | None](symbols)

        def owner_at(offset: int, spans: Sequence[Span]) -> Symbol | None:
            index = bisect_right(spans, offset, key=lambda span: span[0]) - 1
            return owners[index] if index >= 0 and offset <= spans[index][1] else None

        links = [(owner(user), owner(target)) for user, _, target in program.references]
        spans = [symbol.span for symbol in symbols]
        for group in self.extraction.summary.groups:
            members = [owner_at(node.place.span[0], spans) for node in group.nodes]
            links += ((members[0], other) for other in members)
        for entry, mention in resources.sole_mentions(program.module):  # it changes with its global
            at = bisect_right(spans, entry.start, key=lambda span: span[0])
            owners.insert(at, owner_at(mention, spans))
            spans.insert(at, (entry.start, entry.end))
        sets, in_file = Partition(links), [self.origin.span(*span) for span in spans]
        chosen = sets[owner(program.functions[function])]
        return lambda splice: sets[owner_at(self.origin.base + splice.start, in_file)] is chosen

    def occurrences(self) -> Iterator[tuple[Span, Node]]:
        """Every name and type in the file that stands for a node."""
        if not self.extraction:
            return
        graph = self.extraction.graph
        types = graph.places.program.types
        for value, node in graph.values.items():
            yield from ((self.origin.span(use.start, use.end), node) for use in value.uses)
        for start, node in graph.spellings.items():
            yield self.origin.span(*types.ref_at(start)[1:]), node
