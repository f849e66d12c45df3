"""Ops that touch several elements at once. They are rewritten where those provably stay adjacent."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from .. import facts
from ..editing.conversion import Conversion
from ..editing.gathers import Gather, may_gather
from ..editing.seams import end_before_location
from ..groups.nodes import Node
from ..groups.views import Flattening, Resolved, Wanted
from ..layout.exact import Undecided, find_point
from ..layout.reach import (
    ADJACENT,
    TOO_COMPLEX,
    Lanes,
    Placement,
    Reach,
    find_parting,
    place_run,
    shared_reach,
)
from ..layout.view_forms import LaneFit
from ..layout.views import flattened
from ..program.ranges import Ranges
from ..syntax.ir import Use
from ..syntax.types import Vector
from .access import Access, Subscript
from .role import Examination

_OF_VECTOR_ACCESSES = frozenset(
    {
        "map",
        "permutation_map",
        "in_bounds",
        "alignment",
        "nontemporal",
        "operandSegmentSizes",
        "operand_segment_sizes",
    }
)


@dataclass(eq=False)
class Spanning(Access):
    def spanning(self) -> Sequence[Subscript]:
        return self.subscripts

    def place(self, exam: Examination, subscript: Subscript, node: Node) -> Placement:
        raise NotImplementedError

    def examine(self, exam: Examination) -> Placement | None:
        graph, placement = exam.graph, None
        for subscript in self.spanning():
            node = subscript.node(graph)
            if not (node and graph.form(node)):
                continue
            try:
                placement = ADJACENT if graph.keeps_indices(node) else self.place(exam, subscript, node)
            except (Undecided, ZeroDivisionError):
                placement = TOO_COMPLEX
            exam.note(node, facts.Spans(self.op.name, placement.kind), self.op, placement.detail)
        return placement


def reach_of(exam: Examination, subscript: Subscript, node: Node) -> Reach:
    """The accesses in one loop body often differ only in their buffers."""
    buffer = node if None in node.memref.shape else node.type
    key = buffer, subscript.map, *[operand.value for operand in subscript.operands]
    if (reach := exam.reaches.get(key)) is None:
        reach = exam.reaches[key] = _reach_within(Ranges(exam.program), subscript, node)
    return reach


def _reach_within(ranges: Ranges, subscript: Subscript, node: Node) -> Reach:
    start = ranges.results(subscript.map, subscript.operands)
    sizes = []
    for axis in range(len(start)):
        size = ranges.program.size(subscript.buffer, axis)
        sizes.append(ranges.fresh() if size is None else ranges.of(size))
    known = tuple(ranges.known)
    return shared_reach(node.form, start, tuple(sizes), known, ranges.variables, ranges.gave_up)


@dataclass(eq=False)
class Dma(Spanning):
    """Moves `count` elements in row-major order; with a stride, any elements after the first."""

    count: Use | None = None

    def spanning(self) -> Sequence[Subscript]:
        return self.subscripts[:2]  # the tag is one element

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        super().demand(exam, use, view)
        for subscript in (one for one in self.spanning() if one.buffer.use is use):
            wanted: Wanted = "unit stride" if self._stays_in_a_row(exam, subscript, view) else "contiguous"
            exam.demand(
                view, self.op, wanted, "the elements that it moves may not follow each other in the base"
            )

    def _stays_in_a_row(self, exam: Examination, subscript: Subscript, view: Node) -> bool:
        if not self.count:
            return False
        ranges = Ranges(exam.program)
        count = ranges.of(self.count)
        reach = _reach_within(ranges, subscript, view)
        if len(reach.start) < 2:
            return True
        try:
            return find_point((*reach.known, reach.start[-1] + count - 1 - reach.sizes[-1])) is None
        except Undecided:
            return False

    def place(self, exam: Examination, subscript: Subscript, node: Node) -> Placement:
        ranges = Ranges(exam.program)
        count = ranges.of(self.count) if self.count else ranges.fresh()
        return place_run(_reach_within(ranges, subscript, node), node.memref.shape, count)


@dataclass(eq=False)
class VectorAccess(Spanning):
    """`axes` gives, for each axis of the vector, the buffer's axis that it runs along; None broadcasts."""

    vector: Vector = field(kw_only=True)
    axes: Sequence[int | None] = field(kw_only=True)
    stops_at_edge: bool = field(default=False, kw_only=True)  # lanes past the logical edge touch nothing

    @property
    def is_masked(self) -> bool:
        return self.stops_at_edge

    @property
    def lanes(self) -> Lanes:
        return Lanes(tuple(self.axes), self.vector.shape, self.stops_at_edge, self.is_masked)

    def place(self, exam: Examination, subscript: Subscript, node: Node) -> Placement:
        reach, count = reach_of(exam, subscript, node), len(self.axes)
        if (axes := len(self.vector.shape)) > reach.rank:  # LLVM counts those inside an element too
            return Placement("apart", f"its {axes} axes of lanes do not fit the new rank of {reach.rank}")
        for position in reversed(range(count)):
            if parted := find_parting(reach, self.lanes, position, reach.rank - count + position):
                return parted
        return ADJACENT

    # On a view

    def fit(self, overhanging: Sequence[int] = ()) -> LaneFit:
        return LaneFit(tuple(self.axes), self.vector.shape, True, True, len(self.vector.shape))

    @property
    def may_gather(self) -> bool:
        return not self.is_masked and len(self.axes) == len(self.vector.shape) and may_gather(self.vector)

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        super().demand(exam, use, view)
        if not self.may_gather:
            exam.demand(view, self.op, self.fit(), "its lanes do not lie along the last axes of the base")

    def view_for(self, out: Conversion, subscript: Subscript) -> Resolved | None:
        view = out.view(subscript.buffer.use)
        found = view and self.fit().within(view.view, Flattening(None))
        return view._replace(view=found[0]) if view and found else None

    def rewrite(self, out: Conversion) -> None:
        [subscript] = self.subscripts
        if (view := out.view(subscript.buffer.use)) and not self.view_for(out, subscript):
            self.gather(out, view, None, None)
        else:
            super().rewrite(out)

    def gather(self, out: Conversion, view: Resolved, mask: str | None, padding: Use | None) -> None:
        """Reach each lane by its own offset in a flat base."""
        [subscript] = self.subscripts
        view = view._replace(view=flattened(view.view, Flattening(None))).undivided
        code, terms = out.before(self.op), out.terms_for(subscript.buffer, self.op, view)
        base, [start] = out.locate(
            subscript.buffer, self.logical(out, subscript, terms), terms, self.op, view
        )
        steps = view.view.steps
        strides = [
            0 if axis is None else out.views.size(view, steps[axis], code, "stride") for axis in self.axes
        ]
        lanes = Gather(code, self.vector, base, code.index(start, terms, "start"), strides, mask)
        if self.stored:
            lanes.write(out.name(self.stored))
        else:
            lanes.read(out.name(padding) if padding else None)
        out.become_last_written(
            self.op, end_before_location(out.text, self.op), self.attributes.spell(_OF_VECTOR_ACCESSES)
        )
