"""Golden reports, and users' names staying text in each of them."""

import json
import re
from html.parser import HTMLParser

import fixtures
import pytest
from fixtures import command
from rich.cells import cell_len

import memlayout

GOLDEN = fixtures.TESTS / "golden"
TILED = "memref<6x10xf32, affine_map<(i, j) -> (i floordiv 4, j floordiv 4, i mod 4, j mod 4)>>"
REPORTS = {
    **{
        f"blocked.{kind}": ["analyze", "examples/blocked.mlir", "--format", kind]
        for kind in ("text", "concise", "json", "sarif", "dot", "html")
    },
    "matmul.text": ["analyze", "examples/matmul.mlir"],
    "notes.text": ["analyze", "tests/rewrites/pass-sizes.mlir", "--pass-sizes"],
    "why-blocked.text": ["analyze", "examples/blocked.mlir", "--why", "model"],
    "why-normalizable.text": ["analyze", "examples/blocked.mlir", "--why", "@corner"],
    "why.json": ["analyze", "examples/blocked.mlir", "--why", "corner", "--format", "json"],
    "show-tiled.text": ["show", TILED],
    "show-large.text": ["show", "memref<3x1000x1000xi8, strided<[1048576, 1024, 1]>>"],
    "show-ring.text": ["show", "memref<?xi8, affine_map<(i) -> (i mod 4)>>"],
    "show-negative.text": ["show", "memref<4xi8, affine_map<(i) -> (i - 1)>>"],
    "explain.text": ["explain", "ml101"],
}


@pytest.mark.parametrize("name", REPORTS)
def test_golden(name, golden):
    report = command(*REPORTS[name]).stdout
    if name.endswith(".html"):
        report = re.sub(r"(?s)<style>.*</style>", "<style></style>", report)
    golden(GOLDEN / name, report.replace(f'"{memlayout.__version__}"', '"VERSION"'))
    if name.endswith(".text"):
        assert max(map(len, report.splitlines())) <= 80


NAME = '[bold]<script>x</script>\\"&amp;\\\\n\\1B[31m'  # in MLIR's escapes
SHOWN = '[bold]<script>x</script>"&amp;\\n\\x1b[31m'
HOSTILE = f"""!t = memref<4xf32, strided<[2]>>
func.func @"{NAME}"(%m: !t) {{
  "evil.<img/src=x>{{0}}"(%m) {{note = "</pre>[/red]\x1b[2J"}} : (!t) -> ()
  return
}}
"""


@pytest.mark.parametrize("flags", [[], ["--format", "concise"], ["--why", SHOWN.replace("\\x1b", "\x1b")]])
def test_names_stay_text_in_a_terminal(flags):
    report = command("analyze", *flags, stdin=HOSTILE).stdout
    assert "\x1b" not in report
    assert "evil.<img/src=x>{0}" in report
    assert SHOWN in report or "concise" in flags


def test_names_stay_text_in_html_and_it_loads_nothing():
    tags, texts = [], []

    class Page(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.extend([tag, *dict(attributes)])

        def handle_data(self, data):
            texts.append(data)

    report = command("analyze", "--format", "html", stdin=HOSTILE).stdout
    Page().feed(report)
    assert not {"script", "img", "link", "src", "href"} & set(tags)
    assert f"@{SHOWN}" in texts
    assert "url(" not in report


def test_names_stay_text_in_dot():
    report = command("analyze", "--format", "dot", stdin=HOSTILE).stdout
    [label] = re.findall(r'f0_0 \[label="((?:[^"\\]|\\.)*)", fillcolor', report)
    assert (
        re.sub(r"\\(.)", r"\1", label.removesuffix("\\nblocked ML101")).replace("&amp;", "&") == f"@{SHOWN}"
    )


def test_sarif_reports_bad_files_and_encodes_paths(tmp_path):
    (tmp_path / "a b#.mlir").write_text(HOSTILE)
    (tmp_path / "bad.mlir").write_text("}")
    [run] = json.loads(command("analyze", ".", "--format", "sarif", cwd=tmp_path).stdout)["runs"]
    places = [
        (r["ruleId"], r["locations"][0]["physicalLocation"]["artifactLocation"]["uri"])
        for r in run["results"]
    ]
    assert places == [("ML101", "a%20b%23.mlir"), ("ML001", "bad.mlir")]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["ML001", "ML101"]
    assert "{{0}}" in run["results"][0]["message"]["text"]


def test_a_long_chain_stays_short_on_the_page():
    type_ = "memref<4xf32, strided<[2]>>"
    ops = [f'"acme.scan"(%m) : ({type_}) -> ()', *(f"call @f{n}(%m) : ({type_}) -> ()" for n in range(299))]
    text = "".join(f"func.func @f{n}(%m: {type_}) {{\n  {op}\n  return\n}}\n" for n, op in enumerate(ops))
    report = command("analyze", stdin=text).stdout
    assert len(report.splitlines()) < 30 and "holds 300 functions" in report
    assert "⋮ 293 more calls" in command("analyze", "--why", "f299", stdin=text).stdout
    assert command("analyze", "--format", "html", stdin=text).stdout.count("<rect") == 5


def test_long_types_and_wide_characters_fit_80_columns():
    map_ = "affine_map<(n, c, h, w) -> (n, c floordiv 64, h, w floordiv 32, w mod 32, c mod 64)>"
    type_ = f"memref<1x128x56x56xf16, {map_}>"
    op = f'"npu.relu"(%m) {{a = "{"卷积" * 40}"}} : ({type_}) -> ()'
    text = f"func.func @f(%m: {type_}) {{\n  {op}\n  return\n}}"
    for flags in [], ["--why", "f"]:
        lines = command("analyze", *flags, stdin=text).stdout.splitlines()
        assert 70 < max(map(cell_len, lines)) <= 80


def test_why_tells_functions_of_one_name_apart():
    text = "module @a { func.func private @f() }\nmodule @b { func.func private @f() }"
    page = command("analyze", "--why", "f", stdin=text).stdout
    assert "@a::@f is plain" in page and "@b::@f is plain" in page
