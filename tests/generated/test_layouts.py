"""Random programs compute the same after normalization as with their layouts erased.

For a long run: MEMLAYOUT_EXAMPLES=2000 MEMLAYOUT_SEED=1 pytest -s tests/generated/test_layouts.py
"""

import random
import re

import hypothesis
import llvm_tools
import next_pass
from programs.generator import generate
from programs.sampling import for_seeds

import memlayout

# A map that closes a type is a layout; those in attributes are followed by something else.
LAYOUT = re.compile(r"strided<|affine_map<[^>]*->[^>]*>>")


def check_program(seed):
    program, rng = generate(seed), random.Random(f"options {seed}")
    text = llvm_tools.generic(program.text) if rng.random() < 0.25 else program.text
    config = memlayout.Config(
        pass_sizes=program.pass_sizes, fold_shapes=rng.random() < 0.25, selective=rng.random() < 0.25
    )
    hypothesis.note(f"// {config}\n{text}")
    rewrite = memlayout.normalize(text, config)
    assert not rewrite.analysis.layouts_stay, rewrite.analysis.diagnostics
    assert not LAYOUT.search(llvm_tools.opt(rewrite.text))
    assert memlayout.normalize(rewrite.text, config).text == rewrite.text
    expected = llvm_tools.run(program.erased)
    assert llvm_tools.run(rewrite.text) == expected
    return next_pass.check(rewrite.text, program.erased, expected, rng)


def test_normalized_programs_compute_the_same():
    llvm_tools.require()
    print(f"{for_seeds(check_program, examples=12)} distinct programs ran")
