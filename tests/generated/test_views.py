"""Programs full of views compute the same once the views are removed."""

import random
import re

import hypothesis
import llvm_tools
from programs import tensors, window_programs
from programs.sampling import for_seeds

import memlayout


def check(text, rng, **options):
    expected = llvm_tools.run(text)
    text = llvm_tools.generic(text) if rng.random() < 0.25 else text
    config = memlayout.Config(remove_views=True, fold_shapes=rng.random() < 0.15, **options)
    hypothesis.note(f"// {config}\n{text}")
    rewrite = memlayout.normalize(text, config)
    assert [
        (one.code, one.message) for one in rewrite.analysis.diagnostics if one.severity == "warning"
    ] == []
    printed = llvm_tools.opt(rewrite.text)
    assert llvm_tools.count_layouts(printed) == 0
    assert len(re.findall(r"memref\.alloc", rewrite.text)) == len(re.findall(r"memref\.alloc", text))
    assert llvm_tools.run(printed) == expected


def test_views_of_views_through_calls_and_loops():
    def check_seed(seed):
        rng = random.Random(f"options {seed}")
        has_edge = rng.random() < 0.3
        check(
            window_programs.generate(seed, has_edge),
            rng,
            pass_sizes=has_edge,
            assume_contiguous=rng.random() < 0.5,
        )

    llvm_tools.require()
    print(f"{for_seeds(check_seed, examples=25)} distinct programs ran")


def test_programs_that_mlir_opt_tiles_and_bufferizes():
    llvm_tools.require()
    count = for_seeds(
        lambda seed: check(tensors.generate(seed), random.Random(f"options {seed}")), examples=10
    )
    print(f"{count} distinct programs ran")
