"""A module's text on its way through the rewrites, with the way back to the user's file."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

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
    text: str
    origin: Origin
    splices: list[Splice] = field(default_factory=list)  # turn the original into `text`
    remarks: list[Remark] = field(default_factory=list)
    origins: dict[Unit, Origin] = field(default_factory=dict)

    def take(self, outcome: Outcome, is_last: bool = False) -> None:
        """The last edits need not be applied, which would cost a copy of the text."""
        self.remarks += outcome.remarks
        self.origins |= {remark.place.unit: self.origin for remark in outcome.remarks}
        if outcome.splices:
            self.splices = compose(self.splices, self.text, outcome.splices)
            self.text = "" if is_last else apply(self.text, outcome.splices)
            self.origin = replace(
                self.origin, traces=(*self.origin.traces, outcome.trace or Trace(outcome.splices))
            )
