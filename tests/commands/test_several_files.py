"""The files of one command are one program, and are written all or not at all."""

import errno
import json
import os
import random
import re
from pathlib import Path

import hypothesis
import llvm_tools
import pytest
from fixtures import command
from programs import generator, window_programs
from programs.sampling import for_seeds

import memlayout
from memlayout import cli

MAIN = """#rows = affine_map<(i, j) -> (j, i)>
!grid = memref<2x3xi64, #rows>
!line = memref<6xi64, affine_map<(i) -> (i floordiv 4, i mod 4)>>
func.func private @corner(!grid) -> i64
func.func private @last(!line) -> i64
func.func @main() -> i64 {
  %one = arith.constant 1 : i64
  %x = arith.constant 100 : i64
  %y = arith.constant 3 : i64
  %grid = memref.alloc() : !grid
  %line = memref.alloc() : !line
  linalg.fill ins(%one : i64) outs(%grid : !grid)
  affine.store %x, %grid[0, 2] : !grid
  affine.store %y, %line[5] : !line
  %a = call @corner(%grid) : (!grid) -> i64
  %b = call @last(%line) : (!line) -> i64
  %sum = arith.addi %a, %b : i64
  return %sum : i64
}
"""
BLOCKED = """!m = memref<2x3xi64, affine_map<(d0, d1) -> (d1, d0)>>
func.func @corner(%m: !m) -> i64 {
  %address = builtin.unrealized_conversion_cast %m : !m to !llvm.ptr
  %x = affine.load %m[0, 2] : !m
  return %x : i64
}
"""
FREE = """#rows = affine_map<(d0) -> (d0 floordiv 4, d0 mod 4)>
func.func @last(%m: memref<6xi64, #rows>) -> i64 {
  %x = affine.load %m[5] : memref<6xi64, #rows>
  return %x : i64
}
"""
PROGRAM = {"main.mlir": MAIN, "blocked.mlir": BLOCKED, "lib/free.mlir": FREE}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "lib").mkdir()
    for name, text in PROGRAM.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()
    }


def linked_result(texts):
    """A layout that stays is lowered as no layout, which is right only if it stays on both sides."""
    return llvm_tools.run_linked(
        [llvm_tools.erase_layouts(llvm_tools.opt(text, "--canonicalize")) for text in texts]
    )


@pytest.mark.parametrize("flags", [[], ["--selective"], ["--selective", "-j", "2"]], ids=" ".join)
def test_three_files_with_one_blocked_compute_the_same(folder, flags):
    assert linked_result(PROGRAM.values()) == 103
    assert command("rewrite", "--in-place", ".", *flags, cwd=folder).returncode == 0
    after = contents(folder)
    assert linked_result(after.values()) == 103
    assert [name for name in PROGRAM if after[name] != PROGRAM[name]] == [
        "main.mlir",
        "lib/free.mlir",
    ] * bool(flags)


def test_unlinked_files_would_compute_something_else(folder):
    command("rewrite", "--in-place", "--separate", ".", cwd=folder)
    assert linked_result(contents(folder).values()) != 103


def test_a_reason_leads_into_the_other_file(folder):
    report = json.loads(command("analyze", ".", "--format", "json", cwd=folder).stdout)
    [main] = [file for file in report["files"] if file["path"] == "main.mlir"]
    assert {reason["cause"]["path"] for one in main["functions"] for reason in one["reasons"]} == {
        "blocked.mlir"
    }
    assert "ML301" not in {one["code"] for one in main["diagnostics"]}
    assert "blocked.mlir:3" in command("analyze", ".", "--why", "main", cwd=folder).stdout
    assert "ML101 at blocked.mlir:3" in command("analyze", ".", cwd=folder).stdout
    [result] = json.loads(command("analyze", ".", "--format", "sarif", cwd=folder).stdout)["runs"][0][
        "results"
    ]
    assert "main.mlir" in {
        one["physicalLocation"]["artifactLocation"]["uri"] for one in result["relatedLocations"]
    }
    assert re.search(r"f(\d)_\d+ -> f(?!\1)", command("analyze", ".", "--format", "dot", cwd=folder).stdout)
    page = command("analyze", ".", "--format", "html", cwd=folder).stdout
    assert set(re.findall(r'href="?#(\w+)', page)) == set(re.findall(r"id=(file\d)", page)) != set()


def test_a_declaration_whose_definition_is_given_is_not_kept():
    files = {
        "main": "func.func private @last(memref<6xi64, affine_map<(i) -> (i floordiv 4, i mod 4)>>) -> i64",
        "lib": FREE,
    }
    for config in memlayout.Config(externals="keep"), memlayout.Config(keep_public=True):
        found = memlayout.normalize_files(files, config)
        assert [(one.analysis.diagnostics, "memref<2x4xi64>" in one.text) for one in found.values()] == [
            ((), True)
        ] * 2


def test_a_public_function_that_no_file_declares_can_be_kept():
    found = memlayout.normalize_files({"a": FREE, "b": ""}, memlayout.Config(keep_public=True))["a"]
    assert (found.text, [one.code for one in found.analysis.diagnostics]) == (FREE, ["ML115"])


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_folder_keeps_its_configuration_to_itself(folder, jobs):
    (folder / "lib/memlayout.toml").write_text('normalizable-ops = ["builtin.*", "acme.*"]')
    for name in "a.mlir", "lib/b.mlir":
        (folder / name).write_text(
            FREE.replace("  return", '  "acme.op"(%m) : (memref<6xi64, #rows>) -> ()\n  return')
        )
    done = command("rewrite", "--check", "a.mlir", "lib/b.mlir", "--separate", "-j", jobs, cwd=folder)
    assert done.stderr == "a.mlir: nothing would change\nlib/b.mlir: would change\n"


DECLARATION = "func.func private @corner(memref<2x3xi64, affine_map<(i, j) -> (j, i)>>) -> i64"
ALIAS, DEFINITION = BLOCKED.split("\n", 1)


@pytest.mark.parametrize(
    ("declaration", "definition"),
    [
        (DECLARATION, f"{ALIAS}\nmodule {{ module @inner {{ {DEFINITION} }} }}"),
        (DECLARATION, f"{ALIAS}\nmodule {{ {DEFINITION} }}\nmodule {{ transform.named_sequence @s() {{}} }}"),
        (DECLARATION.replace(">>)", ">>, !llvm.ptr<0>)"), BLOCKED.replace("!m)", "!m, %p: !llvm.ptr)")),
        (
            DECLARATION.replace(">>)", ">>, tensor<4xi8, 1>)"),
            BLOCKED.replace("!m)", "!m, %t: tensor<4xi8, 1 : i64>)"),
        ),
        (
            DECLARATION.replace(">>)", ">, #gpu<address_space<global>>>)"),
            BLOCKED.replace("d0)>>", "d0)>, #gpu.address_space<global>>"),
        ),
    ],
)
def test_a_declaration_stays_with_its_definition_however_that_is_written(declaration, definition):
    assert memlayout.normalize(declaration).text != declaration
    assert memlayout.normalize_files({"main": declaration, "lib": definition})["main"].text == declaration


def test_a_global_of_a_declared_op_stays_if_two_files_name_it():
    text = "ml_program.global public mutable @g : memref<4xi8, strided<[2]>>"
    config = memlayout.Config(normalizable_ops=["ml_program.*"])
    assert memlayout.normalize_files({"a": text, "b": ""}, config)["a"].text != text
    for one in memlayout.normalize_files({"a": text, "b": text}, config).values():
        assert (one.text, [found.code for found in one.analysis.diagnostics]) == (text, ["ML116"])


def test_a_tuple_that_a_public_function_keeps_stays_in_the_other_file():
    type_ = "(tuple<i32, i64>) -> ()"
    files = {
        "lib": "func.func @f(%t: tuple<i32, i64>) {\n  return\n}",
        "main": f"""func.func private @f(tuple<i32, i64>)
        func.func @api() -> ({type_}) {{
          %f = func.constant @f : {type_}
          return %f : {type_}
        }}""",
    }
    found = memlayout.normalize_files(files, memlayout.Config(decompose_tuples=True, keep_public=True))
    assert {name: one.text for name, one in found.items()} == files


def test_two_outputs_may_not_be_one_file(folder, tmp_path_factory):
    (out := tmp_path_factory.mktemp("out")).joinpath("main.mlir").symlink_to("blocked.mlir")
    assert command("rewrite", ".", "--output-dir", out, cwd=folder).returncode == 2
    assert command("rewrite", "x" * 300, "--output-dir", out, cwd=folder).returncode == 2
    assert contents(out) == {}


def test_a_clash_names_both_places(folder):
    (folder / "other.mlir").write_text("\n" + FREE)
    done = command("rewrite", "--diff", "lib", "other.mlir", cwd=folder)
    assert "other.mlir:3:11" in done.stderr and "lib/free.mlir:2:11" in done.stderr and "ML309" in done.stderr


def test_an_error_names_its_text():
    with pytest.raises(memlayout.InputError, match=r"^bad:1:1"):
        memlayout.normalize_files({"good": FREE, "bad": "}"})


def test_the_output_folder_mirrors_the_inputs(folder, tmp_path_factory):
    command("rewrite", ".", "--selective", "--output-dir", out := tmp_path_factory.mktemp("out"), cwd=folder)
    expected = memlayout.normalize_files(PROGRAM, memlayout.Config(selective=True))
    assert contents(out) == {name: one.text for name, one in expected.items()}
    assert contents(folder) == PROGRAM


@pytest.mark.parametrize(("owner", "step"), [(os, "fsync"), (os, "link"), (Path, "replace")])
@pytest.mark.parametrize(
    ("failure", "status"), [(OSError(errno.ENOSPC, "No space left on device"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_failure_on_the_second_file_changes_none(folder, monkeypatch, owner, step, failure, status):
    calls, original = [], getattr(owner, step)

    def fail_once(*arguments, **more):
        calls.append(arguments)
        if len(calls) == 2:
            monkeypatch.setattr("shutil.copy2", lambda *_: throw())
            throw()
        return original(*arguments, **more)

    def throw():
        raise failure

    monkeypatch.setattr(owner, step, fail_once)
    assert cli.main(["rewrite", "--in-place", "--selective", str(folder)]) == status
    assert contents(folder) == PROGRAM


def spread(text, rng, names="abc"):
    """Each top-level op in one of three files, and a declaration of it in the others."""
    ops = llvm_tools.top_level_ops(printed := llvm_tools.opt(text))
    hypothesis.assume(llvm_tools.takes(printed))  # MLIR cannot read its own `default: ^bb(%r#1)`
    files = {name: [] for name in names}
    for op in ops:
        head, home = op.split("\n")[0].replace('"private" ', "").replace("private ", ""), rng.choice(names)
        if head.startswith("  memref.global"):
            declared = head.split(" = ")[0].replace("global ", 'global "private" ')
        else:
            declared = re.sub(r"%\w+: ", "", head.removesuffix(" {")).replace(
                "func.func ", "func.func private "
            )
        for name, own in files.items():
            own.append(
                head + op[op.index("\n") :]
                if name == home and "\n" in op
                else head
                if name == home
                else declared
            )
    return {name: "\n".join(own) for name, own in files.items()}


def check_spread_program(seed):
    rng = random.Random(seed)
    program = generator.generate(seed)
    config = memlayout.Config(pass_sizes=True, remove_views=rng.random() < 0.5)
    rewrites = memlayout.normalize_files(spread(program.text, rng), config).values()
    assert not any(one.analysis.layouts_stay for one in rewrites)
    assert llvm_tools.run_linked([one.text for one in rewrites]) == llvm_tools.run(program.erased)


def check_spread_views(seed):
    text = window_programs.generate(seed, False)
    config = memlayout.Config(pass_sizes=True, remove_views=True)
    rewrites = memlayout.normalize_files(spread(text, random.Random(seed)), config).values()
    assert llvm_tools.run_linked([one.text for one in rewrites]) == llvm_tools.run(text)


def check_spread_goal(seed):
    """Each file ends as ready as it would in one module."""
    rng = random.Random(seed)
    if rng.random() < 0.5:
        text, twin = generator.generate(seed)[:2]
    else:
        text = twin = window_programs.generate(seed, False)
    goal = rng.choice([{"flatten": True}, {"target": "bare-ptr"}, {"remove_aliases": True}])
    config = memlayout.Config(pass_sizes=True, **goal)
    whole = "\n".join(spread(text, rng, names="a").values())
    rewrites = memlayout.normalize_files(spread(text, rng), config).values()
    assert llvm_tools.run_linked([one.text for one in rewrites]) == llvm_tools.run(twin)
    assert any(one.analysis.obstacles for one in rewrites) == bool(memlayout.analyze(whole, config).obstacles)


@pytest.mark.parametrize("check", [check_spread_program, check_spread_views, check_spread_goal])
def test_random_programs_in_three_files_compute_the_same(check):
    llvm_tools.require()
    print(f"{for_seeds(check, examples=6)} distinct programs ran")


def test_a_plain_function_that_cannot_be_read_is_still_a_definition():
    files = {"main": DECLARATION, "lib": "func.func @corner(%x i64) {\n  return\n}\n"}
    assert [one.code for one in memlayout.analyze_files(files)["main"].diagnostics] == ["ML116"]


def test_a_declaration_stays_if_its_definition_is_not_normalized(folder):
    (folder / "lib/memlayout.toml").write_text("normalize = false")
    done = command("analyze", "main.mlir", "lib", "--format", "concise", cwd=folder)
    assert re.search(r"@last is also in another file.*ML116", done.stdout)


def test_a_function_that_another_file_calls_gains_no_affine_op():
    tiled = "memref<8xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>"
    texts = {
        "get.mlir": f"""func.func @get(%m: {tiled}, %i: index) -> i32 {{
          %v = memref.load %m[%i] : {tiled}
          return %v : i32
        }}""",
        "main.mlir": f"""func.func private @get({tiled}, index) -> i32
        func.func @f(%m: {tiled}, %i: index) {{
          %v = call @get(%m, %i) : ({tiled}, index) -> i32
          return
        }}""",
    }
    assert "affine.apply" in memlayout.normalize(texts["get.mlir"]).text
    assert "affine" not in memlayout.normalize_files(texts)["get.mlir"].text


TILES = "affine_map<(i) -> (i floordiv 4, i mod 4)>"
HELPERS = f"""func.func private @elsewhere()
func.func private @first(%m: memref<?xi64, {TILES}>) -> i64 {{
  %x = affine.load %m[0] : memref<?xi64, {TILES}>
  return %x : i64
}}
func.func private @same(%u: memref<*xi64>, %m: memref<999xi64>) -> memref<999xi64> {{
  %r = memref.cast %u : memref<*xi64> to memref<999xi64>
  %x = affine.load %r[0] : memref<999xi64>
  affine.store %x, %m[1] : memref<999xi64>
  return %m : memref<999xi64>
}}
func.func @entry() -> i64 {{
  %t = memref.alloc() : memref<8xi64, {TILES}>
  %d = memref.cast %t : memref<8xi64, {TILES}> to memref<?xi64, {TILES}>
  %x = call @first(%d) : (memref<?xi64, {TILES}>) -> i64
  %m = memref.alloc() : memref<999xi64>
  %u = memref.cast %m : memref<999xi64> to memref<*xi64>
  %r = call @same(%u, %m) : (memref<*xi64>, memref<999xi64>) -> memref<999xi64>
  call @elsewhere() : () -> ()
  return %x : i64
}}
"""


@pytest.mark.parametrize("goal", [{"flatten": True}, {"target": "bare-ptr"}, {"target": "emitc"}], ids=str)
@pytest.mark.parametrize("other", ["", "func.func private @entry() -> i64"])
def test_another_file_changes_nothing_for_the_symbols_that_it_does_not_name(goal, other):
    config, texts = memlayout.Config(**goal), {"a": HELPERS, "b": other}
    alone, beside = memlayout.normalize(HELPERS, config), memlayout.normalize_files(texts, config)["a"]
    assert (beside.text, beside.analysis.obstacles) == (alone.text, 0)
    workspace = memlayout.Workspace(texts, config)
    workspace["a"] = HELPERS
    assert workspace.analysis("a") == beside.analysis


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_linked_files_are_flattened_together_once_their_layouts_are_gone(tmp_path, jobs):
    (tmp_path / "main.mlir").write_text(MAIN)
    (tmp_path / "lib.mlir").write_text(FREE + re.sub(".*%address.*\n", "", BLOCKED))
    assert command("rewrite", "--in-place", "--flatten", "-j", jobs, ".", cwd=tmp_path).returncode == 0
    after = contents(tmp_path)
    assert set(re.findall(r"memref<.*?>", "".join(after.values()))) == {"memref<6xi64>", "memref<8xi64>"}
    assert linked_result(after.values()) == 103


def test_a_function_that_another_file_declares_keeps_its_rank_and_its_result():
    config, signature = memlayout.Config(target="emitc"), "memref<999xi64>) -> memref<999xi64>"
    declaration = f"func.func private @same(memref<*xi64>, {signature}"
    workspace = memlayout.Workspace({"a": HELPERS, "b": ""}, config)
    for other, stays in (declaration, True), ("", False), (declaration, True):
        workspace["a"], workspace["b"] = HELPERS, other
        found = memlayout.normalize_files(dict(workspace), config)["a"]
        assert (f"@same(%u: memref<*xi64>, %m: {signature}" in found.text) == stays
        assert workspace.analysis("a") == found.analysis


def test_a_public_rank_stays_while_another_file_cannot_be_read(tmp_path):
    text = "func.func @f(%u: memref<*xi64>) {\n  %m = memref.cast %u : memref<*xi64> to memref<2xi64>\n"
    text += "  return\n}\n"
    (tmp_path / "a.mlir").write_text(text)
    (tmp_path / "b.mlir").write_text("func.func private @f(memref<*xi64>")
    flags = "rewrite", "--in-place", "--target", "bare-ptr", "--pass-sizes"
    assert (command(*flags, ".", cwd=tmp_path).returncode, contents(tmp_path)["a.mlir"]) == (2, text)
    command(*flags, "a.mlir", cwd=tmp_path)
    assert "memref<*" not in contents(tmp_path)["a.mlir"]


@pytest.mark.parametrize("other", ["", "remove-aliases = true"])
@pytest.mark.parametrize("flat", ["app", "lib"])
def test_run_time_sizes_are_flattened_on_both_sides_or_on_neither(tmp_path, flat, other):
    texts = {
        "app": "func.func private @k(memref<?x?xi32>)\n",
        "lib": "func.func @k(%m: memref<?x?xi32>) {\n  return\n}\n",
    }
    for name, text in texts.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.mlir").write_text(text)
        (tmp_path / name / "memlayout.toml").write_text("flatten = true" if name == flat else other)
    done = command("rewrite", "--in-place", "--pass-sizes", ".", cwd=tmp_path)
    assert (done.returncode, "ML116" in done.stderr) == (0, True)
    assert {name: contents(tmp_path)[f"{name}/a.mlir"] for name in texts} == texts


def test_a_clone_takes_no_name_of_another_file():
    calls = (
        f"""%a{size} = memref.alloca() : memref<{size}xi32>
        %d{size} = memref.cast %a{size} : memref<{size}xi32> to memref<?xi32>
        call @k(%d{size}) : (memref<?xi32>) -> ()
        """
        for size in (4, 6)
    )
    main = (
        f"func.func private @k(%m: memref<?xi32>) {{ return }}\nfunc.func @f() {{\n{''.join(calls)}return }}"
    )
    texts = {"main": main, "caller": "func.func private @f()"}
    workspace = memlayout.Workspace(texts, config := memlayout.Config(target="bare-ptr"))
    for other, clone in ("func.func @k_1() { return }", "@k_2"), ("", "@k_1"):
        workspace["main"], workspace["lib"] = main, other
        found = memlayout.normalize_files(dict(workspace), config)["main"]
        assert set(re.findall(r"@k\w*", found.text)) == {"@k", clone}
        assert workspace.analysis("main") == found.analysis
