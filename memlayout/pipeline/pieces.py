"""A file as its top-level ops, each read alone with stubs for the symbols that it names."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from string import digits
from typing import NamedTuple

from .. import traits
from ..config import Config
from ..dialects import read_program
from ..program.exports import linkable_ops, linked_region, top_level
from ..program.llvm_release import LlvmRelease
from ..program.program import Program
from ..roles.flow import FunctionOp
from ..roles.globals import Global
from ..syntax.ir import Op
from ..syntax.lexical import SPACE, STRING, SUFFIX, Span, unquote
from ..syntax.skimming import symbols_in
from ..syntax.types import spell_function
from ..walk import reach

_ALIAS = re.compile(rf"[#!]{SUFFIX}")
_NAME = re.compile(rf"@.*|{STRING}")

_SYM_NAME = re.compile(rf'sym_name"?{SPACE}={SPACE}({STRING})')


class Piece(NamedTuple):
    text: str
    name: str | None  # of a function or a global that a stub can stand for
    stub: str
    mentions: frozenset[str]  # the symbols that it names
    signs: frozenset[str]  # of an LLVM release
    is_module: bool
    reads_a_resource: bool  # its verdict may depend on the bytes at the end of the file


class Frame(NamedTuple):
    """What stands around the pieces."""

    aliases: Mapping[str, tuple[int, str]]  # where each is defined, and its definition
    head: str  # opens the module that holds them, if one does
    signs: frozenset[str]

    def prelude(self, code: str, before: int | None = None) -> str:
        """The definitions of the aliases that `code` needs. With `before`, no type alias that comes later."""

        def named(text: str) -> list[str]:
            return [name for name in _ALIAS.findall(text) if name in self.aliases]

        needed = reach(named(code), lambda name: named(self.aliases[name][1]))
        found = sorted(self.aliases[name] for name in needed)
        return "".join(f"{text}\n" for at, text in found if before is None or at < before or text[0] == "#")

    def has_alias_in(self, start: int, end: int) -> bool:
        return any(start <= at < end for at, _ in self.aliases.values())

    def around(self, code: str, stubs: str = "", before: int | None = None) -> tuple[str, int]:
        """A module that holds `code`, and where in it that starts."""
        opening = self.prelude(stubs + code, before) + self.head + stubs
        return opening + code + "\n}" * bool(self.head), len(opening)


class Split(NamedTuple):
    frame: Frame
    starts: Sequence[int]
    pieces: Sequence[Piece]


def split(text: str, config: Config) -> Split | None:
    """None if the ops share more than symbols. Raises SourceError."""
    program = read_program(text, config)
    try:
        region, aliases = top_level(program), program.module.aliases
        ops, module = region.blocks[0].ops, region.op
        name = _spelled_name(program, module) if module and module in program.symbols else ""
        if (
            len(region.blocks) > 1
            or name is None
            or any(op.results or (op.uses and not op.is_function) for op in ops)
        ):
            return None
        if module and (module.mentions or len(module.symbols) > (bool(name) and not module.generic)):
            return None
        bounds = [0, *(bound for op in ops for bound in (op.start, op.end)), len(text)]
        outside = "\n".join(text[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True))
        frame = Frame(
            {one: (at.start, text[at.start : at.end]) for one, at in aliases.items()},
            f"module {name} {{\n" if module else "",
            LlvmRelease(outside, None).signs,
        )
        linkable = set(linkable_ops(program)) if linked_region(program) is region else set()
        return Split(
            frame, [op.start for op in ops], [_piece(program, frame, op, op in linkable) for op in ops]
        )
    finally:
        program.release()


def _spelled_name(program: Program, op: Op) -> str | None:
    found = _NAME.match(program.text, *program.symbols[op][1:])
    return found and "@" + found[0].removeprefix("@")


def _piece(program: Program, frame: Frame, op: Op, is_linkable: bool) -> Piece:
    text, stub = program.text[op.start : op.end], ""
    role, name = (program.role(op), _spelled_name(program, op)) if is_linkable else (None, None)
    if name and isinstance(role, FunctionOp):
        types = ([one.type.text for one in bindings] for bindings in (role.parameters, role.results))
        stub = f"func.func private {name}{spell_function(*types)}\n"
    elif name and isinstance(role, Global):
        stub = f'memref.global "private" {name} : {role.ref.type.text}\n'
    code = frame.prelude(text) + text
    mentions = {symbol.path[0] for symbol in symbols_in(code, 0, len(code))}
    mentions |= set(map(unquote, _SYM_NAME.findall(code)))
    mentions |= {program.name_of(op)} if op in program.symbols else set()
    return Piece(
        text,
        program.name_of(op) if stub else None,
        stub,
        frozenset(mentions),
        LlvmRelease(text, None).signs,
        traits.MODULE in op.traits,
        "dense_resource" in code and not op.is_function and (bool(op.regions) or program.spells_layout(op)),
    )


def resplit(old_text: str, old: Split, text: str, config: Config) -> Split | None:
    """Split only the pieces that the change touches. Their two neighbours must come out as they were."""
    if text == old_text:
        return old
    (frame, starts, pieces), growth = old, len(text) - len(old_text)
    start, end = _changed(old_text, text)
    first, last = max(0, bisect_left(starts, start) - 2), min(len(starts) - 1, bisect_right(starts, end))
    left, right = starts[first], starts[last] + len(pieces[last].text)
    if not left < start <= end < right or frame.has_alias_in(left, right):
        return None
    code, shift = frame.around(text[left : right + growth], before=left)
    found = split(code, config)
    if not (found and found.pieces and found.frame.head == frame.head):
        return None
    found_starts = [at - shift + left for at in found.starts]
    is_in_place = found_starts[0] == left and found_starts[-1] + len(found.pieces[-1].text) == right + growth
    if not is_in_place or found.frame.has_alias_in(shift, len(code)):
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


class Part(NamedTuple):
    """Some pieces in a module of their own."""

    text: str
    start: int  # of the first piece
    at: int  # where that is in the file


class Parts(NamedTuple):
    """Each piece, with the stubs that it needs."""

    pieces: Sequence[Piece]
    stubs: Mapping[str, str]
    texts: Sequence[Part]


def with_stubs(found: Split, old: Parts | None) -> Parts | None:
    if (stubs := _stubs_of(found.pieces)) is None:
        return None
    kept = {}
    if old:  # only `resplit` keeps a piece, and then no alias has changed
        changed = {name for name, _ in stubs.items() ^ old.stubs.items()}
        pairs = zip(old.pieces, old.texts, strict=True)
        kept = {id(piece): part[:2] for piece, part in pairs if piece.mentions.isdisjoint(changed)}

    def framed(piece: Piece) -> tuple[str, int]:
        needed = "".join(stubs.get(name, "") for name in sorted(piece.mentions - {piece.name}))
        return found.frame.around(piece.text, needed)

    texts = [
        Part(*(kept.get(id(piece)) or framed(piece)), at)
        for piece, at in zip(found.pieces, found.starts, strict=True)
    ]
    return Parts(found.pieces, stubs, texts)


def closed_runs(text: str, found: Split) -> list[Part] | None:
    """The shortest runs of pieces that share no symbol with any other, or None if they are one."""
    frame, starts, pieces = found
    names = frozenset[str]().union(*(piece.mentions for piece in pieces))
    # A copy of `@f` takes the first free name of the form `@f_1`.
    stems = {
        name: stem
        for name in names
        if (stem := name.rstrip(digits).removesuffix("_")) in names and "_" in name[len(stem) :]
    }
    mentions = [[*piece.mentions, *filter(None, map(stems.get, piece.mentions))] for piece in pieces]
    last = {name: number for number, own in enumerate(mentions) for name in own}
    runs, first, reached = [], 0, 0
    for number, own in enumerate(mentions):
        if (reached := max(reached, number, *map(last.__getitem__, own))) == number:
            start, end, first = starts[first], starts[number] + len(pieces[number].text), number + 1
            if frame.has_alias_in(start, end):
                return None
            runs.append(Part(*frame.around(text[start:end]), start))
    return runs if len(runs) > 1 else None


def _stubs_of(pieces: Sequence[Piece]) -> dict[str, str] | None:
    """Each stub by its name, or None if some piece needs more of another than a stub can tell."""
    stubs = {piece.name: piece.stub for piece in pieces if piece.name}
    others = {name for piece in pieces if not piece.name for name in piece.mentions}
    if len(stubs) != sum(bool(piece.name) for piece in pieces):
        return None
    if others:
        counts = Counter(name for piece in pieces for name in piece.mentions & others)
        if any(count > 1 and name not in stubs for name, count in counts.items()):
            return None
    return stubs
