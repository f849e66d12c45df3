"""Make new text read the same whatever stands next to it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from string import ascii_letters, digits

from .. import traits
from ..syntax.ir import Op
from ..syntax.lexical import SPACE, STRING, Span, skip_group, without_comments
from ..syntax.splices import Splice, place

_START = attrgetter("start")
_IN_WORD = frozenset(ascii_letters + digits + "_$.")
_AFTER_NAME = _IN_WORD | {"-"}
_LAST_NAME = re.compile(r"%[\w$.-]*\Z")
_HAS_END = re.compile(rf"(?<!:):(?!:)|\bloc{SPACE}\(")
_LOCATION = re.compile(r"(?<![\w$.%!#-])loc\s*\(")
_NOT_SYNTAX = re.compile(rf"{STRING}|\{{[^{{}}]*\}}|<[^<>]*>")


def spaced(text: str, splices: Iterable[Splice]) -> Iterator[Splice]:
    """The splices, with a space wherever one would join two tokens."""
    position, last = 0, ""
    for splice in splices:
        start, end, new = splice
        last = text[start - 1] if start > position else last
        following = text[end : end + 1]
        if last in _IN_WORD and (new[:1] or following) in _IN_WORD:
            new = f" {new}"
        if (
            new
            and following in _AFTER_NAME
            and new[-1] in _IN_WORD
            and (following != "-" or _LAST_NAME.search(new))
        ):
            new = f"{new} "
        position, last = end, new[-1:] or last
        yield splice if new is splice.text else Splice(start, end, new)


def open_op_before(text: str, op: Op) -> Op | None:
    """The op before `op`, if it could swallow a following `%name` or keyword, as `vector.print` does."""
    ops = op.block.ops
    position = bisect_left(ops, op.start, key=_START)
    previous = ops[position - 1] if position else None
    if previous is None or previous.generic or previous.regions or previous.mentions:
        return None
    if traits.NO_OPTIONAL_OPERAND in previous.traits:
        return None
    code = _NOT_SYNTAX.sub("", without_comments(text[previous.name_end : previous.end]))
    return None if _HAS_END.search(code) else previous


def indented(text: str, splices: Sequence[Splice], spans: Iterable[tuple[Span, str]]) -> list[Splice]:
    """The splices, and more that add each span's indentation to every line that starts in it."""
    edited, added, starts = list(splices), list[Splice](), [splice.start for splice in splices]
    for (start, end), extra in spans:
        for index in range(bisect_left(starts, start), bisect_left(starts, end) + 1):
            inner = edited[index] if index < len(starts) and starts[index] < end else None
            lines = re.compile(r"\n(?![\r\n])").finditer(text, start, inner.start if inner else end)
            added += (Splice(line.end(), line.end(), extra) for line in lines)
            if inner:
                edited[index], start = inner._replace(text=inner.text.replace("\n", f"\n{extra}")), inner.end
    return sorted([*added, *edited], key=place)


def end_before_location(text: str, op: Op) -> int:
    """Where the op ends, without its `loc(...)`."""
    if text[op.end - 1] != ")":
        return op.end
    start = op.regions[-1].end if op.regions else op.name_end
    code = without_comments(text[start : op.end])
    hidden = _NOT_SYNTAX.sub(lambda found: "_" * len(found[0]), code)
    ends = (one.start() for one in _LOCATION.finditer(hidden) if skip_group(code, one.end() - 1) == len(code))
    return start + len(code[: next(ends, len(code))].rstrip())
