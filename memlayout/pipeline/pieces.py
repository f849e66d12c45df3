"""A file as its top-level ops, each read alone with stubs for the symbols that it names."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..config import Config
from ..dialects import read_program
from ..program.exports import linkable_ops, linked_region, top_level
from ..program.program import Program
from ..roles.flow import FunctionOp
from ..roles.globals import Global
from ..syntax.ir import Op
from ..syntax.lexical import SPACE, STRING, SUFFIX, unquote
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


class Frame(NamedTuple):
    """What stands around the pieces."""

    aliases: Mapping[str, tuple[int, str]]  # where each is defined, and its definition
    head: str  # opens the module that holds them, if one does

    def prelude(self, code: str, before: int | None = None) -> str:
        """The definitions of the aliases that `code` needs. With `before`, no type alias that comes later."""

        def named(text: str) -> list[str]:
            return [name for name in _ALIAS.findall(text) if name in self.aliases]

        needed = reach(named(code), lambda name: named(self.aliases[name][1]))
        found = sorted(self.aliases[name] for name in needed)
        return "".join(f"{text}\n" for at, text in found if before is None or at < before or text[0] == "#")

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
        frame = Frame(
            {one: (at.start, text[at.start : at.end]) for one, at in aliases.items()},
            f"module {name} {{\n" if module else "",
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
    return Piece(text, program.name_of(op) if stub else None, stub, frozenset(mentions))


def stubs_of(pieces: Sequence[Piece]) -> dict[str, str] | None:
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
