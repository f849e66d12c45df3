"""Write the user's files. Each is replaced whole, and linked ones all or none."""

from __future__ import annotations

import errno
import os
import re
import shutil
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..errors import InputError
from . import signals
from .files import STDIO, check_unchanged, is_special

# A file that one of these is appended to must not be replaced.
_STREAMS = {STDIO: 1, "/dev/stdout": 1, "/dev/stderr": 2}
_DESCRIPTOR = re.compile(r"/(?:dev|proc/self)/fd/([0-9]{1,9})")

Text = str | Iterable[str]  # whole, or in pieces that are taken once


@contextmanager
def _failing_as(path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "<stdout>" if path == STDIO else path
        raise InputError(f"cannot write the file: {error.strerror}", path=name) from None


def _encoded(text: Text) -> Iterator[bytes]:
    for piece in [text] if isinstance(text, str) else text:
        yield piece.encode("utf-8", "surrogateescape")  # a file's name need not be UTF-8


def write(path: str, text: Text, as_read: Mapping[str, str] | None = None) -> None:
    """Write to what `-o` names: a stream, a descriptor or a file."""
    if not ((found := _DESCRIPTOR.fullmatch(path)) or path in _STREAMS):
        replace_all({path: text}, as_read)
        return
    with _failing_as(path), open(int(found[1]) if found else _STREAMS[path], "wb", closefd=False) as file:
        file.writelines(_encoded(text))
        if found and _is_overwritten(file.fileno()):
            file.truncate()


def _is_overwritten(descriptor: int) -> bool:
    """Whether it is a regular file that is not appended to, so that the end of its old text may remain."""
    import fcntl  # only POSIX has it, and `/dev/fd`

    is_regular = stat.S_ISREG(os.fstat(descriptor).st_mode)
    return is_regular and not fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_APPEND


def replace_all(
    texts: Mapping[str, Text], as_read: Mapping[str, str] | None = None, make_folders: bool = False
) -> None:
    """Every draft is on the disk before the first file is replaced, and a failure puts the old ones back.

    No file is replaced unless each file in `as_read` still has that text.
    """
    devices = [path for path in texts if is_special(path)]
    for path in devices:  # A pipe can block for ever, so signals must not wait for it.
        with _failing_as(path), Path(path).open("wb") as device:
            device.writelines(_encoded(texts[path]))
    with signals.deferred() as received, ExitStack() as cleanup:
        drafts = {}
        for path in (path for path in texts if path not in devices):
            with _failing_as(path):
                if path.endswith(os.sep):
                    raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
                if make_folders:
                    _make_folders(Path(path).parent, cleanup)
                drafts[path] = _draft(Path(path), _encoded(texts[path]), cleanup)
            if received:
                return
        backups = _backups(drafts, cleanup)
        if drafts and as_read:
            for path, text in as_read.items():
                check_unchanged(path, text)
        _commit(drafts, backups)


def _make_folders(folder: Path, cleanup: ExitStack) -> None:
    def remove_if_empty(made: Path) -> None:
        with suppress(OSError):
            made.rmdir()

    for missing in reversed([one for one in (folder, *folder.parents) if not one.exists()]):
        missing.mkdir()
        cleanup.callback(remove_if_empty, missing)


def _beside(target: Path, cleanup: ExitStack) -> Path:
    """A name for a temporary file, which `cleanup` removes."""
    path = target.with_name(f".memlayout-{os.urandom(6).hex()}")
    cleanup.callback(path.unlink, missing_ok=True)
    return path


def _draft(path: Path, data: Iterable[bytes], cleanup: ExitStack) -> Path:
    try:
        old = path.stat()
    except FileNotFoundError:
        old = None
    draft = _beside(target := path.resolve(), cleanup)
    with draft.open("xb") as file:
        if old:
            with suppress(PermissionError, AttributeError):
                os.chown(draft, -1, old.st_gid)  # a member may give the group, but only root the owner
                os.chown(draft, old.st_uid, -1)
            with suppress(PermissionError):
                shutil.copystat(target, draft)  # for the access list
            draft.chmod(old.st_mode)
        file.writelines(data)
        file.flush()
        os.utime(draft)
        os.fsync(file.fileno())
    return draft


def _backups(paths: Collection[str], cleanup: ExitStack) -> dict[str, Path]:
    backups = {}
    for path in paths:
        with _failing_as(path):
            if len(paths) > 1 and (target := Path(path).resolve()).exists():
                backups[path] = _beside(target, cleanup)
                try:
                    os.link(target, backups[path])
                except OSError:  # not every file system has hard links
                    shutil.copy2(target, backups[path])
    return backups


def _commit(drafts: Mapping[str, Path], backups: Mapping[str, Path]) -> None:
    targets = {path: Path(path).resolve() for path in drafts}
    try:
        for path, draft in drafts.items():
            with _failing_as(path):
                draft.replace(targets[path])
    except BaseException:
        for path in (path for path, draft in drafts.items() if len(drafts) > 1 and not draft.exists()):
            if path in backups:
                backups[path].replace(targets[path])
            else:
                targets[path].unlink()
        raise
