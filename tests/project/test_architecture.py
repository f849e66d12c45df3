"""Imports run one way, and each heavy library is known to few modules."""

import ast
import itertools
import re
import subprocess
import sys
from importlib.util import resolve_name

import fixtures
import networkx
import pytest

from memlayout import traits

PACKAGE = fixtures.ROOT / "memlayout"
LAYERS = [
    *[
        "version",
        "errors",
        "limits",
        "walk",
        "questions",
        "traits",
        "collector",
        "results",
        "codes",
        "config",
        "inputs",
        "goals",
        "layout",
        "syntax",
        "facts",
        "solver",
    ],
    *[
        "program",
        "groups",
        "callgraph",
        "editing",
        "roles",
        "dialects",
        "analysis",
        "rewrite",
        "transforms",
        "targets",
    ],
    *["explain", "pipeline", "api", "report", "frontend", "cli", "__init__", "__main__"],
]
STRING_TESTS = ("swith", "partition", "split", "match", "search")
LEVEL = {name: level for level, name in enumerate(LAYERS)}
KNOWN_TO = {
    "gc": {"collector.py"},
    "islpy": {"layout/exact.py"},
    "lark": {"syntax/grammar.py"},
    "networkx": {"callgraph.py", "report/graph.py"},
    "numpy": {"syntax/reordering.py"},
    "rich": {"report/canvas.py", "frontend/workers.py"},
    "pygls": {"frontend/lsp/server.py", "frontend/lsp/strictness.py", "frontend/lsp/text.py"},
}


def imports():
    for path in PACKAGE.rglob("*.py"):
        relative = path.relative_to(PACKAGE)
        package = ".".join(["memlayout", *relative.parts[:-1]])
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((relative, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((relative, f"{module}.{alias.name}") for alias in node.names)


def test_imports_run_one_way():
    inner = [(path, name.split(".")[1]) for path, name in imports() if name.startswith("memlayout.")]
    assert [
        (path, name) for path, name in inner if LEVEL[name] > LEVEL[path.parts[0].removesuffix(".py")]
    ] == []


def test_there_is_no_import_cycle():
    """Imports inside functions and under TYPE_CHECKING count too."""

    def module(name):
        path = PACKAGE.joinpath(*name.split(".")[1:])
        found = [file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()]
        return found[0].relative_to(PACKAGE) if found else module(name.rpartition(".")[0])

    edges = [(path, module(name)) for path, name in imports() if name.startswith("memlayout.")]
    assert len(edges) > 500
    assert list(itertools.islice(networkx.simple_cycles(networkx.DiGraph(edges)), 1)) == []


@pytest.mark.parametrize("library", KNOWN_TO)
def test_library_is_known_to_few_modules(library):
    assert {path.as_posix() for path, name in imports() if name.split(".")[0] == library} == KNOWN_TO[library]


@pytest.mark.parametrize(
    ("arguments", "loaded"),
    [
        (["--help"], set()),
        (["--version"], set()),
        (["rewrite", "examples/matmul.mlir"], {"lark"}),
    ],
)
def test_libraries_load_only_when_needed(arguments, loaded):
    words = [sys.executable, "-X", "importtime", "-m", "memlayout", *arguments]
    done = subprocess.run(words, capture_output=True, text=True, cwd=fixtures.ROOT, check=True)
    assert {line.split("|")[-1].strip() for line in done.stderr.splitlines()} & (
        KNOWN_TO.keys() - {"gc"}
    ) == loaded


def name_tests(tree):
    """Where code compares an op's name, looks into it, or compares anything with the name of an op."""

    def is_name(node):
        if isinstance(node, ast.Subscript):
            return False
        return bool(
            re.search(
                r"\b(?:op|user|parent|owner|target|previous|last)\.name$|\bplace\.op$", ast.unparse(node)
            )
        )

    def is_an_op(node):
        words = (one.value for one in ast.walk(node) if isinstance(one, ast.Constant))
        return any(
            isinstance(word, str) and traits.OF_LLVM in traits.of(word) and word != "^" for word in words
        )

    for node in ast.walk(tree):
        if isinstance(node, ast.Compare):
            sides = [node.left, *node.comparators]
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "").endswith(STRING_TESTS):
            sides = [node.func.value, *node.args]
        else:
            continue
        if any(is_name(side) or is_an_op(side) for side in sides):
            yield node.lineno


def test_only_the_dialects_and_the_trait_table_test_an_ops_name():
    sample = (
        'op.name == "scf.for"\nname in ("memref.dim",)\nuse.op.name.endswith("call")\nform.name == "flat"'
    )
    assert sorted(name_tests(ast.parse(sample))) == [1, 2, 3]
    paths = [path for path in PACKAGE.rglob("*.py") if "dialects" not in path.parts and path.stem != "traits"]
    found = [(path.name, line) for path in paths for line in name_tests(ast.parse(path.read_text("utf-8")))]
    assert found == []
