"""LLVM's own tools as the judge. Tests that need them skip without them, except in CI, where they fail."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

HOME = Path(os.environ.get("LLVM_HOME", "/usr/lib/llvm-22"))
TO_LLVM = [
    "--convert-bufferization-to-memref",
    "--convert-linalg-to-loops",
    "--lower-vector-mask",
    "--lower-vector-multi-reduction",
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
    if not all((HOME / "bin" / tool).exists() for tool in ("mlir-opt", "mlir-runner", "FileCheck")):
        reason = f"LLVM is not in {HOME}; install mlir-22-tools and llvm-22-tools, or set LLVM_HOME"
        missing(reason)


def missing(reason):
    pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


def _call(tool, arguments, text):
    require()
    done = subprocess.run(
        [HOME / "bin" / tool, *arguments], input=text.encode(), capture_output=True, timeout=120
    )
    if done.returncode:
        said = (done.stderr + done.stdout).decode(errors="replace")[:2000]
        raise Rejected(f"{tool} exited with {done.returncode}: {said}\n{text}")
    return done.stdout.decode()


def opt(text, *flags):
    """Verify `text`, and print it with LLVM's names and without aliases."""
    return _call("mlir-opt", ["--allow-unregistered-dialect", "--mlir-print-local-scope", *flags], text)


def generic(text):
    return opt(text, "--mlir-print-op-generic")


def transform(text, script):
    """Apply transform ops to `%root`. In them, `OP` is the type of a handle."""
    library = f"""module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: OP {{transform.readonly}}) {{
        {script}
        transform.yield
      }}
    }}"""
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
        file.write(library.replace("OP", "!transform.any_op"))
        file.flush()
        preload = f"--transform-preload-library=transform-library-paths={file.name}"
        return opt(text, preload, "--transform-interpreter")


def run(text):
    """What `@main` returns, an i32 or an i64, with bounds checks on."""
    return _run_lowered(opt(text, *TO_LLVM))


def top_level_ops(printed):
    return re.findall(r"(?ms)^  (?:\w[^\n]*\{\n.*?^  \}|\w[^\n]*)$", printed)


def run_linked(texts):
    """Lower each text alone, then link as a linker does: by name, with no look at memref types."""
    symbols = {}
    for number, text in enumerate(texts):
        for op in top_level_ops(opt(text, *TO_LLVM).replace("@assert_msg", f"@file{number}_msg")):
            name = re.search(r"@[\w.]+", op)[0]
            symbols[name] = max(symbols.get(name, ""), op, key=lambda one: ("\n" in one, len(one)))
    return _run_lowered("\n".join(symbols.values()))


def _run_lowered(lowered):
    width = "i32" if "@main() -> i32" in lowered else "i64"
    libraries = sorted(HOME.glob("lib/libmlir_c_runner_utils.so*"))[:1]
    flags = [f"--entry-point-result={width}", *(f"--shared-libs={library}" for library in libraries)]
    return int(_call("mlir-runner", flags, lowered))


def filecheck(checks, text):
    _call("FileCheck", [checks], text)


def _layouts(printed):
    """The spans of `, layout` inside the memref types of text that `opt` printed."""
    opened = []
    for token in re.finditer(r"->|>=|<=|memref<|, (?:affine_map|strided)<|[<>]", printed):
        if token[0].endswith("<"):
            is_layout = token[0].startswith(",") and opened and opened[-1][0] == "memref<"
            opened.append(("layout" if is_layout else token[0], token.start()))
        elif token[0] == ">" and opened:
            kind, start = opened.pop()
            if kind == "layout":
                yield start, token.end()


def count_layouts(printed):
    return len(list(_layouts(printed)))


def erase_layouts(printed):
    for start, end in sorted(_layouts(printed), reverse=True):
        printed = printed[:start] + printed[end:]
    return printed
