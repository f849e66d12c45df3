"""`files` in memlayout.toml names the program, and a file that cannot be read holds back its interfaces."""

import json
import os
import subprocess
import sys

import fixtures
import pytest
from fixtures import command

TILED = "memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>"
DECLARATION = f"func.func private @f({TILED})\n"
DEFINITION = f"func.func @f(%m: {TILED}) {{\n  return\n}}\n"
PRIVATE = DEFINITION.replace("@f", "private @own")


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture
def project(tmp_path):
    texts = {"src/main.mlir": DECLARATION, "src/lib/f.mlir": DEFINITION, "old/f.mlir": DEFINITION}
    write(tmp_path, texts | {"memlayout.toml": 'files = ["src/**/*.mlir"]'})
    return tmp_path


def paths_in(report):
    return [file["path"] for file in json.loads(report)["files"]]


def test_globs_count_from_the_configuration(project):
    def read(*words, cwd):
        return paths_in(command("analyze", "--format", "json", *words, cwd=project / cwd).stdout)

    assert read("--project", cwd=".") == ["src/lib/f.mlir", "src/main.mlir"]
    assert read("--project", cwd="old") == ["../src/lib/f.mlir", "../src/main.mlir"]
    assert read("--project", "old", cwd=".") == ["old/f.mlir"]
    assert read(cwd=".") == ["<stdin>"]
    write(project, {"old/other.toml": 'files = ["*.mlir"]'})
    assert read("--project", "--config", "old/other.toml", cwd=".") == ["old/f.mlir"]


def test_a_terminal_is_not_read_if_files_are_named(project):
    keyboard, terminal = os.openpty()
    with os.fdopen(keyboard, "wb"), os.fdopen(terminal, "rb") as stdin:
        words = [sys.executable, "-m", "memlayout", "analyze", "--format", "json"]
        done = subprocess.run(words, stdin=stdin, capture_output=True, cwd=project, timeout=60)
    assert paths_in(done.stdout) == ["src/lib/f.mlir", "src/main.mlir"]


@pytest.mark.parametrize(
    ("globs", "status", "said"),
    [
        (["gone/*.mlir"], 2, "memlayout.toml matches no .mlir file"),
        (["src", "gone/*.mlir"], 0, "warning: gone/*.mlir in"),
        (["src", "gone.mlir"], 2, "gone.mlir:1:1: error: cannot read the file"),
        (["a\0b"], 2, "error"),
    ],
)
def test_a_glob_that_names_nothing_is_reported(project, globs, status, said):
    write(project, {"memlayout.toml": f"files = {json.dumps(globs)}"})
    done = command("analyze", "--project", cwd=project)
    assert done.returncode == status and said in done.stderr


def test_a_glob_does_not_read_the_output_folder(project):
    write(project, {"memlayout.toml": 'files = ["*/lib/*.mlir", "*/*/lib/*.mlir"]'})
    for _ in range(2):
        assert command("rewrite", "--project", "--output-dir", "out", cwd=project).returncode == 0
    assert [path.relative_to(project).as_posix() for path in project.glob("out/**/*.mlir")] == [
        "out/src/lib/f.mlir"
    ]


@pytest.mark.parametrize(
    ("text", "flags", "is_written"),
    [
        (DECLARATION, "", False),
        (DEFINITION, "", False),
        (f"memref.global @g : {TILED} = uninitialized", "", False),
        (f"ml_program.global public mutable @g : {TILED}", "--normalizable-op ml_program.*", False),
        (DEFINITION.replace(TILED, "tuple<i32, i64>"), "--decompose-tuples", False),
        (PRIVATE.replace(TILED, "tuple<i32, i64>"), "--decompose-tuples", True),
        (PRIVATE, "", True),
        (PRIVATE + DEFINITION, "--keep-public", True),
        (DECLARATION, "--separate", True),
    ],
)
def test_an_unread_file_holds_back_each_interface(tmp_path, text, flags, is_written):
    write(tmp_path, {"a.mlir": text})
    (tmp_path / "b.mlir").write_bytes(b"// Jos\xe9\n")
    done = command("rewrite", ".", "--in-place", *flags.split(), cwd=tmp_path)
    assert done.returncode == 2
    assert (fixtures.read(tmp_path / "a.mlir") != text) == is_written
    assert ("until b.mlir can be read" not in done.stderr) == is_written


@pytest.mark.parametrize(
    ("own", "other", "is_written"),
    [("true", "true", True), ("true", "false", False), ("false", "true", False), ("true", "typo", False)],
)
def test_only_files_that_both_say_separate_are_free(tmp_path, own, other, is_written):
    write(tmp_path, {"a/a.mlir": DECLARATION, "a/memlayout.toml": f"separate = {own}"})
    write(tmp_path, {"b/b.mlir": "}", "b/memlayout.toml": f"separate = {other}"})
    assert bool(command("rewrite", ".", "--diff", cwd=tmp_path).stdout) == is_written


def test_the_summary_counts_the_interfaces_that_changed(project):
    write(project, {"src/main.mlir": DECLARATION + DECLARATION.replace("@f", "@g") + PRIVATE})
    write(project, {"src/more.mlir": DECLARATION.replace("@f", "@h")})
    lines = command("rewrite", "--project", "--in-place", cwd=project).stderr.splitlines()
    assert [line.rpartition("; ")[2] for line in lines] == [
        "1 public signature changed",
        "2 declarations changed, 1 on trust (ML301)",
        "1 declaration changed on trust (ML301)",
    ]
