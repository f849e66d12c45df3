"""The call graph for Graphviz, coloured by verdict, with the paths that carried a block in red."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..errors import InputError
from ..results import qualified
from . import FileReport, printable, wording

_FILLS = {"normalizable": "#d3f2dc", "partial": "#fdf0c2", "blocked": "#fbd9d7", "plain": "#eeeeee"}
_RED = '"#c62828"'


def render(reports: Sequence[FileReport], errors: Sequence[InputError]) -> str:
    lines = ["digraph memlayout {", '  node [shape=box, style="filled,rounded", fontname="monospace"];']
    for number, report in enumerate(reports):
        lines += [f"  subgraph cluster_{number} {{", f"    label={_label(report.path)};"]
        lines += (f"    {statement};" for statement in _statements(report, f"f{number}_"))
        lines.append("  }")
    nodes = {
        (report.path, function.name): f"f{number}_{at}"
        for number, report in enumerate(reports)
        for at, function in reversed([*enumerate(report.analysis.functions)])
    }
    for number, report in enumerate(reports):
        for link in report.links:
            colour = f", color={_RED}, penwidth=2.5" if link.carries_block else ""
            lines.append(
                f"  f{number}_{link.function} -> {nodes[link.path, link.name]} [style=dashed{colour}];"
            )
    return "\n".join([*lines, "}", ""])


def _label(*lines: str) -> str:
    escaped = (
        printable(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines
    )
    return '"' + "\\n".join(escaped) + '"'


def _statements(report: FileReport, prefix: str) -> Iterator[str]:
    functions = report.analysis.functions
    for number, function in enumerate(functions):
        codes = wording.own_codes(function)
        label = _label(qualified(function), " ".join([function.status, *codes]))
        outline = f", color={_RED}, penwidth=2.5" if codes else ""
        yield f'{prefix}{number} [label={label}, fillcolor="{_FILLS[function.status]}"{outline}]'
    for number, function in enumerate(functions):
        for callee in function.callees:
            carries = wording.carries_block(functions, number, callee)
            yield f"{prefix}{number} -> {prefix}{callee}" + (
                f" [color={_RED}, penwidth=2.5]" if carries else ""
            )
