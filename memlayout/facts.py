"""The relations that the rules read. Facts observe; only `rules.dl.py` decides.

A class's name in snake case is the relation's. A `GroupFact` has the group as an implied first column, and a
`FunctionFact` the function.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from .layout.shape import Lack
from .syntax.ir import Op

TraitName = Literal["described", "normalizable", "indexed"]
SizeSource = Literal["outside the module", "nowhere"]


@dataclass(frozen=True)
class Fact:
    """Something that holds for the whole module."""


@dataclass(frozen=True)
class Trait(Fact):
    """Ops of this name are described in `dialects/`, declared normalizable, or declared indexed."""

    op: str
    trait: TraitName


@dataclass(frozen=True)
class Option(Fact):
    """The user asked for this."""

    name: Literal["selective", "pass-sizes", "keep-externals", "remove-views", "assume-contiguous"]


@dataclass(frozen=True)
class GroupFact(Fact):
    """Something that holds for a group: the values that must keep one type."""


@dataclass(frozen=True)
class Group(GroupFact):
    """The group has a layout."""


@dataclass(frozen=True)
class Holds(GroupFact):
    """One of the group's values comes from here."""

    origin: Literal["argument", "allocation", "call result"]


@dataclass(frozen=True)
class UsedBy(GroupFact):
    """An op of this name takes one of the group's values."""

    op: str


@dataclass(frozen=True)
class MadeBy(GroupFact):
    """An op of this name gives one of the group's values, or spells a type that no value is known to have."""

    op: str


@dataclass(frozen=True)
class EntersFrom(GroupFact):
    """A value is a block argument that this op supplies in a way that no description traces."""

    op: str


@dataclass(frozen=True)
class LeavesTo(GroupFact):
    """A value is handed out of a region, by or to this op, in a way that no description traces."""

    op: str


@dataclass(frozen=True)
class Misread(GroupFact):
    """This op has a description, but is not in the form that the description reads."""

    op: str


@dataclass(frozen=True)
class SubscriptedBy(GroupFact):
    """This op writes `%m[...]` on a value, and nothing says what the subscripts mean."""

    op: str


@dataclass(frozen=True)
class GivenIndices(GroupFact):
    """This op, in generic syntax and with no description, takes a value and then an index for each axis."""

    op: str


@dataclass(frozen=True)
class NamedBy(GroupFact):
    """This op, which has no description, names a function or global that the group is part of."""

    op: str
    symbol: Literal["function", "global"]


@dataclass(frozen=True)
class InDeclaration(GroupFact):
    """The group is part of a function without a body, or a global without an initializer."""


@dataclass(frozen=True)
class LayoutHas(GroupFact):
    """What the arithmetic found in one of the group's types."""

    feature: Lack | Literal["shared elements"]


@dataclass(frozen=True)
class ViewOf(GroupFact):
    """A value is a view that this op makes of such a buffer, and that is not folded into its uses."""

    op: str
    base: Literal["plain", "laid-out"]


@dataclass(frozen=True)
class Viewed(GroupFact):
    """This op takes a view of a value. The view is `accessed` if loads and stores are all its uses."""

    op: str
    fate: Literal["accessed", "escapes"]


@dataclass(frozen=True)
class Cast(GroupFact):
    """A value is an operand or a result of a cast, whose two sides relate this way."""

    end: Literal["operand", "result"]
    relation: Literal["same map", "row-major", "other"]


@dataclass(frozen=True)
class Spans(GroupFact):
    """This op touches several elements at once, which the layout puts like this."""

    op: str
    placement: Literal["adjacent", "apart", "unproven"]


@dataclass(frozen=True)
class Composed(GroupFact):
    """This linalg op can be written on the new shape, as a linalg op or as loops, or it cannot."""

    op: str
    outcome: Literal["valid", "invalid"]


@dataclass(frozen=True)
class SizeComesFrom(GroupFact):
    """A logical size that the new shape loses is needed, and would have to come from here."""

    source: SizeSource


@dataclass(frozen=True)
class Initializer(GroupFact):
    """The group's global has such an initial value."""

    form: Literal["elements", "opaque", "colliding", "oversized"]


@dataclass(frozen=True)
class View(GroupFact):
    """Under `--remove-views`: the group is a view that an op makes, or a phi that views flow into."""


@dataclass(frozen=True)
class Phi(GroupFact):
    """The view is a parameter, a result, a loop-carried value, a block argument or a select."""


@dataclass(frozen=True)
class AtEdge(GroupFact):
    """The phi is in the signature of a public function or a declaration."""


@dataclass(frozen=True)
class Source(GroupFact):
    """A view flows into the phi: one with the identity's strides, a part of a base's axes, or any other."""

    kind: Literal["identity", "window", "strided"]


@dataclass(frozen=True)
class SourcesDiffer(GroupFact):
    """Two of the phi's sources have bases of different ranks, or run along different axes of them."""


@dataclass(frozen=True)
class ViewUse(GroupFact):
    """This op takes the view, and can be written on its base only for some maps, or for none."""

    op: str
    outcome: Literal["fits", "needs the view"]


@dataclass(frozen=True)
class TiedTo(GroupFact):
    """A value that stays is where one of its values comes from, or is made from one of them."""

    end: Literal["source", "user"]


@dataclass(frozen=True)
class InBlockedFunction(GroupFact):
    """A value is in a function that is `left_whole`."""


@dataclass(frozen=True)
class FunctionFact(Fact):
    """Something that holds for a function."""


@dataclass(frozen=True)
class Function(FunctionFact):
    """It is a function of any dialect, with or without a body."""


@dataclass(frozen=True)
class HasBlockingOp(FunctionFact):
    """It contains the op behind some `blocks(G, Code)`."""

    code: str


@dataclass(frozen=True)
class ReachedByCalls(FunctionFact):
    """Calls, in either direction, connect it to another function that is `left_whole`."""


@dataclass(frozen=True)
class Contains(FunctionFact):
    """It has a value of a group that is `normalizable`, or of one that is not."""

    group: Literal["normalizable", "kept"]


class Calls(NamedTuple):
    """`caller` calls `callee`, or takes its address, at `start:end`. The call graph reads these."""

    caller: Op
    callee: Op
    start: int
    end: int
