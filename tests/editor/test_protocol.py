"""The server sends only what the client says it understands, and starts and ends as LSP 3.17 says."""

import fixtures
import pytest
from raw_client import LAZY, LITERALS, started

BLOCKED = fixtures.read(fixtures.ROOT / "examples/blocked.mlir")
INVALID_REQUEST, INVALID_PARAMS, NOT_INITIALIZED, CONTENT_MODIFIED = -32600, -32602, -32002, -32801


def actions(folder, code_action, workspace_edit=None):
    capabilities = {
        "textDocument": {"codeAction": code_action},
        "workspace": {"workspaceEdit": workspace_edit or {}},
    }
    with started(folder, capabilities) as editor:
        editor.open(BLOCKED)
        return editor.answer(editor.list_actions('"npu.relu"'))["result"]


def hover(editor):
    return editor.ask(
        "textDocument/hover", textDocument={"uri": editor.uri}, position={"line": 23, "character": 12}
    )


def test_a_client_that_takes_only_commands_gets_no_literal(tmp_path):
    assert actions(tmp_path, {}) == []


@pytest.mark.parametrize(
    ("support", "key"),
    [(LAZY, "data"), ({"resolveSupport": LAZY["resolveSupport"]}, "edit"), ({"dataSupport": True}, "edit")],
)
def test_an_edit_waits_only_if_the_client_resolves_it_and_keeps_data(tmp_path, support, key):
    assert {frozenset(one) for one in actions(tmp_path, LITERALS | support)} == {
        frozenset(["title", "kind", key])
    }


@pytest.mark.parametrize(
    ("support", "key", "creates"),
    [
        ({}, "changes", False),
        ({"documentChanges": True}, "documentChanges", False),
        ({"documentChanges": False, "resourceOperations": ["create"]}, "changes", False),
        ({"resourceOperations": ["create"]}, "documentChanges", True),
    ],
)
def test_edits_take_the_form_that_the_client_asks_for(tmp_path, support, key, creates):
    found = actions(tmp_path, LITERALS, support)
    assert {name for one in found for name in one["edit"]} == {key}
    assert any("Declare" in one["title"] for one in found) == creates


def test_only_names_kinds_by_their_dotted_parts(tmp_path):
    expected = {
        "": {"quickfix", "refactor.rewrite"},
        "quickfix": {"quickfix"},
        "refactor": {"refactor.rewrite"},
        "refactor.rewrite": {"refactor.rewrite"},
        **{kind: set() for kind in ("quick", "refactor.re", "refactor.rewrite.all")},
    }
    with started(tmp_path) as editor:
        editor.open(BLOCKED)
        answers = {kind: editor.answer(editor.list_actions('"npu.relu"', only=[kind])) for kind in expected}
    assert {kind: {one["kind"] for one in found["result"]} for kind, found in answers.items()} == expected


@pytest.mark.parametrize(
    ("support", "kind", "start"),
    [
        ({}, "plaintext", "@corner is normalizable\n\n%image: memref<14x14xf32, #tiles> becomes"),
        ({"contentFormat": ["plaintext", "markdown"]}, "plaintext", "@corner is normalizable"),
        ({"contentFormat": ["markdown", "plaintext"]}, "markdown", "`@corner` is **normalizable**"),
    ],
)
def test_a_hover_has_the_format_that_the_client_prefers(tmp_path, support, kind, start):
    with started(tmp_path, {"textDocument": {"hover": support}}) as editor:
        editor.open(BLOCKED)
        contents = editor.answer(hover(editor))["result"]["contents"]
    assert contents["kind"] == kind and contents["value"].startswith(start)


def test_a_stale_request_leaves_no_traceback(tmp_path, capfd):
    with started(tmp_path) as editor:
        editor.open(BLOCKED)
        action = editor.action("func.func", "this file")
        editor.type("func.func", "\n")
        error = editor.answer(editor.ask("codeAction/resolve", **action))["error"]
    assert (error["code"], error.get("data"), capfd.readouterr().err) == (CONTENT_MODIFIED, None, "")


@pytest.mark.parametrize(
    ("shuts_down", "exits", "status"), [(True, True, 0), (False, True, 1), (False, False, 1)]
)
def test_the_exit_status_says_whether_shutdown_came_first(tmp_path, shuts_down, exits, status):
    with started(tmp_path) as editor:
        if shuts_down:
            editor.answer(editor.ask("shutdown"))
        if exits:
            editor.tell("exit")
            editor.send()
        else:
            editor.server.stdin.close()
        assert editor.server.wait(timeout=60) == status


def test_a_request_after_shutdown_is_invalid(tmp_path):
    with started(tmp_path) as editor:
        first, *later = editor.ask("shutdown"), hover(editor), editor.ask("shutdown")
        assert editor.answer(first)["result"] is None
        assert [editor.answer(one)["error"]["code"] for one in later] == [INVALID_REQUEST] * 2


def test_a_request_before_initialize_is_refused(tmp_path):
    with started(tmp_path, None) as editor:
        editor.open(BLOCKED)
        assert editor.answer(hover(editor))["error"]["code"] == NOT_INITIALIZED
        assert len(editor.seen) == 1


def test_a_malformed_request_and_a_second_initialize_are_answered(tmp_path):
    with started(tmp_path) as editor:
        asked = editor.ask("textDocument/hover", textDocument={}), editor.ask("initialize", capabilities={})
        assert [editor.answer(one)["error"]["code"] for one in asked] == [INVALID_PARAMS, INVALID_REQUEST]


def test_values_of_a_later_protocol_are_ignored(tmp_path):
    capabilities = {
        "textDocument": {"hover": {"contentFormat": ["markdown", "html"]}},
        "workspace": {"workspaceEdit": {"resourceOperations": ["create", "copy"]}},
    }
    with started(tmp_path, capabilities) as editor:
        editor.open(BLOCKED)
        assert editor.answer(hover(editor))["result"]["contents"]["kind"] == "markdown"
