"""LLVM's own tools as the judge. Tests that need them skip without them, except in CI, where they fail."""

import os
import re
import shutil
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
TO_BARE_POINTERS = [
    "--convert-bufferization-to-memref",
    "--convert-linalg-to-loops",
    "--lower-vector-mask",
    "--lower-vector-multi-reduction",
    "--convert-vector-to-scf=full-unroll",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-math-to-llvm",
    "--finalize-memref-to-llvm=use-aligned-alloc",
    "--convert-func-to-llvm=use-bare-ptr-memref-call-conv",
]
# None of these inlines a function or moves a buffer.
TO_EMITC = [
    "--scf-forall-to-for",
    "--convert-linalg-to-loops",
    "--affine-expand-index-ops",
    "--lower-affine",
    "--canonicalize",
    "--cse",
    "--arith-expand",
    "--convert-to-emitc",
    "--reconcile-unrealized-casts",
]
C_HEADERS = ["math", "stdbool", "stddef", "stdint", "stdio", "stdlib", "string", "sys/types"]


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
    return _output(HOME / "bin" / tool, arguments, text)


def _output(program, arguments, text=""):
    done = subprocess.run([program, *arguments], input=text.encode(), capture_output=True, timeout=120)
    if done.returncode:
        said = (done.stderr + done.stdout).decode(errors="replace")[:2000]
        raise Rejected(f"{Path(program).name} exited with {done.returncode}: {said}\n{text}")
    return done.stdout.decode()


def opt(text, *flags):
    """Verify `text`, and print it with LLVM's names and without aliases."""
    printed = _call("mlir-opt", ["--allow-unregistered-dialect", "--mlir-print-local-scope", *flags], text)
    resources = re.search(r"(?s)\{-#.*#-\}", text)
    if resources and "dense_resource" in printed and "{-#" not in printed:
        return printed + resources[0]  # the local scope leaves them out
    return printed


def takes(text, *flags):
    try:
        opt(text, *flags)
    except Rejected:
        return False
    return True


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


def run_if_it_lowers(text):
    """None if LLVM folds a cast into the op beside it, and then rejects that."""
    after_folding = (
        "are cast incompatible|inferred input/output operand"
        "|most minor memref dim must have unit stride|'memref.copy' op requires the same shape"
    )
    try:
        return run(text)
    except Rejected as error:
        if not re.search(after_folding, str(error)) or not takes(text):
            raise
        return None


def run_with_bare_pointers(text):
    lowered = opt(text, *TO_BARE_POINTERS)
    if left := re.search(r"func\.(func|call).*", lowered):
        raise Rejected(f"the bare-pointer convention does not take {left[0]}\n{text}")
    return _run_lowered(opt(lowered, "--convert-to-llvm", "--reconcile-unrealized-casts"))


def run_as_c(text):
    """Go through EmitC, and build the C file with gcc."""
    converted = opt(text, *TO_EMITC)
    if left := re.search(r".*memref[.<].*", converted):
        raise Rejected(f"EmitC does not take {left[0].strip()}\n{text}")
    source = _call("mlir-translate", ["--mlir-to-cpp"], converted).replace(" main()", " mlir_main()")
    # MLIR may call a function above its definition, and C may not.
    prototypes = [f"{head};" for head in re.findall(r"(?m)^(\w.*\)) \{$", source)]
    includes = [f"#include <{name}.h>" for name in C_HEADERS]
    entry = 'int main() { printf("%lld", (long long)mlir_main()); }'
    return _run_c("\n".join([*includes, *prototypes, source, entry]))


def _run_c(source):
    if not shutil.which("gcc"):
        missing("gcc is not on PATH")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program")
        _output("gcc", ["-w", "-xc", "-", "-o", program, "-lm"], source)
        return int(_output(program, []))


LOWERINGS = {None: run, "bare-ptr": run_with_bare_pointers, "emitc": run_as_c}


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
