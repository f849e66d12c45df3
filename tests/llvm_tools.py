"""LLVM's own tools as the judge. Tests that need them skip without them, except in CI, where they fail."""

import os
import subprocess
from pathlib import Path

import pytest

HOME = Path(os.environ.get("LLVM_HOME", "/usr/lib/llvm-22"))
TO_LLVM = [
    "--convert-linalg-to-loops",
    "--lower-vector-mask",
    "--convert-vector-to-scf=full-unroll",
    "--lower-affine",
    "--generate-runtime-verification",  # the bounds checks
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


class Rejected(AssertionError):
    """A tool did not accept its input."""


def require():
    if not all((HOME / "bin" / tool).exists() for tool in ("mlir-opt", "mlir-runner")):
        reason = f"mlir-opt and mlir-runner are not in {HOME}/bin; install mlir-22-tools or set LLVM_HOME"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


def _call(tool, arguments, text):
    require()
    done = subprocess.run([HOME / "bin" / tool, *arguments], input=text.encode(), capture_output=True, timeout=120)
    if done.returncode:
        said = (done.stderr + done.stdout).decode(errors="replace")[:2000]
        raise Rejected(f"{tool} exited with {done.returncode}: {said}\n{text}")
    return done.stdout.decode()


def opt(text, *flags):
    """Verify `text`, and print it with LLVM's names and without aliases."""
    return _call("mlir-opt", ["--allow-unregistered-dialect", "--mlir-print-local-scope", *flags], text)


def generic(text):
    return opt(text, "--mlir-print-op-generic")


def run(text):
    """What `@main() -> i64` returns, with bounds checks on."""
    lowered = opt(text, *TO_LLVM)
    libraries = sorted(HOME.glob("lib/libmlir_c_runner_utils.so*"))[:1]
    flags = ["--entry-point-result=i64", *(f"--shared-libs={library}" for library in libraries)]
    return int(_call("mlir-runner", flags, lowered))
