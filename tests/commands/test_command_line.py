"""The command line, run as a process."""

import json
import os
import pty
import resource
import signal
import subprocess
import sys
from contextlib import suppress

import fixtures
import pytest
from fixtures import command

import memlayout
from memlayout import Config
from memlayout.frontend import files, workers
from memlayout.pipeline.source import Source

KERNEL, BLOCKED = (
    fixtures.read(fixtures.ROOT / "examples" / name) for name in ("matmul.mlir", "blocked.mlir")
)
NORMALIZED = memlayout.normalize(KERNEL).text
MEMLAYOUT = [sys.executable, "-m", "memlayout"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "kernel.mlir").write_text(KERNEL)
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/blocked.mlir").write_text(BLOCKED)
    return tmp_path


@pytest.mark.parametrize(
    "flags", [[], ["-"], ["-allow-unregistered-dialect"], ["--allow-unregistered-dialect", "-"]]
)
def test_rewrite_is_a_filter(flags):
    done = command("rewrite", *flags, stdin=KERNEL)
    assert (done.returncode, done.stdout) == (0, NORMALIZED)
    assert (
        done.stderr
        == "<stdin>: normalized 7 buffers in 2 functions; no layout stays; 1 public signature changed\n"
    )


def test_summary_says_what_stayed_unless_quiet():
    assert "4 layouts stay (ML101)" in command("rewrite", stdin=BLOCKED).stderr
    assert command("rewrite", "-q", stdin=BLOCKED).stderr == ""


def test_summary_tells_an_empty_module_from_a_program_that_is_ready():
    def summary(text):
        return command("rewrite", "--target", "emitc", stdin=text).stderr

    assert summary("") == "<stdin>: nothing changed; there is no function; ready for emitc\n"
    assert summary("func.func @f() {\n  return\n}\n") == "<stdin>: nothing changed; ready for emitc\n"


def test_bytes_outside_the_edits_survive_in_any_locale():
    text = "\ufeff// é𝄞\r\n" + KERNEL.replace("\n", "\r\n")
    done = command("rewrite", stdin=text, env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"})
    assert done.stdout == "\ufeff// é𝄞\r\n" + NORMALIZED.replace("\n", "\r\n")


def test_check_exits_with_1_only_if_a_layout_stays():
    assert [command("analyze", "--check", stdin=text).returncode for text in (KERNEL, BLOCKED)] == [0, 1]
    assert command("analyze", stdin=BLOCKED).returncode == 0


def test_split_input_file_keeps_the_lines_of_the_whole_file():
    text = f"{KERNEL}// -----\n{BLOCKED}"
    assert "--split-input-file" in command("rewrite", stdin=text).stderr
    done = command("rewrite", "--split-input-file", stdin=text)
    assert done.stdout == f"{NORMALIZED}// -----\n{memlayout.normalize(BLOCKED).text}"
    report = command("analyze", "--split-input-file", "--format", "concise", stdin=text).stdout
    assert report.startswith(f"<stdin>:{len(KERNEL.splitlines()) + 7}:3: warning: npu.relu")


@pytest.mark.parametrize("flags", [["--in-place"], ["-o", "link.mlir"]])
def test_writing_follows_a_link_and_keeps_permissions(folder, flags):
    (folder / "kernel.mlir").chmod(0o640)
    (folder / "link.mlir").symlink_to("kernel.mlir")
    assert command("rewrite", "link.mlir", *flags, cwd=folder).stdout == ""
    assert (folder / "link.mlir").is_symlink()
    assert (folder / "kernel.mlir").read_text() == NORMALIZED
    assert (folder / "kernel.mlir").stat().st_mode & 0o777 == 0o640
    assert sorted(path.name for path in folder.iterdir()) == ["deep", "kernel.mlir", "link.mlir"]


def test_a_failed_write_leaves_the_file_whole(folder):
    def small_files_only():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = command(
        "rewrite", "--in-place", "kernel.mlir", cwd=folder, preexec_fn=small_files_only, env=environment
    )
    assert (done.returncode, done.stderr) == (
        2,
        "kernel.mlir:1:1: error: cannot write the file: File too large\n",
    )
    assert (folder / "kernel.mlir").read_text() == KERNEL
    assert sorted(path.name for path in folder.iterdir()) == ["deep", "kernel.mlir"]


def test_a_report_does_not_replace_its_input(folder):
    assert command("analyze", ".", "-o", "./kernel.mlir", cwd=folder).returncode == 2
    assert (folder / "kernel.mlir").read_text() == KERNEL


def test_bad_input_writes_nothing(folder):
    done = command("rewrite", "-o", "kernel.mlir", stdin=KERNEL[:-3], cwd=folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("<stdin>:22:")
    assert (folder / "kernel.mlir").read_text() == KERNEL


@pytest.mark.parametrize("text", [KERNEL, KERNEL.rstrip(), KERNEL.replace("\n", "\r\n"), BLOCKED])
def test_diff_is_a_patch_that_gives_the_rewrite(tmp_path, text):
    (tmp_path / "a.mlir").write_bytes(text.encode())
    diff = command("rewrite", "--diff", "a.mlir", cwd=tmp_path).stdout
    subprocess.run(["git", "apply"], input=diff.encode(), cwd=tmp_path, check=True)
    assert fixtures.read(tmp_path / "a.mlir") == memlayout.normalize(text).text


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_bad_file_is_reported_and_the_rest_go_on(folder, jobs):
    (folder / "broken.mlir").write_text("func.func @f( {")
    done = command("analyze", ".", "--format", "json", "-j", jobs, cwd=folder)
    report = json.loads(done.stdout)
    error, warning = done.stderr.splitlines()
    assert (done.returncode, error) == (2, "broken.mlir:1:15: error: '{' is never closed")
    assert "not linked with a file that has an error" in warning
    assert [file["path"] for file in report["files"]] == ["deep/blocked.mlir", "kernel.mlir"]
    assert [error["path"] for error in report["errors"]] == ["broken.mlir"]
    words = "rewrite", "broken.mlir", "--in-place", "kernel.mlir", "--separate", "-j", jobs
    assert command(*words, cwd=folder).returncode == 2
    assert (folder / "kernel.mlir").read_text() == NORMALIZED


def test_the_nearest_configuration_applies_and_flags_win(folder):
    (folder / "memlayout.toml").write_text('normalizable-ops = ["npu.*"]\n')
    assert command("analyze", "--check", "deep/blocked.mlir", cwd=folder).returncode == 0
    (folder / "deep/memlayout.toml").write_text("selective = true\n")

    def normalized(*flags):
        return command("rewrite", "deep/blocked.mlir", *flags, cwd=folder).stderr.split()[2]

    assert normalized() == "2"
    assert normalized("--no-selective") == "1"
    assert normalized("--config", "memlayout.toml") == "5"
    assert normalized("--normalizable-op", "npu.relu") == "5"


@pytest.mark.parametrize(
    ("toml", "error"),
    [
        ("selective = true\nselektive = true", "2:1: error: unknown key 'selektive'"),
        ('\nnormalizable-ops = "acme.*"', "2:1: error: normalizable-ops must be a list"),
        ('selective = "yes"', "1:1: error: selective must be true or false"),
        ('[indexed-ops]\n"a.b" = "fancy"', "1:1: error: indexed-ops must be a table"),
        ("\nselective = = 1", "2:13: error: not valid TOML"),
    ],
)
def test_bad_configuration(folder, toml, error):
    (folder / "bad.toml").write_text(toml)
    done = command("rewrite", "kernel.mlir", "--config", "bad.toml", cwd=folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith(f"bad.toml:{error}")


@pytest.mark.parametrize(
    ("arguments", "stdin", "error"),
    [
        (["rewrite", "missing.mlir"], b"", "missing.mlir:1:1: error: cannot read the file: No such file"),
        (["rewrite"], b"// ok\n// \xe9\n", "<stdin>:2:4: error: the text is not UTF-8"),
        (["rewrite"], "// é".encode() + b"\xe9", "<stdin>:1:5: error: the text is not UTF-8"),
        (["rewrite", "-o", "missing/"], b"", "missing/:1:1: error: cannot write"),
        (["analyze"], b"ML\xefR\x0d", "bytecode; convert it to text with `mlir-opt"),
        (["rewrite", "--config", "missing.toml"], b"", "missing.toml:1:1: error: cannot read"),
        (["rewrite", "-o", "missing/out.mlir"], b"", "missing/out.mlir:1:1: error: cannot write"),
        (["rewrite", "examples"], b"", "several files need --in-place, --output-dir or --diff"),
        (["rewrite", "--in-place"], b"", "needs a file"),
        (["rewrite", "--tuple-ops", "only.one"], b"", "tuple-ops must be two op names"),
        (["rewrite", "--bogus"], b"", "unrecognized arguments: --bogus"),
        (["analyze", "memlayout"], b"", "no .mlir file in memlayout"),
        (["analyze", "--why", "modle"], BLOCKED, "no function @modle; did you mean @model?"),
        (["analyze", "--check", "--no-normalize"], BLOCKED, "normalization, which is turned off"),
        (["explain", "ML999"], b"", "there is no code ML999"),
        (["show", "tensor<4xf32>"], b"", "<type>:1:1: error: expected a ranked memref type"),
        (["show", "memref<4xf32, #tile>"], b"", "<type>:1:15: error: undefined alias #tile"),
    ],
)
def test_bad_usage_exits_with_2(arguments, stdin, error):
    done = command(*arguments, stdin=stdin)
    assert (done.returncode, done.stdout) == (2, "")
    assert error in done.stderr


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*MEMLAYOUT, "rewrite"], input=KERNEL.encode(), stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_closed_streams():
    assert command("rewrite", stdin=KERNEL, preexec_fn=lambda: os.close(2)).stdout == NORMALIZED
    assert "cannot write" in command("rewrite", stdin=KERNEL, preexec_fn=lambda: os.close(1)).stderr
    assert "cannot read" in command("rewrite", preexec_fn=lambda: os.close(0)).stderr


def test_an_interrupt_ends_quietly():
    def hear_interrupts():
        signal.signal(signal.SIGINT, signal.default_int_handler)

    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*MEMLAYOUT, "rewrite"], preexec_fn=hear_interrupts, **pipes) as process:
        process.stdin.write(b" " * (1 << 20))  # more than a pipe holds, so this returns once it is reading
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"", 130)


def on_a_terminal(*arguments, **variables):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"} | variables
    with subprocess.Popen(
        [*MEMLAYOUT, *arguments], stdout=theirs, stderr=theirs, cwd=fixtures.ROOT, env=environment
    ):
        os.close(theirs)
        output = b""
        with suppress(OSError):  # how Linux reports that the other end has closed
            while chunk := os.read(ours, 4096):
                output += chunk
    os.close(ours)
    return output.decode()


def test_colour_is_for_terminals():
    assert "\x1b[" in on_a_terminal("analyze", "examples/blocked.mlir")
    assert "\x1b" not in on_a_terminal("analyze", "examples/blocked.mlir", NO_COLOR="1")
    piped = command("analyze", "examples")
    assert "\x1b" not in piped.stdout and piped.stderr == ""


@pytest.mark.parametrize(("seconds", "shown"), [(0, True), (3600, False)])
def test_progress_is_shown_for_long_runs(seconds, shown, monkeypatch, capsys):
    monkeypatch.setattr(workers, "_LONG_RUN", seconds)
    monkeypatch.setattr(os, "isatty", lambda descriptor: descriptor == 2)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with workers.mapper(1) as each:
        assert each(lambda source: source.text, [(Source(text, Config()),) for text in "abc"]) == [*"abc"]
    assert ("100%" in capsys.readouterr().err) == shown


def test_a_folder_that_cannot_be_listed_is_not_passed_over(folder, monkeypatch):
    def scandir(path, scan=os.scandir):
        if path.endswith("deep"):  # as root, no permission would stop it
            raise PermissionError(13, "Permission denied", path)
        return scan(path)

    monkeypatch.setattr(os, "scandir", scandir)
    assert list(files.expand([str(folder)])) == [str(folder / "deep"), str(folder / "kernel.mlir")]


def test_paths_after_two_dashes(folder):
    (folder / "-odd.mlir").write_text(KERNEL)
    done = command("rewrite", "kernel.mlir", "--diff", "--separate", "--", "-odd.mlir", cwd=folder)
    assert [line.split(":")[0] for line in done.stderr.splitlines()] == ["kernel.mlir", "-odd.mlir"]


def test_the_server_says_what_to_install():
    without_pygls = "import sys; sys.modules['lsprotocol'] = None\n"
    without_pygls += "from memlayout.cli import main; sys.exit(main(['lsp']))"
    done = subprocess.run([sys.executable, "-c", without_pygls], capture_output=True, text=True)
    assert done.returncode == 2
    assert "pip install '.[lsp]'" in done.stderr


def test_a_descriptor_is_appended_to_and_not_replaced(folder):
    (folder / "log").write_text("earlier\n")
    with (folder / "log").open("a") as log:
        command(
            "rewrite", "kernel.mlir", "-o", f"/dev/fd/{log.fileno()}", cwd=folder, pass_fds=[log.fileno()]
        )
    assert (folder / "log").read_text() == "earlier\n" + NORMALIZED


def test_output_through_a_descriptor_leaves_no_old_text(folder):
    (folder / "out").write_text(KERNEL * 2)
    with (folder / "out").open("r+") as out:
        command(
            "rewrite", "kernel.mlir", "-o", f"/dev/fd/{out.fileno()}", cwd=folder, pass_fds=[out.fileno()]
        )
    assert (folder / "out").read_text() == NORMALIZED


def test_a_report_does_not_replace_its_standard_input(folder):
    def read_the_kernel():
        os.dup2(os.open(folder / "kernel.mlir", os.O_RDONLY), 0)

    done = command("analyze", "-o", "kernel.mlir", cwd=folder, preexec_fn=read_the_kernel)
    assert (done.returncode, (folder / "kernel.mlir").read_text()) == (2, KERNEL)


def test_writing_keeps_extended_attributes_and_moves_the_time(folder):
    path = folder / "kernel.mlir"
    try:
        os.setxattr(path, "user.origin", b"kept")  # an access list is such an attribute too
    except (OSError, AttributeError):
        pytest.skip("this file system has no extended attributes")
    os.utime(path, (1, 1))
    command("rewrite", "--in-place", path)
    assert (path.read_text(), os.getxattr(path, "user.origin")) == (NORMALIZED, b"kept")
    assert path.stat().st_mtime > 1


@pytest.mark.parametrize(("text", "status"), [(KERNEL, 0), ("}", 2)])
def test_a_full_standard_error_does_not_change_the_status(text, status):
    done = command("rewrite", stdin=text, preexec_fn=lambda: os.dup2(os.open("/dev/full", os.O_WRONLY), 2))
    assert done.returncode == status


def test_a_deleted_current_folder_has_no_configuration(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    assert memlayout.Config.nearest(".") == memlayout.Config()


def test_in_place_through_a_descriptor_replaces_the_file(folder):
    with (folder / "kernel.mlir").open("r+") as file:
        command("rewrite", "--in-place", f"/dev/fd/{file.fileno()}", pass_fds=[file.fileno()])
    assert (folder / "kernel.mlir").read_text() == NORMALIZED


@pytest.mark.parametrize("option", ["-output-split-marker=X", "-opt-level=2", "-one-shot-bufferize"])
def test_an_option_of_llvm_is_not_read_as_an_output_file(folder, option):
    before = sorted(folder.iterdir())
    done = command("rewrite", "kernel.mlir", option, cwd=folder)
    assert (done.returncode, sorted(folder.iterdir())) == (2, before)
    assert option.partition("=")[0] in done.stderr


@pytest.mark.parametrize("option", ["--split-input-file=// ==", "-split-input-file=// =="])
def test_sections_may_have_a_marker_of_their_own(option):
    once = command("rewrite", stdin=KERNEL).stdout
    assert command("rewrite", option, stdin=f"{KERNEL}// ==\n{KERNEL}").stdout == f"{once}// ==\n{once}"


@pytest.mark.parametrize("tool", ["git apply", "patch -p1 --batch", "patch -p0 --batch"])
@pytest.mark.parametrize("name", [" a b.mlir", 'tab\tand "quote".mlir', "é.mlir"])
def test_a_diff_applies_whatever_the_name(tmp_path, name, tool):
    (tmp_path / name).write_text(KERNEL)
    diff = command("rewrite", "--diff", name, cwd=tmp_path).stdout
    subprocess.run(tool.split(), input=diff.encode(), cwd=tmp_path, check=True)
    assert (tmp_path / name).read_text() == NORMALIZED


def test_op_names_may_be_joined_by_commas():
    done = command("analyze", "--check", "examples/blocked.mlir", "--normalizable-op", "a.b,npu.relu")
    assert done.returncode == 0


@pytest.mark.parametrize("line", ["selective = true", 'externals = "keep"', 'ignore = ["ML101"]'])
def test_a_key_below_a_table_is_told_to_move(tmp_path, line):
    (tmp_path / "memlayout.toml").write_text(f'[indexed-ops]\n"a.b" = "plain"\n{line}\n')
    done = command("analyze", cwd=tmp_path)
    assert done.returncode == 2
    assert f"memlayout.toml:3:1: error: '{line.split()[0]}' stands after [indexed-ops]" in done.stderr
