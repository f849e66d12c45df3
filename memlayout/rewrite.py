"""Verdicts to edits: the signatures, calls, returns, loops and branches, and then each op's own rewrite."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from .analysis.extract import Extraction
from .editing.conversion import Conversion
from .editing.op_builder import OpBuilder, Operand
from .groups.fates import Fate
from .groups.nodes import Node
from .roles.flow import Flow, Select
from .roles.role import Role, role_of
from .syntax.ir import Use
from .syntax.lists import Binding
from .syntax.splices import Splice


def rewrite(extraction: Extraction, fates: Sequence[Fate]) -> list[Splice]:
    if not any(fate.goes for fate in fates):
        return []
    graph = extraction.graph
    out = Conversion(graph, extraction.plans, dict(zip(extraction.summary.buffers, fates, strict=True)))
    _name_new_arguments_and_results(out, extraction.roles)
    for role in (role_of(out.program, op) for op in extraction.described):
        if isinstance(role, Flow):
            _rewrite_lists(out, role)
        elif isinstance(role, Select):
            _rewrite_select(out, role)
        elif role:
            role.rewrite(out)
    _respell_types(out)
    return out.finish()


def _name_new_arguments_and_results(out: Conversion, roles: Sequence[Role]) -> None:
    """This comes first, since a use may stand before its definition."""
    for role in roles if out.one_to_n.bindings else ():
        if isinstance(role, Flow):
            out.one_to_n.name_values(role.op, role.bindings)


def _rewrite_lists(out: Conversion, flow: Flow) -> None:
    """Give a signature, call, return, loop or branch the indices that travel beside its buffers."""
    if out.one_to_n.bindings:
        out.one_to_n.edit(flow.listings, flow.counts, partial(_passed, out))


def _passed(out: Conversion, use: Use, binding: Binding) -> list[str]:
    phi = out.graph.bindings[binding]
    assert phi
    return [out.name(use), *_companions(out, use, phi, out.before(use.op))]


def _companions(out: Conversion, use: Use, phi: Node, code: OpBuilder) -> list[str]:
    node = out.graph.node_of(use)
    assert node
    return [code.value(out.size(node, axis, code)) for axis in out.fate(phi).sizes]


def _rewrite_select(out: Conversion, select: Select) -> None:
    """Each index that travels beside the result is chosen by a select of its own."""
    result = out.graph.values.get(select.op.results[0]) if select.op.results else None
    if not (result and out.companions(result)):
        return
    code = out.after(select.op)
    sides = [_companions(out, choice, result, code) for choice in select.choices]
    for name, chosen, other in zip(out.companion_names(result), *sides, strict=True):
        code.select(out.name(select.condition), chosen, other, Operand(name, "index"))
        code.name_last(name)


def _respell_types(out: Conversion) -> None:
    for ref in map(out.program.types.ref_at, out.graph.spellings):
        if (new := out.type_at(ref)) != ref.type.text:
            out.respell((ref.start, ref.end), new)
