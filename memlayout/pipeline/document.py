"""Texts that are being edited: one, or the several of a program. An edit costs only what it touches."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, MutableMapping

from .. import collector
from ..config import Config
from ..errors import InputError
from ..inputs import Input, config_of, name_of, text_of, texts_of
from ..results import Analysis
from .live import LiveProgram
from .source import Source


class Document:
    """Takes edits, and gives the `Analysis` that `analyze` would give for the text as it then is."""

    def __init__(self, text: Input, config: Config | None = None) -> None:
        self._text = text_of(text)
        self._config = config_of(config)
        self._live = LiveProgram()

    @property
    def text(self) -> str:
        return self._text

    def edit(self, start: int, end: int, text: str) -> None:
        """Replace the characters from offset `start` up to `end`. Nothing is read until `analysis`."""
        self._text = _edited(self._text, start, end, text)

    def analysis(self) -> Analysis:
        """Raises InputError while the text is malformed. Later edits may mend it."""
        with collector.paused():
            self._live.update([Source(self._text, self._config)], edited={""})
            return _analysis(self._live, "")


class Workspace(MutableMapping[str, str]):
    """Named texts that take edits. Each has the `Analysis` that `analyze_files` would give it."""

    def __init__(self, texts: Mapping[str, Input] | None = None, config: Config | None = None) -> None:
        self._texts = {} if texts is None else texts_of(texts)
        self._config = config_of(config)
        self._edited: set[str] = set()
        self._live = LiveProgram()

    def __getitem__(self, name: str) -> str:
        return self._texts[name]

    def __setitem__(self, name: str, text: Input) -> None:
        name, text = name_of(name), text_of(text)
        if name in self._texts:
            self._edited.add(name)
        self._texts[name] = text

    def __delitem__(self, name: str) -> None:
        del self._texts[name]
        self._edited.discard(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)

    def edit(self, name: str, start: int, end: int, text: str) -> None:
        """Replace the characters from offset `start` up to `end`. Nothing is read until `analysis`."""
        self[name] = _edited(self[name], start, end, text)

    def analysis(self, name: str) -> Analysis:
        """Raises InputError while any of the texts is malformed. Later edits may mend it."""
        if name not in self._texts:
            raise KeyError(name)
        sources = [Source(text, self._config, path=one, is_one_of_several=True) for one, text in self.items()]
        with collector.paused():
            self._live.update(sources, self._edited)
            for other in (*self._live.errors, *self._texts):
                _check(self._live.result(other))
            return _analysis(self._live, name)


def _edited(old: str, start: int, end: int, text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"expected a str as the new text of an edit, not {type(text).__name__}")
    if not 0 <= start <= end <= len(old):
        raise ValueError(f"{start} to {end} is not a range in a text of {len(old)} characters")
    return old[:start] + text + old[end:]


def _check(result: object) -> None:
    if isinstance(result, InputError):  # a copy, as the one that is kept must gain no traceback
        raise InputError(result.message, result.line, result.column, result.path)


def _analysis(live: LiveProgram, name: str) -> Analysis:
    _check(result := live.result(name))
    assert not isinstance(result, InputError)
    return result.analysis()
