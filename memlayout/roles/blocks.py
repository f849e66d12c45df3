"""Ops whose indices name the first element of a block. They find the others by address."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from .. import facts
from ..editing.conversion import Conversion
from ..groups.nodes import Node
from ..groups.views import Flattening, Resolved
from ..layout import pitch
from ..layout.affine import number
from ..layout.exact import Undecided
from ..layout.reach import ADJACENT, TOO_COMPLEX, Placement, place_run
from ..layout.view_forms import LaneFit
from ..layout.views import View
from ..syntax.ir import Use, Value
from ..syntax.lists import Typed
from ..syntax.types import Memref
from .access import Access, Subscript
from .role import Examination
from .spanning import reach_of

# What the op takes from its buffer's type: an element's address, the pitch of rows too, or also the rank.
Needs = Literal["address", "rows", "rank"]


class _SameRank(LaneFit):
    def within(self, view: View, origin: Hashable = None) -> tuple[View, tuple[int | None, ...]] | None:
        found = super().within(view, origin)
        return found if found and len(found[0].offsets) == len(self.axes) else None


@dataclass(eq=False)
class Block(Access):
    needs: Needs = field(kw_only=True)
    run: int | None = field(default=None, kw_only=True)  # if it touches only so many elements in a row

    def sharpened(self, types: Mapping[Value, Memref]) -> Sequence[Typed]:
        return ()

    def needs_rows(self) -> Sequence[tuple[Use, bool]]:
        return [(one.buffer.use, True) for one in self.subscripts if self.needs != "address"]

    def _fit(self, subscript: Subscript) -> LaneFit:
        rank = 0 if self.needs == "address" else len(subscript.map.results)
        kind = _SameRank if self.needs == "rank" else LaneFit
        return kind(tuple(range(rank)), (None,) * rank, True, True)

    def examine(self, exam: Examination) -> None:
        for subscript in self.subscripts:
            node = subscript.node(exam.graph)
            if node and exam.graph.form(node):
                placement = self._place(exam, subscript, node)
                exam.note(node, facts.Spans(self.op.name, placement.kind), self.op, placement.detail)
                exam.expose(node)  # a pitch of the op's own may lead it into the gaps

    def _place(self, exam: Examination, subscript: Subscript, node: Node) -> Placement:
        form, memref = node.form, node.memref
        assert form
        if pitch.keeps_addresses(form, memref.strides):
            if self.needs == "address" or pitch.keeps_rows(form):
                return ADJACENT
            return Placement(
                "unproven", "it takes the pitch of its rows from the type, which would have one axis"
            )
        if self.run is None or node.assigned:
            return Placement(
                "unproven", "it finds its elements by address, and the layout has no such strides"
            )
        try:
            return place_run(reach_of(exam, subscript, node), memref.shape, number(self.run))
        except (Undecided, ZeroDivisionError):
            return TOO_COMPLEX

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        super().demand(exam, use, view)
        root = exam.graph.root(view)
        if (form := exam.graph.form(root)) and not pitch.keeps_addresses(form, root.memref.strides):
            exam.demand(
                view, self.op, "nothing", "it finds its elements by address, and those of the base move"
            )
        for subscript in (one for one in self.subscripts if one.buffer.use is use):
            exam.demand(view, self.op, self._fit(subscript), "the rows of the view are not those of its base")

    def view_for(self, out: Conversion, subscript: Subscript) -> Resolved | None:
        view = out.view(subscript.buffer.use)
        found = view and self._fit(subscript).within(view.view, Flattening(None))
        return view._replace(view=found[0]) if view and found else None

    def rewrite(self, out: Conversion) -> None:
        if not (self.generic and self.needs == "rank"):
            super().rewrite(out)
            return
        for subscript in self.subscripts:  # its indices keep their places, which may be away from the buffer
            if out.moves(subscript.node(out.graph)):
                for use, name in zip(subscript.operands, self._respell(out, subscript, {}), strict=True):
                    out.redirect(use, name)
