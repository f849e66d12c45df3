"""A team switches on `--check` for code that has findings already, and reads the results on GitHub."""

import itertools
import json
import re
import shlex
import sys
from pathlib import Path

import fixtures
import jsonschema
import llvm_tools
import pytest
from fixtures import command

import memlayout
from memlayout import cli, limits
from memlayout.syntax.positions import Lines

TYPE = "memref<4xf32, strided<[2]>>"
BLOCKED = fixtures.read(fixtures.ROOT / "examples/blocked.mlir")


def scan(op="acme.scan", value="%m"):
    return f'  "{op}"({value}) : ({TYPE}) -> ()\n'


def function(name, body, value="%m"):
    return f"func.func @{name}({value}: {TYPE}) {{\n{body}  return\n}}\n"


def check(*flags, **options):
    done = command("analyze", "--check", "--format", "concise", *flags, **options)
    return done.returncode, re.findall(r"(?m)^(.*?:\d+):\d+: warning.*\[(ML\d+)\]$", done.stdout)


def test_only_a_new_finding_fails_after_lines_move(tmp_path):
    (tmp_path / "a.mlir").write_text(
        function("f", scan() + "\n\n" + scan()) + function("g", scan("acme.sort"))
    )
    (tmp_path / "b.mlir").write_text(BLOCKED)
    assert check(".", cwd=tmp_path)[0] == 1
    command("analyze", ".", "--format", "json", "-o", "known.json", cwd=tmp_path)
    adopted = ".", "--baseline", "known.json"
    assert check(*adopted, cwd=tmp_path) == (0, [])

    renamed = function("g", "\n" + scan("acme.sort", "%arg0"), "%arg0")
    (tmp_path / "a.mlir").write_text("// moved\n" + renamed + function("f", scan() + "\n\n" + scan()))
    (tmp_path / "b.mlir").write_text("\n\n" + BLOCKED)
    assert check(*adopted, cwd=tmp_path) == (0, [])

    (tmp_path / "a.mlir").write_text("// moved\n" + renamed + function("f", scan() * 2 + "\n" + scan()))
    assert check(*adopted, cwd=tmp_path) == (1, [("a.mlir:9", "ML101")])
    (tmp_path / "below").mkdir()
    assert check("..", "--baseline", "../known.json", cwd=tmp_path / "below") == (
        1,
        [("../a.mlir:9", "ML101")],
    )


def test_a_fixed_finding_excuses_no_other(tmp_path):
    known = tmp_path / "known.json"
    command("analyze", "--format", "json", "-o", known, stdin=function("f", scan()))
    for text in function("f", scan("acme.sort")), function("g", scan()):
        assert check("--baseline", known, stdin=text) == (1, [("<stdin>:2", "ML101")])


def test_a_baseline_tells_modules_apart_and_survives_new_aliases(tmp_path):
    def modules(first, second):
        return f"module @a {{\n{function('f', first)}}}\nmodule @b {{\n{function('f', second)}}}\n"

    known, view = tmp_path / "known.json", "!old = memref<4xi8, strided<[?]>>\nfunc.func private @g(!old)\n"
    command("analyze", "--format", "json", "-o", known, stdin=view + modules(scan(), ""))
    assert check("--baseline", known, stdin=view.replace("old", "new") + modules(scan(), "")) == (0, [])
    assert check("--baseline", known, stdin=view + modules("", scan())) == (1, [("<stdin>:10", "ML101")])


VIEW = "%v = memref.subview %m[1] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: 1>>\n"
RECEIVE = f'%v = "npu.receive"() : () -> {TYPE}\n'
RING = "%v = memref.alloc() : memref<4xf32, affine_map<(i) -> (i - 1)>>\n"


def plain_function(body):
    return f"func.func @f(%m: memref<8xf32>) {{\n{body}  return\n}}\n"


@pytest.mark.parametrize(
    ("old", "new"), list(itertools.permutations([VIEW, RECEIVE, RECEIVE.replace("receive", "make"), RING], 2))
)
def test_a_finding_excuses_none_about_another_op_in_its_place(tmp_path, old, new):
    command("analyze", "--format", "json", "-o", known := tmp_path / "known.json", stdin=plain_function(old))
    status, [(place, _)] = check("--baseline", known, stdin=plain_function(new))
    assert (status, place) == (1, "<stdin>:2")


@pytest.mark.parametrize(
    ("body", "message", "status"),
    [
        (RECEIVE, "npu.receive cannot be rewritten here: it is in scf.for", 0),
        (RECEIVE, "the result %old of npu.receive, a memref<4xf32, #a.b>, stays", 0),
        (RECEIVE, "npu.receive_all makes %v", 1),
        (RECEIVE, "%v has run-time strides", 1),
        (RING, "memref.alloc makes a buffer with no identity form", 0),
        (RING, "the map of memref<4xf32, affine_map<(i) -> (i - 1)>> can be negative", 0),
        (RING, "the map of memref<9xi8, affine_map<(i) -> (i - 2)>> can be negative", 1),
    ],
)
def test_a_finding_that_another_release_worded_otherwise_is_known(tmp_path, body, message, status):
    report = json.loads(command("analyze", "--format", "json", stdin=plain_function(body)).stdout)
    [diagnostic] = report["files"][0]["diagnostics"]
    diagnostic["code"], diagnostic["sites"][0]["message"] = "ML111", message
    (known := tmp_path / "known.json").write_text(json.dumps(report))
    assert check("--baseline", known, stdin="\n" + plain_function(body))[0] == status


def test_a_report_of_the_first_release_is_a_baseline():
    assert check("examples/blocked.mlir", "--baseline", "tests/golden/written-by-cc82e8d.json") == (0, [])


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (None, "cannot read"),
        ("{\n,", "known.json:2:1: error"),
        ("[]", "not a report"),
        ('{"version": 2}', "version 2"),
    ],
)
def test_a_bad_baseline_is_named(tmp_path, content, said):
    if content:
        (tmp_path / "known.json").write_text(content)
    done = command("analyze", "--baseline", "known.json", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "") and said in done.stderr


@pytest.mark.parametrize("kind", cli.FORMATS)
def test_ignoring_a_root_silences_all_that_it_holds(kind):
    done = command("analyze", "--check", "--ignore", "ml101", "--format", kind, stdin=BLOCKED)
    assert done.returncode == 0 and "ML101" not in done.stdout


def test_ignoring_is_counted_and_changes_no_rewrite(tmp_path):
    (tmp_path / "memlayout.toml").write_text('ignore = ["ML101"]')
    report = command("analyze", stdin=BLOCKED, cwd=tmp_path).stdout
    assert "1 finding is ignored" in report and "@model" not in report
    assert command("rewrite", stdin=BLOCKED, cwd=tmp_path).stdout == memlayout.normalize(BLOCKED).text
    assert memlayout.analyze(BLOCKED, memlayout.Config(ignore=["ML101"])).layouts_stay


def test_a_comment_in_one_file_silences_what_it_holds_in_another(tmp_path):
    call = f"  call @kernel(%m) : ({TYPE}) -> ()\n"
    (tmp_path / "main.mlir").write_text(f"func.func private @kernel({TYPE})\n" + function("main", call))
    (tmp_path / "lib.mlir").write_text(function("kernel", "  // memlayout: ignore[ML101]\n" + scan()))
    assert check(".", cwd=tmp_path) == (0, [])
    assert "ML101" not in command("analyze", ".", "--format", "json", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("body", "left"),
    [
        (scan()[:-1] + " // memlayout: ignore[ML101]\n" + scan(), [3]),
        ("// memlayout: ignore[ML102, ml101] for now\n// why\n" + scan() + scan(), [5]),
        ("// memlayout: ignore[ML102]\n" + scan(), [3]),
        ("// memlayout: ignore[ML101]\n\n" + scan(), [4]),
        (scan().replace(" :", ' {s = "// memlayout: ignore[ML101]"} :'), [2]),
        ("// memlayout: ignore[ML101]\r\n" + scan().replace(" :", "\r\n :"), []),
    ],
)
def test_a_comment_is_about_its_own_line_or_the_op_below(body, left):
    diagnostics = memlayout.analyze(function("f", body)).diagnostics
    assert [site.range.start.line for found in diagnostics for site in found.sites] == left


def test_a_line_is_searched_for_comments_once_however_many_ops_it_has(monkeypatch):
    searched, line = [], Lines.line
    monkeypatch.setattr(Lines, "line", lambda self, number: searched.append(number) or line(self, number))
    text = function("f", "// memlayout: ignore[ML101]\n" + scan().rstrip() * 50)
    assert memlayout.analyze(text).diagnostics == ()
    assert searched.count(3) == 1


@pytest.mark.parametrize("code", ["ML999", "ML001", "101"])
def test_a_code_that_cannot_be_ignored_is_refused(code):
    done = command("analyze", "--ignore", code)
    assert done.returncode == 2 and code in done.stderr


def test_rewrite_check_writes_nothing(tmp_path):
    (path := tmp_path / "a.mlir").write_text(BLOCKED)
    done = command("rewrite", "--check", path)
    assert (done.returncode, done.stdout, path.read_text()) == (1, "", BLOCKED)
    command("rewrite", "--in-place", path)
    assert command("rewrite", "--check", path).returncode == 0


def test_names_cannot_start_a_workflow_command(tmp_path):
    (tmp_path / "a,b:%0A\n.mlir").write_text(function("f", scan("x.y::error::%0A")))
    [line] = command("analyze", ".", "--format", "github", cwd=tmp_path).stdout.splitlines()
    properties, message = line.removeprefix("::warning ").split("::", 1)
    assert properties.startswith("file=a%2Cb%3A%250A%0A.mlir,line=2,endLine=2,col=3,")
    assert message.startswith("x.y::error::%250A uses %25m")


def sarif(*arguments, **options):
    return json.loads(command("analyze", "--format", "sarif", *arguments, **options).stdout)


def test_sarif_meets_the_schema(tmp_path):
    if not (schema := Path(sys.prefix, "share/sarif-schema.json")).exists():
        llvm_tools.missing(f"the SARIF schema is not in {schema}; .ci/run shows how to get it")
    (tmp_path / "bad.mlir").write_text("}")
    for paths in ["examples", "tests/rewrites", tmp_path], [tmp_path]:
        report = sarif(*paths)
        jsonschema.validate(report, json.loads(schema.read_bytes()))
        assert report["runs"][0]["results"][-1]["ruleId"] == "ML001"


def test_sarif_survives_moved_lines_and_another_folder(tmp_path):
    (tmp_path / ".git").mkdir()
    (folder := tmp_path / "kernels").mkdir()
    (folder / "a.mlir").write_text(BLOCKED + function("f", scan() * 2))
    before = sarif("kernels", cwd=tmp_path)["runs"][0]["results"]
    (folder / "a.mlir").write_text("\n\n" + BLOCKED + "\n" + function("f", scan() * 2))
    after = sarif("a.mlir", cwd=folder)["runs"][0]["results"]
    prints = [[one["partialFingerprints"]["memlayoutFinding/v1"] for one in run] for run in (before, after)]
    assert prints[0] == prints[1] and len(set(prints[0])) == 3
    assert after[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "kernels/a.mlir"
    links = re.findall(r"\[(@.*?)\]\((\d+)\)", after[0]["message"]["text"])
    assert links == [(one["message"]["text"], str(one["id"])) for one in after[0]["relatedLocations"]] != []


def test_sarif_says_when_it_is_cut(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(limits, "SARIF_RESULTS", 2)
    (tmp_path / "a.mlir").write_text("func.func private @declared(memref<4xi8, strided<[2]>>)\n")
    (tmp_path / "b.mlir").write_text(function("f", scan() * 2))
    assert cli.main(["analyze", str(tmp_path), "--format", "sarif"]) == 0
    out, said = capfd.readouterr()
    [run] = json.loads(out)["runs"]
    assert [result["level"] for result in run["results"]] == ["warning"] * 2
    assert "cut to 2 of 3" in said
    assert "cut to 2 of 3" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


@pytest.mark.parametrize(
    ("args", "status"), [("", 1), ("--selective", 1), ("old --selective", 1), ("--selective new", 0)]
)
def test_each_pre_commit_hook_reads_the_paths_in_its_args_or_else_all(tmp_path, args, status):
    hooks = fixtures.read(fixtures.ROOT / ".pre-commit-hooks.yaml")
    for name, text in ("old", BLOCKED), ("new", "module {}"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.mlir").write_text(text)
    lines = [f"{entry} {args}" for entry in re.findall(r"entry: memlayout (.*)", hooks)]
    assert [command(*shlex.split(line), cwd=tmp_path).returncode for line in lines] == [status] * 2
