"""Linalg ops on memrefs. Each stays one linalg op where its loops can be split, or becomes loops."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from .. import facts, traits
from ..editing import tiles
from ..editing.conversion import Conversion
from ..editing.op_builder import clash_among
from ..goals import Goals
from ..groups.builder import GraphBuilder
from ..groups.nodes import Node
from ..layout.affine import AffineMap, Var, dimensions
from ..layout.shape import Form
from ..layout.tiling import Digit, Placed, Tiling, fast_order, passes_for_a_matmul, tile
from ..program.program import Program
from ..syntax.attributes import Unreadable
from ..syntax.ir import Use, Value
from ..syntax.lists import Typed
from ..syntax.types import Memref
from . import linalg_text
from .access import Access
from .bulk import Bulk
from .linalg_op import NAMED_ATTRIBUTES, LinalgOp, LoopIndex
from .role import Examination


@dataclass(eq=False)
class Structured(LinalgOp):
    known_as: ClassVar = "described"
    fallback: Bulk | None = None  # for a fill or a copy that converts nothing
    takes_any_rank: bool = False  # it has no attribute about particular axes
    _obstacle: str | None = field(default=None, init=False)
    _loop_obstacle: str | None = field(default=None, init=False)

    def sharpened(self, types: Mapping[Value, Memref]) -> Sequence[Typed]:
        return self.fallback.sharpened(types) if self.fallback else ()

    def connect(self, graph: GraphBuilder) -> None:
        for operand in self.operands:
            graph.operand(operand)

    # What it can become

    def _why_not_generic(self, program: Program) -> str | None:
        """Why it can only get new types, if that is so."""
        if self._obstacle is None:
            self._obstacle = self._find_obstacle(program) or ""
        return self._obstacle or None

    def _find_obstacle(self, program: Program) -> str | None:
        if self.calls_a_library:
            return "its library call expects the old layout"
        if any(
            traits.LINALG_INDEX in op.traits and not isinstance(program.role(op), LoopIndex)
            for op in self.body_ops
        ):
            return "a linalg.index in its body cannot be read"
        try:
            if self.body:
                self.elements_read(program)
        except Unreadable as problem:
            return str(problem)
        return None

    def _why_not_loops(self, program: Program) -> str | None:
        if self._loop_obstacle is None:
            self._loop_obstacle = self._find_loop_obstacle(program) or ""
        return self._loop_obstacle or None

    def _find_loop_obstacle(self, program: Program) -> str | None:
        if not all(self.loop_axes):
            return "no operand gives the length of one of its loops"
        if any(
            mapping.results
            for mapping, (_, ref) in zip(self.maps, self.operands, strict=True)
            if not isinstance(ref.type, Memref)
        ):
            return "one of its inputs is a tensor"
        if not (self.body or self.has_readable_region()):
            return "its body does not end in a linalg.yield of one value for each output"
        users = map(program.role, self.affine_users_of_indices())
        if not all(isinstance(user, Access) and user.may_become_plain for user in users):
            return "an affine op in its body needs linalg.index as a symbol"
        return clash_among(self.attributes.entries.keys() - NAMED_ATTRIBUTES - self.own_attributes, "loop")

    def _may_become_loops(self, program: Program) -> bool:
        return not (self._why_not_generic(program) or self._why_not_loops(program))

    def _is_elementwise(self, maps: Sequence[AffineMap]) -> bool:
        """Whether no loop reduces, and all buffers are indexed alike."""
        pairs = [
            (isinstance(ref.type, Memref), one) for one, (_, ref) in zip(maps, self.operands, strict=True)
        ]
        shaped = {mapping for is_buffer, mapping in pairs if is_buffer}
        has_tensor = any(mapping.results for is_buffer, mapping in pairs if not is_buffer)
        return len(shaped) == 1 and shaped.pop().is_permutation and not (has_tensor or self.reductions)

    def _sees_order(self) -> bool:
        """Whether the body, or an input that is also an output, could tell in which order the loops run."""
        values = [(use.value, mapping) for (use, _), mapping in zip(self.operands, self.maps, strict=True)]
        outputs = dict(values[self.input_count :])
        writes = any(traits.WRITES_NOTHING not in op.traits for body in self.op.regions for op in body.walk())
        return writes or any(outputs.get(value, own) != own for value, own in values)

    def _is_pointwise(self) -> bool:
        """Whether it may run over any shape, as long as all its buffers have that shape."""
        uses_index = any(traits.LINALG_INDEX in op.traits for op in self.body_ops)
        is_plain = self.takes_any_rank and not self.calls_a_library and not uses_index
        return is_plain and self._is_elementwise(self.maps) and not self._sees_order()

    def _over_new_shape(self, forms: Sequence[Form | None]) -> Tiling | None:
        """With one gap-free layout on all its buffers, a pointwise op runs over the new shape."""
        shaped = {
            form for form, (_, ref) in zip(forms, self.operands, strict=True) if isinstance(ref.type, Memref)
        }
        form = shaped.pop() if len(shaped) == 1 else None
        if not (form and form.is_gap_free and not form.map.is_permutation and self._is_pointwise()):
            return None
        maps = tuple(dimensions(len(form.physical)) if one else () for one in forms)
        return Tiling(
            tuple(Digit(axis, 1, size) for axis, size in enumerate(form.physical)), maps, (None,) * len(forms)
        )

    def _tiling(self, shapes: Sequence[Placed], forms: Sequence[Form | None]) -> Tiling | None:
        if found := self._over_new_shape(forms):
            return found
        outputs = range(self.input_count, len(self.operands))
        if any(form and not form.is_one_to_one for form in forms[self.input_count :]):
            return None  # its parallel loops would race
        found = tile(tuple(shapes), tiles.loop_sizes(self.operands, self.maps), True)
        if found is None or found.maps == tuple(mapping.results for mapping in self.maps):
            return found
        if any(result.applications() for results in found.maps for result in results):
            return None  # upstream tiling miscomputes a map that divides
        written = [[result.atom for result in self.maps[output].results] for output in outputs]
        if (
            len(found.digits) == self.maps[0].dims
            or self._sees_order()
            or not all(isinstance(atom, Var) for atoms in written for atom in atoms)
        ):
            return found
        unwritten = {
            loop for loop in range(self.maps[0].dims) for atoms in written if Var("d", loop) not in atoms
        }
        return fast_order(found, self.input_count, self.reductions | unwritten)

    def _needs_only_types(self, found: Tiling) -> bool:
        maps = [AffineMap(len(found.digits), 0, results) for results in found.maps]
        if maps == list(self.maps):
            return all(digit.loop == at for at, digit in enumerate(found.digits))
        is_alike = self._is_pointwise() and self._is_elementwise(maps)
        return is_alike and (self.is_named or maps[0].dims == self.maps[0].dims)

    def _may_swap_inputs(self, program: Program) -> bool:
        label = self.op.regions[0].blocks[0].label if self.op.regions else None
        has_buffers = all(isinstance(ref.type, Memref) for _, ref in self.operands)
        return self.input_count == 2 and has_buffers and bool(self.body or (label and program.role(label)))

    # Facts

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        if not self.fallback and (
            problem := self._why_not_generic(exam.program) or self._why_not_loops(exam.program)
        ):
            exam.demand(view, self.op, "whole", problem)

    def examine(self, exam: Examination) -> None:
        if self.fallback:
            self.fallback.examine(exam)
            return
        graph, fixed = exam.graph, self._why_not_generic(exam.program)
        nodes = [graph.node_at(operand.ref) for operand in self.operands]
        forms = list(map(graph.form, nodes))
        moving = [
            node
            for node, form in zip(nodes, forms, strict=True)
            if node and form and not form.map.is_identity
        ]
        has_view = any(node in graph.views for node in nodes)
        problem = (fixed or self._why_not_loops(exam.program)) if moving else None
        if problem:  # there is no second choice, so it must be a linalg op once all these layouts go
            exam.join(moving)
            triples = zip(self.operands, self.maps, forms, strict=True)
            found = self._tiling(
                [
                    tiles.placed(exam.program, Goals.of(exam.config), one, mapping.results, form)
                    for one, mapping, form in triples
                ],
                forms,
            )
            if (
                found
                and not has_view
                and not self.calls_a_library
                and (not fixed or self._needs_only_types(found))
            ):
                exam.join([node for node in nodes if node])
                problem = None
        for node in moving:
            exam.note(
                node, facts.Composed(self.op.name, "invalid" if problem else "valid"), self.op, problem or ""
            )
        for axes in self.loop_axes:
            sizes = [(own, axis) for operand, axis in axes if (own := graph.node_at(operand.ref))]
            if sizes and len(sizes) == len(axes):  # otherwise a buffer with no layout knows the length
                exam.need(self.op, sizes)

    # The rewrite

    def _hides_sizes(self, out: Conversion) -> bool:
        """MLIR checks a sum such as `d0 + d1` against static sizes, even where the op never runs."""
        has_sums = not all(isinstance(result.atom, Var) for one in self.maps for result in one.results)
        return has_sums and any(
            out.view(use) and isinstance(ref.type, Memref) and None in ref.type.shape
            for use, ref in self.operands
        )

    def _tiling_after(
        self, out: Conversion, nodes: Sequence[Node | None]
    ) -> tuple[list[Placed], Tiling | None]:
        """Where the operands' elements will be, and the loops of one linalg op over them, if there is one."""
        needs_loops = any(tiles.needs_loops(out.view(use)) for use, _ in self.operands)
        hides_sizes = self._hides_sizes(out)
        is_sealed = any((view := out.view(use)) and view.view.base.is_sealed for use, _ in self.operands)
        if needs_loops:
            return [], None
        pairs = zip(self.operands, self.maps, strict=True)
        shapes = [shape for one, mapping in pairs if (shape := tiles.placed_after(out, one, mapping.results))]
        found = self._tiling(shapes, [out.graph.form(node) if out.goes(node) else None for node in nodes])
        if (
            found
            and hides_sizes
            and (any(found.expansions) or (is_sealed and self._may_become_loops(out.program)))
        ):
            return shapes, None
        return shapes, found

    def rewrite(self, out: Conversion) -> None:
        nodes = [out.graph.node_at(operand.ref) for operand in self.operands]
        if not any(map(out.moves, nodes)):
            return
        shapes, found = self._tiling_after(out, nodes)
        needs_only_types = found is not None and self._needs_only_types(found)
        if self.fallback and not needs_only_types and self.fallback.stays_one_op(out):
            return
        if found and (needs_only_types or not self._why_not_generic(out.program)):
            # Some named ops want a size to be static on all their operands or on none.
            as_typed = needs_only_types and self.is_named and any(None in shape.shape for shape in shapes)
            operands = tiles.tiled_operands(
                out, self.op, self.operands, shapes, found, as_typed or self._hides_sizes(out)
            )
            swaps = (
                not needs_only_types
                and self._may_swap_inputs(out.program)
                and passes_for_a_matmul(found.maps)
            )
            if swaps:
                operands[:2] = operands[1::-1]
                found = found._replace(maps=(*found.maps[1::-1], *found.maps[2:]))
            for typed, operand in zip(self.operands, operands, strict=True):
                if isinstance(typed.ref.type, Memref):
                    out.retarget(typed, operand)
            if not needs_only_types:
                linalg_text.become_generic(out, self, found, operands, swaps)
        elif self.fallback:
            self.fallback.become_loops(out)
        elif not self._may_become_loops(out.program):
            for typed in self.operands:  # each view was shown to have the strides of a plain buffer
                if (view := out.view(typed.use)) and isinstance(memref := typed.ref.type, Memref):
                    out.retarget(typed, out.views.plain(view, memref.shape, out.before(self.op)))
        else:
            linalg_text.become_loops(out, self)
