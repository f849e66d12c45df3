"""A module's text on its way through the rewrites, with the way back to the user's file."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, takewhile

from ..config import Config
from ..dialects import read_program
from ..errors import InputError, SourceError
from ..groups.nodes import Remark, Unit
from ..program.llvm_release import LlvmRelease
from ..program.program import Program
from ..questions import Asking, Mark, carried
from ..syntax.positions import Origin
from ..syntax.splices import Splice, Trace, apply, compose
from ..transforms import Outcome


@contextmanager
def located_errors(origin: Origin) -> Iterator[None]:
    try:
        yield
    except SourceError as error:
        position = origin.range((error.offset, error.offset)).start
        raise InputError(error.message, position.line, position.column) from None


@dataclass(eq=False)
class Draft:
    original: str
    origin: Origin
    llvm: LlvmRelease  # that the user's text shows, which a rewrite may no longer
    stubs_end: int = 0  # in `text`
    no_clones: frozenset[str] = frozenset()  # names that other files have
    called_elsewhere: frozenset[Hashable] = frozenset()
    splices: list[Splice] = field(default_factory=list)  # turn the original into `text`
    remarks: list[Remark] = field(default_factory=list)
    origins: dict[Unit, Origin] = field(default_factory=dict)

    @cached_property
    def text(self) -> str:
        """It costs a copy of all the weights, so it is made only to be read."""
        return apply(self.original, self.splices)

    def read(self, config: Config, skim: bool = True, tracks_plain: bool = False) -> Program:
        with located_errors(self.origin):
            program = read_program(self.text, config, skim, self.stubs_end, tracks_plain, self.llvm)
        program.called_elsewhere = self.called_elsewhere
        return program

    def learn_callees(self, program: Program) -> Asking[None]:
        """Tell this reading and the later ones which of their functions the other parts call."""
        own = [program.key(op) for op in program.functions if not program.is_stub(op)]
        marks = (
            Mark(program.key(one.callee), "called") for one in program.calls if program.is_stub(one.callee)
        )
        self.called_elsewhere = frozenset(compress(own, (yield from carried(marks, (), own))))
        program.called_elsewhere = self.called_elsewhere

    def take(self, outcome: Outcome) -> None:
        self.remarks += outcome.remarks
        self.origins |= {remark.place.unit: self.origin for remark in outcome.remarks}
        if outcome.splices:
            in_stubs = takewhile(lambda one: one.start < self.stubs_end, outcome.splices)
            self.stubs_end += sum(len(new) - (end - start) for start, end, new in in_stubs)
            self.splices = compose(self.splices, outcome.splices)
            self.__dict__.pop("text", None)
            self.origin = replace(
                self.origin, traces=(*self.origin.traces, outcome.trace or Trace(outcome.splices))
            )
