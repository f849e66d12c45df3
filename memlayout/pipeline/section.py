"""One module of a file on its way through the rewrites, and its edits to the original text."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from ..analysis.assignment import Assignment
from ..analysis.exports import exports
from ..analysis.extract import Extraction, Requests, extract
from ..analysis.linking import Linked, link, link_parts
from ..analysis.plain_views import hides_a_layout
from ..analysis.symbols import resolve
from ..analysis.verdicts import decide
from ..config import Config
from ..goals import Goals, Hazard, OtherFiles
from ..groups.fates import Fate
from ..groups.nodes import Node, Remark, Symbol, Unit
from ..groups.partition import Partition
from ..groups.places import Places
from ..groups.summary import Export, Summary
from ..program.program import Program
from ..questions import Asking, alone, anywhere, ask, pause, recorded, replayed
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
    module: Hashable = None  # the same for all the parts of one
    hazards: frozenset[Hazard] = frozenset()


class Orders(NamedTuple):
    """What the whole program has decided for a section."""

    fates: Sequence[Fate]
    others: OtherFiles = OtherFiles()
    repeats: bool | None = None  # whether a second round follows; None if no other file has a say


class Output(NamedTuple):
    splices: list[Splice]  # to the section's own text, which `in_file` completes
    digest: Digest  # with the findings about the rewritten text


def linked(digests: Sequence[Digest]) -> Linked:
    resolution = resolve(export for digest in digests for export in digest.exports)
    parts: dict[Hashable, list[Summary]] = defaultdict(list)
    for digest in digests:
        if digest.summary and digest.module:
            parts[digest.module].append(digest.summary)
    return link([digest.summary for digest in digests if digest.summary], resolution, parts.values())


def read_section(
    draft: Draft,
    config: Config,
    passes: Sequence[Pass] = (),
    links: bool = False,
    has_requests: bool = False,
) -> Asking[Section]:
    """`has_requests` if any file of the program has."""
    tracks_plain = has_requests or bool(Goals.of(config).refused)
    asked, answers = Requests(has_requests), list[object]()

    def read(for_pass: bool) -> Program:
        return draft.read(config, not for_pass, tracks_plain and not for_pass)

    def extracted() -> Asking[Extraction]:
        answers.clear()
        with located_errors(draft.origin):
            return (yield from recorded(extract(program, config, asked), answers))

    program = read(for_pass=bool(passes))  # malformed text is refused even if nothing is asked of it
    yield from draft.learn_callees(program)
    with located_errors(draft.origin):
        defined, inlined = program.module, inline_aliases(program.types)
    pending = [lambda _: Outcome(inlined, ()), *passes] if inlined else list(passes)
    while pending:
        with located_errors(draft.origin):
            outcome = pending.pop(0)(program)
            draft.take(outcome if isinstance(outcome, Outcome) else (yield from outcome))
        program.release()
        if pending or config.normalize or links:
            program = read(for_pass=bool(pending))
    extraction = (yield from extracted()) if config.normalize else None
    if extraction and tracks_plain:
        from ..transforms.copies import copies

        if copied := (yield from copies(extraction, draft.no_clones)):
            program.release()
            for step in copied.steps:
                draft.take(step)
            draft.called_elsewhere |= copied.originals.keys()
            program, asked = read(for_pass=False), asked._replace(originals=copied.originals)
            extraction = yield from extracted()
    elif extraction and (yield from anywhere(_hides_layouts(extraction), is_for_all=True)):
        program.release()
        tracks_plain = True
        program = read(for_pass=False)
        extraction = yield from extracted()
    return Section(defined, frozenset(inlined), draft, config, links, asked, answers, extraction, program)


def _fates(summaries: Sequence[Summary]) -> list[tuple[Fate, ...]]:
    verdicts = decide(link_parts(summaries))
    return [verdicts.fates_in(summary.unit) for summary in summaries]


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

    module: Module  # that of the original text, for its aliases and resources
    inlined: frozenset[Splice]  # aliases that are spelled out, in case their ops change
    early: Draft  # after the rewrites that come before normalization
    config: Config
    links: bool
    asked: Requests
    answers: Sequence[object]  # to what `extract` asks, whichever layouts are assigned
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
        summary = self.extraction.summary if self.extraction else None
        digest = Digest(summary, self.early.remarks, origins, exported)
        if self.links and summary and "heap" in summary.goals.refused:
            from ..targets.storage import hazards

            with located_errors(self.origin):
                return digest._replace(hazards=hazards(self.program))
        return digest

    def with_layouts(self, assigned: Mapping[int, Assignment]) -> Section:
        """The same text, once it is known which buffers follow a request."""
        if not assigned:
            return self
        with located_errors(self.origin):
            work = extract(self.program, self.config, self.asked._replace(assigned=assigned))
            return replace(self, extraction=replayed(work, self.answers))

    def release(self) -> None:
        if self.extraction:
            self.program.release()

    def rewrite(self, fates: Sequence[Fate]) -> list[Splice]:
        return alone(self.output(Orders(fates))).splices

    def output(self, orders: Orders) -> Asking[Output]:
        """If other files repeat too, it pauses with the digests of the second round, for their fates."""
        (fates, others, repeats), summary = orders, self.extraction and self.extraction.summary
        draft = replace(self.early, remarks=[], origins={})
        with located_errors(self.origin):
            late = rewrite(self.extraction, fates) if self.extraction else []
        has_requests, has_goals = bool(summary and summary.requests), bool(summary and summary.goals.refused)
        draft.take(Outcome(late, ()))
        if has_requests:
            draft.take(Outcome(requests.removals(draft.text), ()))
        if summary and has_goals and repeats is None:
            repeats = yield from anywhere(leaves_more_to_do(summary, fates), is_for_all=True)
        if repeats:
            yield from self._repeat(draft, orders)
        elif has_goals:
            from .output import finish

            yield from finish(draft, self.config, others)
        splices = (
            [splice for splice in draft.splices if splice not in self.inlined]
            if self.inlined
            else draft.splices
        )
        return Output(splices, Digest(None, draft.remarks, draft.origins))

    def _repeat(self, draft: Draft, orders: Orders) -> Asking[None]:
        again = Draft(draft.text, draft.origin, draft.llvm, draft.stubs_end, draft.no_clones)
        section = yield from read_section(again, replace(self.config, layouts=()), links=self.links)
        assert section.extraction
        try:
            if orders.repeats:
                [fates] = yield pause([section.digest])
            else:
                fates = yield from ask(_fates, section.extraction.summary)
            splices, digest = yield from section.output(Orders(fates, orders.others, repeats=False))
        finally:
            section.release()
        draft.splices = compose(draft.splices, splices)
        draft.origins |= section.early.origins | digest.origins
        draft.remarks += (*section.early.remarks, *digest.remarks)

    def in_file(self, splices: list[Splice]) -> list[Splice]:
        """These edits and the removal of what they leave unused, as offsets into the file."""
        splices = aliases.with_unused_removed(self.early.original, self.module.aliases, splices)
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
