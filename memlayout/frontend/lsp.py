"""The language server. It adds only what concerns layouts, so it runs beside mlir-lsp-server."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from .. import api, collector
from ..config import Config
from ..errors import InputError
from ..report import printable, wording
from ..results import Analysis, Buffer, Edit, Function, Range, qualified
from ..syntax.positions import Lines
from ..version import VERSION

_SEVERITIES = {"warning": lsp.DiagnosticSeverity.Warning, "note": lsp.DiagnosticSeverity.Information}
_LINE_END = re.compile(r"\r\n|\r|\n")


class Document:
    """One version of a file, analyzed. With malformed text or configuration it has only an error."""

    def __init__(self, uri: str, text: str, config: Config | InputError, codec: PositionCodec) -> None:
        self.uri = uri
        self.text = text
        self.config = config
        self.lines = Lines(text)
        self._codec = codec
        self._starts = [0, *(found.end() for found in _LINE_END.finditer(text))]
        self.result: Analysis | InputError
        try:
            self.result = config if isinstance(config, InputError) else api.analyze(text, config)
        except InputError as error:
            self.result = error

    def position(self, offset: int) -> lsp.Position:
        line = bisect_right(self._starts, offset) - 1
        before = self.text[self._starts[line] : offset]
        return lsp.Position(line, len(before) if before.isascii() else self._codec.client_num_units(before))

    def range(self, range_: Range) -> lsp.Range:
        return lsp.Range(self.position(range_.start.offset), self.position(range_.end.offset))

    def place(self, position: lsp.Position) -> tuple[int, int]:
        """The library's line and column for the client's position."""
        offset, units = self._starts[min(position.line, len(self._starts) - 1)], position.character
        while units > 0 and self.text[offset : offset + 1] not in "\r\n":
            units -= self._codec.client_num_units(self.text[offset])
            offset += 1
        found = self.lines.position(offset)
        return found.line, found.column

    def diagnostics(self) -> Iterator[lsp.Diagnostic]:
        if isinstance(self.result, InputError):
            error = self.result
            start = 0 if error.path else self.lines.offset(error.line, error.column) or 0
            where = lsp.Range(self.position(start), self.position(min(start + 1, len(self.text))))
            message = str(error) if error.path else error.message
            yield lsp.Diagnostic(where, message, lsp.DiagnosticSeverity.Error, "ML001", source="memlayout")
            return
        for diagnostic in self.result.diagnostics:
            calls = wording.related_calls(diagnostic)
            related = [
                lsp.DiagnosticRelatedInformation(lsp.Location(self.uri, self.range(c.range)), c.message)
                for c in calls
            ]
            advice = wording.advice(diagnostic)
            for site in diagnostic.sites:
                message = "\n".join(
                    filter(None, (site.message, wording.effect(diagnostic), advice and f"help: {advice}"))
                )
                severity = _SEVERITIES[diagnostic.severity]
                yield lsp.Diagnostic(
                    self.range(site.range),
                    message,
                    severity,
                    diagnostic.code,
                    source="memlayout",
                    related_information=related,
                )

    def action(self, title: str, edits: Sequence[Edit]) -> lsp.CodeAction:
        changes = [lsp.TextEdit(self.range(edit.range), edit.text) for edit in edits]
        return lsp.CodeAction(
            title, lsp.CodeActionKind.RefactorRewrite, edit=lsp.WorkspaceEdit({self.uri: changes})
        )


def _code(text: str) -> str:
    """A Markdown code span, in which nothing is markup."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {printable(text)} {fence}" if "`" in text else f"`{printable(text)}`"


def _prose(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&#~|!$]", lambda found: "\\" + found[0], printable(text))


def _about_buffer(buffer: Buffer) -> str:
    old = f"{_code(buffer.name)}: {_code(buffer.type)}"
    if not buffer.normalized:
        return f"{old} keeps its layout ({', '.join(buffer.codes)})"
    new = f"becomes {_code(buffer.new_type)}" if buffer.new_type else "is folded into its accesses"
    return f"{old} {new} {wording.padding(buffer)}".rstrip()


def _about_function(function: Function) -> list[str]:
    reasons = [
        f"- {r.code}, line {r.cause.range.start.line}: {_prose(r.message)}" for r in function.reasons[:5]
    ]
    return [
        f"{_code(qualified(function))} is **{function.status}**",
        *(["\n".join(reasons)] if reasons else []),
    ]


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("memlayout", VERSION, text_document_sync_kind=lsp.TextDocumentSyncKind.Full)
        self.documents: dict[str, Document] = {}

    def document(self, uri: str) -> Document:
        """The current analysis. The configuration is read again each time, so that edits to it count."""
        source = self.workspace.get_text_document(uri)
        path = to_fs_path(uri) if uri.startswith("file:") else None
        config: Config | InputError
        try:
            config = Config.nearest(Path(path).parent if path else self.workspace.root_path or ".")
        except InputError as error:
            config = error
        known = self.documents.get(uri)
        if known is None or known.text != source.source or known.config != config:
            known = self.documents[uri] = Document(uri, source.source, config, source.position_codec)
            self.text_document_publish_diagnostics(
                lsp.PublishDiagnosticsParams(uri, list(known.diagnostics()), source.version)
            )
        return known


def _on_text(server: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    server.document(params.text_document.uri)


def _on_close(server: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    server.documents.pop(params.text_document.uri, None)
    server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(params.text_document.uri, []))


def _hover(server: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    document = server.document(params.text_document.uri)
    if isinstance(analysis := document.result, InputError):
        return None
    line, column = document.place(params.position)
    buffer, function = analysis.buffer_at(line, column), analysis.function_at(line, column)
    if buffer:
        parts = [_about_buffer(buffer), *(_about_function(function) if function else [])]
    elif (
        function
        and (name := function.name_range).start.line == line
        and name.start.column <= column < name.end.column
    ):
        parts = [*_about_function(function), *map(_about_buffer, function.buffers[:8])]
    else:
        return None
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, "\n\n".join(parts)))


def _inlay_hints(server: Server, params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
    document = server.document(params.text_document.uri)
    return [
        lsp.InlayHint(
            position, f"→ {wording.shape(buffer.new_shape)}", lsp.InlayHintKind.Type, padding_left=True
        )
        for buffer in (() if isinstance(document.result, InputError) else document.result.buffers)
        if buffer.normalized and buffer.new_shape is not None
        if params.range.start <= (position := document.position(buffer.range.end.offset)) <= params.range.end
    ]


def _code_actions(server: Server, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    document, only = server.document(params.text_document.uri), params.context.only
    is_wanted = not only or any(lsp.CodeActionKind.RefactorRewrite.value.startswith(kind) for kind in only)
    if (
        isinstance(analysis := document.result, InputError)
        or not is_wanted
        or not (edits := analysis.edits())
    ):
        return []
    actions = [document.action("Normalize this file", edits)]
    function = analysis.function_at(*document.place(params.range.start))
    if function and (own := analysis.edits(function)):
        name = printable(qualified(function))
        actions.append(document.action(f"Normalize {name} and the functions connected to it", own))
    return actions


def serve() -> None:
    server = Server()
    handlers: dict[str, Callable[[Server, Any], object]] = {
        lsp.TEXT_DOCUMENT_DID_OPEN: _on_text,
        lsp.TEXT_DOCUMENT_DID_CHANGE: _on_text,
        lsp.TEXT_DOCUMENT_DID_SAVE: _on_text,
        lsp.TEXT_DOCUMENT_DID_CLOSE: _on_close,
        lsp.TEXT_DOCUMENT_HOVER: _hover,
        lsp.TEXT_DOCUMENT_INLAY_HINT: _inlay_hints,
        lsp.TEXT_DOCUMENT_CODE_ACTION: _code_actions,
    }
    for method, handler in handlers.items():
        server.feature(method)(lambda params, handler=handler: handler(server, params))
    with collector.rarely():
        server.start_io()
