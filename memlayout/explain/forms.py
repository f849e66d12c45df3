"""The notes that say in which form each view travels, and which source forced it."""

from __future__ import annotations

from collections.abc import Iterator

from ..analysis.verdicts import Verdicts, causes
from ..groups.fates import TypeConverter
from ..groups.nodes import Node, Place, Remark
from .findings import Narrator

_NAMES = {"plain": "a plain buffer", "window": "a window", "flat": "a flat view"}


def form_remarks(verdicts: Verdicts, narrator: Narrator) -> Iterator[Remark]:
    types, summaries = TypeConverter(verdicts.fates), verdicts.linked.summaries
    notes: dict[Place, list[str]] = {}
    for group, ruling in verdicts.rulings.items():
        if not (ruling.goes and (form := verdicts.fates[group.nodes[0]].form)):
            continue
        named = [
            (node, name)
            for node in group.nodes
            if (name := summaries[node.place.unit].names.get(node) or node.name)
        ]
        declared = (
            pair
            for pair in named
            if pair[0].place.function and pair[0].place.symbol == pair[0].place.function.name
        )
        node, name = next(declared, None) or next(iter(named), None) or (group.nodes[0], "a view")
        text = f"{name} travels as {_NAMES[form.name]}: {', '.join([types.type_of(node), *form.companions])}"
        if form.name != "plain" and (cause := next(causes(group, ruling, "form"), None)):
            text += f", because {cause.witness.detail}{_where(narrator, node, cause.witness.place)}"
        notes.setdefault(node.place, []).append(text)
    for summary in summaries.values() if notes else ():
        at_edge = {barrier.node for barrier in summary.barriers if barrier.source == "outside the module"}
        for symbol, signature in summary.signatures.items():
            changed = (
                node in at_edge and types.goes(node) and types.fate(node).form for node in signature.buffers
            )
            if signature.input_count is not None and any(changed):
                spelled = types.signature(signature.types, signature.nodes, signature.input_count)
                notes.setdefault(signature.place, []).insert(0, f"@{symbol.name} becomes {spelled}")
            forms = ((node, types.fate(node).form) for node in signature.buffers if types.goes(node))
            opened = [node for node, form in forms if form and None in form.physical]
            if (
                opened
                and symbol not in summary.stubs
                and all(None not in one.memref.shape for one in signature.buffers)
            ):
                detail = f"@{symbol.name} had static sizes, and gains a {types.type_of(opened[0])}"
                yield Remark("ML324", signature.place, detail)
    yield from (Remark("ML308", place, "; ".join(texts)) for place, texts in notes.items())


def _where(narrator: Narrator, node: Node, place: Place) -> str:
    if place == node.place:
        return ""
    line, path = narrator.range(place.unit, place.span).start.line, narrator.path(place.unit)
    return f" (line {line})" if path == narrator.path(node.place.unit) else f" ({path}:{line})"
