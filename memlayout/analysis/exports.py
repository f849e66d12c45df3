"""What a module offers to other files, and what it expects of them."""

from __future__ import annotations

from collections.abc import Iterator

from .. import traits
from ..errors import SourceError
from ..groups.graph import Graph
from ..groups.nodes import Symbol
from ..groups.places import Places
from ..groups.summary import Export
from ..program.exports import linkable_ops, linked_region, meaning
from ..roles.flow import FunctionOp
from ..roles.globals import Global
from ..syntax.ir import Op


def exports(graph: Graph | None, places: Places, is_rewritten: bool, is_separate: bool) -> Iterator[Export]:
    program = places.program
    region = linked_region(program)
    linkable = set(linkable_ops(program)) if is_rewritten and not is_separate else set()
    for op, symbol in (*places.symbols.items(), *_other_symbols(places)):
        if traits.SYMBOL_TABLE in op.traits:
            continue
        try:
            role = program.role(op)
        except SourceError:  # nothing else reads an op with no layout, so it must not end the run
            role = None
        place = places(op)._replace(symbol=symbol.name)
        if isinstance(role, FunctionOp | Global):
            inputs = len(role.parameters) if isinstance(role, FunctionOp) else None
            spelled = [one.type for one in role.bindings] if isinstance(role, FunctionOp) else [role.ref.type]
            types = (inputs, *(meaning(program, type_) for type_ in spelled)) if op in linkable else None
            is_nested = op.block.region is not region
            yield Export(
                symbol, place, not role.is_declaration, bool(role.is_private) or is_nested, types, is_separate
            )
        else:
            nodes = filter(None, map(graph.spellings.get, op.mentions)) if graph else ()
            buffers = [buffer for node in nodes for buffer in node.buffers()]
            has_body = any(region.skimmed or region.blocks[0].ops for region in op.regions[:1])
            is_defined = has_body if op.is_function else None
            yield Export(symbol, place, is_defined, False, None, is_separate, buffers)


def _other_symbols(places: Places) -> Iterator[tuple[Op, Symbol]]:
    """Those of other dialects' globals, such as `llvm.mlir.global`."""
    program = places.program
    for op in (op for block in linked_region(program).blocks for op in block.ops):
        if op not in places.symbols and (name := program.seeming_symbol(op)):
            yield op, Symbol(places.unit, name.path[0], (), (op.start, op.end), name[1:])
