"""Each setup in the docs, under the editor that it is for."""

import os
import pty
import re
import select
import shutil
import subprocess
import sys
import termios
from pathlib import Path

import fixtures
import pytest

import memlayout

BLOCKED = fixtures.read(fixtures.ROOT / "examples/blocked.mlir")


def setup_in(language):
    [setup] = re.findall(rf"(?s)```{language}\n(.*?)```", fixtures.read(fixtures.ROOT / "docs/editors.md"))
    return setup


def environment(home):
    folders = {f"XDG_{kind}_HOME": str(home) for kind in ("CACHE", "CONFIG", "DATA", "STATE")}
    return (
        os.environ
        | folders
        | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "TERM": "xterm"}
    )


@pytest.mark.skipif(not shutil.which("nvim"), reason="nvim is not on the PATH")
def test_neovim(tmp_path):
    (tmp_path / "init.lua").write_text(setup_in("lua"))
    (tmp_path / "a.mlir").write_text(BLOCKED)
    words = ["nvim", "--headless", "-n", "-i", "NONE", "-u", "init.lua", "-l", fixtures.TESTS / "neovim.lua"]
    done = subprocess.run(words, cwd=tmp_path, env=environment(tmp_path), capture_output=True, timeout=100)
    assert done.returncode == 0, done.stderr
    declared = memlayout.Config.load(tmp_path / "memlayout.toml")
    assert (tmp_path / "a.mlir").read_text() == memlayout.normalize("// typed é𝄞\n" + BLOCKED, declared).text


@pytest.mark.skipif(not shutil.which("hx"), reason="hx is not on the PATH")
def test_helix(tmp_path):
    (tmp_path / "helix").mkdir()
    (tmp_path / "helix/languages.toml").write_text(setup_in("toml"))
    (tmp_path / "a.mlir").write_text(BLOCKED)
    keyboard, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (50, 200))

    def press(keys, until):
        """Helix draws only the cells that change, so spaces and escapes are left out of the comparison."""
        os.write(keyboard, keys.encode())
        shown = b""
        while until.replace(" ", "").encode() not in re.sub(rb"\x1b\[[0-9;:?]*[a-zA-Z]| ", b"", shown):
            assert select.select([keyboard], [], [], 60)[0], f"Helix never showed {until!r}"
            shown += os.read(keyboard, 1 << 16)

    streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
    with subprocess.Popen(
        ["hx", "a.mlir:6:3"], cwd=tmp_path, env=environment(tmp_path), start_new_session=True, **streams
    ) as helix:
        try:
            press("", until="npu.relu uses %x")
            press("24Gf%l k", until="4x4x4x4xf32")
            press(" a", until="Normalize this file")
            press("\r", until="[+]")
            press(":write\r", until="written")
        finally:
            helix.kill()
            os.close(keyboard)
            os.close(terminal)
    assert (tmp_path / "a.mlir").read_text() == memlayout.normalize(BLOCKED).text
