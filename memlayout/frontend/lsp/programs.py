"""Which program each open file belongs to, and the text of each of its files: a buffer's, or the disk's."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...config import Config, folders_around, nearest_file
from ...errors import InputError
from ...pipeline.live import LiveProgram, LiveRun
from ...pipeline.source import Source
from ..globs import Glob
from .disk import Disk
from .text import ClientText


class Opened(NamedTuple):
    """One version of a file, as the editor counts in it."""

    uri: str
    version: int | None  # None for a file as it is on disk
    text: ClientText
    path: Path | None


class File(NamedTuple):
    name: str  # as findings call it
    folder: Path  # where the search for memlayout.toml starts
    config: Config | InputError
    content: Opened | str | InputError
    path: Path | None
    warnings: Sequence[str] = ()  # for an open file, why its program may lack some files

    @property
    def text(self) -> str:
        content = self.content
        return (
            content.text.text if isinstance(content, Opened) else content if isinstance(content, str) else ""
        )

    @property
    def is_separate(self) -> bool:
        return isinstance(self.config, Config) and self.config.separate


class Program:
    """The files as they were at one time. It is replaced when any of them changes."""

    def __init__(self, files: Sequence[File], live: LiveProgram) -> None:
        self.files = {file.name: file for file in files}
        self.live = live
        self._unread: dict[str, InputError] = {}
        sources = []
        for file in files:
            name, config, content = file.name, file.config, file.content
            if isinstance(config, InputError):
                self._unread[name] = config
            elif isinstance(content, InputError):
                self._unread[name] = InputError(content.message, content.line, content.column, name)
            else:
                sources.append(Source(file.text, config, path=name, is_one_of_several=len(files) > 1))
        live.update(sources, edited={file.name for file in files if isinstance(file.content, Opened)})

    @property
    def errors(self) -> Mapping[str, InputError]:
        return {**self._unread, **self.live.errors}

    def result(self, name: str) -> LiveRun | InputError:
        return self._unread.get(name) or self.live.result(name)

    def may_define(self, file: File, symbol: str) -> bool:
        if symbol not in file.text:
            return False
        run = self.result(file.name)
        return isinstance(run, InputError) or symbol in run.defined

    def unread_beside(self, name: str) -> list[str]:
        """The files with errors that this one might have linked with."""
        return [
            one for one in self.errors if not (self.files[one].is_separate and self.files[name].is_separate)
        ]


class _Home(NamedTuple):
    """What the files of one program have in common."""

    config: Path | None
    globs: tuple[Glob, ...] = ()  # none for the open files that no `files` names
    apart: str = ""  # for other versions of the files, or a second name of one, which would clash with them


class Programs:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._disk = Disk()
        self._programs: dict[_Home, Program] = {}
        self._nearest = cache(nearest_file)

    def update(self, buffers: Sequence[Opened]) -> dict[str, tuple[Program, File]]:
        """By each buffer's URI."""
        self._disk.look_again()
        self._nearest = cache(nearest_file)
        old, self._programs = self._programs, {}
        homes = self._homes(buffers)
        everywhere = {real: one for home, own in homes.items() if not home.apart for real, one in own.items()}
        found = {}
        for home, own in homes.items():
            guests = {real: one for real, one in everywhere.items() if self._names(home, real, one)}
            files, program = list(self._files(home, guests | own)), old.get(home)
            if not (program and [*program.files.values()] == files):
                program = Program(files, program.live if program else LiveProgram())
            self._programs[home], uris = program, {one.uri for one in own.values()}
            for file in program.files.values():
                if isinstance(file.content, Opened) and file.content.uri in uris:
                    found[file.content.uri] = program, file
        return found

    def _homes(self, buffers: Sequence[Opened]) -> dict[_Home, dict[str, Opened]]:
        """The buffers that get their findings from each program, by their real paths."""
        listings = [list(self._listings(self._folder(buffer.path))) for buffer in buffers]
        others = dict.fromkeys(home for own in listings for home in own)  # A glob may leave its folder.
        members: dict[_Home, dict[str, Opened]] = {}
        for buffer, own in zip(buffers, listings, strict=True):
            real = os.path.realpath(buffer.path) if buffer.path else buffer.uri
            scheme = "" if buffer.uri.startswith(("file:", "untitled:")) else buffer.uri.partition(":")[0]
            home = next((one for one in (*own, *others) if self._names(one, real, buffer)), None)
            home = home or _Home(self._nearest(self._folder(buffer.path)), apart=scheme)
            if real in members.get(home, ()):
                home = _Home(home.config, apart=buffer.uri)
            members.setdefault(home, {})[real] = buffer
        return members

    def _files(self, home: _Home, opened: Mapping[str, Opened]) -> Iterator[File]:
        """In the order in which the command line would read them."""
        base, paths = home.config.parent if home.config else self._root, dict[str, Path | None]()
        for real, named in (item for glob in home.globs for item in self._disk.listed(glob).items()):
            paths.setdefault(real, named)
        paths |= {real: opened[real].path for real in sorted(opened) if real not in paths}
        for real, path in paths.items():
            is_near = path and (home.globs or path.is_relative_to(base))
            name = os.path.relpath(path, base) if path and is_near else str(path or real)
            folder, content = self._folder(path), opened.get(real) or self._disk.text(Path(real))
            warnings = list(self._warnings(folder)) if real in opened else []
            yield File(name, folder, self._disk.config(self._nearest(folder)), content, path, warnings)

    def _folder(self, path: Path | None) -> Path:
        return path.parent if path else self._root

    def _configs(self, folder: Path) -> Iterator[tuple[Path, Config | InputError]]:
        """Each memlayout.toml in the folder or above it, nearest first."""
        paths = dict.fromkeys(map(self._nearest, folders_around(folder)))
        return ((path, self._disk.config(path)) for path in paths if path)

    def _listings(self, folder: Path) -> Iterator[_Home]:
        for path, config in self._configs(folder):
            if isinstance(config, Config) and config.files:
                yield _Home(path, tuple(Glob.of(pattern, path.parent) for pattern in config.files))

    def _warnings(self, folder: Path) -> Iterator[str]:
        for path, config in self._configs(folder):
            if isinstance(config, InputError):
                yield f"the `files` of a configuration with an error are not linked\n{config}"
                continue
            for pattern in config.files:
                if not self._disk.listed(Glob.of(pattern, path.parent)):
                    yield f"{pattern} in {path} matches no .mlir file"

    def _names(self, home: _Home, real: str, buffer: Opened) -> bool:
        """A new buffer counts before it is saved."""
        if any(real in self._disk.listed(glob) for glob in home.globs):
            return True
        is_new = buffer.path is not None and not os.path.lexists(real)
        return is_new and any(glob.matches(Path(real)) for glob in home.globs)
