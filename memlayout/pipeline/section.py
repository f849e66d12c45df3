"""One module of a file on its way through the rewrites, and its edits to the original text."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from ..analysis.assignment import Assignment
from ..analysis.exports import exports
from ..analysis.extract import Extraction, extract
from ..analysis.linking import link
from ..analysis.plain_views import hides_a_layout
from ..analysis.verdicts import decide
from ..config import Config
from ..dialects import read_program
from ..groups.fates import Fate
from ..groups.nodes import Node, Remark, Symbol, Unit
from ..groups.partition import Partition
from ..groups.places import Places
from ..groups.summary import Export, Summary
from ..program.program import Program
from ..rewrite import rewrite
from ..syntax import aliases, requests, resources
from ..syntax.inlining import inline_aliases
from ..syntax.ir import Module, Op
from ..syntax.lexical import Span
from ..syntax.positions import Origin
from ..syntax.splices import Splice, compose
from ..transforms import Outcome, Pass
from .stages import Draft, located_errors


class Digest(NamedTuple):
    """What the verdicts and the reports need of a section. It holds no op."""

    summary: Summary | None  # None if normalization is off
    remarks: Sequence[Remark]  # of the rewrites before normalization
    origins: dict[Unit, Origin]
    exports: Sequence[Export] = ()
    definitions: Mapping[str, Symbol] | None = None  # what its stubs stand for


class Surroundings(NamedTuple):
    """What a part of a file that is read on its own is told of the rest."""

    stubs_end: int = 0  # where the part starts, after the aliases and the stubs that it needs
    has_stubs: bool = False  # the other parts may name its symbols
    signs: frozenset[str] = frozenset()  # of an LLVM release
    has_requests: bool = False
    views: frozenset[int] | None = None  # by position in `ViewGraph.buffers`, if it cannot tell by itself


WHOLE = Surroundings()


class Output(NamedTuple):
    splices: list[Splice]  # to the section's own text, which `in_file` completes
    digest: Digest  # with the findings about the rewritten text


def read_section(
    original: str,
    origin: Origin,
    config: Config,
    passes: Sequence[Pass],
    links: bool = False,
    around: Surroundings = WHOLE,
    tracks_plain: bool = False,
) -> Section:
    draft = Draft(original, origin)

    def read(for_pass: bool) -> Program:
        in_stubs = (one for one in draft.splices if one.start < around.stubs_end)
        stubs_end = around.stubs_end + sum(len(new) - (end - start) for start, end, new in in_stubs)
        with located_errors(draft.origin):
            found = read_program(draft.text, config, not for_pass, stubs_end, tracks_plain and not for_pass)
        found.llvm.assume(around.signs)
        found.known_views = around.views
        return found

    def extracted(originals: Mapping[str, str]) -> Extraction:
        with located_errors(draft.origin):
            return extract(program, config, {}, originals)

    program = read(for_pass=bool(passes))  # malformed text is refused even if nothing is asked of it
    with located_errors(origin):
        defined, inlined = program.module, inline_aliases(program.types)
    pending = [lambda _: Outcome(inlined, ()), *passes] if inlined else list(passes)
    while pending:
        with located_errors(draft.origin):
            outcome = pending.pop(0)(program)
        program.release()
        draft.take(outcome)
        if pending or config.normalize or links:
            program = read(for_pass=bool(pending))
    extraction, originals = extracted({}) if config.normalize else None, dict[str, str]()
    if extraction and not tracks_plain and _hides_layouts(extraction):
        program.release()
        tracks_plain = True
        program = read(for_pass=False)
        extraction = extracted({})
    elif extraction and tracks_plain:
        from ..transforms.copies import copies

        if copied := copies(extraction, around.has_requests):
            program.release()
            for outcome in copied.steps:
                draft.take(outcome)
            program, originals = read(for_pass=False), dict(copied.originals)
            extraction = extracted(originals)
    return Section(
        original, defined, frozenset(inlined), draft, config, links, originals, extraction, program
    )


def leaves_more_to_do(summary: Summary, fates: Sequence[Fate]) -> bool:
    """Whether a new shape has several axes or run-time sizes, which the same rewrite takes as any others."""
    for node, fate in zip(summary.buffers, fates, strict=True):
        form = fate.form or (node.assigned if node in summary.views else node.form)
        step = summary.steps.get(node)
        if (
            fate.goes
            and step
            and step.makes_base
            and step.source
            and summary.goals.flattens(len(node.memref.shape))
        ):
            return True
        if fate.goes and form:
            is_cast = not fate.form and None in form.physical and node.type.is_laid_out
            if is_cast or summary.goals.flattens(len(form.physical)):
                return True
    return False


def _hides_layouts(extraction: Extraction) -> bool:
    steps = extraction.graph.step_of.items()
    return any(hides_a_layout(step, op.name, extraction.summary.removes_views) for op, step in steps)


@dataclass(frozen=True, eq=False)
class Section:
    """A module of its own: the whole text, or what lies between two `// -----` lines."""

    original: str
    module: Module  # that of `original`, for its aliases and resources
    inlined: frozenset[Splice]  # aliases that are spelled out, in case their ops change
    early: Draft  # after the rewrites that come before normalization
    config: Config
    links: bool
    originals: Mapping[str, str]  # the function that each copy is of
    extraction: Extraction | None
    program: Program

    @property
    def origin(self) -> Origin:
        return self.early.origin

    @cached_property
    def digest(self) -> Digest:
        config, graph, origins = (
            self.config,
            self.extraction.graph if self.extraction else None,
            dict(self.early.origins),
        )
        places = graph.places if graph else Places(self.program) if self.links else None
        with located_errors(self.origin):
            exported = (
                tuple(exports(graph, places, config.normalize, config.separate))
                if places and self.links
                else ()
            )
        if places:
            origins[places.unit] = self.origin
        return Digest(
            self.extraction.summary if self.extraction else None, self.early.remarks, origins, exported
        )

    def with_layouts(self, assigned: Mapping[int, Assignment]) -> Section:
        """The same text, once it is known which buffers follow a request."""
        if not assigned:
            return self
        with located_errors(self.origin):
            return replace(self, extraction=extract(self.program, self.config, assigned, self.originals))

    def release(self) -> None:
        if self.extraction:
            self.program.release()

    def rewrite(self, fates: Sequence[Fate]) -> list[Splice]:
        return self.output(fates).splices

    def output(self, fates: Sequence[Fate], repeats: bool | None = None) -> Output:
        """`repeats` says whether to rewrite the result once more, if this section cannot tell."""
        draft, summary = (
            replace(self.early, remarks=[], origins={}),
            self.extraction and self.extraction.summary,
        )
        with located_errors(self.origin):
            late = rewrite(self.extraction, fates) if self.extraction else []
        has_requests, has_goals = bool(summary and summary.requests), bool(summary and summary.goals.refused)
        draft.take(Outcome(late, ()))
        if has_requests:
            draft.take(Outcome(requests.removals(draft.text), ()))
        if has_goals and repeats is None:
            repeats = bool(summary and leaves_more_to_do(summary, fates))
        if has_goals and repeats and not self.links:  # other files could not follow a second rewrite
            config = replace(self.config, layouts=())
            section = read_section(draft.text, draft.origin, config, (), tracks_plain=True)
            assert section.extraction
            own = section.extraction.summary
            splices, digest = section.output(decide(link([own])).fates_in(own.unit), repeats=False)
            draft.splices = compose(draft.splices, splices)
            draft.origins |= section.early.origins | digest.origins
            draft.remarks += (*section.early.remarks, *digest.remarks)
            section.release()
        elif has_goals:
            from .output import finish

            finish(draft, self.config, self.links)
        splices = (
            [splice for splice in draft.splices if splice not in self.inlined]
            if self.inlined
            else draft.splices
        )
        return Output(splices, Digest(None, draft.remarks, draft.origins))

    def in_file(self, splices: list[Splice]) -> list[Splice]:
        """These edits and the removal of what they leave unused, as offsets into the file."""
        splices = aliases.with_unused_removed(self.original, self.module.aliases, splices)
        splices, base = resources.with_unused_removed(self.module, splices), self.origin.base
        return [Splice(base + start, base + end, text) for start, end, text in splices] if base else splices

    @cached_property
    def set_at(self) -> Callable[[int], Hashable]:
        """For an offset in the file, stands for all the edits that must come with one there."""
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
        return lambda offset: sets[owner_at(offset, in_file)] or places.unit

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
