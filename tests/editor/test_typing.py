"""The language server while someone types: ranges of text, versions, cancellation and quick fixes."""

import random
import re
import tomllib

import fixtures
import pytest
from lsprotocol import types as lsp
from pygls.workspace import PositionCodec
from raw_client import applied, started

import memlayout
from memlayout.frontend.lsp.text import ClientText, apply_change, split_lines

BLOCKED = fixtures.read(fixtures.ROOT / "examples/blocked.mlir")
CANCELLED, CONTENT_MODIFIED = -32800, -32801


@pytest.fixture
def editor(tmp_path):
    with started(tmp_path) as editor:
        yield editor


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
    *created, change = editor.changes('"npu.relu"', "normalizable-ops")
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
