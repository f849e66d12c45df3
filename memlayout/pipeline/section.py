"""One module of a file on its way through the rewrites, and its edits to the original text."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from .. import callgraph
from ..config import Config
from ..dialects import read_program
from ..errors import InputError, SourceError
from ..explain.explanation import Explanation
from ..explain.findings import Findings, Narrator
from ..program.program import Program
from ..rewrite import rewrite
from ..syntax import aliases
from ..syntax.ir import Alias, Op, Region
from ..syntax.positions import Origin
from ..syntax.splices import Splice, Trace, apply, compose
from ..transforms import Outcome


class Section:
    """A module of its own: the whole text, or what lies between two `// -----` lines."""

    def __init__(self, text: str, origin: Origin, config: Config) -> None:
        self.original = self.text = text
        self.origin = origin
        self.config = config
        self.early: list[Splice] = []  # turn `original` into `text`
        self.explanation: Explanation | None = None
        self._aliases: Mapping[str, Alias] | None = None  # those of `original`

    @contextmanager
    def located_errors(self) -> Iterator[None]:
        try:
            yield
        except SourceError as error:
            position = self.origin.range((error.offset, error.offset)).start
            raise InputError(error.message, position.line, position.column) from None

    def read(self, skim: bool) -> Program:
        program = read_program(self.text, self.config, skim)
        if self._aliases is None:
            self._aliases = program.module.aliases
        return program

    def transform(self, run: Callable[[Program], Outcome], findings: Findings) -> None:
        program = self.read(skim=False)
        splices, remarks = run(program)
        narrator = Narrator(program, self.origin, findings)
        for remark in remarks:
            narrator.remark(remark)
        program.release()
        self.early = compose(self.early, self.text, splices)
        self.text = apply(self.text, splices)
        self.origin = replace(self.origin, traces=(*self.origin.traces, Trace(splices)))

    @cached_property
    def _splices(self) -> list[Splice]:
        with self.located_errors():
            late = rewrite(self.explanation.verdicts) if self.explanation else []
        return compose(self.early, self.text, late)

    def splices(self, function: Op | None = None) -> list[Splice]:
        """The edits, as offsets into the file: all, or those that must come with one function's."""
        splices = (
            self._splices if function is None else list(filter(self._belongs_with(function), self._splices))
        )
        splices = aliases.with_unused_removed(self.original, self._aliases or {}, splices)
        base = self.origin.base
        return [Splice(base + start, base + end, text) for start, end, text in splices] if base else splices

    def _belongs_with(self, function: Op) -> Callable[[Splice], bool]:
        assert self.explanation
        program = self.explanation.program

        rest = program.module.body  # stands for all other top-level code

        def unit(op: Op) -> Op | Region:
            """The outermost function or the global around `op`."""
            while op.parent and op.parent.function:
                op = op.parent
            return op if op.is_function or (op in program.symbols and not op.regions) else rest

        links = [(unit(user), unit(target)) for user, _, target in program.references]
        for group in self.explanation.verdicts.extraction.groups:
            links += ((unit(group.nodes[0].op), unit(node.op)) for node in group.nodes)
        chosen = callgraph.connected(unit(function), links)
        units = [op for op in program.symbols if unit(op) is op]
        spans = [self.origin.span(op.start, op.end) for op in units]

        def belongs(splice: Splice) -> bool:
            position = self.origin.base + splice.start
            index = bisect_right(spans, position, key=lambda span: span[0]) - 1
            return (units[index] if index >= 0 and position <= spans[index][1] else rest) in chosen

        return belongs
