"""SARIF 2.1.0, for code scanning."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from ..errors import InputError
from ..explain.codes import catalogue
from ..results import Site
from ..version import VERSION
from . import FileReport, wording

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def render(reports: Sequence[FileReport], errors: Sequence[InputError]) -> str:
    rules = [
        {
            "id": entry.code,
            "shortDescription": {"text": entry.title},
            "fullDescription": {"text": entry.meaning},
            "help": {"text": " ".join(entry.remedies)},
        }
        for entry in catalogue().values()
    ]
    results = [*(result for report in reports for result in _results(report)), *map(_error, errors)]
    used = {result["ruleId"] for result in results}
    driver = {
        "name": "memlayout",
        "version": VERSION,
        "rules": [rule for rule in rules if rule["id"] in used],
    }
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _message(text: str) -> dict[str, str]:
    """Braces would be placeholders, and `[text](target)` a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _location(path: str, region: dict[str, int]) -> dict[str, object]:
    uri = Path(path).as_uri() if Path(path).is_absolute() else quote(os.fsencode(Path(path).as_posix()))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _site(path: str, site: Site) -> dict[str, object]:
    start, end = site.range.start, site.range.end
    return _location(
        site.path or path,
        {"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column},
    )


def _results(report: FileReport) -> Iterator[dict[str, object]]:
    for diagnostic in report.analysis.diagnostics:
        calls = wording.related_calls(diagnostic)
        related = [
            {"id": n, **_site(report.path, call), "message": _message(call.message)}
            for n, call in enumerate(calls)
        ]
        advice = wording.advice(diagnostic)
        for site in diagnostic.sites:
            yield {
                "ruleId": diagnostic.code,
                "level": diagnostic.severity,
                "message": _message(f"{site.message}. Help: {advice}" if advice else site.message),
                "locations": [_site(report.path, site)],
                **({"relatedLocations": related} if related and site is diagnostic.sites[0] else {}),
            }


def _error(error: InputError) -> dict[str, object]:
    location = _location(error.path or "", {"startLine": error.line, "startColumn": error.column})
    return {"ruleId": "ML001", "level": "error", "message": _message(error.message), "locations": [location]}
