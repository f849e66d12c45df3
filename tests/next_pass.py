"""One pass of mlir-opt after the rewrite, which must be right on the output if it is on the twin."""

import subprocess

import fixtures
import hypothesis
import llvm_tools

FORWARDING = fixtures.TESTS / "cases/safety/forward.transform"
PASSES = [
    *["--affine-loop-fusion"] * 3,
    "--affine-loop-fusion=maximal",
    *["--affine-loop-invariant-code-motion"] * 3,
    *["--affine-scalrep"] * 3,
    "--affine-data-copy-generate=generate-dma=false fast-mem-space=0",
    "--affine-loop-tile=tile-size=2",
    "--pass-pipeline=builtin.module(func.func(affine-loop-unroll-jam{unroll-jam-factor=2}))",
    "--pass-pipeline=builtin.module(func.func(affine-loop-unroll))",
    "--affine-loop-normalize",
    "--affine-parallelize",
    "--affine-simplify-structures",
    "--canonicalize",
    "--cse",
    "--convert-linalg-to-affine-loops",
    "--fold-memref-alias-ops",
    *["--inline"] * 2,
    "--linalg-fold-unit-extent-dims",
    "--linalg-generalize-named-ops",
    "--linalg-specialize-generic-ops",
    "--loop-invariant-code-motion",
    "--sccp",
    "--sroa",
    f"--cse --transform-preload-library=transform-library-paths={FORWARDING} --transform-interpreter",
]
FOLD_VIEWS = "--affine-fold-memref-alias-ops", "--fold-memref-alias-ops", "--cse"


def flags_of(name):
    return [f"--{flag}" for flag in f" {name}".split(" --")[1:]]


def result_after(text, name):
    """Through the generic form: MLIR cannot read a subscript that it prints with `%r#1` and `%r#2`."""
    try:
        return llvm_tools.run(llvm_tools.opt(text, *flags_of(name), "--mlir-print-op-generic"))
    except (llvm_tools.Rejected, subprocess.TimeoutExpired) as error:
        return str(error)[:1000]


def twins(twin, expected):
    """The twin, and the same with its views folded by mlir-opt: a view can hide a fault of the pass."""
    yield twin
    for passes in (FOLD_VIEWS, ("--convert-linalg-to-loops", *FOLD_VIEWS)):
        if result_after(twin, " ".join(passes)) == expected:
            yield llvm_tools.opt(twin, *passes)


def does_nothing(name, printed):
    try:
        return llvm_tools.opt(printed, *flags_of(name)) == printed
    except (llvm_tools.Rejected, subprocess.TimeoutExpired):
        return False


def check(output, twin, expected, rng):
    """Gives the outcome in words, for the tally."""
    printed = llvm_tools.opt(output)
    name = next(name for name in rng.sample(PASSES, len(PASSES)) if not does_nothing(name, printed))
    hypothesis.note(f"// THEN: {name}")
    if (result := result_after(output, name)) == expected:
        return "right after the next pass"
    if all(result_after(one, name) == expected for one in twins(twin, expected)):
        raise AssertionError(f"after {name}: {result}, not {expected}")
    return "the next pass is wrong on the twin too"
