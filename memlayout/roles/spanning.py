"""Ops that touch several elements at once. They are rewritten where those provably stay adjacent."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from .. import facts
from ..editing.conversion import Conversion
from ..editing.lanes import Lane, Lanes, has_few_lanes, is_packed
from ..editing.operands import Operand
from ..editing.seams import end_before_location
from ..groups.nodes import Node
from ..groups.views import Flattening, Resolved, Wanted
from ..layout.affine import AffineMap, Expr, dimension
from ..layout.exact import Undecided, find_point
from ..layout.reach import (
    ADJACENT,
    TOO_COMPLEX,
    LaneAxes,
    Placement,
    Reach,
    find_parting,
    may_overhang,
    place_run,
    shared_reach,
)
from ..layout.view_forms import LaneFit
from ..layout.views import ONE, flattened
from ..program.program import Program
from ..program.ranges import Ranges
from ..syntax.ir import Use
from ..syntax.types import Memref, Vector
from .access import Access, Subscript
from .memory import memref_of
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

    def in_parts(self, exam: Examination, node: Node, whole: Placement) -> Placement:
        """How its elements move if one access cannot reach them. `whole` says why it cannot."""
        return whole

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
            if node.type.is_tracked and placement.kind != "adjacent":
                placement = self.in_parts(exam, node, placement)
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
    mask: Use | None = field(default=None, kw_only=True)
    padding: Use | None = field(default=None, kw_only=True)  # what a read gives for the lanes that it skips

    @property
    def is_masked(self) -> bool:
        return self.mask is not None

    def needs_rows(self) -> Sequence[tuple[Use, bool]]:
        [subscript] = self.subscripts
        if set(self.axes) <= {None, len(subscript.map.results) - 1}:
            return ()
        return [(subscript.buffer.use, False)]  # on a view it is split into rows

    @property
    def lanes(self) -> LaneAxes:
        return LaneAxes(tuple(self.axes), self.vector.shape, self.stops_at_edge, self.is_masked)

    def place(self, exam: Examination, subscript: Subscript, node: Node) -> Placement:
        reach, count = reach_of(exam, subscript, node), len(self.axes)
        if (axes := len(self.vector.shape)) > reach.rank:  # LLVM counts those inside an element too
            return Placement("apart", f"its {axes} axes of lanes do not fit the new rank of {reach.rank}")
        for position in reversed(range(count)):
            if parted := find_parting(reach, self.lanes, position, reach.rank - count + position):
                return parted
        return ADJACENT

    def examine(self, exam: Examination) -> Placement | None:
        node = self.subscripts[0].node(exam.graph)
        if node and exam.has_requests and not self.stops_at_edge and self._leaves_its_row(exam, node):
            exam.keep_order(node, self.op)
        self.keep_packed_lanes(exam, node)
        return super().examine(exam)

    def keep_packed_lanes(self, exam: Examination, node: Node | None) -> None:
        """Packed lanes share bytes, so they cannot move one by one as another layout may need."""
        if exam.has_requests and self.packs(exam.program):
            exam.keep_order(node, self.op)

    def _leaves_its_row(self, exam: Examination, node: Node) -> bool:
        """Whether its loops take lanes past a static edge, where LLVM goes on into the next row."""
        reach = _reach_within(Ranges(exam.program), self.subscripts[0], node)
        try:
            for axis, count in zip(self.axes, self.vector.shape, strict=False):
                if axis and (size := node.memref.shape[axis]) and count:
                    is_bounded = find_point((*reach.known, reach.start[axis] - size)) is None
                    if count > size or (is_bounded and may_overhang(reach, axis, count)):
                        return True
        except (Undecided, ZeroDivisionError):
            pass
        return False

    def in_parts(self, exam: Examination, node: Node, whole: Placement) -> Placement:
        if not self.may_split or self.packs(exam.program):
            return whole
        return Placement("adjacent", "", None, (), self._has_rows(exam, node))

    def _has_rows(self, exam: Examination, node: Node) -> bool:
        """Whether the innermost lanes are proven adjacent."""
        if not self.axes or self.axes[-1] is None or is_packed(self.vector):
            return False
        try:
            reach = reach_of(exam, self.subscripts[0], node)
            return not find_parting(reach, self.lanes, len(self.axes) - 1, reach.rank - 1)
        except (Undecided, ZeroDivisionError):
            return False

    # On a view

    def fit(self, overhanging: Sequence[int] = ()) -> LaneFit:
        return LaneFit(tuple(self.axes), self.vector.shape, True, True, len(self.vector.shape))

    @property
    def may_split(self) -> bool:
        return len(self.axes) == len(self.vector.shape) and has_few_lanes(self.vector)

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        super().demand(exam, use, view)
        if not self.may_split:
            exam.demand(view, self.op, self.fit(), "its lanes do not lie along the last axes of the base")

    def stays_affine(self, out: Conversion, view: Resolved) -> bool:
        """Scalar replacement takes an affine vector access for one of its first element alone."""
        return False

    def view_for(self, out: Conversion, subscript: Subscript) -> Resolved | None:
        view = out.view(subscript.buffer.use)
        found = view and self.fit().within(view.view, Flattening(None))
        return view._replace(view=found[0]) if view and found else None

    def rewrite(self, out: Conversion) -> None:
        [subscript] = self.subscripts
        is_parted = (plan := out.plan(self.op, Placement)) and plan.targets is None
        if (
            not self.view_for(out, subscript)
            if out.view(subscript.buffer.use)
            else is_parted and out.goes(subscript.node(out.graph))
        ):
            self.split(out, out.name(self.mask) if self.mask else None)
        else:
            super().rewrite(out)

    # In parts

    @property
    def data_type(self) -> str:
        return self.vector.text

    def lowered_type(self, program: Program) -> Memref:
        return memref_of(self.subscripts[0].buffer.ref)

    def moves_packed_lanes(self, program: Program) -> bool:
        """Whether LLVM moves its innermost lanes as one vector."""
        memref = self.lowered_type(program)
        is_unit = memref.strides is None or memref.strides.strides[-1:] == (1,)
        return is_unit and list(self.axes[-1:]) == [len(memref.shape) - 1]

    def packs(self, program: Program) -> bool:
        return is_packed(self.vector) and self.moves_packed_lanes(program)

    def _run_length(self, program: Program, view: Resolved | None) -> int:
        """How many lanes in a row are adjacent in the base."""
        axis = self.axes[-1] if self.axes else None
        if view is None or axis is None or (is_packed(self.vector) and not self.moves_packed_lanes(program)):
            return 1
        base = view.view.base
        is_row = (view.view.axes[axis], view.view.steps[axis]) == (len(view.view.offsets) - 1, ONE)
        is_row = is_row and (base.is_value or (not base.of and _keeps_rows(base.layout)))
        return self.vector.shape[-1] or 1 if is_row else 1

    def split(self, out: Conversion, mask: str | None) -> None:
        """Move whole rows where those are adjacent, and else single lanes."""
        buffer, code, data = self.subscripts[0].buffer, out.before(self.op), self.stored or self.padding
        view = out.view(buffer.use)
        length = self._run_length(out.program, view)
        type_ = self.vector.text if self.stored else self.data_type
        if view is None and (plan := out.plan(self.op, Placement)) and plan.has_rows:
            length = self.vector.shape[-1] or 1
        is_flat = view is not None and flattened(view.view, None).base.is_value
        gathers = is_flat and length == 1 and not is_packed(self.vector)
        if view and is_flat and (gathers or not view.view.offsets):
            view = view._replace(view=flattened(view.view, Flattening(None)))
        view = view and view.undivided
        terms = out.terms_for(buffer, self.op, view)
        start, names = self.logical(out, self.subscripts[0], terms), dict[Expr, str]()

        def locate(lane: Lane) -> tuple[Operand, list[str]]:
            index = list(start)
            for axis, offset in zip(self.axes, lane, strict=False):
                if axis is not None:
                    index[axis] += offset
            base, located = out.locate(buffer, index, terms, self.op, view)
            for axis, expr in enumerate(located):
                if expr not in names:
                    names[expr] = code.index(expr, terms, f"{buffer.use.name}_i{axis}")
            return base, [names[expr] for expr in located]

        lanes = Lanes(
            code, self.vector, mask, Operand(out.name(data), type_) if data else None, bool(self.stored)
        )
        if view and gathers:
            steps = [
                0 if axis is None else out.views.size(view, view.view.steps[axis], code, "stride")
                for axis in self.axes
            ]
            base, [first] = locate(())
            lanes.gather(base, first, steps)
        else:
            lanes.move_runs(length, locate)
        attributes = self.attributes.spell(_OF_VECTOR_ACCESSES)
        out.become_last_written(self.op, end_before_location(out.text, self.op), attributes)


def _keeps_rows(layout: AffineMap | None) -> bool:
    """Whether the last index goes, as it is, into the last result and into no other."""
    if not (layout and layout.results):
        return False
    last = dimension(layout.dims - 1)
    others = (*layout.results[:-1], layout.results[-1] - last)
    return not any(last.atom in result.variables() for result in others)
