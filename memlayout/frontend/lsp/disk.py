"""What the server has read from the disk. Each answer is checked against the files before it is reused."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from ...config import Config
from ...errors import InputError
from .. import files
from ..globs import Glob

_T = TypeVar("_T")
_CLOCK_TICK = (
    2  # seconds. Within one tick of a file system's clock, a change can leave the times as they were
)
_Stamps = Mapping[Path, object]


def _stamp(path: Path) -> object:
    try:
        found = path.stat()
    except OSError:
        return None
    if abs(time.time() - found.st_ctime) < _CLOCK_TICK:
        return object()  # equal to no later one
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


class Disk:
    def __init__(self) -> None:
        self._old: dict[Hashable, tuple[_Stamps, Any]] = {}
        self._checked: dict[Hashable, tuple[_Stamps, Any]] = {}

    def look_again(self) -> None:
        """Also forgets what was not asked for since the last time."""
        self._old, self._checked = self._checked, {}

    def _remembered(self, key: Hashable, read: Callable[[Callable[[Path], None]], _T]) -> _T:
        """`read` names each path that its answer depends on, before it looks at it."""
        if key not in self._checked:
            old = self._old.get(key)
            if old and all(_stamp(path) == stamp for path, stamp in old[0].items()):
                self._checked[key] = old
            else:
                stamps: dict[Path, object] = {}
                self._checked[key] = stamps, read(lambda path: stamps.update({path: _stamp(path)}))
        answer: _T = self._checked[key][1]
        return answer

    def _file(self, path: Path, parse: Callable[[str], _T]) -> _T | InputError:
        def read(depends_on: Callable[[Path], None]) -> _T | InputError:
            depends_on(path)
            try:
                return parse(str(path))
            except InputError as error:
                return error

        return self._remembered((parse, path), read)

    def text(self, path: Path) -> str | InputError:
        return self._file(path, _as_an_editor_reads)

    def config(self, path: Path | None) -> Config | InputError:
        return self._file(path, Config.load) if path else Config()

    def listed(self, glob: Glob) -> Mapping[str, Path]:
        """The files that it names, by their real paths."""

        def read(depends_on: Callable[[Path], None]) -> dict[str, Path]:
            def enter(folder: Path) -> None:
                depends_on(folder)
                depends_on(folder / ".gitignore")

            for parent in (glob.base, *glob.base.parents):
                depends_on(parent / ".gitignore")
                depends_on(parent / ".git/info/exclude")
            depends_on(glob.base)
            found: dict[str, Path] = {}
            for path in glob.expand(enter):
                found.setdefault(os.path.realpath(path), Path(path))
            return found

        return self._remembered(glob, read)


def _as_an_editor_reads(path: str) -> str:
    """An editor's columns do not count a byte-order mark, and a pipe would block for ever."""
    if files.is_special(path):
        raise InputError("cannot read the file: it is not a regular file")
    return files.read(path).removeprefix("\ufeff")
