"""Tell a text that was cut outside all brackets from a whole one, by the syntax of what stands last."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable

from .. import traits
from ..syntax.attributes import CutShort, Unreadable
from ..syntax.cursor import Cursor
from ..syntax.ir import Op
from ..syntax.lexical import SUFFIX, WORD, without_comments
from ..syntax.scanner import OPEN_ENDS, truncation
from .program import Program, Reader

_NAME = re.compile(rf"{WORD}|[#!]{SUFFIX}")
_LAST_WORD = re.compile(rf"(?:[:=]|->|\sto\s)\s*+(?P<word>{WORD})\Z")
_WHOLE_WORD = re.compile(r"[su]?i[0-9]+|[bt]?f[0-9]+\w*|index|none|true|false|unit|uninitialized")
_LACKS_RESULTS = re.compile(r"[)}>]\s*+:\s*+\([^()]*+\)\s*+-?\Z")
_LACKS_DICTIONARY = re.compile(r"[\s)]attributes\Z")
_TAIL = 200  # characters of code, in which the last few tokens are looked for
_TAIL_WITH_COMMENTS = 4096


def check(program: Program, reader_for: Callable[[Op], Reader | None], op_names: Iterable[str]) -> None:
    """`op_names` are those that a cut word could be the start of."""
    module = program.module
    op = next(reversed(module.body.blocks[-1].ops), None)
    alias = next(reversed(module.aliases.values()), None)
    start, end = max([(item.start, item.end) for item in (op, alias) if item], default=(0, 0))
    op = op if op and op.start == start else None
    tail = _tail(program.text, start, end)
    reader = reader_for(op) if op else None
    is_known = op is None or reader is not None
    if (
        (op and _lacks_its_end(program, op, reader, tail))
        or (is_known and (last := _LAST_WORD.search(tail)) and not _WHOLE_WORD.fullmatch(last["word"]))
        or _begins_something(tail, module.aliases, op_names)
    ):
        raise truncation(end)


def _tail(text: str, start: int, end: int) -> str:
    """The last of the code in `start:end`. A comment can be told only on a line that is seen whole."""
    first = max(start, end - _TAIL_WITH_COMMENTS)
    earlier, line_break, last = text[first:end].rpartition("\n")
    whole_lines = earlier if first == start else earlier.partition("\n")[2]
    return (" ".join(without_comments(whole_lines).split()) + line_break + last)[-_TAIL:]


def _begins_something(tail: str, aliases: Container[str], op_names: Iterable[str]) -> bool:
    """Whether the last line is one name that can only be the start of a definition or of an op."""
    before, _, name = (part.strip() for part in tail.rpartition("\n"))
    if before.endswith(OPEN_ENDS) or not _NAME.fullmatch(name) or _WHOLE_WORD.fullmatch(name):
        return False
    if name[0] in "#!":
        return "." not in name and name not in aliases
    return name.endswith(".") or any(
        whole != name and whole.startswith(name) for whole in (*op_names, *traits.MODULE.names)
    )


def _lacks_its_end(program: Program, op: Op, reader: Reader | None, tail: str) -> bool:
    is_module, is_func = traits.MODULE in op.traits, traits.FUNC_FUNC in op.traits and not op.generic
    if not op.generic and (op.is_function or is_module):
        if op.regions:
            return (is_func or is_module) and program.text[op.end - 1] not in "})"
        if is_module or program.text.find("(", op.start, op.end) < 0:
            return True
    ending = _LACKS_RESULTS if op.generic else _LACKS_DICTIONARY if op.is_function else None
    if ending and ending.search(tail):
        return True
    cursor = Cursor(program.types, op)
    if is_func and cursor.starts_with("@", "public"):
        return True  # only a function with a body can be public
    try:
        if op.generic:
            cursor.generic()
        elif reader and not op.regions:
            reader(cursor)
    except Unreadable as problem:
        return isinstance(problem, CutShort) or is_func
    return False
