"""Parts of a file on their way through the stages. Each is read again only if it is told something new."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby, islice
from typing import Any, NamedTuple, cast

from ..errors import InputError
from ..groups.nodes import Place
from ..questions import Asking, Question, pause, replayed
from ..syntax.positions import Origin
from ..syntax.splices import Splice
from .layouts import Assigned
from .section import Digest, Output, Section
from .source import Source


class Layouts(NamedTuple):
    """An answer that a fragment may get before its fates."""

    assigned: Sequence[Assigned]


def waits_for_tuples(source: Source) -> bool:
    return source.config.decompose_tuples and len(source.spans) == 1


def _read(source: Source) -> Asking[list[Section]]:
    if waits_for_tuples(source):
        digest = yield from source.tuple_digest()
        source = replace(source, kept=[(yield pause([without_stubs(source, digest)]))])
    return (yield from source.read())


def _with_layouts(sections: Sequence[Section], layouts: Layouts) -> list[Section]:
    return [one.with_layouts(own) for one, own in zip(sections, layouts.assigned, strict=True)]


def _stages(source: Source) -> Asking[None]:
    """It pauses with its tuple digests, its digests, those of a second round, and last with its outputs."""
    sections = yield from _read(source)
    try:
        while isinstance(
            answer := (yield pause([without_stubs(source, one.digest) for one in sections])), Layouts
        ):
            sections = _with_layouts(sections, answer)
        outputs = []
        for section, orders in zip(sections, answer, strict=True):
            splices, digest = yield from section.output(orders)
            changed = (
                Splice(start, end, "") for start, end, _ in splices if start >= source.around.stubs_end
            )
            outputs.append(Output(list(islice(changed, 1)), without_stubs(source, digest)))
    finally:
        for section in sections:
            section.release()
    del sections, section, splices
    yield pause(outputs)


def without_stubs(source: Source, digest: Digest) -> Digest:
    def is_own(place: Place) -> bool:
        return digest.origins[place.unit].span(*place.span)[0] >= source.around.stubs_end

    return digest._replace(
        remarks=[one for one in digest.remarks if is_own(one.place)],
        exports=[one for one in digest.exports if is_own(one.place)],
    )


class Fragment:
    """A part that has got as far as `question`. It stays valid wherever it moves in its file."""

    __slots__ = ("_answers", "_next", "_work", "error", "question", "source")

    def __init__(
        self, source: Source, answers: tuple[object, ...] = (), work: Asking[None] | None = None
    ) -> None:
        """`work` waits for the last of the answers. Without it, the text is read and told them all."""
        self.source, self._answers = source, answers
        self._work: Asking[None] | None = work or _stages(source)
        self._next: list[Fragment] = []
        self.error: InputError | None = None
        try:
            for answer in answers[-1:] if work else (None, *answers):
                self.question: Question = self._work.send(answer)
        except InputError as error:  # a copy, as its traceback holds the ops
            self.question, self.error = pause(()), InputError(error.message, error.line, error.column)

    def told(self, answer: object) -> Fragment:
        for known in self._next:
            if known._answers[-1] == answer:
                return known
        work, self._work = self._work, None
        # A file may be told one thing alone, and another in its program.
        self._next = [Fragment(self.source, (*self._answers, answer), work), *self._next[:1]]
        return self._next[0]

    def rest(self) -> None:
        """Free the ops."""
        self._work = None

    @contextmanager
    def sections(self) -> Iterator[Sequence[Section]]:
        """The sections that its digests are about, with their ops read again."""
        sections = replayed(_read(self.source), self._answers)
        last = self._answers[-1]
        yield _with_layouts(sections, last) if isinstance(last, Layouts) else sections
        for section in sections:
            section.release()


_Run = tuple[Fragment, ...]


def _settled(fragments: Sequence[Fragment]) -> list[Fragment]:
    settle = fragments[0].question.settle
    assert all(one.question.settle is settle for one in fragments)
    answers = settle([one.question.known for one in fragments])
    return [one.told(answer) for one, answer in zip(fragments, answers, strict=True)]


class Placed(NamedTuple):
    """A fragment in one version of a file."""

    fragment: Fragment
    shift: int = 0  # from its offsets to the file's
    module: Hashable = None  # the same for all the parts of a section
    run: int = 0  # the same for those that symbols connect
    end: int = 0  # of its ops, in the file

    @property
    def start(self) -> int:
        return self.shift + self.fragment.source.around.stubs_end

    @property
    def known(self) -> Sequence[Any]:
        """What it has paused with, for each of its sections."""
        return cast("Sequence[Any]", self.fragment.question.known)

    def error_in(self, file: Source) -> InputError:
        error, source = self.fragment.error, self.fragment.source
        assert error
        if source.text is file.text:
            return InputError(error.message, error.line, error.column)
        position = file.lines.position(
            max(self.start, self.shift + (source.lines.offset(error.line, error.column) or 0))
        )
        return InputError(error.message, position.line, position.column)

    def told(self, answer: object) -> Placed:
        return Placed(self.fragment.told(answer), *self[1:])

    def moved(self, digest: Digest, file: Source) -> Digest:
        origins = {
            unit: Origin(file.path, file.lines, one.base + self.shift, one.traces)
            for unit, one in digest.origins.items()
        }
        return digest._replace(origins=origins, module=self.module)


class Progress:
    """Takes parts from one pause to the next. It remembers how far each run got in the last version."""

    def __init__(self) -> None:
        self._old: dict[_Run, _Run] = {}
        self._new: dict[_Run, _Run] = {}

    def start_version(self) -> None:
        self._old, self._new = self._new, {}

    def paused(self, placed: Sequence[Placed]) -> list[Placed]:
        """The same parts at the next pause. A module stops early once one of its parts has an error."""
        found: list[Fragment] = []
        for _, module in groupby(placed, lambda one: one.module or one):
            runs = [tuple(one.fragment for one in run) for _, run in groupby(module, lambda one: one.run)]
            while True:
                fragments = [one for run in runs for one in self._by_themselves(run)]
                if any(one.question.is_pause for one in fragments):
                    break
                left = iter(_settled(fragments))
                runs = [tuple(islice(left, len(run))) for run in runs]
            found += fragments
        return [Placed(fragment, *one[1:]) for fragment, one in zip(found, placed, strict=True)]

    def _by_themselves(self, run: _Run) -> _Run:
        """Up to the next question that is for all parts."""
        if not (found := self._new.get(run) or self._old.get(run)):
            found = run
            while not any(one.question.is_for_all for one in found):
                found = tuple(_settled(found))
        self._new[run] = found
        return found
