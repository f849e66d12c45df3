"""A signature may change on trust only until the given text shows that its other side will not."""

import fixtures
import llvm_tools
import pytest

import memlayout

PADDED = "memref<2x3xi64, strided<[4, 1]>>"
TILED = "memref<2x4xi64, affine_map<(i, j) -> (i, j floordiv 2, j mod 2)>>"
BODY = "{\n  %x = affine.load %m[1, 2] : TYPE\n  return %x : i64\n}"
DECLARATION = f"func.func private @corner({PADDED}) -> i64"
DEFINITION = f"func.func @corner(%m: TYPE) -> i64 {BODY}".replace("TYPE", PADDED)
WITH_C_INTERFACE = {
    "public": f"func.func @corner(%m: TYPE) -> i64 attributes {{llvm.emit_c_interface}} {BODY}",
    "private": f"func.func private @corner(%m: TYPE) -> i64 attributes {{llvm.emit_c_interface}} {BODY}",
    "declared": "func.func private @corner(TYPE) -> i64 attributes {llvm.emit_c_interface}",
}


def warnings(rewrite):
    return {one.code for one in rewrite.analysis.diagnostics if one.severity == "warning"}


@pytest.mark.parametrize("spell", [str, llvm_tools.generic], ids=["custom", "generic"])
@pytest.mark.parametrize("flags", ["", "--remove-views", "--selective"])
@pytest.mark.parametrize("kind", WITH_C_INTERFACE)
def test_a_c_interface_keeps_a_type_that_lowers(kind, flags, spell):
    text = spell(WITH_C_INTERFACE[kind].replace("TYPE", PADDED))
    rewrite = memlayout.normalize(text, fixtures.config_from(flags))
    assert (rewrite.text, warnings(rewrite)) == (text, {"ML117"})


@pytest.mark.parametrize(
    ("type_", "flags"), [(TILED, ""), (PADDED, "--pass-sizes"), (PADDED, "--assume-contiguous")]
)
@pytest.mark.parametrize("kind", WITH_C_INTERFACE)
def test_a_c_interface_changes_if_it_never_lowered_or_the_user_lets_it(kind, type_, flags):
    text = WITH_C_INTERFACE[kind].replace("TYPE", type_)
    assert not memlayout.normalize(text, fixtures.config_from(flags)).analysis.layouts_stay


TWINS = {
    "two definitions": [DEFINITION, DEFINITION],
    "another type": [DEFINITION.replace("[4, 1]", "[?, ?]")],
    "a private definition": [DEFINITION.replace("func.func", "func.func private")],
    "a lowered definition": ["llvm.func @corner(%p: !llvm.ptr) {\n  llvm.return\n}"],
}


@pytest.mark.parametrize("twin", TWINS)
def test_a_declaration_stays_with_a_twin_that_does_not_link(twin):
    texts = {"main": DECLARATION} | {f"lib{at}": text for at, text in enumerate(TWINS[twin])}
    rewrites = memlayout.normalize_files(texts)
    assert {name: rewrite.text for name, rewrite in rewrites.items()} == texts
    assert warnings(rewrites["main"]) == {"ML116"}


def test_a_declaration_changes_with_a_twin_that_links():
    rewrites = memlayout.normalize_files({"main": DECLARATION, "lib": DEFINITION})
    assert [rewrite.analysis.layouts_stay for rewrite in rewrites.values()] == [False, False]


def test_definitions_that_only_share_a_name_are_free():
    rewrites = memlayout.normalize_files({"one": DEFINITION, "other": DEFINITION})
    assert [rewrite.analysis.layouts_stay for rewrite in rewrites.values()] == [False, False]


@pytest.mark.parametrize(("separate", "changes"), [(["lib"], False), (["main", "lib"], True)])
def test_twins_are_separate_only_if_both_files_say_so(tmp_path, separate, changes):
    for name, text in {"main": DECLARATION, "lib": DEFINITION}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.mlir").write_text(text)
    for name in separate:
        (tmp_path / name / "memlayout.toml").write_text("separate = true\n")
    fixtures.command("rewrite", ".", "--in-place", cwd=tmp_path)
    assert ((tmp_path / "main/a.mlir").read_text() != DECLARATION) == changes


def test_a_function_that_a_transform_script_names_stays():
    text = f"""module attributes {{transform.with_named_sequence}} {{
      {DECLARATION}
      transform.named_sequence @__transform_main(%op: !transform.any_op {{transform.readonly}}) {{
        %call = transform.func.cast_and_call @corner before %op : (!transform.any_op) -> !transform.any_op
        transform.yield
      }}
    }}"""
    rewrite = memlayout.normalize(text)
    assert (rewrite.text, warnings(rewrite)) == (text, {"ML118"})
