"""No command replaces a file that the user still needs, or leaves out an input without a word."""

import os

import fixtures
import pytest
from fixtures import command

from memlayout import cli

TYPE = "memref<8xf32, strided<[2]>>"


def function(name, declares=None):
    declaration = f"func.func private @{declares}({TYPE})\n" if declares else ""
    return f"{declaration}func.func @{name}(%m: {TYPE}) {{\n  return\n}}\n"


def make(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return texts


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def rewrite_while(monkeypatch, folder, change, *words):
    """`change` happens once the inputs are read, while the first draft is written."""
    changes = [change]
    monkeypatch.chdir(folder)
    monkeypatch.setattr(os, "fsync", lambda _: changes and changes.pop()())
    return cli.main(["rewrite", "-q", *words])


@pytest.mark.parametrize("flags", [["--in-place"], ["-o", "a.mlir"], ["-o", "link"]], ids=" ".join)
def test_a_file_that_is_saved_during_the_run_is_kept(tmp_path, monkeypatch, capsys, flags):
    make(tmp_path, {"a.mlir": function("f")})
    (tmp_path / "link").symlink_to(path := tmp_path / "a.mlir")
    before = path.stat()

    def save_with_the_same_size_and_time():
        path.write_text(function("g"))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert rewrite_while(monkeypatch, tmp_path, save_with_the_same_size_and_time, "a.mlir", *flags) == 2
    assert capsys.readouterr().err.startswith("a.mlir:1:1: error: the file changed after it was read")
    assert contents(tmp_path) == {"a.mlir": function("g"), "link": function("g")}


def test_a_file_that_is_deleted_during_the_run_stays_deleted(tmp_path, monkeypatch):
    make(tmp_path, {"a.mlir": function("f")})
    assert rewrite_while(monkeypatch, tmp_path, (tmp_path / "a.mlir").unlink, "--in-place", ".") == 2
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("saved", ["b.mlir", "plain.mlir"])
def test_a_saved_file_holds_back_the_files_linked_with_it(tmp_path, monkeypatch, saved):
    linked = {
        "a.mlir": function("f", declares="g") + "func.func private @plain()\n",
        "b.mlir": function("g"),
        "plain.mlir": "func.func @plain() {\n  return\n}\n",
    }
    make(tmp_path, linked | {"unlinked.mlir": function("h")})
    assert (
        rewrite_while(monkeypatch, tmp_path, lambda: make(tmp_path, {saved: "// new"}), "--in-place", ".")
        == 2
    )
    after = contents(tmp_path)
    assert TYPE not in after.pop("unlinked.mlir")
    assert after == linked | {saved: "// new"}


def test_an_output_elsewhere_is_written_though_the_input_is_saved(tmp_path, monkeypatch):
    make(tmp_path, {"a.mlir": function("f")})
    assert rewrite_while(monkeypatch, tmp_path, (tmp_path / "a.mlir").unlink, "a.mlir", "-o", "out") == 0
    assert "memref<15xf32>" in contents(tmp_path)["out"]


@pytest.mark.parametrize("name", ["analyze", "rewrite"])
@pytest.mark.parametrize("matches", ["a", "a b", "a B", "B a", "a b c", "src/a src/b"])
def test_a_glob_after_o_replaces_no_source(tmp_path, name, matches):
    before = make(tmp_path, {f"{stem}.mlir": function(stem[-1]) for stem in matches.split()})
    assert command(name, "-o", *before, cwd=tmp_path).returncode == 2
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("words", "others"),
    [
        ("b.mlir -o a.mlir", []),
        ("-o c.mlir b.mlir", []),
        ("-o a.mlir b.mlir", ["c.mlir"]),
        ("-o a/a.mlir b.mlir", []),
        ("-o a.mlir", []),
    ],
)
def test_an_earlier_output_is_replaced(tmp_path, words, others):
    output = words.partition("-o ")[2].split()[0]
    make(tmp_path, dict.fromkeys([output, *others], "// earlier") | {"b.mlir": function("f")})
    assert command("rewrite", *words.split(), stdin=function("f"), cwd=tmp_path).returncode == 0
    assert "memref<15xf32>" in contents(tmp_path)[output]


@pytest.mark.parametrize("name", ["analyze", "rewrite"])
@pytest.mark.parametrize(
    "flags", ["--baseline known.json -o ./known.json", "--config my.toml -o my.toml", "-o memlayout.toml"]
)
def test_the_baseline_and_the_configuration_are_not_replaced(tmp_path, name, flags):
    known = fixtures.read(fixtures.TESTS / "golden/blocked.json")
    before = make(
        tmp_path, {"a.mlir": function("f"), "known.json": known, "my.toml": "", "memlayout.toml": ""}
    )
    done = command(name, "a.mlir", *flags.split(), cwd=tmp_path)
    assert (done.returncode, contents(tmp_path)) == (2, before)
    assert "would replace" in done.stderr


PROGRAM = {"src/main.mlir": function("f", declares="g"), "build/made/lib.mlir": function("g")}


def test_an_input_folder_in_the_output_folder_is_refused(tmp_path):
    make(tmp_path, PROGRAM)
    done = command("rewrite", "src", "build/made", "--output-dir", "build", cwd=tmp_path)
    assert (done.returncode, contents(tmp_path)) == (2, PROGRAM)
    assert "build/made lies in the output folder" in done.stderr


def test_a_second_run_warns_of_a_source_in_the_output_folder_and_of_no_output(tmp_path):
    make(tmp_path, PROGRAM)
    for _ in range(2):
        done = command("rewrite", "-q", ".", "--output-dir", "build", cwd=tmp_path)
        [warning] = done.stderr.splitlines()
        assert done.returncode == 0 and "build/made/lib.mlir is left out" in warning
        assert contents(tmp_path).keys() == {*PROGRAM, "build/src/main.mlir"}


def test_a_named_file_in_the_output_folder_is_read(tmp_path):
    make(tmp_path, PROGRAM)
    done = command("rewrite", "-q", ".", "./build/made/lib.mlir", "--output-dir", "build", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert TYPE not in contents(tmp_path)["build/build/made/lib.mlir"]
