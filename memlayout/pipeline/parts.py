"""Each top-level op in a module of its own, with stubs for the functions and globals that it names."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from .pieces import Piece, Split

_NUMBERED = re.compile(r"_[0-9]+\Z")


class Part(NamedTuple):
    text: str
    start: int  # of its first op
    at: int  # where that is in the file
    end: int  # of its last op, in the file
    run: int  # the same for the parts that symbols connect, and those between them


class _Framed(NamedTuple):
    piece: Piece
    text: str
    start: int


class Parts(NamedTuple):
    texts: Sequence[Part]
    signs: frozenset[str]  # of an LLVM release
    stubs: Mapping[str, str]
    framed: Mapping[int, _Framed]  # each part that is one piece, by the `id` of that


def parts_of(text: str, found: Split, old: Parts | None, links: bool, flags: str) -> Parts | None:
    """None if the text must be read whole. The requests in `flags` may name aliases."""
    frame, starts, pieces = found
    stubs = {piece.name: piece.stub for piece in pieces if piece.name}
    if len(stubs) != sum(bool(piece.name) for piece in pieces):
        return None
    if links and any(piece.is_module for piece in pieces):
        return None  # alone, it would be the module that links
    kept, known = dict[int, _Framed](), dict[int, _Framed]()
    if old:  # only `resplit` keeps a piece, and then no alias or resource has changed
        changed = {name for name, _ in stubs.items() ^ old.stubs.items()}
        kept = {key: one for key, one in old.framed.items() if one.piece.mentions.isdisjoint(changed)}

    def framed(own: Sequence[Piece], code: str) -> tuple[str, int]:
        named = {name for piece in own for name in piece.mentions} - {piece.name for piece in own}
        module, start = frame.around(code, "".join(stubs.get(name, "") for name in sorted(named)), flags)
        keys = sorted({key for piece in own for key in piece.resources})
        if entries := [text[slice(*span)] for key in keys for span in frame.resources.get(key, ())]:
            module += "\n{-# dialect_resources: {builtin: {" + ", ".join(entries) + "}} #-}"
        return module, start

    runs = [number for number, run in enumerate(_closed_runs(_connections(pieces)), 1) for _ in run]
    texts = [Part(frame.outside, 0, 0, 0, 0)]  # it has no op, but some stages search all the text
    for span in _closed_runs(_ties(pieces, stubs, links)):
        piece, start, end = pieces[span[0]], starts[span[0]], starts[span[-1]] + len(pieces[span[-1]].text)
        if len(span) == 1:
            known[id(piece)] = one = kept.get(id(piece)) or _Framed(piece, *framed([piece], piece.text))
            texts.append(Part(one.text, one.start, start, end, runs[span[0]]))
        elif frame.defines_in(start, end):
            return None
        else:
            texts.append(
                Part(*framed(pieces[span.start : span.stop], text[start:end]), start, end, runs[span[0]])
            )
    return Parts(texts, frame.signs.union(*(piece.signs for piece in pieces)), stubs, known)


def _ties(pieces: Sequence[Piece], stubs: Collection[str], links: bool) -> list[Collection[Hashable]]:
    """What each piece shares with others that no stub can tell. Where files link, that is any name."""
    others = {
        name for piece in pieces if not piece.name for name in piece.mentions if links or name not in stubs
    }
    return [[*(piece.mentions & others), *zip(piece.resources)] for piece in pieces]


def _connections(pieces: Sequence[Piece]) -> list[Collection[Hashable]]:
    """A copy of `@f` takes the first free name of the form `@f_1`, so such a name counts as `@f`."""
    names = frozenset[str]().union(*(piece.mentions for piece in pieces))
    stems = {name: stem for name in names if (stem := _NUMBERED.sub("", name)) != name and stem in names}
    return [
        [*piece.mentions, *filter(None, map(stems.get, piece.mentions)), *zip(piece.resources)]
        for piece in pieces
    ]


def _closed_runs(keys: Sequence[Collection[Hashable]]) -> Iterator[range]:
    """The shortest runs that share no key with any other."""
    last = {key: number for number, own in enumerate(keys) for key in own}
    first = reached = 0
    for number, own in enumerate(keys):
        if (reached := max(reached, number, *map(last.__getitem__, own))) == number:
            yield range(first, number + 1)
            first = number + 1
