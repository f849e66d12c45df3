"""LLVM 16 prints each case in its own spelling, and must read what memlayout makes of that."""

import os
import subprocess
from pathlib import Path

import fixtures
import llvm_tools
import pytest

import memlayout
from memlayout.program.llvm_release import LlvmRelease

OLD_OPT = Path(os.environ.get("OTHER_MLIR_OPT", "/usr/lib/llvm-16/bin/mlir-opt"))
FILES = [path for path in fixtures.CASES + fixtures.EXAMPLES if fixtures.llvm_reads(fixtures.read(path))]


def old_opt(text, *flags):
    if not OLD_OPT.exists():
        llvm_tools.missing(f"there is no {OLD_OPT}; install mlir-16-tools, or set OTHER_MLIR_OPT")
    words = [OLD_OPT, "--allow-unregistered-dialect", *flags]
    return subprocess.run(words, input=text, capture_output=True, encoding="utf-8", timeout=120)


@pytest.mark.parametrize("form", [[], ["--mlir-print-op-generic"]], ids=["custom", "generic"])
def test_the_release_reads_the_rewrite_of_what_it_printed(form):
    checked = 0
    for path in FILES:
        source = fixtures.read(path)
        printed = old_opt(source, *form)
        if printed.returncode or old_opt(printed.stdout).returncode:
            continue  # the case uses something newer
        after = old_opt(
            memlayout.normalize(printed.stdout, fixtures.config_of(source)).text, "--mlir-print-local-scope"
        )
        assert (after.returncode, after.stderr) == (0, ""), path
        assert fixtures.header(source, "LAYOUTS-LEFT") != "none" or not llvm_tools.count_layouts(
            after.stdout
        ), path
        checked += 1
    assert checked > len(FILES) / 2


@pytest.mark.parametrize(
    "text",
    [
        "func.func private @compute_output_shape(%output_shape: !llvm.array<3 x i8>)",
        "#e = #sparse_tensor.encoding<{ dimLevelType = [] }>",
        'call @"linalg.pack"() : () -> () loc("lowered from arith.maxf or linalg.pack")',
        "%x = memref.load %output_shape[%arith.maxf] : !t // strided<[1]>",
    ],
)
def test_a_name_or_a_string_shows_no_release(text):
    release = LlvmRelease(text, None)
    assert not (release.is_at_least(16) or release.is_at_most(18))


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("memref<4xi8,strided<[2]>>", 16),
        ('"cf.br"()[^next] <{a}>', 17),
        ('"arith.maximumf"(%a, %b)', 18),
        ("{overflowFlags = #arith.overflow<none>}", 18),
        ("memref.expand_shape %m [[0, 1]] output_shape [2, 2]", 19),
    ],
)
def test_a_spelling_shows_its_release(text, number):
    release = LlvmRelease(text, None)
    assert release.is_at_least(number) and not release.is_at_least(number + 1)
