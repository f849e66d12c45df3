"""What a module offers to other files, and what it expects of them."""

from __future__ import annotations

from collections.abc import Iterator

from ..errors import SourceError
from ..groups.graph import Graph
from ..groups.nodes import Symbol
from ..groups.places import Places
from ..groups.summary import Export, Linkage
from ..program.exports import linkable_ops, linked_region, meaning
from ..roles.flow import FunctionOp
from ..roles.globals import Global
from ..roles.undescribed import Normalizable


def exports(places: Places, is_rewritten: bool = True) -> Iterator[Export]:
    program = places.program
    for op in linkable_ops(program):
        try:
            role = program.role(op)
        except SourceError:  # nothing else reads an op with no layout, so it must not end the run
            role = None
        linkage: Linkage = "unknown"
        types: tuple[object, ...] = ()
        if isinstance(role, FunctionOp | Global):
            linkage = "declared" if role.is_declaration else "private" if role.is_private else "public"
            inputs = len(role.parameters) if isinstance(role, FunctionOp) else None
            spelled = [one.type for one in role.bindings] if isinstance(role, FunctionOp) else [role.ref.type]
            types = inputs, *(meaning(program, type_) for type_ in spelled)
        yield Export(
            places.symbols[op],
            places(op),
            linkage if is_rewritten or linkage == "private" else "unknown",
            types,
        )


def declared_symbols(graph: Graph) -> Iterator[Export]:
    """Those of declared ops, where nothing tells a definition from a declaration."""
    places = graph.places
    for name, op in places.program.defined_in(linked_region(places.program).op).items():
        nodes = filter(None, map(graph.spellings.get, op.mentions))
        buffers = [buffer for node in nodes for buffer in node.buffers()]
        if buffers and isinstance(places.program.role(op), Normalizable):
            symbol = Symbol(places.unit, name, (), (op.start, op.end), (op.name_start, op.name_end))
            yield Export(symbol, places(op)._replace(symbol=name), "unknown", (), buffers)
