"""Each file states its right answer in its comments, and LLVM's tools judge. See docs/development.md."""

import re

import fixtures
import llvm_tools
import pytest
from fixtures import header

import memlayout
from memlayout.syntax.lexical import without_comments

FILES = [path for path in fixtures.ALL if header(fixtures.read(path), "UNREGISTERED") is None]
RUNNABLE = [path for path in FILES if header(fixtures.read(path), "RESULT")]
VIEW_OP = r"memref\.(subview|reinterpret_cast|transpose|expand_shape|collapse_shape)\b"


def printed(source, text):
    if header(source, "SYNTAX"):
        text = re.sub(r"(?m)^func (@.*[^{])$", r"func private \1", text)
        for dialect, names in {
            "func": "func",
            "memref": "alloc|dealloc",
            "arith": "mulf",
            "cf": "cond_br",
        }.items():
            text = re.sub(rf"(?m)(^\s*|= )({names})(?=[ (])", rf"\1{dialect}.\2", text)
    return llvm_tools.opt(text)


@pytest.mark.parametrize("path", FILES, ids=fixtures.name)
def test_output_verifies_and_is_as_stated(path):
    source = fixtures.read(path)
    rewrite = memlayout.normalize(source, fixtures.config_of(source))
    after = printed(source, rewrite.text)
    left = "all" if rewrite.text == source else "some" if llvm_tools.count_layouts(after) else "none"
    assert header(source, "LAYOUTS-LEFT") in (None, left)
    if fixtures.config_of(source).normalize:
        assert rewrite.analysis.layouts_stay == bool(llvm_tools.count_layouts(after))
    if "// CHECK" in source:
        llvm_tools.filecheck(path, after)
    if header(source, "SAME-AS-PEER") is not None:
        assert after == llvm_tools.opt(printed(source, source), "--normalize-memrefs")
    if header(source, "NO-VIEWS") is not None:
        assert not re.search(VIEW_OP, after)
    if passes := fixtures.passes(path, "NEXT"):
        lowered = llvm_tools.opt(after, *passes)
        if wanted := header(source, "NEXT-HAS"):
            assert re.search(wanted, lowered)
        if unwanted := header(source, "NEXT-NOT"):
            assert not re.search(unwanted, lowered)


@pytest.mark.parametrize(
    "path", [p for p in RUNNABLE if header(fixtures.read(p), "LAYOUTS-LEFT") != "all"], ids=fixtures.name
)
def test_rewritten_program_computes_the_same(path):
    source = fixtures.read(path)
    rewrite = memlayout.normalize(source, fixtures.config_of(source))
    run = llvm_tools.LOWERINGS[header(source, "LOWERING")]
    result = run(rewrite.text)
    assert result == int(header(source, "RESULT"))
    if passes := fixtures.passes(path, "THEN"):
        assert run(llvm_tools.opt(rewrite.text, *passes)) == result
    # Erasing a layout keeps the meaning unless elements alias, or an op names addresses or tuples.
    aliases = any(diagnostic.code == "ML302" for diagnostic in rewrite.analysis.diagnostics)
    names_addresses = re.search("subview|reinterpret_cast|memref.transpose|tuple<", without_comments(source))
    if not (aliases or names_addresses) and header(source, "NO-TWIN") is None:
        assert result == llvm_tools.run(llvm_tools.erase_layouts(llvm_tools.opt(source)))


@pytest.mark.parametrize(
    "path",
    [p for p in FILES if fixtures.llvm_reads(text := fixtures.read(p)) and header(text, "BY-NAME") is None],
    ids=fixtures.name,
)
def test_generic_form_is_rewritten_alike(path):
    source = fixtures.read(path)
    config = fixtures.config_of(source)
    output = memlayout.normalize(
        llvm_tools.opt(source, "--mlir-print-op-generic", "--mlir-print-debuginfo"), config
    ).text
    custom = set(re.findall(r"(?m)^\s*(?:%\S+ = )?([a-z]+\.\w+)", output))
    assert custom <= {"affine.for"}  # whose generic form differs between LLVM 17 and 18
    ours, theirs = llvm_tools.opt(output), memlayout.normalize(source, config).text
    if ours != llvm_tools.opt(theirs):
        # The two forms order a subscript's operands differently, which canonicalization evens out.
        evening = "--canonicalize", "--cse"
        assert llvm_tools.opt(output, *evening) == llvm_tools.opt(theirs, *evening)


@pytest.mark.parametrize(
    "path", [p for p in FILES if fixtures.llvm_reads(fixtures.read(p))], ids=fixtures.name
)
def test_new_ops_carry_a_location_of_the_source(path):
    """mlir-opt gives an op without a location its place in the text that it reads, which is `<stdin>`."""
    source = fixtures.read(path)
    form = [] if llvm_tools.takes(llvm_tools.opt(source)) else ["--mlir-print-op-generic"]
    located = llvm_tools.opt(source, "--mlir-print-debuginfo", *form).replace('"<stdin>"', '"model.py"')
    output = memlayout.normalize(located, fixtures.config_of(source)).text
    reprinted = llvm_tools.opt(output, "--mlir-print-debuginfo")
    assert re.findall(r'(?m)^.*loc\("<stdin>":\d+:\d+\)$', reprinted) == []
