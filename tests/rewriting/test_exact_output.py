"""Exact output and exact diagnostics, and the laws that hold for every fixture. None needs LLVM."""

import re

import fixtures
import pytest

import memlayout
from memlayout.syntax.lexical import COMMENT, STRING, comments_in

TOKEN = re.compile(
    rf"{COMMENT}|@?{STRING}|\{{-#|#-\}}|->|>=|<=|==|::|[%#!^@][\w$.-]+|[\w$.?]+(?:[-+]\d+)?|\S"
)


def tokens(text):
    return [token for token in TOKEN.findall(text.lstrip("\ufeff")) if not token.startswith("//")]


def expected_diagnostics(text):
    """`// EXPECT: CODE` is about the next line that is not a comment."""
    expected, pending = [], []
    for number, line in enumerate(text.splitlines(), 1):
        if line.lstrip().startswith("//"):
            pending += re.findall(r"// EXPECT: (\w+)", line)
        else:
            expected += [(number, code) for code in pending]
            pending = []
    return sorted(expected)


@pytest.mark.parametrize("path", fixtures.REWRITES, ids=fixtures.name)
def test_exact_output_and_diagnostics(path, golden):
    source = fixtures.read(path)
    rewrite = memlayout.normalize(source, fixtures.config_of(source))
    golden(path.with_suffix(".fixed.mlir"), rewrite.text)
    found = [(site.range.start.line, d.code) for d in rewrite.analysis.diagnostics for site in d.sites]
    assert sorted(found) == expected_diagnostics(source)


@pytest.mark.parametrize("path", fixtures.ALL, ids=fixtures.name)
def test_laws(path):
    source = fixtures.read(path)
    rewrite = memlayout.normalize(source, fixtures.config_of(source))
    assert fixtures.applied(source, rewrite.edits) == rewrite.text
    assert fixtures.rewritten(rewrite.text) == rewrite.text
    assert sorted(comments_in(rewrite.text)) == sorted(comments_in(source))
    for function in rewrite.analysis.functions:
        assert bool(function.reasons) == (function.status in ("blocked", "partial"))
        assert set(rewrite.analysis.edits(function)) <= set(rewrite.edits)
    assert all(bool(buffer.codes) != buffer.normalized for buffer in rewrite.analysis.buffers)


def first_value(text):
    """A new name would change the output, since fresh names avoid those in comments too."""
    return next((token for token in tokens(text) if token.startswith("%")), "%none")


VARIANTS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "tabs": lambda text: text.replace("  ", "\t"),
    "no final newline": str.rstrip,
    "non-ASCII comments": lambda text: text.replace("\n", f' // é𝄞 "{{ {first_value(text)} : memref<\n'),
    "one line": lambda text: re.sub(rf"({STRING})|{COMMENT}|\n", lambda found: found[1] or " ", text),
    "a comment after each token": lambda text: " // %x } <\n".join(tokens(text)),
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("path", fixtures.ALL, ids=fixtures.name)
def test_spacing_does_not_matter(path, variant):
    source = fixtures.read(path)
    changed = VARIANTS[variant](source)
    output = memlayout.normalize(changed, fixtures.config_of(source)).text
    assert "".join(tokens(output)) == "".join(tokens(fixtures.rewritten(source)))
    assert output.startswith("\ufeff") == changed.startswith("\ufeff")
    if variant == "crlf":
        assert output.count("\n") == output.count("\r\n")
    if variant == "one line":
        assert "\n" not in output


@pytest.mark.parametrize(
    "text", ["", "\n", "\ufeff", "// only a comment", "module {}", "{-# dialect_resources: {} #-}"]
)
def test_empty_modules_are_untouched(text):
    assert memlayout.normalize(text).text == text
