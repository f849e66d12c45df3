"""Give buffers the forms that the options ask for. From here on each is a layout like any other."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from .. import facts
from ..goals import Goals
from ..groups.nodes import Node, Witness
from ..groups.views import Demand
from ..layout.affine import AffineMap
from ..layout.shape import Form, identity_form, linear, row_major_strides
from ..roles.role import Examination


class Assignment(NamedTuple):
    """A requested layout that has reached a buffer."""

    map: AffineMap
    is_asked: bool  # the buffer carries the request itself
    how: str


def assign(exam: Examination, goals: Goals, assigned: Mapping[int, Assignment]) -> None:
    graph = exam.graph
    for position, node in enumerate(graph.buffers):
        node.is_sealed, is_view, memref = goals.removes_aliases, node in graph.views, node.memref
        if given := assigned.get(position):
            form = identity_form(memref.shape, given.map)
            assert isinstance(form, Form)
            node.assigned, node.request = None if is_view else form, "asked" if given.is_asked else "followed"
            if is_view:
                exam.demands.append(Demand(node, node.place, "moved", "its source cannot take the layout"))
            exam.witness(Witness(node, facts.Assigned("request"), node.place, given.how, node.span))
        shape = node.form.physical if node.form else memref.shape
        if memref.ranked and goals.flattens(len(shape)) and node not in graph.pointers:
            if not is_view:
                node.assigned = _flattened(node) or node.assigned
            if memref.is_tracked and (is_view or node.assigned):
                exam.witness(Witness(node, facts.Assigned("flatten"), node.place, "", node.span))
    for node, op in graph.aligned:
        exam.keep_order(node, op)


def _flattened(node: Node) -> Form | None:
    """The row-major map of one result, after the buffer's own. It needs static strides."""
    memref, form = node.memref, node.form
    if memref.is_laid_out and not form:
        return None
    own = form.map if form else AffineMap.identity(len(memref.shape))
    address = linear(own.results, row_major_strides(form.physical if form else memref.shape))
    flat = address and identity_form(memref.shape, AffineMap(own.dims, 0, (address,)))
    return flat if isinstance(flat, Form) else None
