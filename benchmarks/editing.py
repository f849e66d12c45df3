"""Time a key in `memlayout lsp` under several options and in many files, and print a Markdown table.

usage: python benchmarks/editing.py [--runs N]
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import modules
import typing_client


class Case(NamedTuple):
    shape: str
    functions: int
    config: str
    files: int = 1
    attribute: str = ""  # for the first `memref.alloc`


TURNED = "{memlayout.layout = affine_map<(i, j) -> (j, i)>}"
CASES = {
    "`calls 2000`": Case("calls", 2000, ""),
    "`views 2000`, `remove-views`": Case("views", 2000, "remove-views = true"),
    "`views 2000`, `target` `bare-ptr`": Case("views", 2000, 'target = "bare-ptr"'),
    "`connected 2000`, `remove-views`": Case("connected", 2000, "remove-views = true"),
    "`connected 2000`, `target` `emitc`": Case("connected", 2000, 'target = "emitc"'),
    "`connected 2000`, a request": Case("connected", 2000, "", attribute=TURNED),
    "`calls 5000` in 500 files": Case("calls", 5000, "", 500),
}


def write(case: Case, folder: Path) -> Path:
    """Gives the file to type into."""
    (folder / "memlayout.toml").write_text(f'files = ["*.mlir"]\n{case.config}\n')
    if case.files > 1:
        words = [modules.__file__, case.shape, case.functions, folder, case.files]
        subprocess.run([sys.executable, *map(str, words)], check=True)
    else:
        text = "".join(modules.SHAPES[case.shape](case.functions))
        (folder / "part0.mlir").write_text(
            text.replace("memref.alloc()", f"memref.alloc(){case.attribute}", 1)
        )
    return folder / f"part{case.files // 2}.mlir"


def seconds(case: Case) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        path, start = write(case, Path(folder)), time.perf_counter()
        words = [sys.executable, "-m", "memlayout", "analyze", "--project", "--format", "concise"]
        subprocess.run(words, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        return {"analyze": time.perf_counter() - start} | typing_client.session(
            path.read_text(), path.as_uri()
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=3, help="sessions for each case (default: 3)")
    runs = parser.parse_args().runs
    print("| Program | Opening | One key | Nine keys | A key against opening | Against `memlayout analyze` |")
    print("|---" * 6 + "|")
    for name, case in CASES.items():
        sessions = [seconds(case) for _ in range(runs)]
        median = {step: statistics.median(one[step] for one in sessions) for step in sessions[0]}
        times = [f"{median[step]:.2f} s" for step in ("Opening", "One key", "Nine keys")]
        ratios = [f"{median['One key'] / median[step]:.2f}" for step in ("Opening", "analyze")]
        print(f"| {' | '.join([name, *times, *ratios])} |", flush=True)


if __name__ == "__main__":
    main()
