"""Read the layouts that the user asks for: `memlayout.layout` attributes, and `--layout` flags."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence

from .. import traits
from ..errors import SourceError
from ..groups.graph import Graph
from ..groups.nodes import Node
from ..groups.summary import Request
from ..layout.affine import AffineMap
from ..layout.shape import NoForm, as_map
from ..roles.flow import FunctionOp
from ..roles.memory import Allocation
from ..syntax import requests as spelled
from ..syntax.ir import Op
from ..syntax.types import Memref, spell_shape


def requests(graph: Graph, flags: Sequence[str], originals: Mapping[str, str]) -> Iterator[Request]:
    program = graph.places.program
    found = spelled.attributes(program.text)
    ops = sorted(program.ops, key=lambda op: op.start) if found else []
    for start, value_start, end in found:
        op: Op | None = ops[max(0, bisect_right(ops, start, key=lambda one: one.start) - 1)] if ops else None
        while op and not op.start <= start < op.end:
            op = op.parent
        if not (op and (node := _carrier(graph, op, start))):
            message = "must stand on an allocation, a global, or a function's argument or result"
            raise SourceError(start, f"{spelled.ATTRIBUTE} {message}, whose type is a memref")
        yield Request(node, _map(graph, node, program.text[value_start:end], start), graph.places(op))
    wanted: dict[tuple[str, str], list[spelled.Flag]] = {}
    for flag in map(spelled.read_flag, flags):
        wanted.setdefault((flag.symbol, flag.buffer), []).append(flag)
    for key, node in _named_buffers(graph, originals) if wanted else ():
        for flag in wanted.get(key, ()):
            yield Request(node, _map(graph, node, flag.layout, node.span[0]), node.place, flag.text)


def _carrier(graph: Graph, op: Op, position: int) -> Node | None:
    role, node = graph.places.program.role(op), None
    if isinstance(role, FunctionOp):
        own = (
            one
            for one in (*role.bindings, *role.fixed)
            if any(e.start <= position < e.end for e in one.entries)
        )
        node = next(map(graph.bindings.get, own), None)
    elif isinstance(role, Allocation):
        node = graph.node_at(role.ref)
    elif traits.GLOBAL in op.traits:
        node = next(iter(graph.signatures.get(op, ())), None)
    elif traits.ALLOCATES in op.traits and op.results:
        node = graph.values.get(op.results[0])
    return node if node and isinstance(node.type, Memref) else None


def _named_buffers(graph: Graph, originals: Mapping[str, str]) -> Iterator[tuple[tuple[str, str], Node]]:
    """Each buffer under the names that a flag may give it. A parameter is its place in the signature."""
    program, named = graph.places.program, list[tuple[str, str, Node]]()
    for op, buffers in graph.signatures.items():
        if program.is_stub(op):
            continue
        role = program.role(op)
        if not isinstance(role, FunctionOp):
            named += ((program.name_of(op), "", node) for node in buffers[:1])
            continue
        for kind, bindings in (("argument", role.parameters), ("result", role.results)):
            for position, binding in enumerate(bindings):
                if node := graph.bindings.get(binding):
                    own = (f"{kind}{position}", *(value.name for value in binding.values))
                    named += ((program.name_of(op), name, node) for name in own)
    named += ((node.place.function_name or "", value.name, node) for value, node in graph.values.items())
    for symbol, name, node in named:
        if isinstance(node.type, Memref):
            yield (originals.get(symbol, symbol), name), node


def _map(graph: Graph, node: Node, layout: str, position: int) -> AffineMap:
    memref, name = node.memref, node.name or "the buffer"
    if memref.is_laid_out or not memref.ranked:
        problem = "has a layout already" if memref.ranked else "is unranked"
        raise SourceError(position, f"cannot give {name} a layout: {memref.text} {problem}")
    try:
        read = graph.places.program.types.read(f"memref<{spell_shape(memref.shape)}i8, {layout}>")
    except SourceError as error:
        raise SourceError(position, f"cannot give {name} the layout {layout}: {error.message}") from None
    assert isinstance(read, Memref)
    if read.space or re.match(r"\s*\Z", layout):
        raise SourceError(position, f"cannot give {name} the layout {layout}: expected an affine map")
    mapping = as_map(read.layout or AffineMap.identity(len(memref.shape)), len(memref.shape))
    if isinstance(mapping, NoForm):
        raise SourceError(position, f"cannot give {name} the layout {layout}: {mapping.detail}")
    return mapping
