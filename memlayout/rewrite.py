"""Verdicts to edits: the signatures, calls, returns, loops and branches, and then each op's own rewrite."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from operator import attrgetter

from . import traits
from .analysis.extract import Extraction
from .editing.conversion import Conversion
from .editing.operands import indices
from .groups.fates import Fate
from .groups.nodes import Node
from .roles.access import Access
from .roles.flow import Flow, Select
from .roles.role import Role, role_of
from .syntax.ir import Op, Use
from .syntax.lists import Binding
from .syntax.splices import Splice


def rewrite(extraction: Extraction, fates: Sequence[Fate]) -> list[Splice]:
    if not any(fate.goes for fate in fates):
        return []
    summary = extraction.summary
    out = Conversion(
        extraction.graph, extraction.plans, dict(zip(summary.buffers, fates, strict=True)), summary.goals
    )
    _name_new_arguments_and_results(out, extraction.roles)
    for kept in extraction.roles:
        kept.prepare(out)
    ops = sorted(extraction.described, key=attrgetter("start"))
    _rewrite_ops(out, (op for op in ops if traits.AFFINE_ACCESS not in op.traits))
    _rewrite_affine_accesses(out, [op for op in ops if traits.AFFINE_ACCESS in op.traits])
    _respell_types(out)
    return out.finish()


def _rewrite_ops(out: Conversion, ops: Iterable[Op]) -> None:
    for op in ops:
        role = role_of(out.program, op)
        if isinstance(role, Flow):
            _rewrite_lists(out, role)
        elif isinstance(role, Select):
            _rewrite_select(out, role)
        elif role:
            role.rewrite(out)


def _rewrite_affine_accesses(out: Conversion, ops: Sequence[Op]) -> None:
    """These come last: whether an access stays affine depends on all else that is done to its base."""
    if out.graph.views:
        for op in ops:
            if any(map(out.view, op.uses)) and isinstance(role := role_of(out.program, op), Access):
                role.foresee(out)
        values = (value for value, node in out.graph.values.items() if node in out.graph.views and value.uses)
        views = (out.view(value.uses[0]) for value in values if out.names.has_affine_ops(value.op.function))
        for base in dict.fromkeys(out.views.root(view.view.base) for view in views if view):
            out.names.note_views(base)
    out.plain_accesses = out.names.plain_accesses()
    untouched = sorted({use.op for use in out.plain_accesses}.difference(ops), key=attrgetter("start"))
    _rewrite_ops(out, (*ops, *untouched))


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
    if phi.request:
        buffer = out.views.cast(view, phi.form.logical, code)
    elif phi.form.map.is_identity:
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
    gone = {start for op in out.deleted for start in op.mentions}
    for ref in (out.program.types.ref_at(start) for start in out.graph.spellings if start not in gone):
        if (new := out.type_at(ref)) != ref.type.text:
            out.respell((ref.start, ref.end), new)
