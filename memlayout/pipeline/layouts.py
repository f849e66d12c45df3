"""Requested layouts in a whole program: which buffers take one, and the errors that refuse a request."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ..analysis.assignment import Assignment
from ..errors import InputError
from ..explain.explanation import Explanation
from .section import Digest, linked

Assigned = Mapping[int, Assignment]  # for one section, by position in its buffers


def assignments(digests: Sequence[Digest], flags: Iterable[str]) -> list[Assigned]:
    summaries = [digest.summary for digest in digests if digest.summary]
    matched = {request.flag for summary in summaries for request in summary.requests}
    if missing := next((flag for flag in flags if summaries and flag not in matched), None):
        raise InputError(f"the request '{missing}' names no buffer of the program")
    if not matched:
        return [{} for _ in digests]
    from ..analysis.spreading import Refusal, spread

    try:
        found = spread(linked(digests))
    except Refusal as refusal:
        unit = refusal.place.unit
        origin = next(digest.origins[unit] for digest in digests if unit in digest.origins)
        start = origin.range(refusal.place.span).start
        raise InputError(refusal.message, start.line, start.column, origin.path or None) from None
    buffers = (digest.summary.buffers if digest.summary else () for digest in digests)
    return [{at: found[node] for at, node in enumerate(own) if node in found} for own in buffers]


def check_requests(explanation: Explanation) -> None:
    """A request moves bytes, so one that cannot be met whole stops the run."""
    for group, ruling in explanation.verdicts.rulings.items():
        if ruling.conclusions.holds("refuses_request"):
            cause, *_ = explanation.blockers(group)
            node = next((node for node in group.nodes if node.request and node.name), group.nodes[0])
            name = node.name or (f"a {node.type.text}" if node.place.function else f"@{node.place.symbol}")
            message = f"{name} cannot take the requested layout: {cause.site.message} [{cause.finding.code}]"
            start, path = cause.site.range.start, explanation.narrator.path(cause.place.unit)
            raise InputError(message, start.line, start.column, path or None)
