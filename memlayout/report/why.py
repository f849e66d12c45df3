"""`--why`: a function's proof as a tree."""

from __future__ import annotations

from collections.abc import Sequence

from ..results import Proof
from . import FileReport
from .canvas import Branch, Canvas, fitted_excerpt

_LONG_CHAIN = 12


def render(reports: Sequence[FileReport], is_terminal: bool) -> str:
    page = Canvas(is_terminal)
    proofs = [(report, proof) for report in reports for proof in report.proofs]
    for number, (report, proof) in enumerate(proofs):
        if number:
            page.line()
        page.tree(_branch(page, report, proof, 0), "bright_blue")
    return page.text()


def _branch(page: Canvas, report: FileReport, proof: Proof, depth: int) -> Branch:
    label = page.indented(depth)
    label.paragraph([], proof.statement, "bold" if proof.rule or not depth else "", ["  "])
    if proof.rule:
        label.paragraph([(f"by {proof.rule}: ", "magenta")], proof.reason, "dim", ["  "])
    elif proof.reason:
        label.paragraph([], proof.reason, "dim", ["  "])
    if proof.site:
        start = proof.site.range.start
        place = f"{start.line}:{start.column} " if depth else f"{report.path}:{start.line}:{start.column}"
        source = fitted_excerpt(report.text, proof.site.range, max(24, label.width - len(place)))
        label.line((place, "cyan"), "".join(source) if depth else "")
    return Branch(label, [_branch(page, report, step, depth + 1) for step in _abridged(proof.steps)])


def _abridged(steps: Sequence[Proof]) -> Sequence[Proof]:
    """Only a chain of calls is shortened: plain facts, and then the clause that blocks its far end."""
    if len(steps) <= _LONG_CHAIN or any(step.rule or step.steps for step in steps[:-1]):
        return steps
    return [*steps[:3], Proof(f"⋮ {len(steps) - 7:,} more calls"), *steps[-4:]]
