"""The benchmark must time real work on valid modules."""

import subprocess
import sys

import fixtures
import llvm_tools
import pytest

import memlayout


@pytest.mark.parametrize("shape", ["calls", "chain", "sparse", "vectors", "wide", "weights"])
def test_generated_module_is_valid_and_only_the_chain_is_blocked(shape):
    generator = [sys.executable, fixtures.ROOT / "benchmarks/modules.py", shape, "2"]
    source = subprocess.run(generator, capture_output=True, text=True, check=True).stdout
    assert llvm_tools.count_layouts(llvm_tools.opt(source))
    left = llvm_tools.count_layouts(llvm_tools.opt(memlayout.normalize(source).text))
    assert bool(left) == (shape == "chain")
