"""Time memlayout against mlir-opt, both as whole processes, and print Markdown tables.

usage: python benchmarks/run.py [ratios] [scaling] [editor] [--runs N]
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

from memlayout.cli import FORMATS

MLIR_OPT = str(Path(os.environ.get("LLVM_HOME", "/usr/lib/llvm-22")) / "bin/mlir-opt")
MEMLAYOUT = [sys.executable, "-m", "memlayout"]
GOALS = [("calls", 500, 0.1), ("wide", 4000, 4), ("weights", 50, 3), ("calls", 10, 8), ("sparse", 10000, 1.5)]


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
        subprocess.run(
            [sys.executable, Path(__file__).with_name("modules.py"), shape, str(size)],
            stdout=file,
            check=True,
        )
    return path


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
        passes = [] if shape == "sparse" else ["--normalize-memrefs"]
        ours, theirs = measure(
            [[*MEMLAYOUT, "rewrite", "-q", str(path)], [MLIR_OPT, *passes, str(path)]], runs
        )
        times = (
            f"{ours.seconds:.2f} s",
            f"{theirs.seconds:.2f} s",
            f"{ours.seconds / theirs.seconds:.2f}",
            str(goal),
        )
        memory = f"{ours.megabytes:.0f} MB", f"{memory_goal(path):.0f} MB"
        row(f"`{shape} {size}`", f"{path.stat().st_size / 1e6:.2f} MB", *times, *memory)


def scaling(folder: Path, runs: int) -> None:
    row = table("Modules", "Command", "Time grows", "Memory grows", "Peak memory", "Goal")
    for shape, size in (("calls", 500), ("wide", 2000), ("chain", 500)):
        paths = [generate(folder, shape, size * factor) for factor in (1, 10)]
        for command in (["rewrite", "-q"], *(["analyze", "--format", name] for name in FORMATS)):
            small, large = measure([[*MEMLAYOUT, *command, str(path)] for path in paths], runs)
            growth = f"{large.seconds / small.seconds:.1f}x", f"{large.megabytes / small.megabytes:.1f}x"
            memory = f"{large.megabytes:.0f} MB", f"{memory_goal(paths[1]):.0f} MB"
            row(f"`{shape}` {size} to {size * 10}", command[-1].replace("-q", "rewrite"), *growth, *memory)


def editor(folder: Path, runs: int) -> None:
    import memlayout

    row = table("Module", "Lines", "`analyze` again, after an edit")
    for shape, size in (("calls", 49), ("chain", 49), ("wide", 222), ("vectors", 44)):
        text, times = generate(folder, shape, size).read_text(), []
        for edit in range(1 + 5 * runs):
            # Every offset moves, and where an op blocks, the rules meet a name that they have not seen.
            edited = f"// {'x' * edit}\n{text}".replace("acme.scan", f"acme.scan{edit}")
            start = time.perf_counter()
            memlayout.analyze(edited)
            times.append(time.perf_counter() - start)
        row(f"`{shape} {size}`", str(len(text.splitlines())), f"{statistics.median(times[1:]) * 1000:.0f} ms")


def main() -> None:
    parts = {"ratios": ratios, "scaling": scaling, "editor": editor}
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
