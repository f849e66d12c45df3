"""One text through all requested rewrites, with every result traced back to the original."""

from __future__ import annotations

import weakref
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

from ..analysis.verdicts import decide
from ..config import Config
from ..explain.explanation import Explanation
from ..explain.findings import Findings, Narrator
from ..explain.proofs import prove
from ..program.program import Program
from ..results import Analysis, Buffer, Edit, Proof
from ..syntax import splices
from ..syntax.lexical import SECTION_BREAK, Span
from ..syntax.positions import Lines, Origin
from ..syntax.splices import Splice
from ..transforms import Outcome
from ..transforms.type_rules import TypeRule, tuple_rule
from .section import Section


class Run:
    """Everything about one text. It never changes once made, so threads may share it."""

    def __init__(self, text: str, config: Config, rules: Sequence[TypeRule] = ()) -> None:
        self.text = text
        self.config = config
        self.rules = rules
        self.lines = Lines(text)

    def __reduce__(self) -> tuple[type[Run], tuple[object, ...]]:
        return Run, (self.text, self.config, self.rules)  # another process redoes the work only if asked

    def _section_spans(self) -> list[Span]:
        separators = SECTION_BREAK.finditer(self.text) if self.config.split_input_file else ()
        bounds = [0, *(bound for found in separators for bound in found.span()), len(self.text)]
        return list(zip(bounds[::2], bounds[1::2], strict=True))

    def _transforms(self) -> Iterator[Callable[[Program], Outcome]]:
        """The rewrites that come before normalization. Most runs have none, and need not load them."""
        config = self.config
        if rules := [*self.rules, *([tuple_rule(config.tuple_ops)] if config.decompose_tuples else [])]:
            from ..transforms.decompose import decompose

            yield partial(decompose, rules=rules)
        if config.fold_shapes:
            from ..transforms.fold import fold

            yield fold

    @cached_property
    def _outcome(self) -> tuple[list[Section], Findings]:
        config, findings, sections = self.config, Findings(), []
        transforms = list(self._transforms())
        functions = groups = 0
        for start, end in self._section_spans():
            section = Section(self.text[start:end], Origin(self.lines, start), config)
            sections.append(section)
            with section.located_errors():
                for transform in transforms:
                    section.transform(transform, findings)
                if config.normalize:
                    program = section.read(skim=True)
                    narrator = Narrator(program, section.origin, findings)
                    section.explanation = Explanation(
                        verdicts := decide(program, config), narrator, functions, groups
                    )
                    functions, groups = functions + len(program.functions), groups + len(verdicts.conclusions)
                elif not transforms:
                    section.read(skim=True)  # malformed text is still refused
        return sections, findings

    @property
    def _explanations(self) -> list[Explanation]:
        return [section.explanation for section in self._outcome[0] if section.explanation]

    def release_when_dropped(self) -> None:
        """Free the ops with the last result that needs them. A process that soon exits need not."""
        for explanation in self._explanations:
            weakref.finalize(self, explanation.program.release).atexit = False

    def analysis(self) -> Analysis:
        explanations = self._explanations
        return Analysis(
            tuple(function for explanation in explanations for function in explanation.functions),
            tuple(buffer for explanation in explanations for buffer in explanation.buffers.values()),
            self._outcome[1].diagnostics(),
            sum(explanation.selective_gain for explanation in explanations),
            self,
        )

    def rewritten(self) -> str:
        return splices.apply(self.text, self.splices)

    @cached_property
    def splices(self) -> list[Splice]:
        return [splice for section in self._outcome[0] for splice in section.splices()]

    def _function(self, number: int) -> tuple[Section, Explanation, int]:
        for section in self._outcome[0]:
            if explanation := section.explanation:
                if number < len(explanation.functions):
                    return section, explanation, number
                number -= len(explanation.functions)
        raise IndexError(number)

    def edits(self, function: int | None) -> tuple[Edit, ...]:
        if function is None:
            splices = self.splices
        else:
            section, explanation, number = self._function(function)
            splices = section.splices(explanation.program.functions[number])
        return tuple(Edit(self.lines.range(start, end), text) for start, end, text in splices)

    def why(self, function: int) -> Proof:
        _, explanation, number = self._function(function)
        return prove(explanation, explanation.program.functions[number], explanation.functions[number])

    @cached_property
    def _occurrences(self) -> list[tuple[Span, Buffer]]:
        found = [
            (explanation.narrator.origin.span(*span), buffer)
            for explanation in self._explanations
            for span, buffer in explanation.occurrences()
        ]
        return sorted(found, key=lambda item: item[0])

    def buffer_at(self, line: int, column: int) -> Buffer | None:
        if (offset := self.lines.offset(line, column)) is None:
            return None
        index = bisect_right(self._occurrences, offset, key=lambda item: item[0][0]) - 1
        return self._occurrences[index][1] if index >= 0 and offset < self._occurrences[index][0][1] else None
