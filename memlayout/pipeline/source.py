"""One text and its options, read into sections when they are first needed."""

from __future__ import annotations

import re
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from ..analysis.exports import exports
from ..analysis.symbols import Meetings
from ..config import Config
from ..errors import SourceError
from ..explain.ignoring import Known
from ..goals import Goals
from ..program.llvm_release import LlvmRelease
from ..questions import Asking, alone, anywhere
from ..syntax import requests
from ..syntax.inlining import inline_aliases
from ..syntax.lexical import SPACE, Span, is_in_code, section_breaks
from ..syntax.positions import Lines, Origin
from ..transforms import Outcome, Pass
from .layouts import Assigned, assignments
from .section import Digest, Section, read_section
from .stages import Draft, located_errors

if TYPE_CHECKING:
    from ..transforms.type_rules import TypeRule

_UNRANKED = re.compile(rf"memref{SPACE}<{SPACE}\*")
_BYTES = re.compile(rf"memref{SPACE}<{SPACE}[0-9]+{SPACE}x{SPACE}i8\b")


class Surroundings(NamedTuple):
    """What a part of a file that is read on its own is told of the rest."""

    stubs_end: int = 0  # where the part starts, after the aliases and the stubs that it needs
    signs: frozenset[str] = frozenset()  # of an LLVM release
    has_requests: bool = False


class Reserved(NamedTuple):
    """Symbols of the other files that bear on how this one is read."""

    keep_ranks: frozenset[str] = frozenset()
    no_clones: frozenset[str] = frozenset()


_WHOLE, _NOTHING = Surroundings(), Reserved()


@dataclass(frozen=True, eq=False)
class Source:
    text: str
    config: Config
    rules: Sequence[TypeRule] = ()
    path: str = ""
    is_one_of_several: bool = False
    kept: Sequence[Sequence[bool]] = ()  # for each tuple digest, what stays whole, if others have a say
    baseline: Sequence[Known] = ()
    assigned: Sequence[Assigned] = ()  # for each section, where the whole program has decided it
    follows_requests: bool = False  # another file has one
    around: Surroundings = _WHOLE
    reserved: Reserved = _NOTHING

    def __reduce__(self) -> tuple[type[Source], tuple[object, ...]]:
        return Source, tuple(getattr(self, field.name) for field in fields(self))  # without the ops

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    @cached_property
    def spans(self) -> Sequence[Span]:
        marker = self.config.split_input_file
        separators: Iterable[Span] = ()
        if marker is True:
            separators = section_breaks(self.text)
        elif marker:
            separators = (found.span() for found in re.finditer(re.escape(marker), self.text))
        bounds = [0, *(bound for span in separators for bound in span), len(self.text)]
        return list(zip(bounds[::2], bounds[1::2], strict=True))

    @property
    def links(self) -> bool:
        return self.is_one_of_several and len(self.spans) == 1

    def among(self, met: Meetings) -> Source:
        """The same object, unless what it shares with the other files could change how it is read."""
        names, taken = met.names[self.path], met.taken[self.path]
        may_clone = self.follows_requests or Goals.of(self.config).refused  # its own requests count there too
        reserved = Reserved(
            frozenset(names if names and self._may_rank and _UNRANKED.search(self.text) else ()),
            frozenset(taken if may_clone else ()),
        )
        return self if reserved == self.reserved else replace(self, reserved=reserved)

    @property
    def _may_rank(self) -> bool:
        return self.config.normalize and (Goals.of(self.config).removes_views or self.has_requests)

    def _passes(self) -> Asking[list[Pass]]:
        """The rewrites that come before normalization. Most runs have none, and need not load them."""
        config, passes = self.config, list[Pass]()
        if self.rules or config.decompose_tuples:
            from ..transforms.decompose import decompose
            from ..transforms.type_rules import tuple_rule

            rules = [*self.rules, *([tuple_rule(config.tuple_ops)] if config.decompose_tuples else [])]
            passes.append(
                partial(
                    decompose, rules=rules, kept=next(iter(self.kept), None), keeps_public=config.keep_public
                )
            )
        if config.fold_shapes:
            from ..transforms.fold import fold

            passes.append(fold)
        goals = Goals.of(config)
        if self._may_rank and (yield from anywhere(is_in_code(_UNRANKED, self.text), is_for_all=True)):
            from ..transforms.ranks import rank_parameters

            with_plain = bool(goals.refused) or self.has_requests
            at_edges = config.pass_sizes and not config.keep_public
            passes.append(
                partial(
                    rank_parameters, at_edges=at_edges, with_plain=with_plain, shared=self.reserved.keep_ranks
                )
            )
        if goals.removes_aliases and (yield from anywhere(is_in_code(_BYTES, self.text), is_for_all=True)):
            from ..transforms.byte_views import allocate_views

            passes.append(allocate_views)
        return passes

    @cached_property
    def has_requests(self) -> bool:
        """Whether the file asks for a layout, in this part or in another."""
        try:
            return self.config.normalize and bool(
                self.around.has_requests or self.config.layouts or requests.attributes(self.text)
            )
        except SourceError:
            return True  # reading the section tells where it is malformed

    def _draft(self, start: int, end: int) -> Draft:
        text, (stubs_end, signs, _) = self.text[start:end], self.around
        llvm = LlvmRelease(text, self.config.llvm_version, signs)
        return Draft(text, Origin(self.path, self.lines, start), llvm, stubs_end, self.reserved.no_clones)

    def read(self) -> Asking[list[Section]]:
        """The sections, before any takes a requested layout."""
        passes, sections = (yield from self._passes()), []
        for span in self.spans:
            work = read_section(
                self._draft(*span),
                self.config,
                passes,
                self.links,
                self.has_requests or self.follows_requests,
            )
            sections.append((yield from work))
        return sections

    @cached_property
    def sections(self) -> Sequence[Section]:
        sections = alone(self.read())
        digests, assigned = [section.digest for section in sections], self.assigned
        if self.has_requests and not self.is_one_of_several:
            assigned = assignments(digests, self.config.layouts)
        if assigned:
            sections = [section.with_layouts(own) for section, own in zip(sections, assigned, strict=True)]
        return sections

    def tuple_digest(self) -> Asking[Digest]:
        from ..transforms.boundaries import Boundaries
        from ..transforms.type_rules import Splitter, tuple_rule

        config, draft = self.config, self._draft(0, len(self.text))
        program = draft.read(config, skim=False)
        yield from draft.learn_callees(program)
        with located_errors(draft.origin):
            draft.take(Outcome(inline_aliases(program.types), ()))  # as `decompose` will see it
        if draft.splices:
            program.release()
            program = draft.read(config, skim=False)
        with located_errors(draft.origin):
            split = Splitter(program.types, [tuple_rule(config.tuple_ops)])
            boundaries = Boundaries(program, split, config.keep_public)
            places = boundaries.graph.places
            exported = (
                tuple(exports(None, places, config.decompose_tuples, config.separate)) if self.links else ()
            )
        program.release()
        return Digest(boundaries.summary, (), {places.unit: draft.origin}, exported)

    def release_when_dropped(self) -> None:
        """Free the ops with the last result that needs them. A process that soon exits need not."""
        for section in self.sections:
            weakref.finalize(self, section.release).atexit = False
