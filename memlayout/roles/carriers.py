"""Ops that hand buffers on where no index can travel beside them: attributions, tasks and clauses."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from .. import facts
from ..editing.conversion import Conversion
from ..groups.builder import GraphBuilder
from ..groups.nodes import Node
from ..syntax.ir import Use
from ..syntax.lexical import Span
from ..syntax.lists import Binding
from ..syntax.types import spell_shape
from .flow import Flow
from .role import Examination
from .whole import has_gaps


@dataclass(eq=False)
class Carrier(Flow):
    """In each pair of `wrapped`, the first is the buffer that the second holds, as `!async.value` does."""

    wrapped: Sequence[tuple[Binding, Binding]] = ()

    def connect(self, graph: GraphBuilder) -> None:
        super().connect(graph)
        tie_wrapped(graph, self.wrapped)


def tie_wrapped(graph: GraphBuilder, pairs: Sequence[tuple[Binding, Binding]]) -> None:
    for inner, outer in pairs:
        held, holder = graph.binding(inner), graph.binding(outer)
        if held and holder and (part := holder.parts[0]):
            graph.tie(part, held)
            graph.bar(held, "nowhere", inner.op, f"{outer.type.text} cannot carry it")
        elif held:  # a plain buffer is not followed into another type
            graph.note(held, facts.LeavesTo(inner.op.name), inner.op)
            graph.bar(held, "nowhere", inner.op, f"{outer.type.text} cannot carry it")


@dataclass(eq=False)
class Sharing(Flow):
    """An OpenMP or OpenACC op. Its buffers of one type change together, with those of its recipes."""

    obstacle: str | None = None  # a clause that depends on the shape
    moves_memory: bool = False
    tensor: Span | None = None  # a type that repeats the shape of its first buffer

    def connect(self, graph: GraphBuilder) -> None:
        super().connect(graph)
        bindings, obstacle = list(self.bindings), self.obstacle
        for symbol in self.op.symbols:
            target = graph.program.lookup(self.op, symbol)
            if target and isinstance(role := graph.program.role(target), Flow):
                bindings += role.bindings
            elif symbol is not graph.program.symbols.get(self.op):
                obstacle = f"what @{symbol.path[-1]} does with its buffers is not known"
        for nodes in _by_type([graph.binding(binding) for binding in bindings]):
            graph.join(nodes)
            for node in nodes:
                graph.bar(node, "nowhere", self.op, f"{self.op.name} cannot carry it")
                if obstacle:
                    graph.note(node, facts.Unsupported(self.op.name), self.op, obstacle)
                elif node.type.is_tracked:
                    graph.note(
                        node, facts.Unsupported(self.op.name), self.op, "its plain buffers keep their shape"
                    )

    def examine(self, exam: Examination) -> None:
        for nodes in _by_type([exam.graph.bindings.get(binding) for binding in self.bindings]):
            form = nodes[0].form
            if any(node.form != form for node in nodes):
                detail = "its buffers of one type would get different shapes"
                exam.note(nodes[0], facts.Unsupported(self.op.name), self.op, detail)
            elif form and self.moves_memory and has_gaps(form):
                exam.note(nodes[0], facts.ReachesGaps(self.op.name), self.op)

    def prepare(self, out: Conversion) -> None:
        node = out.graph.bindings.get(self.bindings[0]) if self.tensor else None
        if self.tensor and node and node.form and out.goes(node):
            out.respell(self.tensor, f"tensor<{spell_shape(node.form.physical)}{node.memref.element.text}>")

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        exam.demand(view, self.op, "nothing", "its clause would then be about all of the view's base")


def _by_type(nodes: Sequence[Node | None]) -> list[list[Node]]:
    found: dict[object, list[Node]] = defaultdict(list)
    for buffer in (buffer for node in nodes if node for buffer in node.buffers()):
        found[buffer.type.key].append(buffer)
    return list(found.values())
