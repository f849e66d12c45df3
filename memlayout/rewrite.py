"""Verdicts to edits: the signatures, calls, returns, loops and branches, and then each op's own rewrite."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from functools import partial

from .analysis.extract import Extraction
from .editing.conversion import Conversion
from .editing.operands import indices
from .groups.fates import Fate
from .groups.nodes import Node
from .roles.flow import Flow, Select
from .roles.role import Role, role_of
from .syntax.ir import Use, Value
from .syntax.lists import Binding
from .syntax.splices import Splice


def rewrite(extraction: Extraction, fates: Sequence[Fate]) -> list[Splice]:
    if not any(fate.goes for fate in fates):
        return []
    by_node = dict(zip(extraction.summary.buffers, fates, strict=True))
    out = _converted(extraction, by_node, frozenset())
    if split := out.affine_views_with_two_names():  # rare, and only writing shows it
        out = _converted(extraction, by_node, split)
    return out.finish()


def _converted(
    extraction: Extraction, fates: Mapping[Node, Fate], not_affine: Set[Value | None]
) -> Conversion:
    out = Conversion(extraction.graph, extraction.plans, fates, not_affine)
    _name_new_arguments_and_results(out, extraction.roles)
    for kept in extraction.roles:
        kept.prepare(out)
    for role in (role_of(out.program, op) for op in sorted(extraction.described, key=lambda op: op.start)):
        if isinstance(role, Flow):
            _rewrite_lists(out, role)
        elif isinstance(role, Select):
            _rewrite_select(out, role)
        elif role:
            role.rewrite(out)
    _respell_types(out)
    return out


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
    return _as_several(out, use, phi)


def _as_several(out: Conversion, use: Use, phi: Node) -> list[str]:
    """What a value passes into a phi: a buffer, and the indices that travel beside it."""
    names = _buffer_and_indices(out, use, phi)
    out.reached(use, names[0])
    return names


def _buffer_and_indices(out: Conversion, use: Use, phi: Node) -> list[str]:
    node, fate, code = out.graph.node_of(use), out.fate(phi), out.before(use.op)
    assert node
    if fate.form:
        return out.views.passed(out.views.resolve(node), fate.form, code)
    if node not in out.graph.views:
        return [out.name(use), *(code.value(out.size(node, axis, code)) for axis in fate.sizes)]
    # A view meets static strides that are normalized, so it passes its memory in that shape.
    view = out.views.resolve(node)
    assert phi.form
    sizes = out.views.sizes(view, code)
    if phi.form.map.is_identity:
        buffer = out.views.plain(view, phi.form.physical, code)
    else:
        buffer = out.views.reshaped(view, phi.form.physical, out.extents(use.op, phi.form, sizes), code)
    return [buffer.name, *(code.value(sizes[axis]) for axis in fate.sizes)]


def _rewrite_select(out: Conversion, select: Select) -> None:
    """Each index that travels beside the result is chosen by a select of its own."""
    result = out.graph.node_at(select.refs[0])
    if not (result and out.goes(result)):
        return
    sides = [_as_several(out, choice, result) for choice in select.choices]
    for choice, side in zip(select.choices, sides, strict=True):
        out.redirect(choice, side.pop(0))
    if result.name:
        out.after(select.op).select_each(
            out.name(select.condition), indices(out.companion_names(result)), *sides
        )


def _respell_types(out: Conversion) -> None:
    for ref in map(out.program.types.ref_at, out.graph.spellings):
        if (new := out.type_at(ref)) != ref.type.text:
            out.respell((ref.start, ref.end), new)
