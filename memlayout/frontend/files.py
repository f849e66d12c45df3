"""Reading and writing the user's files. Line ends are never translated, and a file is replaced whole."""

from __future__ import annotations

import errno
import os
import re
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import InputError

STDIO = "-"  # standard input or output
# A file that one of these is appended to must not be replaced.
_STREAMS = {STDIO: 1, "/dev/stdout": 1, "/dev/stderr": 2}
_DESCRIPTOR = re.compile(r"/(?:dev|proc/self)/fd/([0-9]{1,9})")


def display_name(path: str) -> str:
    return "<stdin>" if path == STDIO else path


def is_among(path: str, paths: Sequence[str]) -> bool:
    """Whether writing `path` would replace one of the files that are read."""
    read = (os.path.realpath("/dev/stdin" if one == STDIO else one) for one in paths)
    return os.path.isfile(path) and path != STDIO and os.path.realpath(path) in read  # noqa: PTH113


def expand(paths: Sequence[str]) -> Iterator[str]:
    """Each file, with a folder standing for the `.mlir` files under it. One that cannot be listed stays."""
    for path in paths:
        if path != STDIO and os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on some bad names)
            yield from _under(path)
        else:
            yield path


def _under(folder: str) -> list[str]:
    errors: list[OSError] = []
    walk = os.walk(folder, onerror=errors.append)
    found = [Path(parent, name) for parent, _, names in walk for name in names if name.endswith(".mlir")]
    return sorted(map(str, [*found, *(Path(error.filename) for error in errors)]))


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


def write(path: str, text: str, in_place: bool = False) -> None:
    data = text.encode("utf-8", "surrogateescape")  # a file's name need not be UTF-8
    try:
        if not in_place and ((found := _DESCRIPTOR.fullmatch(path)) or path in _STREAMS):
            with open(int(found[1]) if found else _STREAMS[path], "wb", closefd=False) as file:
                file.write(data)
                if found and _is_overwritten(file.fileno()):
                    file.truncate()
        elif path.endswith(os.sep):
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        else:
            _replace(Path(path), data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(
            f"cannot write the file: {error.strerror}", path="<stdout>" if path == STDIO else path
        ) from None


def _is_overwritten(descriptor: int) -> bool:
    """Whether it is a regular file that is not appended to, so that the end of its old text may remain."""
    import fcntl  # only POSIX has it, and `/dev/fd`

    is_regular = stat.S_ISREG(os.fstat(descriptor).st_mode)
    return is_regular and not fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_APPEND


def _replace(path: Path, data: bytes) -> None:
    try:
        old = path.stat()
    except FileNotFoundError:
        old = None
    if old and not path.is_file():  # a device or a pipe, which must not be replaced
        path.write_bytes(data)
        return
    target = path.resolve()
    draft = target.with_name(f".memlayout-{os.urandom(6).hex()}")
    try:
        with draft.open("xb") as file:
            if old:
                with suppress(PermissionError, AttributeError):
                    os.chown(draft, -1, old.st_gid)  # a member may give the group, but only root the owner
                    os.chown(draft, old.st_uid, -1)
                with suppress(PermissionError):
                    shutil.copystat(target, draft)  # for the access list
                draft.chmod(old.st_mode)
            file.write(data)
            file.flush()
            os.utime(draft)
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
