"""A linalg op on tiled operands computes what it does on plain ones, also once mlir-opt has tiled it."""

import random
import re

import hypothesis
import llvm_tools
from programs import tiled_linalg
from programs.sampling import for_seeds

import memlayout

TILE_ALL = """%ops = transform.structured.match interface{LinalgOp} in %root : (OP) -> OP
%tiled:2 = transform.structured.tile_using_for %ops tile_sizes [3] : (OP) -> (OP, OP)"""


def check_program(seed):
    (text, erased), rng = tiled_linalg.generate(seed), random.Random(f"options {seed}")
    text = llvm_tools.generic(text) if rng.random() < 0.25 else text
    hypothesis.note(text)
    output = memlayout.normalize(text, memlayout.Config(llvm_version=rng.choice([None, 22]))).text
    printed, expected = llvm_tools.opt(output), llvm_tools.run(erased)
    assert llvm_tools.count_layouts(printed) == 0
    assert not re.search(r"indexing_maps = \[[^\]]*(floordiv|ceildiv|mod)\b", printed)
    assert llvm_tools.run(printed) == expected
    if "linalg." in printed:
        assert llvm_tools.run(llvm_tools.transform(printed, TILE_ALL)) == expected


def test_tiled_linalg_ops_compute_the_same():
    llvm_tools.require()
    print(f"{for_seeds(check_program, examples=25)} distinct programs ran")
