"""Finding and reading the user's files. Line ends are never translated."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import InputError

STDIO = "-"  # standard input or output


def display_name(path: str) -> str:
    return "<stdin>" if path == STDIO else path


def real(path: str) -> str:
    """One name for each file that is read. Standard input may be a file too."""
    return os.path.realpath("/dev/stdin" if path == STDIO else path)


def is_among(output: str, paths: Iterable[str]) -> bool:
    """Whether writing `output` would replace one of the files that are read."""
    return output != STDIO and os.path.realpath(output) in map(real, paths) and not is_special(output)


def is_inside(path: str, folder: str) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def is_special(path: str) -> bool:
    """Whether it is a device, a pipe or anything else that must not be replaced by a file."""
    return os.path.exists(path) and not os.path.isfile(path)  # noqa: PTH110, PTH113 (these never raise)


def check_unchanged(path: str, text: str) -> None:
    """Times and sizes can miss a change, so this compares the text."""
    with suppress(InputError):
        if is_special(path) or read(real(path)) == text:
            return
    raise InputError("the file changed after it was read; run the command again", path=display_name(path))


def expand(paths: Sequence[str]) -> Iterator[str]:
    """Each file, with a folder standing for the `.mlir` files under it. One that cannot be listed stays."""
    for path in paths:
        if path != STDIO and os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on some bad names)
            yield from under(path)
        else:
            yield path


def under(folder: str, wanted: Callable[[Path, bool], bool] = lambda path, is_folder: True) -> list[str]:
    errors: list[OSError] = []
    found: list[Path] = []
    ignored: set[Path] = set()
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        if parent == folder or ".git" in (*folders, *names):  # A nested checkout has rules of its own.
            ignored.update(_ignored_by_git(parent))
        folders[:] = [name for name in folders if name != ".git" and Path(parent, name) not in ignored]
        folders[:] = [name for name in folders if wanted(Path(parent, name), True)]
        paths = (Path(parent, name) for name in names if name.endswith(".mlir"))
        found += (path for path in paths if path not in ignored and wanted(path, False))
    return sorted(map(str, [*found, *(Path(error.filename) for error in errors)]))


def _ignored_by_git(folder: str) -> list[Path]:
    """Nothing if git cannot say, or if it ignores the folder itself, which the user then asked for."""
    import subprocess

    # Git sets these for its hooks, where they would hide which checkout the folder is in.
    of_hooks = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    environment = {name: value for name, value in os.environ.items() if name not in of_hooks}

    def git(*words: str) -> subprocess.CompletedProcess[bytes]:
        command = ["git", "-C", folder, "-c", "core.fsmonitor=", *words]
        return subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True)

    with suppress(OSError):
        is_root = os.path.lexists(Path(folder, ".git"))  # Git would say that the pattern `*` ignores it.
        if is_root or git("check-ignore", "--quiet", "--no-index", os.path.realpath(folder)).returncode == 1:
            listed = git("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
            return [Path(folder, os.fsdecode(name)) for name in listed.stdout.split(b"\0") if name]
    return []


def read(path: str) -> str:
    try:
        with open(0 if path == STDIO else path, "rb", closefd=path != STDIO) as file:
            data = file.read()
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}") from None
    if data.startswith(b"ML\xefR"):
        raise InputError("this is MLIR bytecode; convert it to text with `mlir-opt FILE -o FILE.mlir`")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        before = data[: error.start].decode("utf-8-sig")
        line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
        raise InputError(f"the text is not UTF-8 (byte 0x{data[error.start]:02x})", line, column) from None


def mirrored(given: Sequence[str], paths: Sequence[str], folder: str) -> dict[str, str]:
    """Where each path goes under `folder`: at its place below the folder that holds all of `given`."""
    absolute = {path: Path(os.path.abspath(path)) for path in (*given, *paths)}  # noqa: PTH100
    root = os.path.commonpath(
        [absolute[one] if os.path.isdir(one) else absolute[one].parent for one in given]  # noqa: PTH112
    )
    return {path: str(Path(folder, absolute[path].relative_to(root))) for path in paths}
