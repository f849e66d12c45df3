"""Programs full of views compute the same once the views are removed, and after the next pass."""

import random
import re
from dataclasses import replace

import hypothesis
import llvm_tools
import next_pass
from programs import nests, tensors, window_programs
from programs.sampling import for_seeds

import memlayout


def check(text, twin, rng, **options):
    if (expected := llvm_tools.run_if_it_lowers(twin)) is None:
        return "LLVM does not lower the input"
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
    return next_pass.check(printed, twin, expected, rng)


def check_windows(seed):
    rng = random.Random(f"options {seed}")
    has_edge, element = rng.random() < 0.3, rng.choice(["i64", "i64", "i1", "i4"])
    text = window_programs.generate(seed, has_edge, replace(window_programs.EVERYTHING, element=element))
    return check(text, text, rng, pass_sizes=has_edge, assume_contiguous=rng.random() < 0.5)


def check_nests(seed):
    return check(*nests.generate(seed), random.Random(f"options {seed}"))


def check_bufferized(seed):
    text = tensors.generate(seed)
    return check(text, text, random.Random(f"options {seed}"))


def test_views_of_views_through_calls_and_loops():
    llvm_tools.require()
    print(f"{for_seeds(check_windows, examples=20)} distinct programs ran")


def test_nests_with_affine_and_other_accesses_to_one_buffer():
    llvm_tools.require()
    print(f"{for_seeds(check_nests, examples=20)} distinct programs ran")


def test_programs_that_mlir_opt_tiles_and_bufferizes():
    llvm_tools.require()
    print(f"{for_seeds(check_bufferized, examples=8)} distinct programs ran")
