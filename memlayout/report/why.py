"""`--why`: a function's proof as a tree."""

from __future__ import annotations

from collections.abc import Sequence

from ..results import Proof
from . import FileReport
from .canvas import Canvas, Piece, fitted_excerpt

_LONG_CHAIN = 12
_BRANCH = "bright_blue"


def render(reports: Sequence[FileReport], is_terminal: bool) -> str:
    page = Canvas(is_terminal)
    proofs = [(report, proof) for report in reports for proof in report.proofs]
    for number, (report, proof) in enumerate(proofs):
        if number:
            page.line()
        _step(page, report, proof, "", "")
    return page.text()


def _step(page: Canvas, report: FileReport, proof: Proof, lead: str, indent: str) -> None:
    under: list[Piece] = [(indent + ("│ " if proof.steps else "  "), _BRANCH)]
    page.paragraph([(lead, _BRANCH)], proof.statement, "bold" if proof.rule or not lead else "", under)
    if proof.rule:
        page.paragraph([*under, (f"by {proof.rule}: ", "magenta")], proof.reason, "dim", under)
    elif proof.reason:
        page.paragraph(under, proof.reason, "dim")
    if proof.site:
        start = proof.site.range.start
        place = f"{start.line}:{start.column} " if lead else f"{report.path}:{start.line}:{start.column}"
        source = "".join(
            fitted_excerpt(report.text, proof.site.range, max(24, page.width - len(indent + place) - 2))
        )
        page.line(*under, (place, "cyan"), source if lead else "")
    steps = _abridged(proof.steps)
    for step in steps:
        is_last = step is steps[-1]
        _step(
            page, report, step, indent + ("╰─ " if is_last else "├─ "), indent + ("   " if is_last else "│  ")
        )


def _abridged(steps: Sequence[Proof]) -> Sequence[Proof]:
    """Only a chain of calls is shortened: plain facts, and then the clause that blocks its far end."""
    if len(steps) <= _LONG_CHAIN or any(step.rule or step.steps for step in steps[:-1]):
        return steps
    return [*steps[:3], Proof(f"⋮ {len(steps) - 7:,} more calls"), *steps[-4:]]
