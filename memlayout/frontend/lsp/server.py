"""The protocol's side. One thread does all analysis, so this one is free to take edits and cancellations."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcContentModified, JsonRpcInvalidRequest, JsonRpcServerNotInitialized
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method
from pygls.uris import to_fs_path

from ... import collector
from ...config import Config
from ...errors import InputError
from ...pipeline.document import Document, current_run
from ...version import VERSION
from . import hover
from .actions import Action, actions_at
from .client import Client
from .snapshot import Snapshot, error_diagnostic
from .text import ClientText, apply_change, split_lines

_Result = TypeVar("_Result")
_TYPING_PAUSE = 0.05  # seconds


@dataclass(eq=False)
class _OpenFile:
    uri: str
    version: int
    lines: list[str]
    changes: int = 0  # unlike the version, it cannot repeat
    refresh: asyncio.Task[None] | None = None
    # Only the analysis thread touches these.
    document: Document = field(default_factory=lambda: Document(""))
    config: Config = field(default_factory=Config)
    analyzed: tuple[int, Config | str] | None = None  # `changes`, and the configuration or its error
    snapshot: Snapshot | None = None


class _Protocol(LanguageServerProtocol):
    """Keeps the text itself, as pygls would split the whole file into lines again for every change."""

    _server: Server

    @property
    def is_shut_down(self) -> bool:
        return self._shutdown

    def handle_message(self, message: Any) -> None:
        """Before `initialize` and after `shutdown`, a request gets an error and a notification is dropped."""
        method = getattr(message, "method", None)
        is_early = self._workspace is None and method != lsp.INITIALIZE
        if method in (None, lsp.EXIT) or not (is_early or self.is_shut_down):
            super().handle_message(message)
        elif hasattr(message, "id"):
            error = JsonRpcServerNotInitialized() if is_early else JsonRpcInvalidRequest()
            self._send_response(message.id, error=error.to_response_error())

    @lsp_method(lsp.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: lsp.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        self._server.files[item.uri] = _OpenFile(item.uri, item.version, split_lines(item.text))
        self._server.refresh(item.uri)

    @lsp_method(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: lsp.DidChangeTextDocumentParams) -> None:
        if file := self._server.files.get(params.text_document.uri):
            for change in params.content_changes:
                apply_change(file.lines, change, self.workspace.position_codec)
            file.version, file.changes = params.text_document.version, file.changes + 1
            self._server.refresh(file.uri, _TYPING_PAUSE)

    @lsp_method(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: lsp.DidCloseTextDocumentParams) -> None:
        if (file := self._server.files.pop(params.text_document.uri, None)) and file.refresh:
            file.refresh.cancel()
        self._server.text_document_publish_diagnostics(
            lsp.PublishDiagnosticsParams(params.text_document.uri, [])
        )


class Server(LanguageServer):
    protocol: _Protocol

    def __init__(self) -> None:
        super().__init__(
            "memlayout",
            VERSION,
            text_document_sync_kind=lsp.TextDocumentSyncKind.Incremental,
            protocol_cls=_Protocol,
        )
        self.files: dict[str, _OpenFile] = {}
        self.analyst = ThreadPoolExecutor(1)

    @cached_property
    def client(self) -> Client:
        return Client.of(self.client_capabilities)

    def refresh(self, uri: str, pause: float = 0) -> None:
        """Publish the file's diagnostics, unless it changes again first."""

        async def later() -> None:
            await asyncio.sleep(pause)
            with suppress(JsonRpcContentModified):
                await self.ask(uri, lambda _: None)

        if file := self.files.get(uri):
            if file.refresh:
                file.refresh.cancel()
            file.refresh = asyncio.create_task(later())

    async def ask(self, uri: str, question: Callable[[Snapshot], _Result]) -> _Result | None:
        """None if the file is malformed. An answer about a version that is gone is never sent."""
        if not (file := self.files.get(uri)):
            return None
        version, changes, loop = file.version, file.changes, asyncio.get_running_loop()
        text = ClientText(tuple(file.lines), self.workspace.position_codec)

        def is_current() -> bool:
            return self.files.get(uri) is file and file.changes == changes

        def publish(diagnostics: list[lsp.Diagnostic]) -> None:
            if is_current():
                self.text_document_publish_diagnostics(
                    lsp.PublishDiagnosticsParams(uri, diagnostics, version)
                )

        def work() -> _Result | None:
            if is_current() and (diagnostics := self._update(file, version, changes, text)) is not None:
                loop.call_soon_threadsafe(publish, diagnostics)
            return question(file.snapshot) if is_current() and file.snapshot else None

        answer = await loop.run_in_executor(self.analyst, work)
        if not is_current():
            raise JsonRpcContentModified
        return answer

    def _update(
        self, file: _OpenFile, version: int, changes: int, text: ClientText
    ) -> list[lsp.Diagnostic] | None:
        """The new diagnostics, if anything is new. The configuration may be new too."""
        path = to_fs_path(file.uri) if file.uri.startswith("file:") else None
        folder = Path(path).parent if path else Path(self.workspace.root_path or ".")
        try:
            config = Config.nearest(folder)
            if file.analyzed == (changes, config):
                return None
            file.analyzed, file.snapshot = (changes, config), None
            if config != file.config:
                file.document, file.config = Document("", config), config
            file.document.edit(0, len(file.document.text), text.text)
            snapshot = Snapshot(file.uri, version, text, folder, current_run(file.document))
            diagnostics, file.snapshot = list(snapshot.diagnostics()), snapshot
        except InputError as error:
            if error.path and file.analyzed == (changes, str(error)):
                return None
            if error.path:
                file.analyzed, file.snapshot = (changes, str(error)), None
            return [error_diagnostic(error, text)]
        return diagnostics

    # Code actions

    async def code_actions(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        if not self.client.takes_actions:  # It takes only commands, and this server has none.
            return []

        def listed(snapshot: Snapshot) -> list[lsp.CodeAction]:
            start, end = params.range.start, params.range.end
            data = [snapshot.uri, snapshot.version, start.line, start.character, end.line, end.character]
            return [
                lsp.CodeAction(action.title, action.kind, data=data)
                if self.client.resolves_edits
                else lsp.CodeAction(action.title, action.kind, edit=self.client.edit([action.change()]))
                for action in self._actions(snapshot, params.range)
                if action.is_among(params.context.only)
            ]

        return await self.ask(params.text_document.uri, listed) or []

    async def resolve(self, action: lsp.CodeAction) -> lsp.CodeAction:
        if action.data is None:
            return action
        uri, version, *bounds = action.data
        where = lsp.Range(lsp.Position(*bounds[:2]), lsp.Position(*bounds[2:]))

        def edit(snapshot: Snapshot) -> lsp.WorkspaceEdit | None:
            same = self._actions(snapshot, where) if snapshot.version == version else ()
            return next((self.client.edit([one.change()]) for one in same if one.title == action.title), None)

        action.edit = await self.ask(uri, edit)
        if action.edit is None:
            raise JsonRpcContentModified("the file has changed since this action was offered")
        return action

    def _actions(self, snapshot: Snapshot, where: lsp.Range) -> list[Action]:
        root, folder = self.workspace.root_path, snapshot.folder.absolute()
        home = Path(root) if root and folder.is_relative_to(root) else folder
        return list(actions_at(snapshot, where, home if self.client.creates_files else None))


def _is_a_fault(record: logging.LogRecord) -> bool:
    """pygls logs every error that a request gets, but ContentModified is routine while someone types."""
    return not (record.exc_info and isinstance(record.exc_info[1], JsonRpcContentModified))


def serve() -> int:
    """The exit status."""
    server = Server()
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_a_fault)

    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    async def hovers(params: lsp.HoverParams) -> lsp.Hover | None:
        markup = hover.MARKDOWN if server.client.prefers_markdown else hover.PLAIN_TEXT
        return await server.ask(params.text_document.uri, lambda one: hover.hover(one, params, markup))

    @server.feature(lsp.TEXT_DOCUMENT_INLAY_HINT)
    async def inlay_hints(params: lsp.InlayHintParams) -> list[lsp.InlayHint] | None:
        return await server.ask(params.text_document.uri, lambda one: hover.inlay_hints(one, params))

    @server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions(resolve_provider=True))
    async def code_actions(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        return await server.code_actions(params)

    @server.feature(lsp.CODE_ACTION_RESOLVE)
    async def resolve(action: lsp.CodeAction) -> lsp.CodeAction:
        return await server.resolve(action)

    server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)(lambda params: server.refresh(params.text_document.uri))
    with collector.rarely():
        server.start_io()
    server.analyst.shutdown(cancel_futures=True)
    return 0 if server.protocol.is_shut_down else 1
