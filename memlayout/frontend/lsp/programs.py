"""Which program each open file belongs to, and the text of each of its files: a buffer's, or the disk's."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...config import FILE_NAME, Config, folders_around, nearest_file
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
            name, _, config, content, _ = file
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
    alone: str = ""  # a second name of an open file, which would clash with the first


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
        for home, opened in self._homes(buffers).items():
            files, program = list(self._files(home, opened)), old.get(home)
            if not (program and [*program.files.values()] == files):
                program = Program(files, program.live if program else LiveProgram())
            self._programs[home] = program
        return {
            file.content.uri: (program, file)
            for program in self._programs.values()
            for file in program.files.values()
            if isinstance(file.content, Opened)
        }

    def _homes(self, buffers: Sequence[Opened]) -> dict[_Home, dict[str, Opened]]:
        """The buffers of each program, by their real paths. A glob may lead out of its own folder."""
        listings = [list(self._listings(self._folder(buffer.path))) for buffer in buffers]
        others = dict.fromkeys(home for own in listings for home in own)
        members: dict[_Home, dict[str, Opened]] = {}
        for buffer, own in zip(buffers, listings, strict=True):
            real = os.path.realpath(buffer.path) if buffer.path else buffer.uri
            home = next((one for one in (*own, *others) if buffer.path and self._names(one, real)), None)
            home = home or _Home(self._nearest(self._folder(buffer.path)))
            if real in members.get(home, ()):
                home = _Home(home.config, alone=buffer.uri)
            members.setdefault(home, {})[real] = buffer
        return members

    def _files(self, home: _Home, opened: Mapping[str, Opened]) -> Iterator[File]:
        """In the order in which the command line would read them."""
        base, listed = home.config.parent if home.config else self._root, self._disk.listed(home.globs)
        unlisted = ((real, opened[real].path) for real in sorted(opened) if real not in listed)
        for real, path in (*listed.items(), *unlisted):
            is_near = path and (home.globs or path.is_relative_to(base))
            name = os.path.relpath(path, base) if path and is_near else str(path or real)
            folder, content = self._folder(path), opened.get(real) or self._disk.text(Path(real))
            yield File(name, folder, self._disk.config(self._nearest(folder)), content, path)

    def _folder(self, path: Path | None) -> Path:
        return path.parent if path else self._root

    def _listings(self, folder: Path) -> Iterator[_Home]:
        """Each memlayout.toml with `files` in the folder or above it, nearest first."""
        for parent in folders_around(folder):
            config = self._disk.config(parent / FILE_NAME)
            if isinstance(config, Config) and config.files:
                yield _Home(parent / FILE_NAME, tuple(Glob.of(pattern, parent) for pattern in config.files))

    def _names(self, home: _Home, real: str) -> bool:
        """A new buffer counts before it is saved."""
        if real in self._disk.listed(home.globs):
            return True
        return not os.path.lexists(real) and any(glob.matches(Path(real)) for glob in home.globs)
