"""The facts that a group's types give by themselves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .. import facts
from ..groups.nodes import Node, Witness
from ..layout.shape import Form, NoForm


def layout_witnesses(nodes: Sequence[Node]) -> Iterator[Witness]:
    """Each spelling of a type is seen once, where it first stands."""
    firsts: dict[object, Node] = {}
    for node in nodes:
        firsts.setdefault(node.foreign or node.type.text, node)
    return filter(None, map(_layout_fact, firsts.values()))


def _layout_fact(buffer: Node) -> Witness | None:
    form = buffer.memref.form
    if buffer.foreign:
        fact, detail = facts.LayoutHas("foreign layout"), "it is inside a type of another dialect"
    elif isinstance(form, NoForm):
        fact, detail = facts.LayoutHas(form.lack), form.detail
    elif isinstance(form, Form) and form.is_one_to_one is False and form.collision:
        fact, detail = facts.LayoutHas("shared elements"), str(form.collision)
    else:
        return None
    return Witness(buffer, fact, buffer.place, detail, buffer.span)
