"""LLVM 16 prints each case in its own spelling, and must read what memlayout makes of that."""

import os
import subprocess
from pathlib import Path

import fixtures
import llvm_tools
import pytest

import memlayout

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
