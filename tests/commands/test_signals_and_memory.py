"""Signals and a lack of memory end the command cleanly."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import fixtures
import pytest

TYPE = "memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>"


def module(prefix, functions):
    body = f"  %x = affine.load %m[5] : {TYPE}\n" * 5
    return "".join(f"func.func @{prefix}{n}(%m: {TYPE}) {{\n{body}  return\n}}\n" for n in range(functions))


def wait_for_workers(process):
    """Until both have started their second thread, which they do once their handlers are set."""
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    while sum(len(list(Path(f"/proc/{one}/task").glob("*"))) > 1 for one in children.read_text().split()) < 2:
        assert process.poll() is None
        time.sleep(0.01)


@pytest.mark.skipif(sys.platform != "linux", reason="it finds the workers in /proc")
@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -signal.SIGKILL)])
def test_workers_end_with_the_command(tmp_path, number, status):
    for name in "abcd":
        (tmp_path / f"{name}.mlir").write_text(module(name, 4000))
    words = [sys.executable, "-m", "memlayout", "rewrite", "--in-place", "-j", "2", tmp_path]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        wait_for_workers(process)
        process.send_signal(number)
        try:
            _, said = process.communicate(timeout=60)  # it ends only once no worker holds the pipes
        finally:
            process.kill()
    assert (process.returncode, said) == (status, b"")
    assert sorted(path.name for path in tmp_path.iterdir()) == [f"{name}.mlir" for name in "abcd"]


ENDING = [signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM]
# The command sends itself a signal at each call of one function. A second thread is there to take it.
SIGNALLED = """
import os, signal, sys, threading, time
from memlayout import cli
step, number, handler = sys.argv[1], int(sys.argv[2]), getattr(signal, sys.argv[3])
signal.signal(number, handler)
threading.Thread(target=time.sleep, args=[600], daemon=True).start()
original = getattr(os, step)
setattr(os, step, lambda *given, **named: (original(*given, **named), os.kill(os.getpid(), number))[0])
sys.exit(cli.main(["rewrite", "-q", "--in-place", "."]))
"""


def signalled(folder, step, number, handler):
    """The exit status, and whether each file in the folder is rewritten."""
    for name, other in "ab", "bc", "ca":
        (folder / f"{name}.mlir").write_text(f"func.func private @{other}0({TYPE})\n" + module(name, 1))
    words = [sys.executable, "-c", SIGNALLED, step, str(int(number)), handler]
    done = subprocess.run(words, cwd=folder, capture_output=True, timeout=120)
    assert done.stderr == b""
    return done.returncode, [TYPE not in path.read_text() for path in folder.iterdir()]


@pytest.mark.parametrize("number", ENDING, ids=lambda number: number.name)
@pytest.mark.parametrize(("step", "is_written"), [("fsync", False), ("replace", True), ("unlink", True)])
def test_a_signal_leaves_all_files_or_none_and_no_draft(tmp_path, number, step, is_written):
    assert signalled(tmp_path, step, number, "SIG_DFL") == (128 + number, [is_written] * 3)


def test_an_ignored_signal_stays_ignored(tmp_path):
    assert signalled(tmp_path, "fsync", signal.SIGHUP, "SIG_IGN") == (0, [True] * 3)


@pytest.mark.skipif(sys.platform != "linux", reason="it finds the workers in /proc")
@pytest.mark.parametrize(
    ("number", "handler", "status"),
    [
        (signal.SIGHUP, signal.SIG_DFL, 129),
        (signal.SIGHUP, signal.SIG_IGN, 0),
        (signal.SIGINT, signal.SIG_IGN, 0),
    ],
)
def test_a_terminal_signals_the_workers_too(tmp_path, number, handler, status):
    for name in "abcd":
        (tmp_path / f"{name}.mlir").write_text(module(name, 500))
    with subprocess.Popen(
        [sys.executable, "-m", "memlayout", "rewrite", "-q", "--in-place", "-j", "2", tmp_path],
        stderr=subprocess.PIPE,
        process_group=0,
        preexec_fn=lambda: signal.signal(number, handler),
    ) as process:
        wait_for_workers(process)
        os.killpg(process.pid, number)
        assert (process.communicate(timeout=120)[1], process.returncode) == (b"", status)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
@pytest.mark.parametrize("megabytes", [90, 110])
def test_a_lack_of_memory_is_one_line(megabytes):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)

    done = fixtures.command("rewrite", stdin=module("f", 20_000), preexec_fn=limit)
    assert (done.returncode, done.stdout) == (2, "")
    assert "there is not enough memory" in done.stderr and done.stderr.count("\n") == 1
