"""One text and its options, read into sections when they are first needed."""

from __future__ import annotations

import re
import weakref
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import TYPE_CHECKING

from ..analysis.exports import exports
from ..config import Config
from ..dialects import read_program
from ..errors import SourceError
from ..explain.ignoring import Known
from ..goals import Goals
from ..syntax import requests
from ..syntax.inlining import inline_aliases
from ..syntax.lexical import SPACE, Span, is_in_code, section_breaks
from ..syntax.positions import Lines, Origin
from ..syntax.splices import apply
from ..transforms import Pass
from .layouts import Assigned, assignments
from .section import WHOLE, Digest, Section, Surroundings, read_section
from .stages import located_errors

if TYPE_CHECKING:
    from ..transforms.boundaries import Culprits
    from ..transforms.type_rules import TypeRule

UNRANKED = re.compile(rf"memref{SPACE}<{SPACE}\*")
_BYTES = re.compile(rf"memref{SPACE}<{SPACE}[0-9]+{SPACE}x{SPACE}i8\b")


@dataclass(frozen=True, eq=False)
class Source:
    text: str
    config: Config
    rules: Sequence[TypeRule] = ()
    path: str = ""
    is_one_of_several: bool = False
    kept: Culprits | None = None  # the tuples that stay whole, if other files have a say
    baseline: Sequence[Known] = ()
    assigned: Sequence[Assigned] = ()  # for each section, where the whole program has decided it
    follows_requests: bool = False  # another file has one
    around: Surroundings = WHOLE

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

    def _passes(self) -> Iterator[Pass]:
        """The rewrites that come before normalization. Most runs have none, and need not load them."""
        config = self.config
        if self.rules or config.decompose_tuples:
            from ..transforms.decompose import decompose
            from ..transforms.type_rules import tuple_rule

            rules = [*self.rules, *([tuple_rule(config.tuple_ops)] if config.decompose_tuples else [])]
            yield partial(decompose, rules=rules, kept=self.kept, keeps_public=config.keep_public)
        if config.fold_shapes:
            from ..transforms.fold import fold

            yield fold
        goals = Goals.of(config)
        # Another file may declare any function, so with several files no rank changes.
        may_rank = config.normalize and (goals.removes_views or self.has_requests) and not self.links
        if may_rank and is_in_code(UNRANKED, self.text):
            from ..transforms.ranks import rank_parameters

            with_plain = bool(goals.refused) or self.has_requests
            yield partial(
                rank_parameters, at_edges=config.pass_sizes and not config.keep_public, with_plain=with_plain
            )
        if goals.removes_aliases and is_in_code(_BYTES, self.text):
            from ..transforms.byte_views import allocate_views

            yield allocate_views

    @cached_property
    def has_requests(self) -> bool:
        try:
            return self.config.normalize and bool(self.config.layouts or requests.attributes(self.text))
        except SourceError:
            return True  # reading the section tells where it is malformed

    @cached_property
    def sections(self) -> Sequence[Section]:
        passes = list(self._passes())
        tracks_plain = self.has_requests or self.follows_requests or bool(Goals.of(self.config).refused)
        sections = [
            read_section(
                self.text[start:end],
                Origin(self.path, self.lines, start),
                self.config,
                passes,
                self.links,
                self.around,
                tracks_plain,
            )
            for start, end in self.spans
        ]
        digests, assigned = [section.digest for section in sections], self.assigned
        if self.has_requests and not self.is_one_of_several:
            assigned = assignments(digests, self.config.layouts)
        if assigned:
            sections = [section.with_layouts(own) for section, own in zip(sections, assigned, strict=True)]
        return sections

    def tuple_digest(self) -> Digest:
        from ..transforms.boundaries import Boundaries
        from ..transforms.type_rules import Splitter, tuple_rule

        config, origin = self.config, Origin(self.path, self.lines, 0)
        with located_errors(origin):
            program = read_program(self.text, config, skim=False)
            if inlined := inline_aliases(program.types):  # as `decompose` will see it
                program = read_program(apply(self.text, inlined), config, skim=False)
            split = Splitter(program.types, [tuple_rule(config.tuple_ops)])
            boundaries = Boundaries(program, split, config.keep_public)
            exported = tuple(exports(None, boundaries.graph.places, config.decompose_tuples, config.separate))
        program.release()
        return Digest(boundaries.summary, (), {boundaries.summary.unit: origin}, exported)

    def release_when_dropped(self) -> None:
        """Free the ops with the last result that needs them. A process that soon exits need not."""
        for section in self.sections:
            weakref.finalize(self, section.release).atexit = False
