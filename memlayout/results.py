"""What the library returns: frozen data with source ranges. Every front end renders these."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, Protocol

Status = Literal["normalizable", "partial", "blocked", "plain"]


@dataclass(frozen=True, slots=True, order=True)
class Position:
    """`line` and `column` count from 1, and `offset` from 0, all in characters."""

    line: int
    column: int
    offset: int


@dataclass(frozen=True, slots=True, order=True)
class Range:
    """Half open."""

    start: Position
    end: Position


@dataclass(frozen=True, slots=True)
class Edit:
    range: Range
    text: str


@dataclass(frozen=True, slots=True)
class Site:
    """A place in the text, and what happens there. `function` is None outside all functions."""

    function: str | None
    range: Range
    message: str
    path: str | None = None  # its file, if that is not the one that the result is about


@dataclass(frozen=True, slots=True)
class Buffer:
    """A value, global or declared argument with a layout. Those of one `group` share their fate."""

    name: str
    function: str | None
    range: Range
    group: int
    type: str
    normalized: bool
    new_type: str | None  # its identity form, even if it stays; None if it has none or is a folded view
    shape: tuple[int | None, ...]
    new_shape: tuple[int | None, ...] | None
    map: str | None  # the layout as an affine map, if it has an identity form
    padding_bytes: int | None  # None if a size or the element's width is not known
    codes: tuple[str, ...]  # why it stays
    form: Literal["plain", "window", "flat"] | None = None  # in which a view travels where its sources meet


@dataclass(frozen=True, slots=True)
class Reason:
    """Why a function keeps a layout. `range` is in the function; `cause` is the root, wherever it is."""

    code: str
    message: str
    range: Range
    cause: Site


@dataclass(frozen=True, slots=True)
class Function:
    name: str
    modules: tuple[str, ...]  # the named modules around it, outermost first
    range: Range
    name_range: Range
    status: Status
    reasons: tuple[Reason, ...]
    buffers: tuple[Buffer, ...]
    callees: tuple[int, ...]  # positions in `Analysis.functions`
    via: int | None  # the next function on the way to the op that blocks it, if it is in this file
    call: Site | None  # the call that joins it to that function


def is_obstacle(code: str) -> bool:
    """Whether the code is about something in the rewritten text that the next stage refuses."""
    return code.startswith("ML50")


class _Named(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def modules(self) -> tuple[str, ...]: ...


def qualified(function: _Named) -> str:
    return "::".join(f"@{name}" for name in (*function.modules, function.name))


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One root cause (a warning), or one assumption or remark (a note), with every place that it has."""

    code: str
    severity: Literal["warning", "note"]
    sites: tuple[Site, ...]
    help: str
    fix: tuple[str, ...] = ()  # the exact flag or configuration line, where there is one
    holds: int = 0  # functions that keep a layout because of it
    frees: int = 0  # those of them that nothing else holds
    chain: tuple[Site, ...] = ()  # the calls from the farthest function that it blocks

    @property
    def message(self) -> str:
        return self.sites[0].message


@dataclass(frozen=True, slots=True)
class Proof:
    """A statement and the steps that it follows from. `rule` names the clause that fired, if one did."""

    statement: str
    rule: str | None = None
    reason: str = ""
    site: Site | None = None
    steps: tuple[Proof, ...] = ()


class _Answers(Protocol):
    """Answers the questions that are too costly to answer in advance."""

    def buffer_at(self, line: int, column: int) -> Buffer | None: ...
    def edits(self, function: int | None) -> tuple[Edit, ...]: ...
    def why(self, function: int) -> Proof: ...

    def chain(self, function: int) -> tuple[Site, ...]: ...


@dataclass(frozen=True)
class Analysis:
    functions: tuple[Function, ...]
    buffers: tuple[Buffer, ...]
    diagnostics: tuple[Diagnostic, ...]  # warnings first, ranked by what fixing each would free
    selective_gain: int  # buffers that `selective` would normalize too
    _source: _Answers = field(repr=False, compare=False)
    target: str | None = None
    obstacles: int = 0  # the places that the target, `flatten` or `remove_aliases` refuses, ignored or not

    @property
    def layouts_stay(self) -> bool:
        has_cause = any(one.severity == "warning" and not is_obstacle(one.code) for one in self.diagnostics)
        return has_cause or not all(
            buffer.normalized for buffer in self.buffers
        )  # for a cause in another file

    def functions_named(self, name: str) -> tuple[Function, ...]:
        """The functions called `name` or `module::name`, with or without `@`."""
        spellings = {name, name.removeprefix("@").replace("::@", "::")}
        return tuple(
            function
            for function in self.functions
            if any(
                "::".join((*function.modules[at:], function.name)) in spellings
                for at in range(len(function.modules) + 1)
            )
        )

    def function_at(self, line: int, column: int) -> Function | None:
        def contains(range_: Range) -> bool:
            return (
                (range_.start.line, range_.start.column)
                <= (line, column)
                <= (range_.end.line, range_.end.column)
            )

        return next((function for function in reversed(self.functions) if contains(function.range)), None)

    def buffer_at(self, line: int, column: int) -> Buffer | None:
        """The buffer whose name or type is under the position."""
        return self._source.buffer_at(line, column)

    def chain(self, function: Function) -> tuple[Site, ...]:
        """The calls that carried blocked status to `function`, ending next to the cause."""
        return self._source.chain(self.functions.index(function))

    def edits(self, function: Function | None = None) -> tuple[Edit, ...]:
        """The edits for the whole text, or for `function` and all that must change with it."""
        return self._source.edits(None if function is None else self.functions.index(function))

    def why(self, function: Function) -> Proof:
        return self._source.why(self.functions.index(function))


@dataclass(frozen=True)
class Rewrite:
    text: str = field(repr=False)
    analysis: Analysis = field(repr=False)

    @property
    def edits(self) -> tuple[Edit, ...]:
        """Sorted edits that turn the input into `text`."""
        return self.analysis.edits()
