"""One version of an open file in its program, and its findings as the protocol has them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from lsprotocol import types as lsp

from ...errors import InputError
from ...explain.elsewhere import causes_elsewhere
from ...pipeline.live import LiveRun
from ...report import wording
from ...results import Buffer, Site
from ...syntax.positions import Lines
from .programs import File, Opened, Program
from .text import ClientText, split_lines

_SEVERITIES = {"warning": lsp.DiagnosticSeverity.Warning, "note": lsp.DiagnosticSeverity.Information}


@dataclass(frozen=True, eq=False)
class Snapshot:
    buffer: Opened
    program: Program
    file: File
    opened: Sequence[tuple[Program, File]]  # all open files
    _closed: dict[str, Opened] = field(default_factory=dict)

    @property
    def text(self) -> ClientText:
        return self.buffer.text

    @cached_property
    def outside(self) -> Sequence[tuple[Program, File]]:
        """The open files of other programs."""
        return [(program, file) for program, file in self.opened if program is not self.program]

    @cached_property
    def result(self) -> LiveRun | InputError:
        return self.program.result(self.file.name)

    @property
    def run(self) -> LiveRun:
        assert isinstance(self.result, LiveRun)
        return self.result

    def document(self, name: str) -> Opened:
        """A file that was read, as the editor would count in it."""
        content, path = self.program.files[name].content, self.program.files[name].path
        if isinstance(content, Opened):
            return content
        if name not in self._closed:
            assert path and isinstance(content, str)
            self._closed[name] = Opened(
                path.as_uri(), None, ClientText(split_lines(content), self.text.codec), path
            )
        return self._closed[name]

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

    def diagnostics(self) -> list[lsp.Diagnostic]:
        if isinstance(error := self.result, InputError):
            is_own = error.path == self.file.name  # any other error stands at the top
            start = Lines(self.text.text).offset(error.line, error.column) if is_own else 0
            return [self._error(start or 0, error.message if is_own else str(error))]
        return [*self._unread(), *self._findings(), *self._from_other_files()]

    def _error(
        self, start: int, message: str, severity: lsp.DiagnosticSeverity = lsp.DiagnosticSeverity.Error
    ) -> lsp.Diagnostic:
        where = lsp.Range(self.text.position(start), self.text.position(min(start + 1, len(self.text.text))))
        return lsp.Diagnostic(where, message, severity, "ML001", source="memlayout")

    def _unread(self) -> Iterator[lsp.Diagnostic]:
        """An open file shows its own error, but nothing else would show that files are left out."""
        for message in self.file.warnings:
            yield self._error(0, message, lsp.DiagnosticSeverity.Warning)
        errors = self.program.errors
        names = self.program.unread_beside(self.file.name)
        if closed := [name for name in names if not isinstance(self.program.files[name].content, Opened)]:
            message = f"this file is not linked with {wording.some(closed, 3)}\n{errors[closed[0]]}"
            yield self._error(0, message, lsp.DiagnosticSeverity.Warning)

    def _related(self, site: Site) -> lsp.DiagnosticRelatedInformation:
        uri, _, text, _ = self.document(site.path or self.file.name)
        return lsp.DiagnosticRelatedInformation(lsp.Location(uri, text.range(site.range)), site.message)

    def _findings(self) -> Iterator[lsp.Diagnostic]:
        for diagnostic in self.run.listing.diagnostics:
            related = list(map(self._related, wording.related_calls(diagnostic)))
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

    def _from_other_files(self) -> Iterator[lsp.Diagnostic]:
        for reason in causes_elsewhere(self.run.listing):
            yield lsp.Diagnostic(
                self.text.range(reason.range),
                f"{reason.message}\n{wording.line_of(reason.cause)}: {reason.cause.message}",
                lsp.DiagnosticSeverity.Warning,
                reason.code,
                source="memlayout",
                related_information=[self._related(reason.cause)],
            )
