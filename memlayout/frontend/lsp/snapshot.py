"""One version of an open file with its verdicts, and its findings as the protocol has them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types as lsp

from ...errors import InputError
from ...pipeline.run import Run
from ...report import wording
from ...results import Buffer
from ...syntax.positions import Lines
from .text import ClientText

_SEVERITIES = {"warning": lsp.DiagnosticSeverity.Warning, "note": lsp.DiagnosticSeverity.Information}


@dataclass(frozen=True, eq=False)
class Snapshot:
    uri: str
    version: int
    text: ClientText
    folder: Path  # where the search for memlayout.toml starts
    run: Run

    def buffer_at(self, offset: int) -> Buffer | None:
        position = self.run.source.lines.position(offset)
        return self.run.buffer_at(position.line, position.column)

    def function_at(self, offset: int) -> int | None:
        """The number of the innermost one."""
        listing = self.run.listing
        spans = (listing.explanation.narrator.span(symbol.unit, symbol.span) for symbol in listing.symbols)
        return max(
            (number for number, (start, end) in enumerate(spans) if start <= offset <= end), default=None
        )

    def diagnostics(self) -> Iterator[lsp.Diagnostic]:
        for diagnostic in self.run.listing.diagnostics:
            related = [
                lsp.DiagnosticRelatedInformation(
                    lsp.Location(self.uri, self.text.range(call.range)), call.message
                )
                for call in wording.related_calls(diagnostic)
            ]
            advice = wording.advice(diagnostic)
            for site in diagnostic.sites:
                lines = site.message, wording.effect(diagnostic), advice and f"help: {advice}"
                yield lsp.Diagnostic(
                    self.text.range(site.range),
                    "\n".join(filter(None, lines)),
                    _SEVERITIES[diagnostic.severity],
                    diagnostic.code,
                    source="memlayout",
                    related_information=related,
                )


def error_diagnostic(error: InputError, text: ClientText) -> lsp.Diagnostic:
    """An error in the configuration stands at the top of the file."""
    start = 0 if error.path else Lines(text.text).offset(error.line, error.column) or 0
    where = lsp.Range(text.position(start), text.position(min(start + 1, len(text.text))))
    message = str(error) if error.path else error.message
    return lsp.Diagnostic(where, message, lsp.DiagnosticSeverity.Error, "ML001", source="memlayout")
