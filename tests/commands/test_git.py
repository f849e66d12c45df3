"""The command line in a git checkout: what it reads there, and how it names files."""

import json
import os
import re
import shutil
import subprocess

import fixtures
import pytest
from fixtures import command

import memlayout

BLOCKED = fixtures.read(fixtures.ROOT / "examples/blocked.mlir")
KEPT = ["a.mlir", "new/deep/b.mlir", "src/keep.gen.mlir", "src/tracked.gen.mlir", "vendor/c.gen.mlir"]
IGNORED = [
    "build/deep/c.gen.mlir",
    "build/d.mlir",
    "new/deep/é f.gen.mlir",
    "src/e.gen.mlir",
    "vendor/out/g.mlir",
]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """`vendor` is a checkout of its own."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for name in *KEPT, *IGNORED:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(BLOCKED)
    (tmp_path / ".gitignore").write_text("/build/\n*.gen.mlir\n!keep.gen.mlir\n")
    (tmp_path / "vendor/.gitignore").write_text("out\n")
    (tmp_path / "build/.keep").touch()
    for words in "init -q .", "init -q vendor", "add -f src/tracked.gen.mlir build/.keep":
        subprocess.run(["git", *words.split()], cwd=tmp_path, check=True)
    return tmp_path


def read_by(*paths, **options):
    report = json.loads(command("analyze", "--separate", "--format", "json", *paths, **options).stdout)
    return sorted(file["path"] for file in report["files"])


@pytest.mark.parametrize(
    ("globs", "read"),
    [
        (["**/*.mlir"], KEPT),
        (["*.mlir", "./a.mlir"], ["a.mlir"]),
        (["src", "n?w/*"], ["new/deep/b.mlir", "src/keep.gen.mlir", "src/tracked.gen.mlir"]),
        (["*/*.gen.mlir"], ["src/keep.gen.mlir", "src/tracked.gen.mlir", "vendor/c.gen.mlir"]),
        (["**/deep/[a-c]*"], ["new/deep/b.mlir"]),
        (["build/*.mlir", "src/e.gen.mlir"], ["build/d.mlir", "src/e.gen.mlir"]),
    ],
)
def test_a_wildcard_leaves_out_what_git_ignores(checkout, globs, read):
    (checkout / "memlayout.toml").write_text(f"files = {json.dumps(globs)}")
    assert read_by("--project", cwd=checkout) == read


@pytest.mark.parametrize(
    ("paths", "read"),
    [
        (".", KEPT),
        ("src", ["src/keep.gen.mlir", "src/tracked.gen.mlir"]),
        ("new/", ["new/deep/b.mlir"]),
        (". src/e.gen.mlir", [*KEPT, "src/e.gen.mlir"]),
        ("build", ["build/d.mlir", "build/deep/c.gen.mlir"]),
        ("build/deep", ["build/deep/c.gen.mlir"]),
    ],
)
def test_a_walk_leaves_out_what_git_ignores_unless_it_is_named(checkout, paths, read):
    assert read_by(*paths.split(), cwd=checkout) == sorted(read)


def test_a_checkout_may_ignore_all_but_some_files(checkout):
    (checkout / ".gitignore").write_text("*\n!a.mlir\n")
    assert read_by(".", cwd=checkout) == ["a.mlir", "src/tracked.gen.mlir"]


def test_a_walk_is_the_same_inside_a_git_hook(checkout):
    variables = {"GIT_DIR": str(checkout / ".git"), "GIT_INDEX_FILE": ".git/index"}
    assert read_by("src", cwd=checkout, env=os.environ | variables) == KEPT[2:4]


def test_without_git_a_walk_reads_everything(checkout):
    assert read_by(".", cwd=checkout, env=os.environ | {"PATH": str(checkout)}) == sorted(KEPT + IGNORED)


@pytest.mark.parametrize("tool", ["git apply", "patch -p1 --batch", "patch -p0 --batch"])
@pytest.mark.parametrize("path", ["deep", "./deep/b.mlir", "../new/deep/b.mlir", "{}/new/deep", "link.mlir"])
def test_a_diff_applies_in_the_folder_where_it_was_made(checkout, path, tool):
    (checkout / "new/link.mlir").symlink_to("deep/b.mlir")
    diff = command("rewrite", "--diff", path.format(checkout), cwd=checkout / "new").stdout
    subprocess.run(tool.split(), input=diff.encode(), cwd=checkout / "new", check=True)
    assert (checkout / "new/deep/b.mlir").read_text() == memlayout.normalize(BLOCKED).text


@pytest.mark.parametrize(
    ("folder", "path", "name"),
    [
        (".", "vendor", "vendor/c.gen.mlir"),
        ("src", "../vendor", "vendor/c.gen.mlir"),
        ("vendor", ".", "c.gen.mlir"),
        ("vendor", "../a.mlir", "a.mlir"),
        ("..", "{}/a.mlir", "a.mlir"),
    ],
)
def test_files_are_named_from_the_checkout_that_the_command_runs_in(checkout, folder, path, name):
    for kind, said in ("github", f"file={name},"), ("sarif", f'"uri": "{name}"'):
        assert (
            said in command("analyze", path.format(checkout), "--format", kind, cwd=checkout / folder).stdout
        )


def workflow():
    return re.search(r"(?s)```yaml\n(on:.*?)```", fixtures.read(fixtures.ROOT / "docs/ci.md"))[1]


def test_the_commands_of_the_github_workflow_run(checkout):
    command("analyze", ".", "--format", "json", "-o", "memlayout-baseline.json", cwd=checkout)
    lines = re.findall(r"run: memlayout (.*)", workflow())
    assert [command(*line.split(), cwd=checkout).returncode for line in lines] == [0, 0]
    [run] = json.loads((checkout / re.search(r"sarif_file: (.*)", workflow())[1]).read_text())["runs"]
    places = [one["locations"][0]["physicalLocation"] for one in run["results"]]
    assert {place["artifactLocation"]["uri"] for place in places} == set(KEPT)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on the PATH")
def test_the_github_workflow_is_valid():
    done = subprocess.run(["actionlint", "-"], input=workflow(), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
