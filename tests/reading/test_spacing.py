"""Spaces, line breaks and comments between the tokens of valid text never change the rewritten program."""

import os
import random

import fixtures
import llvm_tools
import pytest
from respacing import GAPS, respaced, tokens

import memlayout


def variants(path):
    choose = random.Random(fixtures.name(path) + os.environ.get("MEMLAYOUT_SEED", ""))
    return [respaced(fixtures.read(path), style, choose) for style in GAPS]


def outcome(text, config):
    rewrite = memlayout.normalize(text, config)
    analysis = rewrite.analysis
    statuses = [(function.name, function.status) for function in analysis.functions]
    return " ".join(tokens(rewrite.text)), statuses, {found.code for found in analysis.diagnostics}


@pytest.mark.parametrize("path", fixtures.ALL, ids=fixtures.name)
def test_respaced_text_gets_the_same_tokens_and_verdicts(path):
    source = fixtures.read(path)
    config = fixtures.config_of(source)
    expected = outcome(source, config)
    for text in variants(path):
        assert outcome(text, config) == expected, text


@pytest.mark.parametrize(
    "path", [path for path in fixtures.ALL if fixtures.llvm_reads(fixtures.read(path))], ids=fixtures.name
)
def test_mlir_reads_the_same_rewritten_program(path):
    source = fixtures.read(path)
    config = fixtures.config_of(source)
    outputs = [memlayout.normalize(text, config).text for text in (source, *variants(path))]
    if "{-#" in source:  # each text has its own resources, whose spacing the printer does not even out
        printed = [" ".join(tokens(llvm_tools.opt(output))) for output in outputs]
    else:
        printed = llvm_tools.opt("\n// -----\n".join(outputs), "--split-input-file").split("// -----")
    assert [module.strip() for module in printed] == [printed[0].strip()] * len(outputs)
