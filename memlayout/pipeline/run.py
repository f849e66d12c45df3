"""From the digests of a program's sections to verdicts, and from those to one file's results."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from ..analysis.verdicts import Verdicts, decide, with_only
from ..explain.explanation import Explanation
from ..explain.findings import Ignored
from ..explain.ignoring import ignored_in
from ..explain.listing import FileListing, Tally
from ..goals import Goals
from ..groups.fates import STAYS, Fate
from ..groups.nodes import Node, Symbol
from ..groups.summary import Group
from ..questions import alone
from ..results import Analysis, Buffer, Edit, Proof, Site
from ..syntax.lexical import Span
from ..syntax.splices import Splice, apply, pieces
from .layouts import check_requests
from .section import Digest, Orders, Output, Section, linked
from .source import Source


def verdicts_on(digests: Sequence[Digest]) -> Verdicts:
    return decide(linked(digests))


def explained(verdicts: Verdicts, digests: Sequence[Digest]) -> Explanation:
    """Raises InputError if a request for a layout cannot be met."""
    origins = {unit: origin for digest in digests for unit, origin in digest.origins.items()}
    remarks = (remark for digest in digests for remark in digest.remarks)
    explanation = Explanation(verdicts, origins, remarks)
    check_requests(explanation)
    return explanation


def ignored(explanation: Explanation, sources: Iterable[Source]) -> Ignored:
    return {
        site
        for one in sources
        for site in ignored_in(explanation, one.path, one.lines, one.config.ignore, one.baseline)
    }


def fates_of(verdicts: Verdicts, digests: Sequence[Digest]) -> list[tuple[Fate, ...]]:
    """Once a request is refused, the other verdicts are not settled, so everything stays."""
    fates = [verdicts.fates_in(digest.summary.unit) if digest.summary else () for digest in digests]
    if any(ruling.conclusions.holds("refuses_request") for ruling in verdicts.rulings.values()):
        return [(STAYS,) * len(own) for own in fates]
    return fates


class Run:
    """Everything about one text. It never changes once made, so threads may share it."""

    def __init__(self, source: Source) -> None:
        self.source = source

    def __reduce__(self) -> tuple[type[Run], tuple[object, ...]]:
        return Run, (self.source,)  # another process redoes the work only if asked

    @cached_property
    def digests(self) -> Sequence[Digest]:
        """Those that the verdicts are about, which may come from an earlier reading of the same text."""
        return [section.digest for section in self.source.sections]

    @cached_property
    def listing(self) -> FileListing:
        explanation = self._explain()
        return FileListing(explanation, self.source.path, ignored(explanation, [self.source]))

    def _explain(self) -> Explanation:
        has_goals = bool(Goals.of(self.source.config).refused)
        outputs = [output.digest for output in self._outputs] if has_goals else []
        return explained(self.verdicts, [*self.digests, *outputs])

    @cached_property
    def verdicts(self) -> Verdicts:
        return verdicts_on(self.digests)

    def analysis(self) -> Analysis:
        listing = self.listing
        return Analysis(
            listing.functions,
            tuple(listing.buffers.values()),
            listing.diagnostics,
            listing.selective_gain,
            self,
            self._target,
            listing.obstacles,
        )

    def tally(self) -> Tally:
        return self.listing.tally(self._target)

    @property
    def _target(self) -> str | None:
        return self.source.config.target if self.source.config.normalize else None

    def chain(self, function: int) -> tuple[Site, ...]:
        symbol = self.listing.symbols[function]
        return self.listing.explanation.chain(symbol, symbol.unit)

    def why(self, function: int) -> Proof:
        from ..explain.proofs import prove

        listing = self.listing
        return prove(listing.explanation, listing.symbols[function], listing.functions[function])

    # Edits

    @cached_property
    def _outputs(self) -> list[Output]:
        fates = fates_of(self.verdicts, self.digests)
        pairs = zip(self.source.sections, fates, strict=True)
        return [alone(section.output(Orders(own))) for section, own in pairs]

    @cached_property
    def _rewrites(self) -> list[tuple[Section, list[Splice]]]:
        _ = self.listing  # it may refuse a request
        return [
            (section, output.splices)
            for section, output in zip(self.source.sections, self._outputs, strict=True)
        ]

    @cached_property
    def splices(self) -> Sequence[Splice]:
        return [splice for section, splices in self._rewrites for splice in section.in_file(splices)]

    def rewritten(self) -> str:
        return apply(self.source.text, self.splices)

    def rewritten_pieces(self) -> Iterator[str]:
        return pieces(self.source.text, self.splices, longest=1 << 16)

    def edits(self, function: int | None) -> tuple[Edit, ...]:
        if function is None or self.changes_as_one:
            return self._as_edits(self.splices)
        chosen = self.set_of(self.listing.symbols[function])
        return self.edits_in(lambda one: one == chosen)

    def _as_edits(self, splices: Iterable[Splice]) -> tuple[Edit, ...]:
        return tuple(Edit(self.source.lines.range(start, end), text) for start, end, text in splices)

    def can_change_alone(self, buffer: Buffer) -> bool:
        """Whether its group can be rewritten without the others, and without the rewrites that come first."""
        config = self.source.config
        return buffer.normalized and not (
            config.decompose_tuples or config.fold_shapes or self.changes_as_one
        )

    @property
    def changes_as_one(self) -> bool:
        source = self.source
        return source.has_requests or source.follows_requests or bool(Goals.of(source.config).refused)

    def verdicts_with_only(self, buffer: Buffer) -> Verdicts:
        return with_only(self.verdicts, list(self.listing.explanation.groups[self.source.path])[buffer.group])

    def edits_under(self, verdicts: Verdicts) -> tuple[Edit, ...]:
        pairs = zip(self.source.sections, fates_of(verdicts, self.digests), strict=True)
        return self._as_edits(one for section, own in pairs for one in section.in_file(section.rewrite(own)))

    def set_of(self, symbol: Symbol) -> Hashable:
        """Stands for the functions and globals of this file that symbols connect to this one."""
        pairs = zip(self.source.sections, self.digests, strict=True)
        section = next(section for section, digest in pairs if symbol.unit in digest.origins)
        return section.set_at(self.listing.explanation.narrator.span(symbol.unit, symbol.span)[0])

    def edits_in(self, is_chosen: Callable[[Hashable], bool]) -> tuple[Edit, ...]:
        found: list[Splice] = []
        for section, splices in self._rewrites:
            if own := [one for one in splices if is_chosen(section.set_at(section.origin.base + one.start))]:
                found += section.in_file(own)
        return self._as_edits(found)

    # Positions

    @cached_property
    def _alike(self) -> dict[tuple[Group, object], Node]:
        """A buffer for each group and type, to stand for a spelling that is no value's."""
        return {
            (group, node.type.key): node for node, (_, _, group) in reversed([*self.listing.named.items()])
        }

    def occurrences_in(self, section: Section, digest: Digest, shift: int = 0) -> list[tuple[Span, Node]]:
        """Every name and type in a section that stands for a buffer, in order, moved by `shift`."""
        if not (section.digest.summary and digest.summary):
            return []
        named, explanation = self.listing.named, self.listing.explanation
        group_of, span_of = explanation.verdicts.linked.group_of, explanation.narrator.span
        judged = dict(zip(section.digest.summary.buffers, digest.summary.buffers, strict=True))
        found = [(span_of(node.place.unit, node.span), node) for node in judged.values() if node in named]
        for (start, end), whole in section.occurrences():
            nodes = map(judged.__getitem__, whole.buffers())
            choices = (
                node if node in named else self._alike.get((group_of[node], node.type.key)) for node in nodes
            )
            found += [((start + shift, end + shift), node) for node in islice(filter(None, choices), 1)]
        return sorted(found, key=lambda item: item[0])

    @cached_property
    def _occurrences(self) -> list[tuple[Span, Node]]:
        pairs = zip(self.source.sections, self.digests, strict=True)
        return [item for section, digest in pairs for item in self.occurrences_in(section, digest)]

    def occurrences_near(self, offset: int) -> Sequence[tuple[Span, Node]]:
        return self._occurrences

    def buffer_at(self, line: int, column: int) -> Buffer | None:
        if (offset := self.source.lines.offset(line, column)) is None:
            return None
        occurrences = self.occurrences_near(offset)
        index = bisect_right(occurrences, offset, key=lambda item: item[0][0]) - 1
        is_there = index >= 0 and offset < occurrences[index][0][1]
        return self.listing.buffer(occurrences[index][1]) if is_there else None
