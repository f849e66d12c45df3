"""The relations that the rules read. Facts observe; only `rules.dl.py` decides.

A class's name in snake case is the relation's. A `GroupFact` has the group as an implied first column, and a
`FunctionFact` the function.
"""

from __future__ import annotations

from typing import ClassVar, Literal, dataclass_transform

from .goals import Thing
from .layout.shape import Lack

Knowledge = Literal["described", "normalizable", "indexed"]
OptionName = Literal[
    "selective",
    "pass-sizes",
    "keep-externals",
    "remove-views",
    "remove-aliases",
    "assume-contiguous",
    "keep-public",
]
SizeSource = Literal["outside the module", "nowhere"]


@dataclass_transform(frozen_default=True)
class Fact:
    """Something that holds for the whole module. A subclass lists its columns as a dataclass does its fields.

    Real dataclasses would add a tenth to the time of a short run.
    """

    columns: ClassVar[tuple[str, ...]] = ()  # each instance that has any has its own

    def __init__(self, *columns: str) -> None:
        if columns or type(self).__annotations__:
            vars(self).update(zip(type(self).__annotations__, columns, strict=True), columns=columns)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.columns == self.columns

    def __hash__(self) -> int:
        return hash((type(self), self.columns))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(self.columns)})"


class KnownAs(Fact):
    """Ops of this name are described in `dialects/`, declared normalizable, or declared indexed."""

    op: str
    how: Knowledge


class Option(Fact):
    """The user asked for this."""

    name: OptionName


class GroupFact(Fact):
    """Something that holds for a group: the values that must keep one type."""


class Group(GroupFact):
    """The group has a layout."""


class Holds(GroupFact):
    """One of the group's values comes from here."""

    origin: Literal["argument", "allocation", "call result"]


class UsedBy(GroupFact):
    """An op of this name takes one of the group's values."""

    op: str


class MadeBy(GroupFact):
    """An op of this name gives one of the group's values, or spells a type that no value is known to have."""

    op: str


class EntersFrom(GroupFact):
    """A value is a block argument that this op supplies in a way that no description traces."""

    op: str


class LeavesTo(GroupFact):
    """A value is handed out of a region, by or to this op, in a way that no description traces."""

    op: str


class Misread(GroupFact):
    """This op has a description, but is not in the form that the description reads."""

    op: str


class Unsupported(GroupFact):
    """This op was read, and its description has no rewrite for what it does here."""

    op: str


class HiddenName(GroupFact):
    """This op has an operand whose name an earlier region defines too."""

    op: str


class GivesSymbol(GroupFact):
    """An affine op needs a result or a size of this op as a symbol, and its replacement would give none."""

    op: str


class AttributeClash(GroupFact):
    """This op has an attribute whose name means something to the op that would replace it."""

    op: str


class SubscriptedBy(GroupFact):
    """This op writes `%m[...]` on a value, and nothing says what the subscripts mean."""

    op: str


class GivenIndices(GroupFact):
    """This op, in generic syntax and with no description, takes a value and then an index for each axis."""

    op: str


class NamedBy(GroupFact):
    """This op, which has no description, names a function or global that the group is part of."""

    op: str
    symbol: Literal["function", "global"]


class InDeclaration(GroupFact):
    """The group is part of a function or a global that is declared, and that no given file defines."""


class Public(GroupFact):
    """The group is part of a public function or global that no other given file declares."""


class ExportedToC(GroupFact):
    """The group is part of a function with `llvm.emit_c_interface`, whose type lowers to LLVM as it is."""


class UnlinkedTwin(GroupFact):
    """One given file declares the group's symbol and another has it too, but the two do not link."""


class LayoutHas(GroupFact):
    """What the arithmetic found in one of the group's types."""

    feature: Lack | Literal["shared elements"]


class ViewOfPlain(GroupFact):
    """A value is a view that this op makes of a buffer with no layout."""

    op: str


class ViewEscapes(GroupFact):
    """It is or has a view by this op that crosses a call, loop or branch, or that an op needs."""

    op: str


class Cast(GroupFact):
    """A value is an operand or a result of a cast, whose two sides relate this way."""

    end: Literal["operand", "result"]
    relation: Literal["same map", "row-major", "other"]


class Spans(GroupFact):
    """This op touches several elements at once, which the layout puts like this."""

    op: str
    placement: Literal["adjacent", "apart", "unproven"]


class ReachesGaps(GroupFact):
    """On the new shape this op would copy, set or map the gaps between the elements too."""

    op: str


class Exposed(GroupFact):
    """An op reaches its gaps, and other code may own or read them: a caller, a view or a declared op."""


class CopiedFor(GroupFact):
    """This op needs a plain buffer of the logical shape, and can be given a copy."""

    op: str


class Composed(GroupFact):
    """This linalg op can be written on the new shape, as a linalg op or as loops, or it cannot."""

    op: str
    outcome: Literal["valid", "invalid"]


class SizeComesFrom(GroupFact):
    """A logical size that the new shape loses is needed, and would have to come from here."""

    source: SizeSource


class Initializer(GroupFact):
    """The group's global has such an initial value."""

    form: Literal["elements", "opaque", "colliding", "oversized"]


class View(GroupFact):
    """The group is a view that an op makes or, under `--remove-views`, a phi that views flow into."""


class Phi(GroupFact):
    """The view is a parameter, a result, a loop-carried value, a block argument or a select."""


class AtEdge(GroupFact):
    """The phi is in the signature of a public function or a declaration."""


class SourceIs(GroupFact):
    """A view flows into the phi: one with the identity's strides, a part of a base's axes, or any other."""

    kind: Literal["identity", "window", "strided"]


class SourcesDiffer(GroupFact):
    """Two of the phi's sources have bases of different ranks, or run along different axes of them."""


class NeededBy(GroupFact):
    """This op takes the view, and cannot be written on its base."""

    op: str


class TiedTo(GroupFact):
    """A value that stays is where one of its values comes from, or is made from one of them."""

    end: Literal["source", "user"]


class Plain(GroupFact):
    """No type of the group has a layout. An option gives it another shape, or removes it as an alias."""


class Assigned(GroupFact):
    """The group is to take a requested layout, or to have one axis."""

    by: Literal["request", "flatten"]


class RequestAtEdge(GroupFact):
    """A request reaches a public signature, a declaration or a public global that does not carry it."""


class TakenAsInside(GroupFact):
    """This op makes the view at a run-time place in the memory of a parameter, and nothing shows its end."""

    op: str


class LayoutsMeet(GroupFact):
    """A buffer with a requested layout meets one with another layout, or a part of it meets a whole one."""


class BasesDiffer(GroupFact):
    """The phi is plain, or must get no alias, and only new casts could give its sources' bases one type."""


class Leaves(GroupFact):
    """The rewritten text has such a thing. Here the subject is that place of the text, and no group."""

    thing: Thing


class Refuses(GroupFact):
    """The target, `--flatten` or `--remove-aliases` wants no such thing in the rewritten text."""

    thing: Thing


class InBlockedFunction(GroupFact):
    """A value is in a function that is `blocked`."""


class FunctionFact(Fact):
    """Something that holds for a function."""


class IsFunction(FunctionFact):
    """It is a function of any dialect, with or without a body."""


class HasBlockingOp(FunctionFact):
    """It contains the op behind some `blocks(G, Code)`."""

    code: str


class ReachedByCalls(FunctionFact):
    """Calls, in either direction, connect it to another function that is `blocked`."""


class Contains(FunctionFact):
    """It has a value of a group that is `normalizable`, or of one that is not."""

    group: Literal["normalizable", "kept"]
