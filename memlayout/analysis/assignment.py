"""Give buffers the forms that the options ask for. From here on each is a layout like any other."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from .. import facts
from ..goals import Goals
from ..groups.nodes import Witness
from ..groups.views import Demand, allocates
from ..layout.affine import AffineMap, dimensions
from ..layout.shape import Form, NoForm, Shape, identity_form, linear, row_major_strides
from ..roles.role import Examination


class Assignment(NamedTuple):
    """A requested layout that has reached a buffer."""

    map: AffineMap
    is_asked: bool  # the buffer carries the request itself
    how: str


def assign(exam: Examination, goals: Goals, assigned: Mapping[int, Assignment]) -> None:
    graph = exam.graph
    stubs = {node for op, buffers in graph.signatures.items() if exam.program.is_stub(op) for node in buffers}
    for position, node in enumerate(graph.buffers):
        node.is_sealed, is_view, memref = goals.removes_aliases, node in graph.views, node.memref
        if given := assigned.get(position):
            is_view = is_view and not allocates(graph.steps.get(node))
            form = None if is_view else identity_form(memref.shape, given.map)
            assert not isinstance(form, NoForm)
            node.assigned, node.request = form, "asked" if given.is_asked else "followed"
            if node in stubs:  # its definition tells the rules
                continue
            if is_view:
                exam.demands.append(Demand(node, node.place, "moved", "its source cannot take the layout"))
            exam.witness(Witness(node, facts.Assigned("request"), node.place, given.how, node.span))
        elif node.is_to_flatten(goals) and node not in graph.pointers:
            node.assigned = None if is_view else _row_major(memref.shape)
            if (is_view or node.assigned) and node not in stubs:
                exam.witness(Witness(node, facts.Assigned("flatten"), node.place, "", node.span))
    for node, op in graph.aligned:
        exam.keep_order(node, op)


def _row_major(shape: Shape) -> Form | None:
    """A map has only static strides."""
    address = linear(dimensions(len(shape)), row_major_strides(shape))
    form = address and identity_form(shape, AffineMap(len(shape), 0, (address,)))
    return form if isinstance(form, Form) else None
