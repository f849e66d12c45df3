"""The JSON report, version 1. `docs/reports.md` describes it; keys may be added but never removed."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence

from ..errors import InputError
from ..results import Buffer, Diagnostic, Function, Proof, Range, Site
from . import FileReport

VERSION = 1


def render(reports: Sequence[FileReport], errors: Sequence[InputError]) -> str:
    failed = ({"path": e.path, "line": e.line, "column": e.column, "message": e.message} for e in errors)
    files = ",".join(map(_file, reports))
    return f'{{"version": {VERSION}, "errors": {_records(failed)}, "files": [{files}]}}\n'


def _records(records: Iterable[object]) -> str:
    """A list with one record to a line. Encoding each alone keeps a large report small in memory."""
    return "[" + ",".join(f"\n    {json.dumps(record)}" for record in records) + "]"


def _file(report: FileReport) -> str:
    analysis = report.analysis
    members = {
        "path": json.dumps(report.path),
        "selective_gain": str(analysis.selective_gain),
        "ignored": str(report.ignored),
        "target": json.dumps(analysis.target),
        "obstacles": str(analysis.obstacles),
        "functions": _records(map(_function, analysis.functions)),
        "buffers": _records(map(_buffer, analysis.buffers)),
        "diagnostics": _records(map(_diagnostic, analysis.diagnostics)),
        **({"proofs": _records(map(_proof, report.proofs))} if report.proofs else {}),
    }
    return "{" + ",".join(f'\n  "{key}": {value}' for key, value in members.items()) + "}"


def _place(range_: Range) -> dict[str, object]:
    return {"line": range_.start.line, "column": range_.start.column}


def _where(site: Site) -> dict[str, object]:
    return {**({"path": site.path} if site.path else {}), **_place(site.range)}


def _site(site: Site) -> dict[str, object]:
    return {"function": site.function, **_where(site), "message": site.message}


def _function(function: Function) -> dict[str, object]:
    reasons = [
        {
            "code": reason.code,
            "message": reason.message,
            **_place(reason.range),
            "cause": {"function": reason.cause.function, **_where(reason.cause)},
        }
        for reason in function.reasons
    ]
    return {
        "name": function.name,
        "modules": function.modules,
        **_place(function.range),
        "status": function.status,
        "reasons": reasons,
        "via": function.via,
    }


def _buffer(buffer: Buffer) -> dict[str, object]:
    keys = ("group", "type", "normalized", "new_type", "padding_bytes", "codes", "form")
    return {
        "name": buffer.name,
        "function": buffer.function,
        **_place(buffer.range),
        **{key: getattr(buffer, key) for key in keys},
    }


def _diagnostic(diagnostic: Diagnostic) -> dict[str, object]:
    keys = ("code", "severity", "message", "help", "fix", "holds", "frees")
    return {**{key: getattr(diagnostic, key) for key in keys}, "sites": list(map(_site, diagnostic.sites))}


def _proof(proof: Proof) -> dict[str, object]:
    place = _where(proof.site) if proof.site else {}
    return {
        "statement": proof.statement,
        "rule": proof.rule,
        "reason": proof.reason,
        **place,
        "steps": list(map(_proof, proof.steps)),
    }
