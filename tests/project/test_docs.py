"""The console, Python, TOML and diagnostic examples in the docs run, and their tables are complete."""

import dataclasses
import doctest
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib

import fixtures
import llvm_tools
import pytest

import memlayout
from memlayout import cli, limits
from memlayout.codes import catalogue
from memlayout.dialects import described_ops, shipped_traits

DOCS = fixtures.ROOT / "docs"
PAGES = [fixtures.ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def blocks(language):
    pattern = rf"(?ms)^```{language}\n(.*?)^```"
    return [
        pytest.param(page, block, id=page.name)
        for page in PAGES
        for block in re.findall(pattern, fixtures.read(page))
    ]


def quoted(page):
    return set(re.findall(r"`([^`\n]+)`", fixtures.read(DOCS / page)))


@pytest.mark.parametrize(("page", "block"), blocks("console"))
def test_console_example(page, block, tmp_path):
    shutil.copytree(fixtures.ROOT / "examples", tmp_path / "examples")
    line, expected = block.split("\n", 1)
    done = fixtures.command(*shlex.split(line.removeprefix("$ memlayout ")), cwd=tmp_path)
    assert re.fullmatch("(?s:.*)".join(map(re.escape, expected.split("...\n"))), done.stdout + done.stderr)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```pycon" in fixtures.read(page)], ids=lambda page: page.name
)
def test_python_examples(page, monkeypatch):
    monkeypatch.chdir(fixtures.ROOT)
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert (failed, attempted > 0) == (0, True)


def test_the_network_reaches_c_and_bare_pointers(tmp_path):
    llvm_tools.require()
    if not shutil.which("gcc"):
        llvm_tools.missing("gcc is not installed")
    shutil.copytree(fixtures.ROOT / "examples", tmp_path / "examples")
    steps = re.findall(r"(?ms)^```sh\n(.*?)^```", fixtures.read(DOCS / "targets.md"))
    script = f"""memlayout() {{ {shlex.quote(sys.executable)} -m memlayout "$@"; }}
        {"".join(steps)}
        objcopy --redefine-sym main=checksum mlp.o
        echo 'int checksum(void); int main() {{ printf("%d ", checksum()); }}' >run.c
        gcc -include stdio.h run.c mlp.o -o run && ./run
        mlir-runner --entry-point-result=i32 mlp.llvm.mlir"""
    environment = os.environ | {"PATH": f"{llvm_tools.HOME / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    command = ["bash", "-eo", "pipefail", "-c", script]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    expected = str(llvm_tools.run(fixtures.read(tmp_path / "examples/mlp.mlir")))
    assert done.stdout.split() == [expected, expected], done.stderr


def test_decomposed_examples_verify():
    outputs = re.findall(r"(?ms)^func\.func .*?^}$", fixtures.read(DOCS / "transforms.md"))
    assert len([llvm_tools.opt(output) for output in outputs if "acme." not in output]) == 3


@pytest.mark.parametrize(("page", "block"), blocks("toml"))
def test_toml_example(page, block, tmp_path):
    if page.name == "editors.md":
        assert (
            cli.build_parser()
            .parse_args(tomllib.loads(block)["language-server"]["memlayout"]["args"])
            .command
            == "lsp"
        )
    else:
        (tmp_path / "memlayout.toml").write_text(block)
        assert memlayout.Config.nearest(tmp_path) != memlayout.Config()


@pytest.mark.parametrize("code", catalogue())
def test_example_of_a_code_gives_that_code(code):
    entry = catalogue()[code]
    if code in ("ML001", "ML521", "ML522"):  # these stop the run
        with pytest.raises(memlayout.InputError, match=None if code == "ML001" else code):
            memlayout.analyze(entry.example)
        return
    files = fixtures.files_of(entry.example)
    name = next(iter(files))
    config = fixtures.config_from(entry.flags)
    rewrite = (
        memlayout.normalize_files(files, config)[name]
        if len(files) > 1
        else memlayout.normalize(files[name], config)
    )
    [diagnostic] = [found for found in rewrite.analysis.diagnostics if found.code == code]
    assert bool(rewrite.analysis.layouts_stay or rewrite.analysis.obstacles) == (
        diagnostic.severity == "warning"
    )
    if diagnostic.severity == "warning" and diagnostic.fix:
        fixed = memlayout.normalize_files(files, fixed_by(entry.flags, diagnostic.fix[-1]))
        assert not fixed[name].analysis.layouts_stay
    if code != "ML113":  # its op has a syntax of its own
        llvm_tools.opt(files[name])
        llvm_tools.opt(rewrite.text)


def fixed_by(flags, toml):
    changes = {key.replace("-", "_"): value for key, value in tomllib.loads(toml).items()}
    return dataclasses.replace(fixtures.config_from(flags), **changes)


def page_of_codes():
    lines = [
        "# Diagnostic codes",
        "",
        "`memlayout explain CODE` prints these entries. ML1xx and ML2xx are warnings: a layout stays.",
        "ML3xx and ML4xx are notes. ML5xx are warnings about targets, flattening and requested layouts.",
        "This page is generated from `memlayout/codes.toml`.",
    ]
    for entry in catalogue().values():
        flags = [f"With `{entry.flags}`:", ""] if entry.flags else []
        lines += ["", f"## {entry.code}", "", f"**{entry.title}.** {entry.meaning}", "", *flags]
        lines += ["```mlir", entry.example.rstrip(), "```", "", *(f"- {remedy}" for remedy in entry.remedies)]
    return "\n".join(lines) + "\n"


def test_the_page_of_codes_is_current(golden):
    golden(DOCS / "codes.md", page_of_codes())


def test_every_op_and_code_is_tabled():
    page, names = fixtures.read(DOCS / "limits.md"), quoted("support.md")
    ops = {
        *described_ops(),
        *shipped_traits().normalizable_ops,
        *shipped_traits().indexed_ops,
    } - {"^"}
    assert {op for op in ops if op not in names and op.removeprefix("linalg.") not in names} == set()
    assert [code for code in catalogue() if "ML100" < code < "ML400" and code not in page] == []


def test_each_limit_is_tabled_in_its_own_row():
    """A row names its constants in a comment, in the order of its numbers."""
    tabled = {}
    for numbers, names in re.findall(
        r"(?m)^\|[^|]*\|([^|]*)\|.*<!-- (.*) -->", fixtures.read(DOCS / "limits.md")
    ):
        values = (int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*\d|\d", numbers))
        tabled |= zip(names.split(), values, strict=True)
    assert tabled == {
        name: value for name, value in vars(limits).items() if name.isupper() and name != "INDEX_MAX"
    }


def test_every_flag_name_and_key_is_documented():
    flags = set(
        re.findall(
            r"--(?!no-|help)[a-z-]+[a-z]",
            fixtures.command("rewrite", "--help").stdout + fixtures.command("analyze", "--help").stdout,
        )
    )
    usage, library = fixtures.read(DOCS / "usage.md"), fixtures.read(DOCS / "library.md")
    assert [flag for flag in flags - {"--normalize"} if flag not in usage] == []
    assert [
        field.name
        for field in dataclasses.fields(memlayout.Config)
        if field.name.replace("_", "-") not in usage
    ] == []
    assert [
        name for name in memlayout.__all__ if f"`{name}" not in library and f"## {name}" not in library
    ] == []
    keys = set()
    for name in ("blocked.json", "why.json"):
        json.loads(fixtures.read(fixtures.TESTS / "golden" / name), object_hook=keys.update)
    assert keys - quoted("reports.md") == set()


def test_links_lead_somewhere_and_ci_runs_the_readmes_command():
    for page in PAGES:
        for target, anchor in re.findall(
            r"\]\(([^)#]*)#?([^)]*)\)", re.sub(r"(?s)```.*?```", "", fixtures.read(page))
        ):
            path = page.parent / target if target else page
            assert path.exists()
            assert not anchor or f"# {anchor}\n" in re.sub(r"(?<=\w) ", "-", fixtures.read(path).lower())
    [command] = re.findall(r"(?m)^python3 .*pytest.*$", fixtures.read(PAGES[0]))
    assert command in fixtures.read(fixtures.ROOT / ".ci/run")
