"""The nodes of the value-flow graph, and the places that they point to.

Nothing here holds an op, so all of it can outlive a module's ops or go to another process.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Final, Literal, NamedTuple

from ..facts import GroupFact
from ..goals import Goals
from ..layout.shape import Form
from ..program.offers import Offer
from ..syntax.lexical import Span
from ..syntax.types import FunctionType, Memref, Type

_NOTHING_INSIDE = (None,)  # the parts of nearly every node


class Unit:
    """Stands for one reading of one module. Spans count from the start of its text."""


@dataclass(frozen=True, eq=False, slots=True)
class Symbol:
    """A function or a global."""

    unit: Unit
    name: str
    modules: tuple[str, ...]
    span: Span
    name_span: Span


class Place(NamedTuple):
    """An op, as the stages after reading know it."""

    unit: Unit
    op: str
    span: Span
    function: Symbol | None
    symbol: str  # the name that the op defines, or else its own
    offers: tuple[Offer, ...] = ()  # the declarations that fit a user's op

    @property
    def function_name(self) -> str | None:
        return self.function.name if self.function else None


class Tracking(NamedTuple):
    """Which types a graph is about."""

    changes: Callable[[Type], bool]  # the type itself may change
    touches: Callable[[Type], bool]  # it or one of its parts may
    parts: Callable[[Type], Sequence[Type]]


LAYOUTS = Tracking(
    lambda type_: type_.is_laid_out or type_.is_tracked, attrgetter("has_layout"), attrgetter("parts")
)


class Node:
    """One occurrence of a type. `parts` mirror the type's, with None where nothing may change."""

    __slots__ = (
        "assigned",
        "foreign",
        "is_buffer",
        "is_sealed",
        "is_top_level",
        "name",
        "parts",
        "place",
        "request",
        "span",
        "type",
    )

    def __init__(
        self,
        type_: Type,
        place: Place,
        span: Span,
        name: str | None,
        is_buffer: bool,
        parts: Sequence[Node | None] = _NOTHING_INSIDE,
        foreign: bool = False,
        is_top_level: bool = False,
    ) -> None:
        self.type: Final = type_
        self.place: Final = place
        self.span: Final = span
        self.name: Final = name  # of the value that has the type
        self.is_buffer: Final = is_buffer  # it belongs to a group itself, and not only its parts
        self.parts: Final = parts
        self.foreign: Final = foreign  # inside a type that is not understood
        self.is_top_level: Final = is_top_level  # its value is defined outside all loops and other regions
        # The options set these once the graph is built, and before any role examines it.
        self.assigned: Form | None = None  # in the place of the form that its type has
        self.request: Literal["asked", "followed"] | None = None  # with one, `assigned` moves its bytes
        self.is_sealed = False  # the rewrite must make no alias of it

    @property
    def memref(self) -> Memref:
        assert isinstance(self.type, Memref)
        return self.type

    def is_to_flatten(self, goals: Goals) -> bool:
        """Whether it is plain, and the goals want it to have one axis instead."""
        type_ = self.type
        return (
            isinstance(type_, Memref)
            and type_.is_tracked
            and type_.ranked
            and goals.flattens(len(type_.shape))
        )

    @property
    def form(self) -> Form | None:
        """The identity form of its own layout."""
        form = self.assigned or (self.type.form if isinstance(self.type, Memref) else None)
        return form if isinstance(form, Form) else None

    @property
    def is_inert(self) -> bool:
        """Whether it is a plain buffer that no option gives another shape."""
        return self.type.is_tracked and not self.assigned

    @property
    def new_spelling(self) -> str | None:
        """The type that its form gives it, if its element stays as it is."""
        return (
            self.memref.spell(self.assigned.physical, "") if self.assigned else self.memref.identity_spelling
        )

    def buffers(self) -> list[Node]:
        found = [self] if self.is_buffer else []
        for part in self.parts:
            if part:
                found += part.buffers()
        return found

    def positions(self) -> list[Node]:
        """This node and, inside function types, each input and result: all that can become several."""
        if not isinstance(self.type, FunctionType):
            return [self]
        return [self, *(position for part in self.parts if part for position in part.positions())]


def node_tree(
    tracking: Tracking,
    type_: Type,
    place: Place,
    span: Span,
    name: str | None,
    foreign: bool = False,
    is_top_level: bool = False,
) -> Node:
    inside = tracking.parts(type_)
    parts: Sequence[Node | None] = _NOTHING_INSIDE
    if any(map(tracking.touches, inside)):
        hidden = foreign or type(type_) is Type
        parts = tuple(
            node_tree(tracking, part, place, span, name, hidden) if tracking.touches(part) else None
            for part in inside
        )
    return Node(type_, place, span, name, tracking.changes(type_), parts, foreign, is_top_level)


class Witness(NamedTuple):
    """A fact about a node's group, and where it was seen."""

    node: Node
    fact: GroupFact
    place: Place
    detail: str = ""
    span: Span | None = None  # if narrower than the op


class Remark(NamedTuple):
    """What a rewrite did at an op, or why it did not."""

    code: str
    place: Place
    detail: str
