"""What the editor says that it understands. No other module reads its capabilities."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from lsprotocol import types as lsp

from .actions import Change


@dataclass(frozen=True)
class Client:
    takes_actions: bool
    resolves_edits: bool
    shows_obstacles: bool
    takes_versions: bool
    creates_files: bool
    prefers_markdown: bool

    @staticmethod
    def of(capabilities: lsp.ClientCapabilities) -> Client:
        document = capabilities.text_document or lsp.TextDocumentClientCapabilities()
        workspace = capabilities.workspace or lsp.WorkspaceClientCapabilities()
        actions = document.code_action or lsp.CodeActionClientCapabilities()
        edits = workspace.workspace_edit or lsp.WorkspaceEditClientCapabilities()
        formats = (document.hover and document.hover.content_format) or [lsp.MarkupKind.PlainText]
        resolves, operations = actions.resolve_support, edits.resource_operations or ()
        # Neovim takes versioned edits, but shows it only by taking operations on files.
        takes_versions = bool(operations) if edits.document_changes is None else edits.document_changes
        return Client(
            takes_actions=bool(actions.code_action_literal_support or resolves),  # Only literals resolve.
            resolves_edits=bool(actions.data_support and resolves and "edit" in resolves.properties),
            shows_obstacles=bool(actions.disabled_support),
            takes_versions=takes_versions,
            creates_files=takes_versions and lsp.ResourceOperationKind.Create in operations,
            prefers_markdown=formats[0] == lsp.MarkupKind.Markdown,
        )

    def edit(self, changes: Sequence[Change]) -> lsp.WorkspaceEdit:
        if not self.takes_versions:
            return lsp.WorkspaceEdit({change.uri: change.edits for change in changes})
        options = lsp.CreateFileOptions(ignore_if_exists=True)
        created = [lsp.CreateFile(change.uri, options=options) for change in changes if change.is_new]
        edited = [
            lsp.TextDocumentEdit(lsp.OptionalVersionedTextDocumentIdentifier(uri, version), edits)
            for uri, version, edits, _ in changes
        ]
        return lsp.WorkspaceEdit(document_changes=[*created, *edited])
