"""SARIF 2.1.0, as GitHub's code scanning reads it."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .. import limits
from ..codes import catalogue
from ..errors import InputError
from ..explain.ignoring import gist
from ..results import Site
from ..version import VERSION
from . import FileReport, wording
from .repository import path_in_repository

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = ("error", "warning", "note")
_Json = dict[str, Any]


def render(reports: Sequence[FileReport], errors: Sequence[InputError]) -> str:
    writer = _Writer()
    results = [
        *(result for report in reports for result in writer.results(report)),
        *map(writer.error, errors),
    ]
    invocation: _Json = {"executionSuccessful": not errors}
    if cut := cut_note(reports, errors):
        results = sorted(results, key=lambda result: _LEVELS.index(result["level"]))[: limits.SARIF_RESULTS]
        invocation["toolExecutionNotifications"] = [{"level": "warning", "message": {"text": cut}}]
    used = {result["ruleId"] for result in results}
    rules = [
        {
            "id": entry.code,
            "shortDescription": {"text": entry.title},
            "fullDescription": {"text": entry.meaning},
            "help": {"text": " ".join(entry.remedies)},
        }
        for entry in catalogue().values()
        if entry.code in used
    ]
    run = {
        "tool": {"driver": {"name": "memlayout", "version": VERSION, "rules": rules}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def cut_note(reports: Sequence[FileReport], errors: Sequence[InputError]) -> str | None:
    """What to say if a report has more results than code scanning takes."""
    count = len(errors) + sum(len(found.sites) for report in reports for found in report.analysis.diagnostics)
    if count <= limits.SARIF_RESULTS:
        return None
    return (
        f"the SARIF report is cut to {limits.SARIF_RESULTS:,} of {count:,} results; notes are left out first"
    )


def _plain(text: str) -> str:
    """Braces would be placeholders, and `[text](target)` a link."""
    return text.replace("{", "{{").replace("}", "}}").replace("](", "] (")


def _uri(path: str) -> str:
    name = path_in_repository(path)
    return Path(name).as_uri() if Path(name).is_absolute() else quote(os.fsencode(name))


class _Writer:
    def __init__(self) -> None:
        self._uri = cache(_uri)
        self._seen = Counter[str]()

    def results(self, report: FileReport) -> Iterator[_Json]:
        for diagnostic in report.analysis.diagnostics:
            calls = list(enumerate(wording.related_calls(diagnostic), 1))
            related = [
                {"id": number, **self._site(report.path, call), "message": {"text": _plain(call.message)}}
                for number, call in calls
            ]
            links = ", ".join(
                "[{}]({})".format(re.sub(r"[][\\]", r"\\\g<0>", _plain(call.message)), number)
                for number, call in calls
            )
            advice = wording.advice(diagnostic)
            for site in diagnostic.sites:
                has_chain = bool(calls) and site is diagnostic.sites[0]
                sentences = [
                    _plain(site.message),
                    f"It holds these calls: {links}" if has_chain else "",
                    advice and f"Help: {_plain(advice)}",
                ]
                yield {
                    "ruleId": diagnostic.code,
                    "level": diagnostic.severity,
                    "message": {"text": ". ".join(filter(None, sentences))},
                    "locations": [self._site(report.path, site)],
                    **self._fingerprints(report.path, diagnostic.code, site.function, site.message),
                    **({"relatedLocations": related} if has_chain else {}),
                }

    def error(self, error: InputError) -> _Json:
        path = error.path or ""
        return {
            "ruleId": "ML001",
            "level": "error",
            "message": {"text": _plain(error.message)},
            "locations": [self._location(path, error.line, error.column, error.line, error.column + 1)],
            **self._fingerprints(path, "ML001", None, error.message),
        }

    def _fingerprints(self, path: str, code: str, function: str | None, message: str) -> _Json:
        """Alike findings are told apart by their order.

        GitHub's upload action computes `primaryLocationLineHash` itself, and warns of any other value there.
        """
        identity = json.dumps([self._uri(path), code, function, gist(message)])
        self._seen[identity] += 1
        digest = hashlib.sha256(identity.encode()).hexdigest()[:16]
        return {"partialFingerprints": {"memlayoutFinding/v1": f"{digest}:{self._seen[identity]}"}}

    def _site(self, path: str, site: Site) -> _Json:
        start, end = site.range.start, site.range.end
        return self._location(site.path or path, start.line, start.column, end.line, end.column)

    def _location(self, path: str, *bounds: int) -> _Json:
        region = dict(zip(("startLine", "startColumn", "endLine", "endColumn"), bounds, strict=True))
        return {"physicalLocation": {"artifactLocation": {"uri": self._uri(path)}, "region": region}}
