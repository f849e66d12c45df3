"""A file as its top-level ops, and what stands around them."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from .. import traits
from ..config import Config
from ..dialects import read_program
from ..program.exports import linkable_ops, linked_region, top_level
from ..program.llvm_release import LlvmRelease
from ..program.program import Program
from ..roles.flow import FunctionOp
from ..roles.globals import Global
from ..syntax import resources
from ..syntax.ir import Op
from ..syntax.lexical import SPACE, STRING, SUFFIX, Span, unquote
from ..syntax.skimming import symbols_in
from ..syntax.types import spell_function
from ..walk import reach

_BLOCK = 1 << 16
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
    resources: frozenset[str]  # the keys of those that it may read


class Frame(NamedTuple):
    """What stands around the pieces."""

    aliases: Mapping[str, tuple[int, str]]  # where each is defined, and its definition
    head: str  # opens the module that holds them, if one does
    outside: str  # the text without the pieces and the resources
    signs: frozenset[str]
    resources: Mapping[str, Sequence[Span]]

    def prelude(self, code: str, before: int | None = None) -> str:
        """The definitions of the aliases that `code` needs. With `before`, no type alias that comes later."""

        def named(text: str) -> list[str]:
            return [name for name in _ALIAS.findall(text) if name in self.aliases]

        needed = reach(named(code), lambda name: named(self.aliases[name][1]))
        found = sorted(self.aliases[name] for name in needed)
        return "".join(f"{text}\n" for at, text in found if before is None or at < before or text[0] == "#")

    def defines_in(self, start: int, end: int) -> bool:
        """Whether an alias or a resource stands there."""
        places = chain(self.aliases.values(), *self.resources.values())
        return any(start <= at < end for at, _ in places)

    def around(
        self, code: str, stubs: str = "", more: str = "", before: int | None = None
    ) -> tuple[str, int]:
        """A module that holds `code`, and where in it that starts. It defines the aliases in `more` too."""
        opening = self.prelude(f"{more} {stubs}{code}", before) + self.head + stubs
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
        cut = [
            *((op.start, op.end) for op in ops),
            *((one.start, one.end) for one in program.module.metadata),
        ]
        bounds = [0, *chain.from_iterable(sorted(cut)), len(text)]
        outside = "\n".join(text[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True))
        frame = Frame(
            {one: (at.start, text[at.start : at.end]) for one, at in aliases.items()},
            f"module {name} {{\n" if module else "",
            outside,
            LlvmRelease(outside, None).signs,
            {key: [(one.start, one.end) for one in own] for key, own in program.module.resources.items()},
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
    mentions = {name for symbol in symbols_in(code, 0, len(code)) for name in symbol.path}
    mentions |= set(map(unquote, _SYM_NAME.findall(code)))
    mentions |= {program.name_of(op)} if op in program.symbols else set()
    return Piece(
        text,
        program.name_of(op) if stub else None,
        stub,
        frozenset(mentions),
        LlvmRelease(text, None).signs,
        traits.MODULE in op.traits,
        frozenset(() if op.is_function else resources.keys_in(code)),
    )


def resplit(old_text: str, old: Split, text: str, config: Config) -> Split | None:
    """Split only the pieces that the change touches, and their neighbours, whose outer ends must not move."""
    if text == old_text:
        return old
    (frame, starts, pieces), growth = old, len(text) - len(old_text)
    start, end = _changed(old_text, text)
    first, last = max(0, bisect_left(starts, start) - 2), min(len(starts) - 1, bisect_right(starts, end))
    left, right = starts[first], starts[last] + len(pieces[last].text)
    if not left < start <= end < right or frame.defines_in(left, right):
        return None
    code, shift = frame.around(text[left : right + growth], before=left)
    found = split(code, config)
    if not (found and found.pieces and found.frame.head == frame.head):
        return None
    found_starts = [at - shift + left for at in found.starts]
    is_in_place = found_starts[0] == left and found_starts[-1] + len(found.pieces[-1].text) == right + growth
    if not is_in_place or found.frame.defines_in(shift, len(code)):
        return None
    same = {piece: piece for piece in pieces[first : last + 1]}
    middle = [same.pop(piece, piece) for piece in found.pieces]
    later = [at + growth for at in starts[last + 1 :]]

    def moved(offset: int) -> int:
        return offset + growth * (offset > left)

    frame = frame._replace(
        aliases={name: (moved(at), one) for name, (at, one) in frame.aliases.items()},
        resources={
            key: [(moved(start), moved(end)) for start, end in own] for key, own in frame.resources.items()
        },
    )
    return Split(
        frame, [*starts[:first], *found_starts, *later], [*pieces[:first], *middle, *pieces[last + 1 :]]
    )


def _changed(old: str, new: str) -> Span:
    """The part of `old` outside which the texts are the same."""
    most = min(len(old), len(new))
    start = _same_length(lambda first, last: old[first:last] == new[first:last], most)
    same_end = _same_length(
        lambda first, last: old[-last : len(old) - first] == new[-last : len(new) - first], most - start
    )
    return start, len(old) - same_end


def _same_length(are_same: Callable[[int, int], bool], most: int) -> int:
    """Block by block, so that weights are compared only once."""
    first = next((at for at in range(0, most, _BLOCK) if not are_same(at, min(most, at + _BLOCK))), most)
    lasts = range(first + 1, min(most, first + _BLOCK) + 1)
    return first + bisect_left(lasts, True, key=lambda last: not are_same(first, last))
