"""The language server, through a real client."""

import asyncio
import re
import sys

import fixtures
import pytest
import pytest_lsp
from lsprotocol import types as lsp

import memlayout

# The astral character before the ops counts as two UTF-16 units.
BLOCKED = fixtures.read(fixtures.ROOT / "examples/blocked.mlir").replace(
    '  "npu.relu"', '  "a.b"() {s = "𝄞"} : () -> () "npu.relu"'
)
TWO_SETS = BLOCKED.replace("  %pixel =", '  "a.b"() {s = "é𝄞\u2028"} : () -> () %pixel =') + (
    'func.func @"`*odd*`"(%m: memref<4xf32, strided<[2]>>) {\n  return\n}\n'
)


@pytest_lsp.fixture(
    config=pytest_lsp.ClientServerConfig(server_command=[sys.executable, "-m", "memlayout", "lsp"])
)
async def client(lsp_client: pytest_lsp.LanguageClient):  # the annotation is how the plugin finds it
    literals = lsp.ClientCodeActionLiteralOptions(lsp.ClientCodeActionKindOptions([]))
    document = lsp.TextDocumentClientCapabilities(
        hover=lsp.HoverClientCapabilities(content_format=[lsp.MarkupKind.Markdown]),
        code_action=lsp.CodeActionClientCapabilities(code_action_literal_support=literals),
    )
    await lsp_client.initialize_session(lsp.InitializeParams(lsp.ClientCapabilities(text_document=document)))
    yield
    await lsp_client.shutdown_session()


async def opened(client, folder, text):
    uri = (folder / "a.mlir").as_uri()
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "mlir", 1, text)))
    await client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    return lsp.TextDocumentIdentifier(uri)


async def retyped(client, document, text):
    changes = [lsp.TextDocumentContentChangeWholeDocument(text)]
    client.text_document_did_change(
        lsp.DidChangeTextDocumentParams(lsp.VersionedTextDocumentIdentifier(2, document.uri), changes)
    )
    await client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)


def position(text, needle):
    lines = text[: text.index(needle)].split("\n")
    return lsp.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)


def applied(text, edits):
    lines = text.split("\n")

    def offset(at):
        before = lines[at.line].encode("utf-16-le")[: 2 * at.character].decode("utf-16-le")
        return sum(len(line) + 1 for line in lines[: at.line]) + len(before)

    for edit in reversed(edits):
        text = text[: offset(edit.range.start)] + edit.new_text + text[offset(edit.range.end) :]
    return text


async def actions(client, document, at):
    parameters = lsp.CodeActionParams(document, lsp.Range(at, at), lsp.CodeActionContext([]))
    return list(await client.text_document_code_action_async(parameters))


async def test_diagnostic_is_on_the_op_with_the_chain(client, tmp_path):
    document = await opened(client, tmp_path, BLOCKED)
    [diagnostic] = client.diagnostics[document.uri]
    assert (diagnostic.code, diagnostic.range.start) == ("ML101", position(BLOCKED, '"npu.relu"'))
    assert "--normalizable-op npu.relu" in diagnostic.message
    related = [(info.message, info.location.range.start) for info in diagnostic.related_information]
    assert related == [
        ("@model calls @layer", position(BLOCKED, "call @layer")),
        ("@layer calls @activate", position(BLOCKED, "call @activate")),
    ]


async def test_hover_gives_the_verdict_and_the_new_type(client, tmp_path):
    document = await opened(client, tmp_path, TWO_SETS)

    async def hover(needle):
        found = await client.text_document_hover_async(lsp.HoverParams(document, position(TWO_SETS, needle)))
        return found and found.contents.value

    assert "becomes `memref<4x4x4x4xf32>`" in await hover("%image[13")
    assert await hover("[13, 13]") is None
    assert "`@model` is **blocked**\n\n- ML101, line 6" in await hover("@model")
    assert "`` @`*odd*` `` is **normalizable**" in await hover('@"`')


async def test_inlay_hints_show_new_shapes(client, tmp_path):
    document = await opened(client, tmp_path, BLOCKED)
    everything = lsp.Range(lsp.Position(0, 0), lsp.Position(99, 0))
    [hint] = await client.text_document_inlay_hint_async(lsp.InlayHintParams(document, everything))
    assert (hint.label, hint.position) == ("→ 4x4x4x4", position(BLOCKED, ": memref<14x14"))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_actions_give_what_rewrite_does(client, tmp_path, newline):
    text = TWO_SETS.replace("\n", newline)
    document = await opened(client, tmp_path, text)
    whole, connected = await actions(client, document, position(text, "%pixel"))
    assert applied(text, whole.edit.changes[document.uri]) == fixtures.command("rewrite", stdin=text).stdout
    statuses = [
        function.status
        for function in memlayout.analyze(applied(text, connected.edit.changes[document.uri])).functions
    ]
    assert statuses == ["blocked", "blocked", "blocked", "plain", "normalizable"]


async def test_a_syntax_error_gives_a_diagnostic_and_no_edit(client, tmp_path):
    document = await opened(client, tmp_path, BLOCKED)
    broken = BLOCKED.replace("%image[13, 13]", "%image[13, 13")
    await retyped(client, document, broken)
    [error] = client.diagnostics[document.uri]
    assert (error.code, error.severity, error.range.start) == (
        "ML001",
        lsp.DiagnosticSeverity.Error,
        position(broken, "[13, 13"),
    )
    assert await actions(client, document, lsp.Position(24, 3)) == []
    await retyped(client, document, BLOCKED)
    assert [diagnostic.code for diagnostic in client.diagnostics[document.uri]] == ["ML101"]


async def test_editing_a_definition_changes_the_diagnostic_in_another_file(client, tmp_path):
    main, kernels = (
        fixtures.read(fixtures.ROOT / f"examples/program/{name}.mlir") for name in ("main", "kernels")
    )
    uri = (tmp_path / "main.mlir").as_uri()

    async def until(codes):
        while uri not in client.diagnostics or [one.code for one in client.diagnostics[uri]] != codes:
            await asyncio.sleep(0.01)

    async with asyncio.timeout(60):
        client.text_document_did_open(
            lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "mlir", 1, main))
        )
        await until(["ML301"])
        document = await opened(client, tmp_path, kernels)
        await until([])
        name, type_ = re.search(r"\((%\w+): (.*)\) ->", kernels.split("func.func")[1]).groups()
        blocked = kernels.replace("  return", f'  "acme.scan"({name}) : ({type_}) -> ()\n  return')
        await retyped(client, document, blocked)
        await until(["ML101"])
    [cause] = client.diagnostics[uri][0].related_information
    assert (cause.location.uri, cause.location.range.start) == (
        document.uri,
        position(blocked, '"acme.scan"'),
    )


async def test_configuration_is_honoured(client, tmp_path):
    (tmp_path / "memlayout.toml").write_text('normalizable-ops = ["npu.*"]')
    document = await opened(client, tmp_path, BLOCKED)
    assert not client.diagnostics[document.uri]
    (tmp_path / "memlayout.toml").write_text("bogus = 1")
    await retyped(client, document, BLOCKED)
    assert "unknown key 'bogus'" in client.diagnostics[document.uri][0].message
