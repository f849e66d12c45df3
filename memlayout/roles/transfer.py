"""Vector transfers, which get a new permutation map, and a mask where the padding would be in reach."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, product, starmap
from typing import NamedTuple

from .. import limits, traits, walk
from ..editing.conversion import Conversion
from ..editing.lanes import is_packed
from ..editing.op_builder import OpBuilder
from ..editing.operands import Operand, Terms
from ..groups.nodes import Node
from ..groups.views import Flattening, Resolved, Wanted
from ..layout import affine
from ..layout.affine import AffineMap, number
from ..layout.exact import Undecided
from ..layout.reach import ADJACENT, Placement, Reach, find_parting, may_overhang
from ..layout.view_forms import LaneFit
from ..program.program import Description, Program
from ..syntax.ir import Use, Value
from ..syntax.lexical import Span
from ..syntax.types import Memref
from .access import Subscript
from .casts import ShapeCast
from .memory import memref_of
from .role import Examination
from .spanning import VectorAccess, reach_of

_Targets = tuple[int | None, ...]
_CHOICES = 4096
_ALL_LANES = (1 << 31) - 1  # `vector.create_mask` clamps it to any vector's length


class _Axis(NamedTuple):
    """An axis of the rewritten op's vector."""

    position: int | None  # in the old vector; None for a new axis with one lane
    target: int | None  # the physical axis that it runs along; None broadcasts


@dataclass(eq=False)
class Transfer(VectorAccess):
    """May run along any axes, and pads or skips the lanes past the logical edge."""

    in_bounds: Sequence[bool] = field(kw_only=True)
    mask_anchor: int = field(kw_only=True)  # where a custom op's mask would go
    vector_span: Span = field(kw_only=True)  # where the vector's type is spelled

    def place(self, exam: Examination, subscript: Subscript, node: Node) -> Placement:
        reach, lanes = reach_of(exam, subscript, node), self.lanes
        moving = {position: axis for position, axis in enumerate(self.axes) if axis is not None}
        rank = reach.rank
        if len(moving) > rank:
            return Placement("apart", f"its {len(moving)} axes of lanes do not fit the new rank of {rank}")
        order = sorted(moving, key=moving.__getitem__, reverse=True)
        # An axis with only one lane in bounds fits anywhere, so there may be a choice.
        fits = [
            [to for to in reversed(range(rank)) if not find_parting(reach, lanes, at, to)] for at in order
        ]
        # Some lanes must run along the last physical axis: the innermost, or those that did so before.
        inner = [max(moving), order[0]] if moving else []
        for choice in islice(product(*fits), _CHOICES):
            targets = dict(zip(order, choice, strict=True))
            if len(set(choice)) == len(choice) and (not inner or rank - 1 in (targets[at] for at in inner)):
                return self._plan_mask(exam, reach, node, tuple(map(targets.get, range(len(self.axes)))))
        wanted = [(at, rank - 1 - back) for back, at in enumerate(sorted(moving, reverse=True))]
        partings = (find_parting(reach, lanes, at, target) for at, target in wanted)
        return next(filter(None, partings), Placement("unproven", "its axes of lanes cannot be told apart"))

    def _plan_mask(self, exam: Examination, reach: Reach, node: Node, targets: _Targets) -> Placement:
        moving = {position: axis for position, axis in enumerate(self.axes) if axis is not None}
        by_target = sorted(moving, key=lambda position: targets[position] or 0)
        if self.is_masked and by_target != sorted(moving, key=moving.__getitem__):
            return Placement("unproven", "its mask would have to be transposed")
        if self._keeps_its_shape and _skipped(targets, reach.rank):
            return Placement("unproven", f"its lanes would run along a leading axis{self._remedy(exam)}")
        is_minor = targets[-1:] == (reach.rank - 1,)
        if is_packed(self.vector) and not (is_minor and self.moves_packed_lanes(exam.program)):
            return self.in_parts(
                exam, node, Placement("unproven", "LLVM would pack its lanes in another way")
            )
        form = exam.graph.form(node)
        overhanging = tuple(
            position
            for position, axis in moving.items()
            if not self.in_bounds[position]
            and not (form and form.map.results[targets[position] or 0] == affine.dimension(axis))
            and may_overhang(reach, axis, self.vector.shape[position])
        )
        if overhanging and (is_packed(self.vector) or not self._takes_a_mask(exam.program)):
            detail = "its lanes may overhang the logical edge, and it cannot take a mask"
            return Placement("unproven", detail + self._remedy(exam))
        for position in overhanging:
            exam.need(self.op, [(node, moving[position])])
        return Placement("adjacent", "", targets, overhanging)

    def in_parts(self, exam: Examination, node: Node, whole: Placement) -> Placement:
        if not self.may_split or self.packs(exam.program):
            return Placement(whole.kind, whole.detail + self._remedy(exam))
        leaving = self._leaving(exam, node)
        for position in leaving:
            exam.need(self.op, [(node, self.axes[position] or 0)])
        return Placement("adjacent", "", None, leaving, self._has_rows(exam, node))

    @property
    def _keeps_its_shape(self) -> bool:
        """Whether its vector can gain no unit axis."""
        is_whole = len(self.axes) == len(self.vector.shape)
        return self._is_masked_by_parent or not is_whole or None in self.vector.shape

    def _takes_a_mask(self, program: Program) -> bool:
        if self._is_masked_by_parent or len(self.axes) != len(self.vector.shape):
            return False
        return None not in self.vector.shape or self.mask is not None or program.llvm.is_at_least(17)

    def _remedy(self, exam: Examination) -> str:
        if self._is_masked_by_parent:
            return ", so run --lower-vector-mask first"
        is_open = None in self.vector.shape and not (
            self._takes_a_mask(exam.program) or exam.config.llvm_version
        )
        return "; a scalable mask needs --llvm-version 17 or later" if is_open else ""

    @property
    def is_masked(self) -> bool:
        return self.mask is not None or self._is_masked_by_parent

    @property
    def _is_masked_by_parent(self) -> bool:
        return self.op.parent is not None and traits.MASKING in self.op.parent.traits

    # On a view

    def examine(self, exam: Examination) -> Placement | None:
        node = self.subscripts[0].node(exam.graph)
        if not (node and node in exam.graph.views):
            return super().examine(exam)
        leaving = self._leaving(exam, node)
        self.keep_packed_lanes(exam, node)
        if self._packs_by_size(exam.program):
            detail = (
                "it is not in_bounds, so whether LLVM packs its narrow lanes depends on the buffer's type"
            )
            exam.demand(node, self.op, "nothing", detail)
        elif not self.may_split:
            detail = "its lanes lie along no axes of the base, or it would need a mask that it cannot take"
            wanted: Wanted = "nothing" if self._repacks(exam.program) else self._fit(exam.program, leaving)
            exam.demand(node, self.op, wanted, detail + self._remedy(exam))
        return Placement("adjacent", "", None, leaving)

    def _leaving(self, exam: Examination, node: Node) -> tuple[int, ...]:
        """The axes of the vector whose lanes may pass the logical edge."""
        return tuple(at for at, axis in enumerate(self.axes) if self._may_leave(exam, node, at, axis))

    def _may_leave(self, exam: Examination, view: Node, position: int, axis: int | None) -> bool:
        if axis is None or self.in_bounds[position]:
            return False
        try:
            return may_overhang(reach_of(exam, self.subscripts[0], view), axis, self.vector.shape[position])
        except (Undecided, ZeroDivisionError):
            return True

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        """`examine` has said it."""

    def _packs_by_size(self, program: Program) -> bool:
        """LLVM packs narrow lanes unless they are masked, and drops the mask where the sizes allow."""
        return not all(self.in_bounds) and self.packs(program)

    def lowered_type(self, program: Program) -> Memref:
        """LLVM folds ranked casts into a transfer before it looks at the strides."""
        buffer = self.subscripts[0].buffer
        for _ in range(limits.LOOKUP_DEPTH):
            cast = program.definer(buffer.use.value) if buffer.use.value else None
            if not (isinstance(cast, ShapeCast) and cast.before.ranked):
                break
            buffer = cast.source
        return memref_of(buffer.ref)

    def _repacks(self, program: Program) -> bool:
        return is_packed(self.vector) and bool(self.axes) and not self.moves_packed_lanes(program)

    def _fit(self, program: Program, leaving: Sequence[int]) -> LaneFit:
        spanning = () if self._takes_a_mask(program) else tuple(self.axes[at] or 0 for at in leaving)
        is_minor = self._keeps_its_shape or is_packed(self.vector)
        return LaneFit(tuple(self.axes), self.vector.shape, self.is_masked or is_minor, is_minor, 0, spanning)

    @property
    def may_split(self) -> bool:
        moving = [axis for axis in self.axes if axis is not None]
        may_reorder = bool(moving) and not is_packed(self.vector)
        mask_fits = not self.mask or list(self.axes) == sorted(moving) or may_reorder
        return mask_fits and not self._is_masked_by_parent and super().may_split

    @property
    def data_type(self) -> str:
        return self.vector.element.spelling

    def _fitted(self, out: Conversion, view: Resolved) -> tuple[Resolved, Placement] | None:
        plan = out.plan(self.op, Placement) or ADJACENT
        found = self._fit(out.program, plan.overhanging).within(view.view, Flattening(None))
        if found is None or self._repacks(out.program):
            return None
        overhanging = tuple(at for at in plan.overhanging if not found[0].spans(self.axes[at] or 0))
        return view._replace(view=found[0]), Placement("adjacent", "", found[1], overhanging)

    def view_for(self, out: Conversion, subscript: Subscript) -> Resolved | None:
        found = (view := out.view(subscript.buffer.use)) and self._fitted(out, view)
        return found[0] if found else None

    def _mask_of_lanes(self, code: OpBuilder, name: str) -> str:
        """The op's mask in the vector's shape. Its own axes are in memory order, without broadcasts."""
        axes = list(starmap(_Axis, enumerate(self.axes)))
        moving = sorted((axis for axis in axes if axis.target is not None), key=_target)
        order = [*(axis for axis in axes if axis.target is None), *moving]
        mask, wide = Operand(name, self._spell_type(moving, "i1")), self._spell_type(order, "i1")
        if wide != mask.type:
            mask = Operand(code.convert("vector.broadcast", mask, Operand("mask", wide)), wide)
        return _transposed(code, mask, list(map(order.index, axes)), self._spell_type(axes, "i1")).name

    def _split(self, out: Conversion, node: Node, overhanging: Sequence[int]) -> None:
        code, type_ = out.before(self.op), f"vector<{'x'.join(self.vector.sizes)}xi1>"
        masks = [self._mask_of_lanes(code, out.name(self.mask))] if self.mask else []
        if overhanging:
            masks.append(
                code.mask(
                    [self._lanes_inside(out, node, at, at in overhanging) for at in range(len(self.axes))],
                    type_,
                )
            )
        mask = code.arithmetic("arith.andi", masks, type_, "mask") if masks[1:] else next(iter(masks), None)
        self.split(out, mask)

    # The rewrite

    def rewrite(self, out: Conversion) -> None:
        node, plan = self.subscripts[0].node(out.graph), out.plan(self.op, Placement)
        if not (node and plan and out.moves(node)):
            return
        rank = len(node.form.physical) if node.form else 0
        if (view := out.view(self.subscripts[0].buffer.use)) and (fitted := self._fitted(out, view)):
            plan, rank = fitted[1], len(fitted[0].view.offsets)
        if plan.targets is None:
            self._split(out, node, plan.overhanging)
            return
        axes = self._new_axes(plan.targets, rank)
        results = tuple(number(0) if axis.target is None else affine.dimension(axis.target) for axis in axes)
        changes: dict[str, str | None] = {}
        if "permutation_map" in self.attributes or results != affine.dimensions(len(axes), rank - len(axes)):
            changes["permutation_map"] = str(AffineMap(rank, 0, results))
        replaced: dict[Use, Operand] = {}
        if is_reshaped := [axis.position for axis in axes] != list(range(len(self.axes))):
            replaced = self._reshape_vector(out, axes)
            if "in_bounds" in self.attributes:
                flags = (all(self.in_bounds) if at is None else self.in_bounds[at] for at, _ in axes)
                changes["in_bounds"] = f"[{', '.join(str(flag).lower() for flag in flags)}]"
        mask = (
            self._write_mask(out, node, axes, plan.overhanging)
            if plan.overhanging or (is_reshaped and self.mask)
            else None
        )
        if mask and self.mask:
            replaced[self.mask] = mask
        elif mask and not self.generic:
            out.replace((self.mask_anchor, self.mask_anchor), f", {mask.name}")
        self.write(out, changes, replaced, None if self.mask else mask)

    def _new_axes(self, targets: _Targets, rank: int) -> list[_Axis]:
        """MLIR's forwarding of transfers assumes that lanes run along the last axes, in their order.

        So the vector gains a unit axis for each that it would skip, and is transposed if the layout is.
        """
        axes = list(starmap(_Axis, enumerate(targets)))
        if self._keeps_its_shape:
            return axes
        old = [axis for axis in self.axes if axis is not None]
        if old == sorted(old):
            moving = iter(sorted((axis for axis in axes if axis.target is not None), key=_target))
            axes = [axis if axis.target is None else next(moving) for axis in axes]
        for skipped in _skipped(targets, rank):
            later = (at for at, axis in enumerate(axes) if _target(axis) > skipped)
            axes.insert(next(later, len(axes)), _Axis(None, skipped))
        return axes

    def _spell_type(self, axes: Iterable[_Axis], element: str) -> str:
        sizes = ("1" if at is None else self.vector.sizes[at] for at, _ in axes)
        return f"vector<{''.join(f'{size}x' for size in sizes)}{element}>"

    def _reshape_vector(self, out: Conversion, axes: Sequence[_Axis]) -> dict[Use, Operand]:
        """Make the op move a vector with these axes. Gives the operand that changes, if one does."""
        op, own, element = (
            self.op,
            [axis for axis in axes if axis.position is not None],
            self.vector.element.text,
        )
        order, wide, narrow = (
            [axis.position or 0 for axis in own],
            *(self._spell_type(one, element) for one in (axes, own)),
        )
        if not (self.generic and self.stored):  # a generic op's operand types are written anew
            out.replace(self.vector_span, wide)
        if self.stored:
            code, stored = out.before(op), Operand(out.name(self.stored), self.vector.text)
            return {self.stored: _reshaped(code, _transposed(code, stored, order, narrow), wide)}
        for result in op.results:
            code, read = out.after(op), Operand(out.fresh(op, f"{result.name}_wide"), wide)
            out.replace((result.start, result.end), read.name)
            back = [order.index(at) for at in range(len(order))]
            _transposed(code, _reshaped(code, read, narrow), back, self.vector.text)
            code.name_last(out.text[result.start : result.end])
        return {}

    def _write_mask(
        self, out: Conversion, node: Node, axes: Sequence[_Axis], overhanging: Sequence[int]
    ) -> Operand:
        code = out.before(self.op)
        # A mask's axes are in memory order, and it has none for a broadcast.
        order = sorted((axis for axis in axes if axis.target is not None), key=_target)
        type_ = self._spell_type(order, "i1")
        masks = []
        if self.mask:
            own = self._spell_type((axis for axis in order if axis.position is not None), "i1")
            masks.append(_reshaped(code, Operand(out.name(self.mask), own), type_).name)
        if overhanging:
            bounds = [self._lanes_inside(out, node, at, at in overhanging) for at, _ in order]
            masks.append(code.mask(bounds, type_))
        return Operand(code.arithmetic("arith.andi", masks, type_, "mask") if masks[1:] else masks[0], type_)

    def _lanes_inside(self, out: Conversion, node: Node, position: int | None, overhangs: bool) -> str:
        """How many lanes along one axis of the vector lie before the logical edge."""
        code, terms = out.before(self.op), Terms()
        if position is None:
            return code.constant(1)
        if not overhangs or (axis := self.axes[position]) is None:
            return code.constant(self.vector.shape[position] or _ALL_LANES)
        start = self.logical(out, self.subscripts[0], terms)[axis]
        return code.index(terms.of(out.size(node, axis, code)) - start, terms, "lanes")


def users_through_casts(program: Program, value: Value) -> Iterable[Description | None]:
    """Those of the value and of its casts, which MLIR folds into their users."""

    def casts(source: Value) -> Iterable[Value]:
        return (one for use in source.uses if traits.SHAPE_CAST in use.op.traits for one in use.op.results)

    return (program.role(use.op) for source in walk.reach([value], casts) for use in source.uses)


def has_narrow_transfers(program: Program, value: Value) -> bool:
    """Then the value's type decides how LLVM packs their lanes."""
    users = users_through_casts(program, value)
    return any(isinstance(user, Transfer) and is_packed(user.vector) for user in users)


def _reshaped(code: OpBuilder, vector: Operand, type_: str) -> Operand:
    if type_ == vector.type:
        return vector
    return Operand(code.convert("vector.shape_cast", vector, Operand(f"{vector.name}_wide", type_)), type_)


def _transposed(code: OpBuilder, vector: Operand, order: Sequence[int], type_: str) -> Operand:
    if list(order) == sorted(order):
        return vector
    return Operand(code.transpose(vector, order, Operand(f"{vector.name}_turned", type_)), type_)


def _target(axis: _Axis) -> int:
    return axis.target or 0


def _skipped(targets: _Targets, rank: int) -> list[int]:
    """The physical axes that lie after one with lanes, and have none."""
    along = [target for target in targets if target is not None]
    return [axis for axis in range(min(along, default=rank), rank) if axis not in along]
