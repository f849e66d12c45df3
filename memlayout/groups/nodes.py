"""Nodes: the places that hold a type with a layout, joined into groups and phis.

Nodes in a group are rewritten together or not at all. Nodes in a phi are also one position
of a signature, loop or branch, so a size that travels beside one travels beside all.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..layout.affine import Expr
from ..layout.shape import Form
from ..syntax.ir import Op, Use, Value
from ..syntax.lexical import Span
from ..syntax.lists import Typed
from ..syntax.types import FunctionType, Memref, Type

Mixed = int | Use
_NO_LAYOUT_INSIDE = (None,)  # the parts of nearly every node


@dataclass(frozen=True)
class View:
    """A subview that is folded into its accesses. Its lists have one item per axis of `source`."""

    source: Node
    operand: Typed
    offsets: Sequence[Mixed]
    strides: Sequence[Mixed]
    kept: Sequence[int]  # the axes of `source` that the view still has
    depth: int  # how many views lie between it and a buffer
    is_affine: bool  # its offsets and strides, and those of its sources, fit in an affine subscript

    def to_source(
        self, indices: Sequence[Expr], operand: Callable[[Mixed], Expr], scale: Callable[[Expr, Expr], Expr]
    ) -> list[Expr]:
        located = [operand(offset) for offset in self.offsets]
        for axis, index in zip(self.kept, indices, strict=True):
            located[axis] += scale(index, operand(self.strides[axis]))
        return located


class Node:
    """One occurrence of a type. `parts` mirror the type's, with None where there is no layout."""

    __slots__ = (
        "_group",
        "_phi",
        "foreign",
        "is_buffer",
        "op",
        "parts",
        "same_as",
        "sizes",
        "span",
        "type",
        "value",
        "view",
    )

    def __init__(
        self, type_: Type, op: Op, span: Span, value: Value | None = None, foreign: bool = False
    ) -> None:
        self.type = type_
        self.op = op
        self.span = span
        self.value = value
        self.foreign = foreign  # inside a type that is not understood
        self.is_buffer = type_.is_laid_out  # it belongs to a group itself, and not only its parts
        self.parts: Sequence[Node | None] = _NO_LAYOUT_INSIDE
        if type_.has_layout and (len(type_.parts) != 1 or type_.parts[0].has_layout):
            self.parts = _parts(self)
        self.view: View | None = None
        self.sizes: Sequence[Mixed] | None = None  # logical sizes, where the defining op has them
        self.same_as: Node | None = None  # a buffer with the same logical sizes
        self._group: Node | None = None  # None, not itself, at a root: a cycle would need the collector
        self._phi: Node | None = None

    @property
    def memref(self) -> Memref:
        assert isinstance(self.type, Memref)
        return self.type

    def look_through(self, view: View) -> None:
        self.view, self.is_buffer = view, True

    @property
    def form(self) -> Form | None:
        """The identity form of this node's own layout. A folded view has none of its own."""
        form = self.type.form if isinstance(self.type, Memref) and not self.view else None
        return form if isinstance(form, Form) else None

    @property
    def keeps_indices(self) -> bool:
        """Whether its layout is only another spelling of the identity, as `strided<[1]>` is."""
        return (form := self.form) is not None and form.map.is_identity

    @property
    def base(self) -> Node:
        """The buffer that a chain of folded views looks into."""
        node = self
        while node.view:
            node = node.view.source
        return node

    def buffers(self) -> list[Node]:
        found = [self] if self.is_buffer else []
        for part in self.parts:
            if part:
                found += part.buffers()
        return found

    def positions(self) -> list[Node]:
        """This node and, inside function types, each input and result: all that a size can travel beside."""
        if not isinstance(self.type, FunctionType):
            return [self]
        return [self, *(position for part in self.parts if part for position in part.positions())]

    @property
    def group(self) -> Node:
        node = self
        while parent := node._group:
            node._group = parent._group or parent
            node = node._group
        return node

    @property
    def phi(self) -> Node:
        node = self
        while parent := node._phi:
            node._phi = parent._phi or parent
            node = node._phi
        return node

    def join_group(self, other: Node) -> None:
        """Both are rewritten, or neither."""
        if (theirs := other.group) is not (mine := self.group):
            theirs._group = mine

    def tie(self, other: Node) -> None:
        """One buffer is the other, though their sizes may be known in different ways."""
        self.join_group(other)
        self.unify_parts(other)

    def unify(self, other: Node) -> None:
        """Both are one position, so they also carry the same sizes."""
        if (theirs := other.phi) is not (mine := self.phi):
            theirs._phi = mine
        self.tie(other)

    def unify_parts(self, other: Node) -> None:
        if self.parts is not _NO_LAYOUT_INSIDE:
            for mine, theirs in zip(self.parts, other.parts, strict=False):
                if mine and theirs:
                    mine.unify(theirs)


def _parts(whole: Node) -> list[Node | None]:
    hidden = whole.foreign or type(whole.type) is Type
    return [
        Node(part, whole.op, whole.span, whole.value, hidden) if part.has_layout else None
        for part in whole.type.parts
    ]
