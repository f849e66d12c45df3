"""One text, read: its sections with their ops, and its edits once the verdicts are known."""

from __future__ import annotations

import weakref
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from ..config import Config
from ..syntax.lexical import SECTION_BREAK, Span
from ..syntax.positions import Lines, Origin
from ..transforms import Pass
from ..transforms.type_rules import TypeRule, tuple_rule
from .section import Section, read_section


class Source:
    """It reads the text when it is first asked, and never changes after that, so threads may share it."""

    def __init__(self, text: str, config: Config, rules: Sequence[TypeRule] = (), path: str = "") -> None:
        self.text = text
        self.config = config
        self.rules = rules
        self.path = path
        self.lines = Lines(text)

    def __reduce__(self) -> tuple[type[Source], tuple[object, ...]]:
        return Source, (self.text, self.config, self.rules, self.path)

    def _section_spans(self) -> list[Span]:
        separators = SECTION_BREAK.finditer(self.text) if self.config.split_input_file else ()
        bounds = [0, *(bound for found in separators for bound in found.span()), len(self.text)]
        return list(zip(bounds[::2], bounds[1::2], strict=True))

    def _passes(self) -> Iterator[Pass]:
        """The rewrites that come before normalization. Most runs have none, and need not load them."""
        config = self.config
        if rules := [*self.rules, *([tuple_rule(config.tuple_ops)] if config.decompose_tuples else [])]:
            from ..transforms.decompose import decompose

            yield partial(decompose, rules=rules)
        if config.fold_shapes:
            from ..transforms.fold import fold

            yield fold

    @cached_property
    def sections(self) -> Sequence[Section]:
        passes = list(self._passes())
        return [
            read_section(self.text[start:end], Origin(self.path, self.lines, start), self.config, passes)
            for start, end in self._section_spans()
        ]

    def release_when_dropped(self) -> None:
        """Free the ops with the last result that needs them. A process that soon exits need not."""
        for section in self.sections:
            weakref.finalize(self, section.release).atexit = False
