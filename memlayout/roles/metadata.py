"""The ops that ask where a view lies, or that need only its memory."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from .. import facts, traits
from ..editing.conversion import Conversion
from ..groups.builder import GraphBuilder
from ..groups.nodes import Node
from ..groups.views import Flattening, Resolved
from ..layout.affine import number
from ..layout.view_forms import LaneFit
from ..program.program import Program
from ..program.validity import must_not_be_a_dimension
from ..questions import Asking
from ..syntax.ir import Use, Value
from ..syntax.lists import Typed
from .access import Access, Subscript
from .following import follow
from .memory import Allocation, WholeUse, memref_of
from .role import Examination, Role


@dataclass(eq=False)
class MemoryUse(Role):
    """Frees or compares the memory behind its buffers, wherever in it they lie."""

    known_as: ClassVar = "described"
    buffers: Sequence[Typed]

    def connect(self, graph: GraphBuilder) -> None:
        for buffer in self.buffers:
            graph.expose(graph.operand(buffer))

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        """The base answers for any view."""

    def gives_address(self, exam: Examination) -> bool:
        """Whether it gives a pointer that is not only compared. Deallocation compares them in a buffer."""
        program = exam.program
        if traits.FREES_SEVERAL in self.op.traits or not exam.leaks:
            return False
        tables: list[Value] = []
        for use in (use for value in self.op.results for use in value.uses):
            role = program.role(use.op)
            table = (
                role.subscripts[0].buffer.use.value
                if isinstance(role, Access) and role.stored is use
                else None
            )
            if table and isinstance(program.role(table.op), Allocation):
                tables.append(table)
            elif traits.COMPARES not in use.op.traits:
                return True
        return exam.leaks(tables)

    def examine(self, exam: Examination) -> None:
        if self.gives_address(exam):
            exam.keep_order(exam.graph.node_of(self.buffers[0].use), self.op)

    def rewrite(self, out: Conversion) -> None:
        for buffer in self.buffers:
            if view := out.view(buffer.use):
                out.retarget(buffer, out.views.memory(view, out.before(self.op))[0])


def find_leaks(program: Program) -> Asking[Callable[[Sequence[Value]], bool]]:
    following = yield from follow(program, partial(_leaks, program))
    return lambda tables: (
        bool(following.in_callees(tables)) or any(_leaks(program, use) for use in following.uses(tables))
    )


def _leaks(program: Program, use: Use) -> list[tuple[str, str]]:
    """Judges a use of a buffer of pointers, which is harmless if it at most compares them."""
    role = program.role(use.op)
    if type(role) is Access and role.stored is not use:
        is_safe = all(traits.COMPARES in one.op.traits for value in use.op.results for one in value.uses)
    else:
        is_safe = isinstance(role, WholeUse) or bool(traits.VIEW_LIKE in use.op.traits and use.op.results)
    return [] if is_safe else [("leaks", "")]


@dataclass(eq=False)
class AlignmentHint(MemoryUse):
    """`memref.assume_alignment` with no result. It says nothing of a base that the view is only a part of."""

    def rewrite(self, out: Conversion) -> None:
        view = out.strided(self.buffers[0].use)
        if view and view.view.offset == number(0):
            out.retarget(self.buffers[0], out.views.memory(view, out.before(self.op))[0])
        elif view:
            out.delete(self.op)


@dataclass(eq=False)
class Metadata(MemoryUse):
    """`memref.extract_strided_metadata`: the base buffer, the offset, the sizes and the strides."""

    def connect(self, graph: GraphBuilder) -> None:
        super().connect(graph)
        for ref in graph.program.mentions(self.op)[1:2]:
            if node := graph.define(self.op.results[0], ref.type) if self.op.results else None:
                graph.spelled(ref, node)
                graph.pointers.add(node)
                graph.note(node, facts.Unsupported(self.op.name), self.op, "its base buffer has rank 0")

    def examine(self, exam: Examination) -> None:
        if node := exam.graph.node_of(self.buffers[0].use):
            users = [use.op for value in self.op.results[:1] for use in value.uses]
            roles = (
                (op, exam.program.role(op))
                for op in users
                if not ((step := exam.graph.step_of.get(op)) and step.source is node)
            )
            if not all(
                traits.FREES in op.traits or (type(role) is MemoryUse and not role.gives_address(exam))
                for op, role in roles
            ):
                exam.keep_order(node, self.op)
            for axis, size in enumerate(self.op.results[2 : 2 + len(node.memref.shape)]):
                if size.uses:
                    exam.need(self.op, [(node, axis)])

    def _part(self, out: Conversion) -> Resolved | None:
        """The view, if the op cannot simply be asked about its base."""
        view = out.strided(self.buffers[0].use)
        return None if view is None or view.view.is_base else view

    def prepare(self, out: Conversion) -> None:
        for value in self.op.results if self._part(out) else ():
            if "#" in value.name:
                out.rename(value, out.fresh(self.op, value.name))

    def rewrite(self, out: Conversion) -> None:
        [buffer], code = self.buffers, out.before(self.op)
        if (view := self._part(out)) is None:
            if whole := out.view(buffer.use):
                out.retarget(buffer, out.views.base(whole.symbols, whole.view.base, code))
            return
        memref = memref_of(buffer.ref)
        assert memref.strides
        typed = (memref.strides.offset, *memref.shape, *memref.strides.strides)
        computed = (view.view.offset, *view.view.sizes, *view.view.strides)
        for value, static, expr in zip(self.op.results[1:], typed, computed, strict=False):
            if value.uses:
                size = out.views.size(view, expr, code, "part") if static is None else static
                code.define_index(out.name_of(value), size, not must_not_be_a_dimension(out.program, value))
        if self.op.results and any(self._needs_base(out, use) for use in self.op.results[0].uses):
            memory, rank = out.views.memory(view, code)
            types = ", ".join([memref.plain(()).text, *["index"] * (1 + 2 * rank)])
            if code.generic:
                text = f'"{self.op.name}"({memory.name}) : ({memory.type}) -> ({types})'
            else:
                text = f"{self.op.name} {memory.name} : {memory.type} -> {types}"
            code.verbatim(f"{out.name_of(self.op.results[0])}, {code.fresh('unused')}:{1 + 2 * rank}", text)
        out.delete(self.op)

    def _needs_base(self, out: Conversion, use: Use) -> bool:
        """A view that is made of the base buffer, and that goes, looks through this op."""
        step = out.graph.step_of.get(use.op)
        is_through = step is not None and step.source is out.graph.node_of(self.buffers[0].use)
        return not (is_through and any(out.goes(out.graph.values.get(made)) for made in use.op.results))


def looked_through(program: Program, buffer: Typed) -> Typed:
    """The buffer that this one is the base buffer of, or else itself."""
    value = buffer.use.value
    role = program.definer(value) if value else None
    if not (isinstance(role, Metadata) and value is role.op.results[0]):
        return buffer
    return buffer if role.buffers[0].use.value in program.module.shadowed else role.buffers[0]


@dataclass(eq=False)
class MemoryRun(Access):
    """A gather, a scatter, an expanding load or a compressing store: it counts from its subscript."""

    def _fit(self) -> LaneFit:
        rank = len(self.subscripts[0].map.results)
        return LaneFit((rank - 1,), (None,), True, True) if rank else LaneFit((), (), True, True)

    def connect(self, graph: GraphBuilder) -> None:
        super().connect(graph)
        graph.expose(self.subscripts[0].node(graph))

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        """`examine` has said it, for a buffer with static strides too."""

    def examine(self, exam: Examination) -> None:
        if node := self.subscripts[0].node(exam.graph):
            exam.demand(node, self.op, self._fit(), "the last stride of the view is not 1")

    def view_for(self, out: Conversion, subscript: Subscript) -> Resolved | None:
        view = out.strided(subscript.buffer.use)
        found = view and self._fit().within(view.view, Flattening(None))
        return view._replace(view=found[0]) if view and found else None
