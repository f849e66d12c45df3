"""What the rewritten text still has. The rules say which of these things the next stage refuses."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence, Set
from itertools import compress
from typing import NamedTuple

from .. import facts, solver, traits
from ..goals import Goals, Thing
from ..groups.graph import Graph, shared_buffers
from ..groups.nodes import Node, Remark
from ..groups.partition import Partition
from ..program.program import Program
from ..program.usage import views_of
from ..questions import Asking, Mark, anywhere, ask, carried
from ..roles.access import Access
from ..roles.flow import Branch, Call, Flow, FunctionOp, Label, Select, Terminator
from ..roles.globals import Global, GlobalUse
from ..roles.memory import Allocation, ByteView
from ..roles.metadata import Metadata
from ..roles.queries import ShapeQuery
from ..roles.structured import Structured
from ..syntax.ir import Op
from ..syntax.types import Memref

_IN_C = re.compile(r"[su]?i(?:1|8|16|32|64)|index|b?f16|f32|f64")


class Leftover(NamedTuple):
    thing: Thing
    op: Op
    detail: str


def refused(graph: Graph, goals: Goals, leftovers: Iterable[Leftover]) -> Iterator[Remark]:
    """One finding for each op and code."""
    found, wishes = list(leftovers), frozenset[facts.Fact](map(facts.Refuses, goals.refused))
    rows = {thing: wishes | {facts.Leaves(thing)} for thing in {one.thing for one in found}}
    answers = solver.solve(list(rows.values()))
    details: dict[tuple[str, Op], dict[str, None]] = {}
    for thing, op, detail in found:
        for derivation in answers[rows[thing]].of("warned"):
            details.setdefault((derivation.head.arguments[0], op), {})[detail] = None
    for (code, op), (first, *others) in details.items():
        yield Remark(code, graph.places(op), first + (f" (and {len(others)} more here)" if others else ""))


def leftovers(graph: Graph, handled: Set[Op]) -> Iterator[Leftover]:
    program = graph.places.program
    for op, buffers in graph.signatures.items():
        if isinstance(role := program.role(op), FunctionOp):
            yield from _in_signature(graph, role)
        elif isinstance(role, Global):
            name = f"@{program.name_of(op)}"
            for node in buffers:
                yield from _of_type(node, op, name)
            if problem := _why_no_c_global(graph, role):
                yield Leftover("other op", op, f"EmitC cannot convert {name}: {problem}")
    for value, node in graph.values.items():
        is_parameter = (value.op.parent if traits.LABEL in value.op.traits else value.op) in graph.signatures
        if node.is_buffer and not is_parameter and node not in graph.pointers:
            yield from _of_type(node, value.op, value.name)
            if not node.memref.ranked or None in node.memref.shape:
                yield Leftover(
                    "run-time size",
                    value.op,
                    f"{value.name} is a {node.type.text}{_why_dynamic(graph, value.op)}",
                )
    for op in program.ops:
        if op not in handled and (program.spells_layout(op) or any(map(graph.node_of, op.uses))):
            yield from _of_op(graph, op)
        if traits.CALL in op.traits and op.results and isinstance(call := program.role(op), Call):
            yield from _of_results(call)
        elif traits.WHILE in op.traits or (
            traits.LABEL in op.traits and op.block is not op.block.region.blocks[0]
        ):
            yield from _of_carried(op, program.role(op))


def _of_carried(op: Op, role: object) -> Iterator[Leftover]:
    if isinstance(role, Flow) and any(one.type.spelling == "index" for one in role.bindings):
        what = "a block's argument" if isinstance(role, Label) else op.name
        yield Leftover("other op", op, f"EmitC cannot carry an index, such as a view's offset, in {what}")


def _why_no_c_global(graph: Graph, role: Global) -> str | None:
    program, op, memref = graph.places.program, role.op, role.ref.type
    if not re.fullmatch(r"[A-Za-z_]\w*", program.name_of(op), re.ASCII):
        return "its name is no C identifier"
    if re.fullmatch(r"v[1-9]\d*", program.name_of(op)):
        return "mlir-translate gives such names to local variables, which would hide it; rename it"
    if '"nested"' in program.text[op.start : min(op.end, role.ref.start + 1)]:
        return "it is neither public nor private"
    if role.initializer and not program.text.startswith("dense", role.initializer[0]):
        return "its initializer is not dense"
    if role.initializer and isinstance(memref, Memref) and memref.element.spelling == "index":
        return "it has an initializer of indices; use i64"
    return None


def late_globals(graph: Graph) -> Asking[list[Leftover]]:
    """mlir-translate keeps the order of the ops, and C needs a global above its readers."""
    program = graph.places.program
    defined = [op for op in program.symbols if traits.GLOBAL in op.traits and not program.is_stub(op)]
    read = [(user, target) for user, _, target in program.references if traits.GLOBAL in target.traits]
    in_order = sorted([*((op, op) for op in defined), *read], key=lambda pair: pair[0].start)
    is_late = yield from ask(
        _after_a_reader, [(program.key(target), op is target) for op, target in in_order]
    )
    return [
        Leftover("other op", op, f"@{program.name_of(op)} stands below an op that reads it; move it up")
        for op, _ in compress(in_order, is_late)
    ]


def _after_a_reader(parts: Sequence[Sequence[tuple[Hashable, bool]]]) -> list[list[bool]]:
    seen, answers = set[Hashable](), list[list[bool]]()
    for part in parts:
        answers.append([])
        for key, defines in part:
            answers[-1].append(defines and key in seen)
            seen.add(key)
    return answers


def _without_own_pointer(program: Program, op: Op) -> str | None:
    """What the op gives, if its first element may not be where its allocation starts."""
    role = program.role(op)
    if isinstance(role, ByteView) and program.constant(op.uses[1]) != 0:
        return f"a {op.name} past the first byte"
    if isinstance(role, Access):
        return "a buffer that was stored in another"
    return "a global" if isinstance(role, GlobalUse) else None


def lost_pointers(graph: Graph) -> Asking[list[Leftover]]:
    """LLVM returns a buffer's allocated pointer, and not the one to its elements."""
    program = graph.places.program
    functions = (role for op in graph.signatures if isinstance(role := program.role(op), FunctionOp))
    results = [
        (role.op, node) for role in functions for node in map(graph.bindings.get, role.results) if node
    ]
    if not (yield from anywhere(bool(results))):
        return []
    phis = Partition(graph.merges)
    edges: list[tuple[Hashable, Hashable]] = [
        (phis[source], phis[phi]) for source, phi in graph.flows if source
    ]
    for value, node in graph.values.items():
        edges += ((phis[node], phis[made]) for made in map(graph.values.get, views_of(value)) if made)
    for key, node in shared_buffers(program, graph.signatures):
        edges += (key, phis[node]), (phis[node], key)
    marks = (
        Mark(phis[node], "lost", what)
        for value, node in graph.values.items()
        if (what := _without_own_pointer(program, value.op))
    )
    found = yield from carried(marks, edges, (phis[node] for _, node in results))
    lost = {op: own["lost"] for (op, _), own in zip(results, found, strict=True) if own}
    why = "whose bare pointer LLVM loses; return a copy"
    return [
        Leftover("lost pointer", op, f"@{program.name_of(op)} may return {what}, {why}")
        for op, what in lost.items()
    ]


def _of_results(call: Call) -> Iterator[Leftover]:
    """The offsets of a returned view are such results too."""
    types = [result.type.spelling for result in call.results]
    if len(types) > 1 or "index" in types:
        what = "several results" if len(types) > 1 else "an index as its result"
        yield Leftover("other op", call.op, f"EmitC converts no call with {what}")


def _in_signature(graph: Graph, role: FunctionOp) -> Iterator[Leftover]:
    op, program = role.op, graph.places.program
    function = f"@{program.name_of(op)}"
    if role.is_hidden(program):
        why = "not all that it is given have one static type"
    else:
        why = (
            f"{function} is {'only declared' if role.is_declaration else 'public'}, so other code decides it"
        )
    for kind, bindings in (("argument", role.parameters), ("result", role.results)):
        for position, binding in enumerate(bindings):
            whole = graph.bindings.get(binding)
            name = f"{binding.values[0].name if binding.values else f'{kind} {position}'} of {function}"
            for node in whole.buffers() if whole else ():
                memref = node.memref
                yield from _of_type(node, op, name)
                if memref.is_laid_out:
                    yield Leftover("layout in a signature", op, f"{name} keeps the layout of {memref.text}")
                if not memref.ranked or None in memref.shape:
                    what = f"size on axis {memref.shape.index(None)}" if memref.ranked else "rank"
                    yield Leftover(
                        "run-time size in a signature",
                        op,
                        f"{name} is a {memref.text} with a run-time {what}: {why}",
                    )
                if kind == "result":
                    step = "run mlir-opt --buffer-results-to-out-params first"
                    yield Leftover("travelling buffer", op, f"{function} returns a {memref.text}; {step}")


def _of_type(node: Node, op: Op, name: str) -> Iterator[Leftover]:
    memref = node.memref
    if memref.is_laid_out:
        yield Leftover("layout", op, detail := f"{name} keeps the layout of {memref.text}")
        if not memref.strides:
            yield Leftover("layout without strides", op, detail)
    if memref.ranked and len(memref.shape) != 1:
        why = ", whose strides are known only at run time" if None in memref.shape[1:] else ""
        yield Leftover(
            "several axes" if memref.shape else "rank 0", op, f"{name} is still a {memref.text}{why}"
        )
    if 0 in memref.shape or not _IN_C.fullmatch(memref.element.spelling):
        yield Leftover("element type", op, f"{name} is a {memref.text}, and C has no such array")


def _why_dynamic(graph: Graph, op: Op) -> str:
    role = graph.places.program.role(op)
    size = role.dynamic_sizes[0].value if isinstance(role, Allocation) and role.dynamic_sizes else None
    return f", whose size {size.name} comes from {size.op.name}" if size else f" that {op.name} gives"


def _of_op(graph: Graph, op: Op) -> Iterator[Leftover]:
    program = graph.places.program
    role, name = program.role(op), op.results[0].name if op.results else "a buffer"
    if isinstance(role, Terminator | Branch | Structured) or (
        isinstance(role, Label) and op.block is op.block.region.blocks[0]
    ):
        return  # what they hand on is told where it arrives
    if isinstance(role, Metadata) and all(
        traits.FREES in use.op.traits for one in op.results for use in one.uses
    ):
        return
    if traits.FREES in op.traits and op.uses:
        yield Leftover("heap", op, f"{op.name} frees {op.uses[0].name}, which its function does not allocate")
    elif traits.VIEW_LIKE in op.traits and not isinstance(role, Metadata) and op.results:
        yield Leftover(
            "alias", op, f"{op.name} makes {name} an alias of {op.uses[0].name if op.uses else 'a buffer'}"
        )
    elif isinstance(role, Flow | Select) and not isinstance(role, FunctionOp | Call):
        what = "a block's argument" if isinstance(role, Label) else op.name
        yield Leftover(
            "travelling buffer", op, f"{what} may hand on more than one buffer; copy into one buffer instead"
        )
    elif traits.EMITC_TAKES not in op.traits and not (
        isinstance(role, ShapeQuery) and _is_static(role, graph)
    ):
        yield Leftover("other op", op, f"EmitC has no conversion for {op.name} on a buffer")


def _is_static(query: ShapeQuery, graph: Graph) -> bool:
    """`--canonicalize` folds it, unless it is about a run-time size, which is told where it is made."""
    return query.axis is None or graph.places.program.constant(query.axis) is not None
