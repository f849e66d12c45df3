"""The language server decides a program's files together, whether they are open or on the disk."""

import subprocess
import time
import tomllib

import pytest
from raw_client import CAPABILITIES, LAZY, LITERALS, applied, started

import memlayout
from memlayout.frontend.lsp.settings import with_fix

TYPE = "!t = memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>\n"
MAIN = f"""{TYPE}func.func private @kernel(!t)
func.func @main() {{
  %m = memref.alloc() : !t
  call @kernel(%m) : (!t) -> ()
  return
}}
"""
LIB = f"""{TYPE}func.func @kernel(%k: !t) {{
  return
}}
func.func @other(%o: !t) {{
  return
}}
"""
BLOCKED = LIB.replace("  return", '  "acme.scan"(%k) : (!t) -> ()\n  return', 1)
CONTENT_MODIFIED = -32801


@pytest.fixture
def editor(tmp_path):
    """It has the file `a.mlir` in hand."""
    actions = {"codeAction": LITERALS | LAZY | {"disabledSupport": True}}
    with started(tmp_path, CAPABILITIES | {"textDocument": actions}) as editor:
        yield editor


@pytest.fixture
def lib(tmp_path):
    (tmp_path / "memlayout.toml").write_text('files = ["**/*.mlir"]')
    (tmp_path / "a.mlir").write_text("an older text, which the buffer hides")
    (tmp_path / "lib").mkdir()
    return tmp_path / "lib/k.mlir"


def until(editor, codes):
    """The diagnostics of `a.mlir`, once they have these codes."""

    def is_it(message):
        said = message.get("params", {})
        return said.get("uri") == editor.uri and [one["code"] for one in said["diagnostics"]] == codes

    found = editor.wait(is_it)
    editor.seen.clear()
    return found["params"]["diagnostics"]


def open_too(editor, path, text):
    item = {"uri": path.as_uri(), "languageId": "mlir", "version": 7, "text": text}
    editor.tell("textDocument/didOpen", textDocument=item)


def obstacles(editor):
    found = editor.answer(editor.list_actions("%m ="))["result"]
    return {one.get("disabled", {}).get("reason") for one in found if one["title"].startswith("Normalize")}


def test_changes_on_the_disk_are_seen(editor, lib):
    editor.open(MAIN)
    until(editor, ["ML301"])
    lib.write_text(BLOCKED)
    [cause] = until(editor, ["ML101"])
    [related] = cause["relatedInformation"]
    assert cause["range"]["start"] == editor.at("@kernel") and "lib/k.mlir:3: acme.scan" in cause["message"]
    assert (related["location"]["uri"], related["location"]["range"]["start"]["line"]) == (lib.as_uri(), 2)
    hover = editor.ask("textDocument/hover", textDocument={"uri": editor.uri}, position=editor.at("@main"))
    assert "ML101, lib/k.mlir:3" in editor.answer(hover)["result"]["contents"]["value"]
    assert obstacles(editor) == set()
    lib.write_text(LIB)
    until(editor, [])
    lib.unlink()
    until(editor, ["ML301"])


def test_a_buffer_wins_over_the_disk_until_it_is_closed(editor, lib):
    lib.write_text(LIB)
    editor.open(MAIN)
    open_too(editor, lib, BLOCKED)
    until(editor, ["ML101"])
    editor.tell("textDocument/didClose", textDocument={"uri": lib.as_uri()})
    assert until(editor, []) == []


def test_a_chain_of_calls_leads_into_a_closed_file(editor, lib):
    lib.write_text(MAIN)
    editor.open(BLOCKED)
    [cause] = until(editor, ["ML101"])
    assert {one["location"]["uri"] for one in cause["relatedInformation"]} == {lib.as_uri()}


@pytest.mark.parametrize("is_open", [False, True])
@pytest.mark.parametrize("title", ["this file and the 1 file linked", "@main and the functions", "only %m"])
def test_an_action_edits_all_linked_files(editor, lib, title, is_open):
    lib.write_text("\ufeff" + LIB)
    lib.with_name("unlinked.mlir").write_text(LIB.replace("@", "@un"))
    editor.open(MAIN)
    if is_open:
        open_too(editor, lib, LIB)
    first, second = editor.changes("%m =", title)
    assert [first["textDocument"], {"version": None} | second["textDocument"]] == [
        {"uri": editor.uri, "version": 0},
        {"uri": lib.as_uri(), "version": 7 if is_open else None},
    ]
    expected = memlayout.normalize_files({"main": MAIN, "lib": LIB})
    assert applied(MAIN, first) == expected["main"].text
    in_part = LIB.replace("%k: !t", "%k: memref<2x4xf32>")
    assert applied(LIB, second) == (expected["lib"].text if "file" in title else in_part)


def test_an_action_is_dropped_once_another_file_is_in_its_way(editor, lib):
    lib.write_text(LIB)
    editor.open(MAIN)
    action = editor.action("%m =", "this file")
    lib.write_text(BLOCKED)
    assert editor.answer(editor.ask("codeAction/resolve", **action))["error"]["code"] == CONTENT_MODIFIED


def test_a_file_with_an_error_holds_back_the_interface(editor, lib):
    lib.write_text(LIB + "}")
    editor.open(MAIN)
    unread, _ = until(editor, ["ML001", "ML301"])
    assert "lib/k.mlir:8:1: error" in unread["message"]
    assert obstacles(editor) == {"the interface of a.mlir would change, and lib/k.mlir has an error"}


@pytest.mark.parametrize("config", ["", 'files = ["a.mlir"]'])
def test_a_declaration_stays_with_a_definition_that_is_open_in_another_program(editor, lib, tmp_path, config):
    (tmp_path / "memlayout.toml").write_text(config)
    if not config:
        lib.with_name("memlayout.toml").touch()
    editor.open(MAIN)
    assert obstacles(editor) == {None}
    open_too(editor, lib, BLOCKED)
    assert obstacles(editor) == {f"@kernel would change, but its definition in {lib} would not"}


def test_a_refused_request_is_shown_in_each_linked_file(editor, lib):
    plain = "!t = memref<4x4xf32>\n"
    request = "memref.alloc() {memlayout.layout = affine_map<(i, j) -> (j, i)>}"
    lib.write_text(MAIN.replace(TYPE, plain).replace("memref.alloc()", request))
    editor.open(BLOCKED.replace(TYPE, plain))
    [error] = until(editor, ["ML001"])
    assert "layout" in error["message"]


def test_a_target_has_its_action_where_no_layout_goes(editor, tmp_path):
    (tmp_path / "memlayout.toml").write_text('target = "emitc"')
    editor.open(text := "func.func @f() {\n  %m = memref.alloc() : memref<4xf32>\n  return\n}\n")
    [change] = editor.changes("%m", "this file")
    assert applied(text, change) == text.replace("alloc", "alloca")


GEMM = 'ops."acme.gemm" = { role = "dense", writes = [2] }'
FILES = [
    "",
    "# only a comment",
    "selective = true\r\npass-sizes = false # why\r\n",
    'normalizable-ops = [ # ours\n  "a.b", # one\n]\n[indexed-ops] # theirs\n"a.load" = "plain"\n[ops]',
    "'normalizable-ops'=['a.b']\nindexed-ops = {}\nops = { 'a.b' = { role = 'call' } } # inline\n",
    'indexed-ops . "a.load" = "affine"\nops."a.b".role = "call"\nops."acme.gemm".role = "call"\n',
    '[ops."a.b"]\nrole = "call"\n\n[ops."acme.gemm"]\nrole = "call"\n',
    '[ops]\n"acme.gemm" = { role = "call" } # old\n[[more]]\npass-sizes = false\n',
    'ops = { "acme.gemm".role = "call" }\nindexed-ops = { "a.load" = "affine" }',
    'split-input-file = """\npass-sizes = false\n[ops]\n"""\n',
]


@pytest.mark.parametrize("text", FILES)
@pytest.mark.parametrize(
    "line", [GEMM, "pass-sizes = true", 'normalizable-ops = ["é.x"]', 'indexed-ops."a.load" = "plain"']
)
def test_a_fix_fits_any_configuration(text, line):
    old, [(key, value)] = tomllib.loads(text), tomllib.loads(line).items()
    if isinstance(value, dict):
        value = old.get(key, {}) | value
    elif isinstance(value, list):
        value = value + old.get(key, [])
    new = with_fix(text, line) or text
    assert tomllib.loads(new) == old | {key: value}
    assert [one.partition("#")[2] for one in new.splitlines() if "#" in one] == [
        one.partition("#")[2] for one in text.splitlines() if "#" in one
    ]
    assert with_fix(new, line) is None
    assert "\r" not in text or new.count("\r\n") == new.count("\n")


def test_a_quick_fix_sets_an_option(editor, tmp_path):
    (tmp_path / "memlayout.toml").write_text(config := 'externals = "keep" # for now\n[indexed-ops]\n')
    editor.open(MAIN)
    [change] = editor.changes("func.func private", 'Set in memlayout.toml: externals = "assume"')
    assert applied(config, change) == config.replace("keep", "assume")


def test_each_declaration_that_a_finding_offers_frees_the_buffer(editor, tmp_path):
    (path := tmp_path / "memlayout.toml").write_text(
        config := '[ops]\n"acme.other" = { role = "allocation" }\n'
    )
    editor.open(BLOCKED)
    [found] = memlayout.analyze(BLOCKED).diagnostics
    lines = [line for line in found.fix if not line.startswith("-")]
    assert any(line.startswith("ops.") for line in lines)
    for line in lines:
        path.write_text(config)
        [change] = editor.changes('"acme.scan"', line)
        path.write_text(applied(config, change))
        assert not memlayout.analyze(BLOCKED, memlayout.Config.load(path)).layouts_stay


def test_a_buffer_that_two_programs_name_wins_in_both(editor, lib):
    lib.write_text(LIB)
    lib.with_name("memlayout.toml").write_text('files = ["*.mlir"]')
    editor.open(MAIN)
    open_too(editor, lib, typed := "// not saved\n" + LIB)
    changes = {one["textDocument"]["uri"]: one for one in editor.changes("%m =", "this file")}
    assert changes[lib.as_uri()]["textDocument"]["version"] == 7
    assert applied(typed, changes[lib.as_uri()]) == memlayout.normalize(typed).text


@pytest.mark.parametrize("uri", ["git:/lib/k.mlir?HEAD", "FOLDER/memlayout.toml"])
def test_an_old_version_and_the_configuration_are_no_part_of_the_program(editor, tmp_path, uri):
    item = {"uri": uri.replace("FOLDER", tmp_path.as_uri()), "languageId": "", "version": 7}
    editor.tell(
        "textDocument/didOpen", textDocument=item | {"text": BLOCKED if "git" in uri else "ignore = []"}
    )
    open_too(editor, tmp_path / "k.mlir", LIB)
    editor.open(MAIN)
    assert (editor.diagnostics(), obstacles(editor)) == ([], {None})


def test_a_new_rule_of_git_above_the_glob_is_seen(editor, lib, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / "memlayout.toml").write_text('files = ["a.mlir", "lib/*.mlir"]')
    lib.write_text(BLOCKED)
    lib.with_name("empty.mlir").touch()
    time.sleep(2.1)  # a younger folder is listed again every time
    editor.open(MAIN)
    until(editor, ["ML101"])
    (tmp_path / ".gitignore").write_text("k.mlir")
    until(editor, ["ML301"])


@pytest.mark.parametrize(
    ("config", "said"),
    [('files = ["srcs/*.mlir"]', "matches no .mlir file"), ("bogus = 1", "unknown key 'bogus'")],
)
def test_files_that_the_configuration_above_fails_to_name_get_a_warning(editor, lib, tmp_path, config, said):
    (tmp_path / "memlayout.toml").write_text(config)
    lib.with_name("memlayout.toml").touch()
    editor.uri = lib.as_uri()
    editor.open(LIB)
    assert said in until(editor, ["ML001"])[0]["message"]


TWO_UNKNOWN = BLOCKED.replace("  return", '  "acme.zap"(%k) : (!t) -> ()\n  return', 1)


@pytest.mark.parametrize("saves_by_itself", [False, True])
def test_a_second_fix_waits_until_the_first_is_saved(editor, tmp_path, saves_by_itself):
    def fix(op):
        found = editor.answer(editor.list_actions(op))["result"]
        return next(one for one in found if "normalizable-ops" in one["title"])

    (path := tmp_path / "memlayout.toml").touch()
    editor.open(TWO_UNKNOWN)
    first = applied("", *editor.changes("acme.scan", "normalizable-ops"))
    command = fix("acme.scan")["command"]
    if saves_by_itself:
        path.write_text(first)
    assert editor.answer(editor.ask("workspace/executeCommand", **command))["result"] is None
    if not saves_by_itself:
        assert fix("acme.zap")["disabled"] == {"reason": "save memlayout.toml first"}
        path.write_text(first)
    second = applied(first, *editor.changes("acme.zap", "normalizable-ops"))
    assert tomllib.loads(second) == {"normalizable-ops": ["acme.zap", "acme.scan"]}


def test_a_fix_edits_the_configuration_as_it_is_open(editor, tmp_path):
    (path := tmp_path / "memlayout.toml").touch()
    open_too(editor, path, typed := 'normalizable-ops = ["acme.scan"]\n')
    editor.open(TWO_UNKNOWN)
    [change] = editor.changes("acme.zap", "normalizable-ops")
    assert change["textDocument"]["version"] == 7
    assert tomllib.loads(applied(typed, change)) == {"normalizable-ops": ["acme.zap", "acme.scan"]}
