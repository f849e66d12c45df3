"""One `file:line:column: ...` line for each place, as compilers print them."""

from __future__ import annotations

from collections.abc import Sequence

from ..errors import InputError
from . import FileReport, printable


def render(reports: Sequence[FileReport], errors: Sequence[InputError]) -> str:
    lines = []
    for report in reports:
        places = [
            (site, diagnostic) for diagnostic in report.analysis.diagnostics for site in diagnostic.sites
        ]
        for site, diagnostic in sorted(places, key=lambda place: (place[0].range, place[1].code)):
            place = f"{report.path}:{site.range.start.line}:{site.range.start.column}"
            line = f"{place}: {diagnostic.severity}: {site.message} [{diagnostic.code}]"
            lines.append(printable(line) + "\n")
    return "".join(lines)
