"""A module's text on its way through the rewrites, with the way back to the user's file."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..errors import InputError, SourceError
from ..groups.nodes import Remark, Unit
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
    splices: list[Splice] = field(default_factory=list)  # turn the original into `text`
    remarks: list[Remark] = field(default_factory=list)
    origins: dict[Unit, Origin] = field(default_factory=dict)

    @cached_property
    def text(self) -> str:
        """It costs a copy of all the weights, so it is made only to be read."""
        return apply(self.original, self.splices)

    def take(self, outcome: Outcome) -> None:
        self.remarks += outcome.remarks
        self.origins |= {remark.place.unit: self.origin for remark in outcome.remarks}
        if outcome.splices:
            self.splices = compose(self.splices, outcome.splices)
            self.__dict__.pop("text", None)
            self.origin = replace(
                self.origin, traces=(*self.origin.traces, outcome.trace or Trace(outcome.splices))
            )
