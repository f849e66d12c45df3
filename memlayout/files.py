"""Reading and writing the user's files. Line ends are never translated, and no write is partial."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from .errors import InputError

STDIO = "-"  # standard input or output


def display_name(path: str) -> str:
    return "<stdin>" if path == STDIO else path


def expand(paths: Sequence[str]) -> Iterator[str]:
    """Each file, with a folder standing for the `.mlir` files under it."""
    for path in paths:
        if path != STDIO and os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on some bad names)
            yield from sorted(str(file) for file in Path(path).rglob("*.mlir") if not file.is_dir())
        else:
            yield path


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
        line, column = data.count(b"\n", 0, error.start) + 1, error.start - data.rfind(b"\n", 0, error.start)
        raise InputError(f"the text is not UTF-8 (byte 0x{data[error.start]:02x})", line, column) from None


def write(path: str, text: str) -> None:
    data = text.encode("utf-8", "surrogateescape")  # a file's name need not be UTF-8
    try:
        if path in (STDIO, "/dev/stdout"):
            with open(1, "wb", closefd=False) as file:
                file.write(data)
        else:
            _replace(Path(path), data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(
            f"cannot write the file: {error.strerror}", path="<stdout>" if path == STDIO else path
        ) from None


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
                    os.chown(draft, old.st_uid, old.st_gid)
                draft.chmod(old.st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
