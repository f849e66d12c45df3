"""How a stage learns what lies beyond the ops that it has read.

An edited module is read in parts. So a stage that looks past one function is a generator: it yields what its
part knows, and is sent what follows from all the parts. A module that is read whole is its only part.

All parts ask the same questions in the same order. What they know holds no op. An answer tells things by
position or by name, so that it fits another reading of the same text.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn, TypeAlias, TypeVar

from .walk import reach

_Known = TypeVar("_Known")
_T = TypeVar("_T")


class Question(NamedTuple):
    settle: Callable[[Sequence[Any]], Sequence[Any]]  # one answer for each part, in the order of the text
    known: object
    is_for_all: bool  # otherwise only for the parts that symbols connect

    @property
    def is_pause(self) -> bool:
        return self.settle is _for_the_program


Asking: TypeAlias = Generator[Question, Any, _T]


def ask(
    settle: Callable[[Sequence[_Known]], Sequence[_T]], known: _Known, is_for_all: bool = False
) -> Asking[_T]:
    answer: _T = yield Question(settle, known, is_for_all)
    return answer


def _for_the_program(_: Sequence[object]) -> NoReturn:
    raise AssertionError("other files have a say in this answer")


def pause(known: object) -> Question:
    """A question that only all the files of a program can answer."""
    return Question(_for_the_program, known, is_for_all=True)


def alone(work: Asking[_T], after_pause: object = None) -> _T:
    """The result for a whole module."""
    return _answered(work, lambda one: after_pause if one.is_pause else one.settle([one.known])[0])


def known_at_pause(work: Asking[object]) -> Any:
    question = next(work)
    while not question.is_pause:
        question = work.send(question.settle([question.known])[0])
    work.close()
    return question.known


def recorded(work: Asking[_T], answers: list[object]) -> Asking[_T]:
    """The same work, which adds what it is told to `answers`."""
    try:
        question = next(work)
        while True:
            answers.append((yield question))
            question = work.send(answers[-1])
    except StopIteration as done:
        result: _T = done.value
        return result


def replayed(work: Asking[_T], answers: Iterable[object]) -> _T:
    left = iter(answers)
    return _answered(work, lambda _: next(left))


def _answered(work: Asking[_T], answer: Callable[[Question], object]) -> _T:
    given = None
    while True:
        try:
            question = work.send(given)
        except StopIteration as done:
            result: _T = done.value
            return result
        given = answer(question)


def anywhere(holds: bool, is_for_all: bool = False) -> Asking[bool]:
    return ask(_any, holds, is_for_all)


def _any(parts: Sequence[bool]) -> list[bool]:
    return [any(parts)] * len(parts)


class Mark(NamedTuple):
    at: Hashable
    kind: str
    detail: str = ""


class _Marked(NamedTuple):
    marks: Sequence[Mark]
    edges: Sequence[tuple[Hashable, Hashable]]
    wanted: Sequence[Hashable]


def carried(
    marks: Iterable[Mark], edges: Iterable[tuple[Hashable, Hashable]], wanted: Iterable[Hashable]
) -> Asking[Sequence[Mapping[str, str]]]:
    """For each of `wanted`, the detail of the nearest mark of each kind from which edges lead to it."""
    return ask(_carry, _Marked(list(marks), list(edges), list(wanted)))


def _carry(parts: Sequence[_Marked]) -> list[Sequence[Mapping[str, str]]]:
    after: dict[Hashable, list[Hashable]] = defaultdict(list)
    details: dict[str, dict[Hashable, str]] = defaultdict(dict)
    for marks, edges, _ in parts:
        for source, target in edges:
            after[source].append(target)
        for at, kind, detail in marks:
            details[kind].setdefault(at, detail)
    starts = {kind: reach(own, after.__getitem__) for kind, own in details.items()}
    return [
        [{kind: details[kind][found[at]] for kind, found in starts.items() if at in found} for at in wanted]
        for _, _, wanted in parts
    ]


def same(parts: Iterable[Iterable[tuple[Hashable, _T]]]) -> Iterator[tuple[_T, _T]]:
    """Pairs of the things that the parts list under one key."""
    first: dict[Hashable, _T] = {}
    for key, item in (pair for part in parts for pair in part):
        if (other := first.setdefault(key, item)) != item:
            yield other, item
