"""The protocol's side. One thread does all analysis, so this one is free to take edits and cancellations."""

from __future__ import annotations

import asyncio
import logging
import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcContentModified
from pygls.lsp.server import LanguageServer
from pygls.protocol import lsp_method
from pygls.uris import to_fs_path

from ... import collector
from ...config import FILE_NAME
from ...errors import InputError
from ...version import VERSION
from . import hover
from .actions import Action, Configs, actions_at, read_config
from .client import Client
from .programs import Opened, Programs
from .settings import with_fix
from .snapshot import Snapshot
from .strictness import AnsweringProtocol, tolerant_converter
from .text import ClientText, apply_change, split_lines

_Result = TypeVar("_Result")
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.05, 0.2  # seconds to wait for another key
_FIXED = "memlayout.fixed"  # the command that the editor runs after it has edited memlayout.toml
_DISK_PAUSE = 1  # seconds between two looks at the disk, as not every editor can watch it


@dataclass(eq=False)
class _OpenFile:
    uri: str
    version: int
    lines: list[str]
    frozen: Opened | None = None  # None after a change, until it is next needed


class _Published(NamedTuple):
    snapshot: Snapshot
    diagnostics: list[lsp.Diagnostic]


class _Protocol(AnsweringProtocol):
    """Keeps the text itself, as pygls would split the whole file into lines again for every change."""

    _server: Server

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
            file.version, file.frozen = params.text_document.version, None
            self._server.refresh(file.uri, self._server.typing_pause)

    @lsp_method(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: lsp.DidCloseTextDocumentParams) -> None:
        self._server.files.pop(params.text_document.uri, None)
        self._server.refresh()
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
            converter_factory=tolerant_converter,
        )
        self.files: dict[str, _OpenFile] = {}
        self._fixed: dict[Path, object] = {}  # each memlayout.toml, as the disk had it when it took a fix
        self.analyst = ThreadPoolExecutor(1)
        self.typing_pause = _SHORTEST_PAUSE
        self._refreshing: asyncio.Task[None] | None = None
        self._published: dict[str, _Published] = {}  # only the analysis thread touches it

    @cached_property
    def client(self) -> Client:
        return Client.of(self.client_capabilities)

    @cached_property
    def _programs(self) -> Programs:
        return Programs(Path(self.workspace.root_path or ".").absolute())

    def _buffers(self) -> list[Opened]:
        for file in self.files.values():
            if not file.frozen:
                path = to_fs_path(file.uri) if file.uri.startswith("file:") else None
                text = ClientText(tuple(file.lines), self.workspace.position_codec)
                file.frozen = Opened(file.uri, file.version, text, Path(path) if path else None)
        return [file.frozen for file in self.files.values() if file.frozen]

    def _is_current(self, buffer: Opened) -> bool:
        file = self.files.get(buffer.uri)
        return file is not None and file.frozen is buffer

    def refresh(self, first: str | None = None, pause: float = 0) -> None:
        """Publish all diagnostics that are new, `first`'s first, and go on watching the disk."""

        def work(buffers: Sequence[Opened], loop: asyncio.AbstractEventLoop) -> None:
            for _, snapshot in sorted(self._snapshots(buffers).items(), key=lambda one: one[0] != first):
                if all(map(self._is_current, buffers)):  # or else another refresh is on its way
                    self._publish(snapshot, loop)

        async def watch() -> None:
            await asyncio.sleep(pause)
            loop = asyncio.get_running_loop()
            while not self.protocol.is_shut_down:
                await loop.run_in_executor(self.analyst, work, buffers := self._buffers(), loop)
                if not buffers:
                    return
                await asyncio.sleep(_DISK_PAUSE)

        if self._refreshing:
            self._refreshing.cancel()
        self._refreshing = asyncio.create_task(watch())
        self._refreshing.add_done_callback(lambda task: task.cancelled() or task.result())  # logs a fault

    async def ask(
        self, uri: str, question: Callable[[Snapshot], _Result], edits: bool = False
    ) -> _Result | None:
        """None if the file is malformed. An answer about a version that is gone is never sent.

        With `edits`, the answer is about all the open files.
        """
        buffers, loop = self._buffers(), asyncio.get_running_loop()
        concerned = [one for one in buffers if edits or one.uri == uri]
        if not any(one.uri == uri and not _is_config(one) for one in buffers):
            return None

        def work() -> _Result | None:
            if not all(map(self._is_current, concerned)):
                return None
            self._publish(snapshot := self._snapshots(buffers)[uri], loop)
            return None if isinstance(snapshot.result, InputError) else question(snapshot)

        answer = await loop.run_in_executor(self.analyst, work)
        if not all(map(self._is_current, concerned)):
            raise JsonRpcContentModified
        return answer

    # These two run in the analysis thread.

    def _snapshots(self, buffers: Sequence[Opened]) -> dict[str, Snapshot]:
        buffers = [one for one in buffers if not _is_config(one)]
        found = self._programs.update(buffers)
        self._published = {uri: last for uri, last in self._published.items() if uri in found}
        return {buffer.uri: Snapshot(buffer, *found[buffer.uri], [*found.values()]) for buffer in buffers}

    def _publish(self, snapshot: Snapshot, loop: asyncio.AbstractEventLoop) -> None:
        buffer, last = snapshot.buffer, self._published.get(snapshot.buffer.uri)
        if last and last.snapshot.program is snapshot.program:
            return
        start, diagnostics = time.monotonic(), snapshot.diagnostics()
        if last and last.snapshot.buffer is not buffer:  # The next key would wait for a wasted analysis.
            self.typing_pause = min(_LONGEST_PAUSE, _SHORTEST_PAUSE + (time.monotonic() - start) / 8)
        self._published[buffer.uri] = _Published(snapshot, diagnostics)

        def send() -> None:
            if self._is_current(buffer):
                self.text_document_publish_diagnostics(
                    lsp.PublishDiagnosticsParams(buffer.uri, diagnostics, buffer.version)
                )

        if not (last and last.snapshot.buffer is buffer and last.diagnostics == diagnostics):
            loop.call_soon_threadsafe(send)

    # Code actions

    async def code_actions(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        if not self.client.takes_actions:  # It takes only commands, and no command here edits.
            return []
        uri, client, start, end = params.text_document.uri, self.client, params.range.start, params.range.end

        configs = self._configs()

        def offered(snapshot: Snapshot, action: Action) -> lsp.CodeAction:
            if action.obstacle:
                return lsp.CodeAction(
                    action.title, action.kind, disabled=lsp.CodeActionDisabled(action.obstacle)
                )
            command = (
                lsp.Command(action.title, _FIXED, arguments=list(action.unseen)) if action.unseen else None
            )
            if not client.resolves_edits:
                return lsp.CodeAction(
                    action.title, action.kind, edit=client.edit(action.changes()), command=command
                )
            data = [uri, snapshot.buffer.version, start.line, start.character, end.line, end.character]
            return lsp.CodeAction(action.title, action.kind, command=command, data=data)

        def listed(snapshot: Snapshot) -> list[lsp.CodeAction]:
            return [
                offered(snapshot, action)
                for action in self._actions(snapshot, params.range, configs)
                if action.is_among(params.context.only) and (client.shows_obstacles or not action.obstacle)
            ]

        return await self.ask(uri, listed, edits=not client.resolves_edits) or []

    async def resolve(self, action: lsp.CodeAction) -> lsp.CodeAction:
        if action.data is None:
            return action
        (uri, version, *bounds), configs = action.data, self._configs()
        where = lsp.Range(lsp.Position(*bounds[:2]), lsp.Position(*bounds[2:]))

        def edit(snapshot: Snapshot) -> lsp.WorkspaceEdit | None:
            offered = self._actions(snapshot, where, configs) if snapshot.buffer.version == version else ()
            same = (one for one in offered if one.title == action.title and not one.obstacle)
            return next((self.client.edit(one.changes()) for one in same), None)

        action.edit = await self.ask(uri, edit, edits=True)
        if action.edit is None:
            raise JsonRpcContentModified("the program has changed since this action was offered")
        return action

    def note_fix(self, config: Path, line: str) -> None:
        """Until it is saved, another edit would be made for the text on the disk, and would corrupt it."""
        with suppress(InputError):
            if with_fix(read_config(config), line) is None:  # the editor saves by itself
                return
        self._fixed[config] = _saved_at(config)
        message = f"Save {config} for the fix to take effect"
        self.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Info, message))

    def _configs(self) -> Configs:
        opened = {os.path.realpath(one.path): one for one in self._buffers() if one.path and _is_config(one)}
        return Configs(opened, {path for path, then in self._fixed.items() if _saved_at(path) == then})

    def _actions(self, snapshot: Snapshot, where: lsp.Range, configs: Configs) -> list[Action]:
        root, folder = self.workspace.root_path, snapshot.file.folder
        home = Path(root) if root and folder.is_relative_to(root) else folder
        return list(actions_at(snapshot, where, home if self.client.creates_files else None, configs))


def _is_config(buffer: Opened) -> bool:
    return buffer.uri.endswith(f"/{FILE_NAME}")


def _saved_at(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return None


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

    @server.command(_FIXED)
    def fixed(config: str, line: str) -> None:
        server.note_fix(Path(config), line)

    server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)(lambda params: server.refresh(params.text_document.uri))
    # With PYTHONUNBUFFERED, `sys.stdout` drops the rest of a long message if a signal interrupts it.
    with collector.rarely(), suppress(BrokenPipeError), open(1, "wb", closefd=False) as output:
        server.start_io(stdout=output)
    server.analyst.shutdown(cancel_futures=True)
    return 0 if server.protocol.is_shut_down else 1
