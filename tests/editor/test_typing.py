"""The language server while someone types: ranges of text, versions, cancellation and quick fixes."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import fixtures
import pytest
from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

import memlayout
from memlayout.frontend.lsp.text import ClientText, apply_change, split_lines

BLOCKED = fixtures.read(fixtures.ROOT / "examples/blocked.mlir")
CAPABILITIES = {
    "workspace": {"workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}},
    "textDocument": {"codeAction": {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}}},
}
CANCELLED, CONTENT_MODIFIED = -32800, -32801


class Editor:
    """Sends what it has queued in one write, so that the server finds several messages waiting."""

    def __init__(self, server, folder):
        self.server, self.uri, self.queued, self.seen = server, (folder / "a.mlir").as_uri(), b"", []
        self.requests = self.version = 0
        self.answer(
            self.ask("initialize", processId=None, rootUri=folder.as_uri(), capabilities=CAPABILITIES)
        )

    def tell(self, method, number=None, /, **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params} | ({"id": number} if number else {})
        body = json.dumps(message).encode()
        self.queued += b"Content-Length: %d\r\n\r\n%s" % (len(body), body)

    def ask(self, method, /, **params):
        self.requests += 1
        self.tell(method, self.requests, **params)
        return self.requests

    def wait(self, is_it):
        self.server.stdin.write(self.queued)
        self.server.stdin.flush()
        self.queued = b""
        while not any(map(is_it, self.seen)):
            headers = b"".join(iter(self.server.stdout.readline, b"\r\n"))
            self.seen.append(json.loads(self.server.stdout.read(int(re.search(rb"\d+", headers)[0]))))
        return next(filter(is_it, self.seen))

    def answer(self, number):
        return self.wait(lambda message: message.get("id") == number)

    def diagnostics(self):
        found = self.wait(lambda message: message.get("params", {}).get("version") == self.version)
        return [one["code"] for one in found["params"]["diagnostics"]]

    def open(self, text):
        self.text = text
        self.tell(
            "textDocument/didOpen",
            textDocument={"uri": self.uri, "languageId": "mlir", "version": 0, "text": text},
        )

    def at(self, needle):
        lines = self.text[: self.text.index(needle)].split("\n")
        return {"line": len(lines) - 1, "character": len(lines[-1])}

    def type(self, before, new):
        self.version += 1
        change = {"range": {"start": self.at(before), "end": self.at(before)}, "text": new}
        self.text = self.text.replace(before, new + before, 1)
        document = {"uri": self.uri, "version": self.version}
        self.tell("textDocument/didChange", textDocument=document, contentChanges=[change])

    def list_actions(self, needle):
        where = {"start": self.at(needle), "end": self.at(needle)}
        return self.ask(
            "textDocument/codeAction",
            textDocument={"uri": self.uri},
            range=where,
            context={"diagnostics": []},
        )

    def action(self, needle, title):
        [action] = [one for one in self.answer(self.list_actions(needle))["result"] if title in one["title"]]
        assert "edit" not in action
        return action

    def changes(self, needle, title):
        resolved = self.answer(self.ask("codeAction/resolve", **self.action(needle, title)))
        return resolved["result"]["edit"]["documentChanges"]


@pytest.fixture
def editor(tmp_path):
    words = [sys.executable, "-m", "memlayout", "lsp"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        try:
            yield Editor(server, tmp_path)
        finally:
            server.kill()


def applied(text, change):
    starts = [0, *(found.end() for found in re.finditer("\n", text))]
    for edit in reversed(change["edits"]):
        start, end = (starts[at["line"]] + at["character"] for at in map(edit["range"].get, ("start", "end")))
        text = text[:start] + edit["newText"] + text[end:]
    return text


def test_ranges_change_the_text_as_the_editor_did():
    rng, codec, text, lines = random.Random(0), PositionCodec(), "", split_lines("")
    for _ in range(3000):
        places = [at for at in range(len(text) + 1) if text[max(0, at - 1) : at + 1] != "\r\n"]
        start, end = sorted(rng.choices(places, k=2))
        new = "".join(rng.choices(["a", "é", "𝄞", "\n", "\r", "\r\n", "\f", "\u2028"], k=rng.randrange(8)))
        client = ClientText(lines, codec)
        where = lsp.Range(client.position(start), client.position(end))
        apply_change(lines, lsp.TextDocumentContentChangePartial(where, new), codec)
        text = text[:start] + new + text[end:]
        assert lines == re.split(r"(?<=\n)|(?<=\r)(?!\n)", text)


def test_only_the_newest_version_is_analyzed(editor):
    editor.open(BLOCKED)
    assert editor.diagnostics() == ["ML101"]
    for key in "// gone ":
        editor.type('"npu.relu"', key)
    assert editor.diagnostics() == []
    assert len([message for message in editor.seen if "method" in message]) < 5


def test_an_edit_has_its_version_and_a_stale_action_gives_none(editor):
    editor.open(BLOCKED)
    editor.type("func.func", "\n")
    [change] = editor.changes("func.func", "this file")
    assert change["textDocument"]["version"] == 1
    assert applied(editor.text, change) == memlayout.normalize(editor.text).text
    action = editor.action("func.func", "this file")
    editor.type("func.func", "\n")
    assert editor.answer(editor.ask("codeAction/resolve", **action))["error"]["code"] == CONTENT_MODIFIED


def test_a_waiting_request_can_be_cancelled_or_overtaken(editor):
    editor.open(
        BLOCKED + "".join(f"func.func private @f{n}(memref<4xi8, strided<[2]>>)\n" for n in range(500))
    )
    cancelled, overtaken = editor.list_actions("func.func"), editor.list_actions("func.func")
    editor.tell("$/cancelRequest", id=cancelled)
    editor.type("func.func", "\n")
    assert [editor.answer(one)["error"]["code"] for one in (cancelled, overtaken)] == [
        CANCELLED,
        CONTENT_MODIFIED,
    ]
    assert "ML101" in editor.diagnostics()


@pytest.mark.parametrize(
    "config",
    [
        None,
        '[indexed-ops]\n"a.b" = "plain"\n',
        "normalizable-ops = []",
        'selective = true\nnormalizable-ops = [\n"a.b"]',
    ],
)
def test_declaring_the_op_keeps_the_rest_of_the_configuration(editor, tmp_path, config):
    path = tmp_path / "memlayout.toml"
    if config:
        path.write_text(config)
    editor.open(BLOCKED)
    *created, change = editor.changes('"npu.relu"', "Declare")
    assert [one["uri"] for one in created] == [path.as_uri()] * (config is None)
    assert change["textDocument"]["uri"] == path.as_uri()
    before = tomllib.loads(config or "")
    ops = ["npu.relu", *before.get("normalizable-ops", [])]
    assert tomllib.loads(applied(config or "", change)) == before | {"normalizable-ops": ops}


def test_ignoring_a_finding_adds_one_comment(editor):
    editor.open(BLOCKED)
    [change] = editor.changes('"npu.relu"', "Ignore ML101")
    assert applied(BLOCKED, change) == BLOCKED.replace(
        '"npu.relu"', '// memlayout: ignore[ML101]\n  "npu.relu"'
    )


def test_one_group_is_normalized_alone(editor):
    text = fixtures.read(fixtures.ROOT / "examples/matmul.mlir")
    before = memlayout.analyze(text).buffers
    editor.open(text)
    [change] = editor.changes(before[0].name, "Normalize only")
    after = memlayout.analyze(applied(text, change)).buffers
    assert [one.name for one in after] == [one.name for one in before if one.group != before[0].group] != []


def test_neovim_with_the_configuration_of_the_docs(tmp_path):
    if not shutil.which("nvim"):
        pytest.skip("nvim is not on the PATH")
    [config] = re.findall(r"(?s)```lua\n(.*?)```", fixtures.read(fixtures.ROOT / "docs/editors.md"))
    (tmp_path / "init.lua").write_text(config)
    (tmp_path / "a.mlir").write_text(BLOCKED)
    paths = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "XDG_STATE_HOME": str(tmp_path)}
    words = ["nvim", "--headless", "-n", "-i", "NONE", "-u", "init.lua", "-l", fixtures.TESTS / "neovim.lua"]
    done = subprocess.run(words, cwd=tmp_path, env=os.environ | paths, capture_output=True, timeout=100)
    assert done.returncode == 0, done.stderr
    declared = memlayout.Config.load(tmp_path / "memlayout.toml")
    assert (tmp_path / "a.mlir").read_text() == memlayout.normalize("// typed é𝄞\n" + BLOCKED, declared).text
