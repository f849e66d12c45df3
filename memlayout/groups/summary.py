"""All that the rules and the reports need to know about one module. It holds no op."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from ..facts import Exposed, Fact, GroupFact, ReachesGaps
from ..goals import Goals
from ..layout.affine import AffineMap
from ..syntax.lexical import Span
from ..syntax.types import Type
from .nodes import Node, Place, Remark, Symbol, Unit, Witness
from .sizes import Barrier, Need, SizeOrigins
from .views import Demand, Step


@dataclass(frozen=True, eq=False, slots=True)
class Group:
    """Values that must keep one type, in the order of the text."""

    nodes: Sequence[Node]
    witnesses: Mapping[GroupFact, Sequence[Witness]]
    facts: frozenset[Fact]  # those of `witnesses`, the traits of the ops in them, and the options
    is_exposed: bool  # code that we cannot see may own or read the gaps between its elements


def note_exposure(witnesses: dict[GroupFact, list[Witness]]) -> None:
    """The rules hear that a group is exposed only where it matters, so that more groups share a row."""
    if found := next((seen for fact, seen in witnesses.items() if isinstance(fact, ReachesGaps)), None):
        witnesses[Exposed()] = [found[0]._replace(fact=Exposed())]


class Call(NamedTuple):
    """`caller` calls `callee`, or takes its address. With `is_link`, it declares it in another file."""

    caller: Symbol
    callee: Symbol
    span: Span
    is_link: bool = False


class Export(NamedTuple):
    """A symbol of any dialect, as the other files of a program see it."""

    symbol: Symbol
    place: Place
    is_defined: bool | None  # None if its op does not tell
    is_private: bool
    meaning: Hashable  # of its type; None if it cannot link, whatever the other files have
    is_separate: bool
    buffers: Sequence[Node] = ()  # of a declared op, which has no signature


class Request(NamedTuple):
    """The user asks for a layout, with an attribute or with `flag`."""

    node: Node
    map: AffineMap
    place: Place
    flag: str | None = None


class Signature(NamedTuple):
    """The type of a function, as its inputs and then its results, or of a global."""

    place: Place
    types: Sequence[Type]
    nodes: Sequence[Node | None]
    input_count: int | None  # None for a global

    @property
    def buffers(self) -> list[Node]:
        return [buffer for node in self.nodes if node for buffer in node.buffers()]


@dataclass(frozen=True, eq=False)
class Summary:
    unit: Unit
    buffers: Sequence[Node]  # as `Graph` lists them
    groups: Sequence[Group]
    signatures: Mapping[Symbol, Signature]
    stubs: Set[Symbol]  # they stand for definitions elsewhere in the same file, and are not in its text
    shared: Sequence[Symbol]  # what the stubs of the other parts may stand for
    names: Mapping[Node, str] = field(default_factory=dict)  # of results, declared arguments and globals
    functions: Sequence[Symbol] = ()
    calls: Sequence[Call] = ()
    remarks: Sequence[Remark] = ()
    # The part of the graph along which values may travel beside a buffer.
    merges: Sequence[tuple[Node, Node]] = ()
    flows: Sequence[tuple[Node | None, Node]] = ()
    size_origins: SizeOrigins = field(default_factory=lambda: SizeOrigins(frozenset(), {}))
    barriers: Sequence[Barrier] = ()
    needs: Sequence[Need] = ()
    removes_views: bool = False
    views: Set[Node] = frozenset()
    steps: Mapping[Node, Step] = field(default_factory=dict)
    demands: Sequence[Demand] = ()
    affine_functions: Set[Symbol] = frozenset()  # those with an affine op
    tracks_plain: bool = False
    goals: Goals = field(default_factory=Goals)
    requests: Sequence[Request] = ()
    alike: Sequence[tuple[Hashable, Node]] = ()  # those with one key are one group in all parts of a module
