"""Time memlayout against mlir-opt, both as whole processes, and print Markdown tables.

usage: python benchmarks/run.py [PART...] [--runs N]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import kernels as kernel_races
import typing_client

import memlayout
from memlayout.frontend.formats import FORMATS

MLIR_OPT = str(kernel_races.LLVM / "bin/mlir-opt")
MEMLAYOUT = [sys.executable, "-m", "memlayout"]
GENERATOR = [sys.executable, str(Path(__file__).with_name("modules.py"))]
GOALS = [
    ("calls", 500, 0.1),
    ("wide", 4000, 4),
    ("weights", 50, 3),
    ("calls", 10, 8),
    ("sparse", 10000, 1.5),
    ("views", 2000, 6),
]
PASSES = {"sparse": [], "views": ["--convert-linalg-to-loops", "--fold-memref-alias-ops", "--canonicalize"]}
WEIGHTS = [
    ("filters", 20, [], 6),
    ("model", 90, ["--target", "emitc"], 4),
    ("model", 90, ["--target", "bare-ptr"], 4),
    ("model", 90, ["--flatten"], 4),
]
CORNERS = [
    ("views", 2000),
    ("casts", 2000),
    ("dims", 1000),
    ("switch", 1000),
    ("strides", 50),
    ("initializer", 200),
    ("linalg", 1000),
    ("line", 2000),
]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run_once(command: Sequence[str]) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)


def measure(commands: Sequence[Sequence[str]], runs: int) -> list[Cost]:
    """The median cost of each command. They take turns, so that a busy moment hits all alike."""
    rounds = [[run_once(command) for command in commands] for _ in range(runs)]
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def generate(folder: Path, shape: str, size: int) -> Path:
    # In another process, because a child's peak memory starts from its parent's.
    path = folder / f"{shape}{size}.mlir"
    with path.open("wb") as file:
        subprocess.run([*GENERATOR, shape, str(size)], stdout=file, check=True)
    return path


def rewriting(path: Path, *flags: str) -> list[str]:
    return [
        *MEMLAYOUT,
        "rewrite",
        "-q",
        *["--remove-views"] * path.name.startswith("views"),
        *flags,
        str(path),
    ]


def memory_goal(path: Path) -> float:
    return 100 + (6 if path.name.startswith("weights") else 40) * path.stat().st_size / 1e6


def table(*headings: str) -> Callable[..., None]:
    def row(*cells: str) -> None:
        print(f"| {' | '.join(cells)} |", flush=True)

    print()
    row(*headings)
    row(*["---"] * len(headings))
    return row


def ratios(folder: Path, runs: int) -> None:
    row = table("Module", "Size", "memlayout", "mlir-opt", "Ratio", "Goal", "Peak memory", "Goal")
    for shape, size, goal in GOALS:
        path = generate(folder, shape, size)
        peer = [MLIR_OPT, *PASSES.get(shape, ["--normalize-memrefs"]), str(path)]
        ours, theirs = measure([rewriting(path), peer], runs)
        times = (
            f"{ours.seconds:.2f} s",
            f"{theirs.seconds:.2f} s",
            f"{ours.seconds / theirs.seconds:.2f}",
            str(goal),
        )
        memory = f"{ours.megabytes:.0f} MB", f"{memory_goal(path):.0f} MB"
        row(f"`{shape} {size}`", f"{path.stat().st_size / 1e6:.2f} MB", *times, *memory)


def weights(folder: Path, runs: int) -> None:
    row = table("Module", "Flags", "memlayout", "mlir-opt", "Ratio", "Goal", "Memory for its size", "Goal")
    for shape, size, flags, goal in WEIGHTS:
        path = generate(folder, shape, size)
        ours, theirs = measure([rewriting(path, *flags), [MLIR_OPT, str(path)]], runs)
        times = f"{ours.seconds:.2f} s", f"{theirs.seconds:.2f} s", f"{ours.seconds / theirs.seconds:.2f}"
        memory = f"{ours.megabytes * 1e6 / path.stat().st_size:.1f}x"
        row(f"`{shape} {size}`", f"`{' '.join(flags)}`" if flags else "", *times, str(goal), memory, "6x")


def layers(folder: Path, runs: int) -> None:
    row = table("Modules", "Target", "Time", "Time grows", "Memory grows")
    paths = [generate(folder, "layers", size) for size in (100, 1000)]
    for target in ("emitc", "bare-ptr"):
        small, large = measure([rewriting(path, "--target", target) for path in paths], runs)
        growth = f"{large.seconds / small.seconds:.1f}x", f"{large.megabytes / small.megabytes:.1f}x"
        row("`layers` 100 to 1000", target, f"{small.seconds:.1f} s to {large.seconds:.1f} s", *growth)


def scaling(folder: Path, runs: int) -> None:
    row = table("Modules", "Command", "Time grows", "Memory grows", "Peak memory", "Goal")
    for shape, size in (("calls", 500), ("wide", 2000), ("chain", 500)):
        paths = [generate(folder, shape, size * factor) for factor in (1, 10)]
        for command in (["rewrite", "-q"], *(["analyze", "--format", name] for name in FORMATS)):
            small, large = measure([[*MEMLAYOUT, *command, str(path)] for path in paths], runs)
            growth = f"{large.seconds / small.seconds:.1f}x", f"{large.megabytes / small.megabytes:.1f}x"
            memory = f"{large.megabytes:.0f} MB", f"{memory_goal(paths[1]):.0f} MB"
            row(f"`{shape}` {size} to {size * 10}", command[-1].replace("-q", "rewrite"), *growth, *memory)


def corners(folder: Path, runs: int) -> None:
    row = table("Modules", "Time", "Time grows", "Memory grows")
    for shape, size in CORNERS:
        small, large = measure(
            [rewriting(generate(folder, shape, size * factor)) for factor in (1, 10)], runs
        )
        growth = f"{large.seconds / small.seconds:.1f}x", f"{large.megabytes / small.megabytes:.1f}x"
        row(f"`{shape}` {size} to {size * 10}", f"{small.seconds:.1f} s to {large.seconds:.1f} s", *growth)


def files(folder: Path, runs: int) -> None:
    (parts := folder / "parts").mkdir()
    subprocess.run([*GENERATOR, "calls", "5000", parts, "500"], check=True)
    out = "--output-dir", str(folder / "out")
    commands = {
        "One file": rewriting(generate(folder, "calls", 5000), *out),
        "500 files": rewriting(parts, *out),
        "500 files, `-j 2`": rewriting(parts, *out, "-j", "2"),
    }
    row, costs = (
        table("`calls 5000` in", "Time", "Ratio", "Peak memory"),
        measure(list(commands.values()), runs),
    )
    for name, cost in zip(commands, costs, strict=True):
        row(
            name,
            f"{cost.seconds:.1f} s",
            f"{cost.seconds / costs[0].seconds:.2f}",
            f"{cost.megabytes:.0f} MB",
        )


def kernels(folder: Path, runs: int) -> None:
    row = table("Kernel", "Against", "Ratio", "Goal")
    for name, race in kernel_races.races().items():
        ours, theirs = kernel_races.best_seconds(race, runs)
        row(name, race.against, f"{ours / theirs:.2f}", str(race.goal))


def request(folder: Path, runs: int) -> None:
    row = table("Matmul of 1024x1024 `i32`", "Time", "Speed-up")
    ours, plain = kernel_races.best_seconds(kernel_races.matmul_by_columns(1024), runs)
    row("As written", f"{plain:.2f} s", "1.0x")
    row(f"`--layout '{kernel_races.BY_COLUMNS}'`", f"{ours:.2f} s", f"{plain / ours:.1f}x")


def editor(folder: Path, runs: int) -> None:
    text = (path := generate(folder, "calls", 2000)).read_text()
    sessions = [typing_client.session(text) for _ in range(runs)]
    [whole] = measure([[*MEMLAYOUT, "analyze", "--format", "concise", str(path)]], runs)
    times = {step: statistics.median(one[step] for one in sessions) for step in sessions[0]}
    row = table("Step", "Time", "Against opening", "Against `memlayout analyze`")
    for step, seconds in times.items():
        row(step, f"{seconds:.2f} s", f"{seconds / times['Opening']:.2f}", f"{seconds / whole.seconds:.2f}")


def warm(folder: Path, runs: int) -> None:
    row = table("Module", "Lines", "Time", "Goal")
    for shape, size in (("calls", 49), ("chain", 49), ("wide", 222), ("vectors", 44)):
        text, times = generate(folder, shape, size).read_text(), []
        for edit in range(1 + runs):
            # Every offset moves, and where an op blocks, the rules meet a name that they have not seen.
            edited = f"// {'x' * edit}\n{text}".replace("acme.scan", f"acme.scan{edit}")
            start = time.perf_counter()
            memlayout.analyze(edited)
            times.append(time.perf_counter() - start)
        median = f"{statistics.median(times[1:]) * 1000:.0f} ms"
        row(f"`{shape} {size}`", str(len(text.splitlines())), median, "100 ms")


def main() -> None:
    every = ratios, weights, scaling, layers, corners, files, kernels, request, editor, warm
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--runs", type=int, default=3, help="runs of each command (default: 3)")
    options = parser.parse_args()
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"unknown part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        for name, part in parts.items():
            if name in options.parts or not options.parts:
                part(Path(folder), options.runs)


if __name__ == "__main__":
    main()
