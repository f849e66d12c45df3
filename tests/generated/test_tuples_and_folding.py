"""Decomposing tuples and folding shapes give valid output that computes the same, and are done in one run.

MEMLAYOUT_EXAMPLES and MEMLAYOUT_SEED work as in test_random_programs.py.
"""

import random
import re

import hypothesis
import llvm_tools
import pytest
from programs import generator, tuples
from programs.sampling import for_seeds

import memlayout

# A line of LLVM's print that has a tuple at a boundary: a signature, a block's arguments, or control flow.
TUPLE_AT_BOUNDARY = re.compile(r"(?m)^.*(?:func\.|call|return|\^bb|cf\.|affine\.).*tuple<.*$")
# LLVM names an index constant after its value.
CONSTANT_SIZE = re.compile(r"memref\.alloca?\([^)]*%c\d|memref\.view [^]]*\]\[[^]]*%c\d|subview [^:]*%c\d")
SUBVIEW = re.compile(r"subview \S+\[.*\] \[(.*)\] \[.* : memref<((?:[\d?]+x)*).* to memref<((?:[\d?]+x)*)")


def may_drop_either_unit_axis(line):
    """Such a subview is not folded: it drops only some unit axes, and two source strides are equal."""
    if not (found := SUBVIEW.search(line)):
        return False
    sizes, source, result = found.groups()
    units = sum(bool(re.fullmatch(r"1|%c1(_\d+)?", size)) for size in sizes.split(", "))
    return "x1x" in source and 0 < source.count("x") - result.count("x") < units


def as_input(text, seed):
    text = llvm_tools.generic(text) if random.Random(f"form {seed}").random() < 0.25 else text
    hypothesis.note(text)
    return text


def decomposed(seed, opaque):
    named_ops = random.Random(f"ops {seed}").random() < 0.5
    program = tuples.generate(seed, named_ops, opaque)
    ops, source = tuples.TUPLE_OPS if named_ops else None, as_input(program.text, seed)
    config = memlayout.Config(decompose_tuples=True, tuple_ops=ops)
    text = memlayout.normalize(source, config).text
    assert memlayout.decompose_types(source, [memlayout.tuple_rule(ops)]).text == text
    assert memlayout.normalize(text, config).text == text
    return program, text


def check_tuples_vanish(seed):
    program, text = decomposed(seed, opaque=False)
    assert "tuple<" not in text
    assert llvm_tools.run(text) == program.result


def check_tuples_stay_only_for_unknown_ops(seed):
    program, text = decomposed(seed, opaque=True)
    assert not TUPLE_AT_BOUNDARY.search(llvm_tools.opt(text))
    assert text.count("acme.relay") == program.text.count("acme.relay")


def check_folding_alone(seed):
    program = generator.generate(seed, generator.FOLDABLE, constant_share=0.8)
    text = memlayout.fold_shapes(as_input(program.erased, seed)).text
    unfolded = filter(CONSTANT_SIZE.search, llvm_tools.opt(text).splitlines())
    assert [line for line in unfolded if not may_drop_either_unit_axis(line)] == []
    assert llvm_tools.run(text) == llvm_tools.run(program.erased)
    assert memlayout.fold_shapes(text).text == text


def check_folding_then_normalizing(seed):
    program = generator.generate(seed, constant_share=0.8)
    config = memlayout.Config(fold_shapes=True, pass_sizes=program.pass_sizes)
    rewrite = memlayout.normalize(as_input(program.text, seed), config)
    assert not rewrite.analysis.layouts_stay, rewrite.analysis.diagnostics
    assert llvm_tools.run(rewrite.text) == llvm_tools.run(program.erased)
    # Folding may find more, in a `reinterpret_cast` that normalization wrote.
    assert memlayout.normalize(rewrite.text).text == rewrite.text


@pytest.mark.parametrize(
    ("check", "examples"),
    [
        (check_tuples_vanish, 20),
        (check_tuples_stay_only_for_unknown_ops, 20),
        (check_folding_alone, 8),
        (check_folding_then_normalizing, 8),
    ],
)
def test_transform(check, examples):
    llvm_tools.require()
    print(f"{for_seeds(check, examples)} distinct programs ran")
