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


@pytest.mark.parametrize(
    "path", [p for p in RUNNABLE if header(fixtures.read(p), "LAYOUTS-LEFT") != "all"], ids=fixtures.name
)
def test_rewritten_program_computes_the_same(path):
    source = fixtures.read(path)
    rewrite = memlayout.normalize(source, fixtures.config_of(source))
    result = llvm_tools.run(rewrite.text)
    assert result == int(header(source, "RESULT"))
    if passes := header(source, "THEN"):
        assert llvm_tools.run(llvm_tools.opt(rewrite.text, *passes.split())) == result
    # Erasing a layout keeps the meaning unless elements alias, or an op names addresses or tuples.
    aliases = any(diagnostic.code == "ML302" for diagnostic in rewrite.analysis.diagnostics)
    if not aliases and not re.search(
        "subview|reinterpret_cast|memref.transpose|tuple<", without_comments(source)
    ):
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
    # The two forms order a subscript's operands differently, which canonicalization evens out.
    assert llvm_tools.opt(output, "--canonicalize", "--cse") == llvm_tools.opt(
        memlayout.normalize(source, config).text, "--canonicalize", "--cse"
    )
