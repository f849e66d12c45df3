"""GitHub's workflow commands, which a job's log turns into annotations on the changed lines."""

from __future__ import annotations

from collections.abc import Sequence

from ..errors import InputError
from ..results import Position
from . import FileReport, printable, wording
from .repository import path_in_repository

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(reports: Sequence[FileReport], errors: Sequence[InputError]) -> str:
    commands = []
    for error in errors:
        at = Position(error.line, error.column, 0)
        commands.append(_command("error", error.path or "", at, at, "ML001", [error.message]))
    for report in reports:
        for diagnostic in report.analysis.diagnostics:
            level = "warning" if diagnostic.severity == "warning" else "notice"
            advice = wording.advice(diagnostic)
            for site in diagnostic.sites:
                lines = [site.message, wording.effect(diagnostic), advice and f"help: {advice}"]
                commands.append(
                    _command(level, report.path, site.range.start, site.range.end, diagnostic.code, lines)
                )
    return "".join(commands)


def _command(level: str, path: str, start: Position, end: Position, code: str, lines: Sequence[str]) -> str:
    properties: dict[str, object] = {
        "file": path_in_repository(path),
        "line": start.line,
        "endLine": end.line,
    }
    if start.line == end.line:  # GitHub takes columns only within one line
        properties |= {"col": start.column, "endColumn": end.column}
    properties["title"] = f"memlayout {code}"
    listed = ",".join(
        f"{key}={printable(str(value).translate(_IN_PROPERTY))}" for key, value in properties.items()
    )
    message = "\n".join(printable(line) for line in lines if line)
    return f"::{level} {listed}::{message.translate(_IN_MESSAGE)}\n"
