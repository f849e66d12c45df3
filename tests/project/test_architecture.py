"""Imports run one way, and each heavy library is known to few modules."""

import ast
import itertools
import subprocess
import sys
from importlib.util import resolve_name

import fixtures
import networkx
import pytest

PACKAGE = fixtures.ROOT / "memlayout"
LAYERS = [
    *[
        "version",
        "errors",
        "limits",
        "collector",
        "results",
        "codes",
        "config",
        "layout",
        "syntax",
        "facts",
        "solver",
    ],
    *["program", "groups", "callgraph", "editing", "roles", "dialects", "analysis", "rewrite", "transforms"],
    *["explain", "pipeline", "api", "report", "frontend", "cli", "__init__", "__main__"],
]
LEVEL = {name: level for level, name in enumerate(LAYERS)}
KNOWN_TO = {
    "gc": {"collector.py"},
    "islpy": {"layout/exact.py"},
    "lark": {"syntax/grammar.py"},
    "networkx": {"callgraph.py", "report/graph.py"},
    "rich": {"report/canvas.py", "frontend/workers.py"},
    "pygls": {"frontend/lsp/server.py", "frontend/lsp/text.py"},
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
