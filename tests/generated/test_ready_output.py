"""Wherever memlayout says that the output is ready, the next stage takes it, with the same result."""

import random
import re
from dataclasses import replace

import hypothesis
import llvm_tools
import next_pass
import pytest
from programs import generator, nests, tensors, window_programs
from programs.sampling import for_seeds
from programs.window_programs import FOR_C, ORDINARY, WITH_ALIASES

import memlayout

ALIAS = r"memref\.(subview|reinterpret_cast|transpose|expand_shape|collapse_shape|reshape|view|cast)\b"
NOT_ONE_AXIS = r"memref<(?:[\d?]+x[\d?]+x|[a-z*])"


def program(seed, rng, is_for_c):
    """The text and its twin. EmitC takes no blocks and no function values, whatever their buffers are."""
    kind = rng.random()
    if kind < 0.15:
        return nests.generate(seed)
    if kind < 0.55 and is_for_c:
        return (window_programs.generate(seed, style=FOR_C),) * 2
    if kind < 0.3:
        return generator.generate(seed)[:2]
    if kind > 0.9:
        return (tensors.generate(seed),) * 2
    style = replace(window_programs.varied(WITH_ALIASES, rng), is_structured=is_for_c)
    return (window_programs.generate(seed, style=ORDINARY if kind < 0.7 else style),) * 2


def check(seed, **options):
    rng = random.Random(f"options {seed} {options}")
    text, twin = program(seed, rng, options.get("target") == "emitc")
    if (expected := llvm_tools.run_if_it_lowers(twin)) is None:
        return "LLVM does not lower the input"
    lowers = text == twin  # LLVM lowers no allocation that has a layout
    text = llvm_tools.generic(text) if rng.random() < 0.2 else text
    config = memlayout.Config(pass_sizes=True, fold_shapes=rng.random() < 0.15, **options)
    hypothesis.note(f"// {config}\n{text}")
    rewrite = memlayout.normalize(text, config)
    printed = llvm_tools.opt(rewrite.text)
    if codes := {one.code for one in rewrite.analysis.diagnostics if one.severity == "warning"}:
        if lowers or not llvm_tools.count_layouts(printed):
            assert llvm_tools.run(printed) == expected
        return f"not ready: {', '.join(sorted(codes))}"
    if config.target != "bare-ptr":
        assert not re.search(ALIAS, printed)
        assert not llvm_tools.count_layouts(printed)
    if config.flatten:
        assert not re.search(NOT_ONE_AXIS, re.sub(".*%base_buffer.*", "", printed))  # its rank is always 0
    assert llvm_tools.LOWERINGS[config.target](printed) == expected
    assert memlayout.normalize(rewrite.text, config).text == rewrite.text
    if not config.target:
        next_pass.check(printed, twin, expected, rng)
    return "ready"


GOALS = {
    "bare-ptr": {"target": "bare-ptr"},
    "emitc": {"target": "emitc"},
    "remove-aliases": {"remove_aliases": True},
    "flatten": {"flatten": True},
    "flat-emitc": {"flatten": True, "target": "emitc"},
}


@pytest.mark.parametrize("goal", GOALS)
def test_what_is_said_to_be_ready_is_taken_and_computes_the_same(goal):
    def check_seed(seed):
        outcomes.add(outcome := check(seed, **GOALS[goal]))
        return outcome

    llvm_tools.require()
    outcomes = set()
    print(f"{for_seeds(check_seed, examples=8)} distinct programs ran")
    assert "ready" in outcomes
