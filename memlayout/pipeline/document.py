"""A text that is being edited. Only the top-level ops that an edit touches are read again."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from .. import collector
from ..config import Config
from ..errors import InputError, SourceError
from ..explain.explanation import Explanation
from ..goals import Goals
from ..groups.nodes import Node
from ..inputs import Input, config_of, text_of
from ..results import Analysis, Buffer, Edit
from ..syntax.lexical import Span
from ..syntax.positions import Lines, Origin
from .pieces import Frame, Piece, Split, split, stubs_of
from .run import Run, explain
from .section import Digest, Section, read_section
from .source import Source


class _Fragment(NamedTuple):
    """A piece inside a module of its own, with the aliases and the stubs that it needs."""

    text: str
    start: int  # of the piece
    digest: Digest


class _State(NamedTuple):
    text: str
    split: Split
    stubs: Mapping[str, str]
    fragments: Sequence[_Fragment]


class Document:
    """Takes edits, and gives the `Analysis` that `analyze` would give for the text as it then is."""

    def __init__(self, text: Input, config: Config | None = None) -> None:
        self._text = text_of(text)
        self._config = config_of(config)
        self._state: _State | None = None  # of the last text that could be read in pieces

    @property
    def text(self) -> str:
        return self._text

    def edit(self, start: int, end: int, text: str) -> None:
        """Replace the characters from offset `start` up to `end`. Nothing is read until `analysis`."""
        if not 0 <= start <= end <= len(self._text):
            raise ValueError(f"{start} to {end} is not a range in a text of {len(self._text)} characters")
        self._text = self._text[:start] + text + self._text[end:]

    def analysis(self) -> Analysis:
        """Raises InputError while the text is malformed. Later edits may mend it."""
        with collector.paused():
            return current_run(self).analysis()


def current_run(document: Document) -> Run:
    """What `Document.analysis` reads. The language server asks it for less than a whole analysis."""
    source, config = Source(document.text, document._config), document._config
    is_whole = config.decompose_tuples or config.fold_shapes or config.split_input_file
    is_whole = is_whole or Goals.of(config).removes_views or source.has_requests
    try:
        state = None if is_whole or not config.normalize else _updated(document._state, source)
    except (InputError, SourceError):
        state = None  # the whole text tells which error comes first, and where
    if state is None:
        source.release_when_dropped()
        return Run(source)
    document._state = state
    return _PieceRun(source, state)


def _updated(old: _State | None, source: Source) -> _State | None:
    text, config = source.text, source.config
    if old and old.text == text:
        return old
    new = (old and _resplit(old, text, config)) or split(text, config)
    if new is None or not new.pieces or (stubs := stubs_of(new.pieces)) is None:
        return None
    kept, unused = {}, dict[str, _Fragment]()
    if old:
        present = set(map(id, new.pieces))  # only `_resplit` keeps pieces, and then no alias has changed
        changed = {name for name, _ in stubs.items() ^ old.stubs.items()}
        for piece, fragment in zip(old.split.pieces, old.fragments, strict=True):
            if piece.mentions.isdisjoint(changed) and id(piece) in present:
                kept[id(piece)] = fragment
            else:
                unused[fragment.text] = fragment
    fragments = [
        kept.get(id(piece)) or _fragment(piece, new.frame, stubs, config, unused) for piece in new.pieces
    ]
    return _State(text, new, stubs, fragments)


def _fragment(
    piece: Piece, frame: Frame, stubs: Mapping[str, str], config: Config, unused: dict[str, _Fragment]
) -> _Fragment:
    text, start = frame.around(
        piece.text, "".join(stubs.get(name, "") for name in sorted(piece.mentions - {piece.name}))
    )
    if text in unused:
        return unused.pop(text)
    section = _read(text, start, config, Origin("", Lines(text), 0))
    fragment = _Fragment(text, start, section.digest)
    section.release()
    return fragment


def _read(text: str, start: int, config: Config, origin: Origin) -> Section:
    return read_section(text, origin, config, (), stubs_end=start)


def _resplit(old: _State, text: str, config: Config) -> Split | None:
    """Split only the pieces that the change touches. Their two neighbours must come out as they were."""
    (frame, starts, pieces), growth = old.split, len(text) - len(old.text)
    start, end = _changed(old.text, text)
    first, last = max(0, bisect_left(starts, start) - 2), min(len(starts) - 1, bisect_right(starts, end))
    left, right = starts[first], starts[last] + len(pieces[last].text)
    if not left < start <= end < right or any(left <= at < right for at, _ in frame.aliases.values()):
        return None
    code, shift = frame.around(text[left : right + growth], before=left)
    found = split(code, config)
    if not (found and found.pieces and found.frame.head == frame.head):
        return None
    found_starts = [at - shift + left for at in found.starts]
    is_in_place = found_starts[0] == left and found_starts[-1] + len(found.pieces[-1].text) == right + growth
    if not is_in_place or any(at >= shift for at, _ in found.frame.aliases.values()):
        return None
    same = {piece: piece for piece in pieces[first : last + 1]}
    middle = [same.pop(piece, piece) for piece in found.pieces]
    later = [at + growth for at in starts[last + 1 :]]
    frame = frame._replace(
        aliases={name: (at + growth * (at > left), one) for name, (at, one) in frame.aliases.items()}
    )
    return Split(
        frame, [*starts[:first], *found_starts, *later], [*pieces[:first], *middle, *pieces[last + 1 :]]
    )


def _changed(old: str, new: str) -> Span:
    """The part of `old` outside which the texts are the same."""
    most = min(len(old), len(new))
    start = bisect_left(range(1, most + 1), True, key=lambda length: not new.startswith(old[:length]))
    same_end = bisect_left(
        range(1, most - start + 1), True, key=lambda length: not new.endswith(old[-length:])
    )
    return start, len(old) - same_end


class _PieceRun(Run):
    """Verdicts from the pieces' summaries. The whole text is read only if edits are asked for."""

    def __init__(self, source: Source, state: _State) -> None:
        super().__init__(source)
        self._state = state
        self._near: dict[int, Sequence[tuple[Span, Node]]] = {}

    @cached_property
    def digests(self) -> Sequence[Digest]:
        lines, found = self.source.lines, []
        for at, (_, start, digest) in zip(self._state.split.starts, self._state.fragments, strict=True):
            origins = {
                unit: Origin("", lines, at - start, one.traces) for unit, one in digest.origins.items()
            }
            found.append(digest._replace(origins=origins))
        return found

    def _explain(self) -> Explanation:
        definitions = {
            symbol.name: symbol
            for _, start, digest in self._state.fragments
            if digest.summary
            for symbol in (*digest.summary.signatures, *digest.summary.functions[:1])
            if symbol.span[0] == start
        }
        return explain(self.digests, definitions)

    @cached_property
    def _whole(self) -> Run:
        source = replace(self.source)
        source.release_when_dropped()
        return Run(source)

    def edits(self, function: int | None) -> tuple[Edit, ...]:
        return self._whole.edits(function)

    def group_edits(self, buffer: Buffer) -> tuple[Edit, ...]:
        return self._whole.group_edits(buffer)

    def occurrences_near(self, offset: int) -> Sequence[tuple[Span, Node]]:
        starts = self._state.split.starts
        if (number := max(0, bisect_right(starts, offset) - 1)) not in self._near:
            text, start, _ = self._state.fragments[number]
            section = _read(
                text, start, self.source.config, Origin("", self.source.lines, starts[number] - start)
            )
            found = self.occurrences_in(section, self.digests[number])
            self._near[number] = [item for item in found if item[0][0] >= starts[number]]
            section.release()
        return self._near[number]
