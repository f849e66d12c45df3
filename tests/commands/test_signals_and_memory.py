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

from memlayout import cli

TYPE = "memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>"


def module(prefix, functions):
    body = f"  %x = affine.load %m[5] : {TYPE}\n" * 5
    return "".join(f"func.func @{prefix}{n}(%m: {TYPE}) {{\n{body}  return\n}}\n" for n in range(functions))


@pytest.mark.skipif(sys.platform != "linux", reason="it finds the workers in /proc")
@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -signal.SIGKILL)])
def test_workers_end_with_the_command(tmp_path, number, status):
    for name in "abcd":
        (tmp_path / f"{name}.mlir").write_text(module(name, 4000))
    words = [sys.executable, "-m", "memlayout", "rewrite", "--in-place", "-j", "2", tmp_path]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        while len(children.read_text().split()) < 2:
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number)
        _, said = process.communicate(timeout=60)  # it ends only once no worker holds the pipes
    assert (process.returncode, said) == (status, b"")
    assert sorted(path.name for path in tmp_path.iterdir()) == [f"{name}.mlir" for name in "abcd"]


def test_sigterm_leaves_no_draft(tmp_path, monkeypatch):
    (path := tmp_path / "a.mlir").write_text(text := module("f", 1))
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGTERM))
    assert cli.main(["rewrite", "--in-place", str(path)]) == 143
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], text)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
@pytest.mark.parametrize("megabytes", [90, 110])
def test_a_lack_of_memory_is_one_line(megabytes):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)

    done = fixtures.command("rewrite", stdin=module("f", 20_000), preexec_fn=limit)
    assert (done.returncode, done.stdout) == (2, "")
    assert "there is not enough memory" in done.stderr and done.stderr.count("\n") == 1
