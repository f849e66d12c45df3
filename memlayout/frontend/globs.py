"""The globs of `files` in memlayout.toml, which name a program's files."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from . import files

_WILDCARD = re.compile(r"[*?[]")


class Glob(NamedTuple):
    """It names `base` as a path on the command line would, and `parts` choose among the files under that."""

    base: Path
    parts: Sequence[str]

    @staticmethod
    def of(pattern: str, folder: Path) -> Glob:
        parts = Path(pattern.replace("\0", "\\0")).parts  # no path has a NUL, and `os` raises on one
        plain = list(takewhile(lambda part: not _WILDCARD.search(part), parts))
        return Glob(Path(os.path.normpath(folder.joinpath(*plain))), parts[len(plain) :])

    def matches(self, path: Path, is_folder: bool = False) -> bool:
        """Whether it names the file, or may name one in the folder. The path need not exist."""
        if not path.is_relative_to(self.base):
            return False
        names = path.relative_to(self.base).parts
        return (is_folder or not names or path.suffix == ".mlir") and _fits(self.parts, names, is_folder)

    def expand(self, enter: Callable[[Path], None] = lambda folder: None) -> list[str]:
        """`enter` hears of each folder under `base` before it is listed."""

        def wanted(path: Path, is_folder: bool) -> bool:
            if (is_wanted := self.matches(path, is_folder)) and is_folder:
                enter(path)
            return is_wanted

        if os.path.isdir(self.base):  # noqa: PTH112 (Path.is_dir raises on some bad names)
            return files.under(str(self.base), wanted)
        return [] if self.parts else [str(self.base)]


def _fits(parts: Sequence[str], names: Sequence[str], is_folder: bool) -> bool:
    """A folder that fits all the parts stands for the files under it."""
    reached = {0}  # how many of the names the parts so far can stand for
    for part in parts:
        if is_folder and len(names) in reached:
            return True
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        elif not (reached := {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}):
            return False
    return True
