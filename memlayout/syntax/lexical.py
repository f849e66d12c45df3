"""MLIR's tokens as regular expressions, and skipping over balanced brackets.

No pattern here backtracks badly: runs are possessive, and a string is read twice at most.
"""

from __future__ import annotations

import re

from ..errors import SourceError

Span = tuple[int, int]

# The first alternative is several times faster, which matters for megabytes of hex.
STRING = r'(?:"[^"]*+(?<!\\)"|"(?:[^"\\]++|\\.)*")'
COMMENT = r"//[^\n\r]*+"
SPACE = rf"\s*+(?:{COMMENT}\s*+(?:{COMMENT}\s*+)*|)"  # the engine enters no loop unless a comment is there
SUFFIX = r"(?:[0-9]++|[A-Za-z$._-][\w$.-]*+)"
WORD = r"[A-Za-z_][\w$.]*+"
SYMBOL = rf"@(?:{WORD}|{STRING})"
SYMBOL_PATH = rf"{SYMBOL}(?:\s*+::\s*+{SYMBOL})*"
SECTION_BREAK = re.compile(r"(?m)^[ \t]*+// -----[^\n]*")

_SPACE = re.compile(SPACE)
_SYMBOL = re.compile(SYMBOL)
_STRING_OR_COMMENT = re.compile(rf"{STRING}|({COMMENT})")
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|.)")
_ITEM_BREAK = re.compile(rf"[(\[{{<,]|{STRING}|{COMMENT}")
_INTEGER = re.compile(r"-?\s*(?:0x[0-9a-fA-F]{1,16}|[0-9]{1,19})")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_FLAT = r'[^()\[\]{}"/]*+'
_FLAT_GROUP = re.compile(rf"""\({_FLAT}\)|\[{_FLAT}\]|<[^()\[\]{{}}<>"/-]*+>""")
_NEXT_BRACKET = re.compile(
    rf"""(?:[^()\[\]{{}}<>"/-]++ | <= | {_FLAT_GROUP.pattern} | ->? | {COMMENT} | /){{0,2048}}
    (?:(?P<open>[(\[{{<]) | (?P<close>[)\]}}>]) | (?P<string>{STRING}|") | (?P<end>\Z) | )""",
    re.VERBOSE,
)


def skip_space(text: str, position: int) -> int:
    """The position of the next token."""
    found = _SPACE.match(text, position)
    return found.end() if found else position


def skip_group(text: str, start: int) -> int:
    """The position just past the bracket that closes the one at `start`."""
    if flat := _FLAT_GROUP.match(text, start):
        return flat.end()
    opened = [start]
    for found in _NEXT_BRACKET.finditer(text, start + 1):
        kind, last = found.lastgroup, found.end() - 1
        if kind == "open":
            opened.append(last)
        elif kind == "close":
            close_bracket(text, opened, last, floor=1)
            if not opened:
                return last + 1
        elif kind == "string":
            check_string(text, found.start(kind), found.end())
    raise never_closed(text, opened[-1])


def split_items(text: str, start: int, end: int) -> list[Span]:
    """The comma-separated items between `start` and `end`, without the space around them."""
    items = []
    first = position = skip_space(text, start)
    last = None  # where code ends, if only comments follow
    while first < end:
        found = _ITEM_BREAK.search(text, position, end)
        stop = found.start() if found else end
        if code := text[position:stop].rstrip():
            last = position + len(code)
        if not found or found[0] == ",":
            items.append((first, last or first))
            first = position = skip_space(text, stop + 1) if found else end
            last = None
        elif found[0].startswith("//"):
            position = found.end()
        else:
            last = position = found.end() if found[0][0] == '"' else skip_group(text, stop)
    return items


def read_integer(text: str) -> int | None:
    """The value of an integer literal, or None if `text` is something else."""
    if not _INTEGER.fullmatch(text):
        return None
    return int("".join(text.split()), 16 if "x" in text else 10)


def integer_attribute(text: str) -> int | None:
    """The value of `4` or `4 : i32`, or None if `text` is something else."""
    return read_integer(without_comments(text).partition(":")[0].strip())


def close_bracket(text: str, opened: list[int], position: int, floor: int = 0) -> None:
    """Pop what the bracket at `position` closes. Above `floor`, `<` and `>` may be comparisons."""
    closer = text[position]
    if closer == ">":
        if opened and text[opened[-1]] == "<":
            opened.pop()
        return
    while len(opened) > floor and text[opened[-1]] == "<":
        opened.pop()
    if not opened:
        raise SourceError(position, f"'{closer}' closes nothing")
    if _CLOSERS[text[opened[-1]]] != closer:
        raise never_closed(text, opened[-1])
    opened.pop()


def never_closed(text: str, position: int) -> SourceError:
    return SourceError(position, f"'{text[position]}' is never closed")


def check_string(text: str, start: int, end: int) -> None:
    if end - start < 2 or text.find("\n", start, end) >= 0:
        raise SourceError(start, "the string is never closed")


def unquote(spelling: str) -> str:
    """The text of a bare name or of a string literal."""
    if not spelling.startswith('"'):
        return spelling
    if "\\" not in spelling:
        return spelling[1:-1]

    def unescape(found: re.Match[bytes]) -> bytes:
        code = found[1]
        return bytes.fromhex(code.decode()) if len(code) == 2 else {b"n": b"\n", b"t": b"\t"}.get(code, code)

    return _ESCAPE.sub(unescape, spelling[1:-1].encode(errors="replace")).decode(errors="backslashreplace")


def symbol_path(spelling: str) -> tuple[str, ...]:
    return tuple(unquote(name[1:]) for name in _SYMBOL.findall(spelling))


def repeats_a_group(text: str, name: str) -> bool:
    """Whether `text` mentions the `%r` of `%r#1` more than once."""
    return re.findall(f"%{SUFFIX}", text).count(name.partition("#")[0]) > 1


def comments_in(text: str) -> list[str]:
    return [comment for comment in _STRING_OR_COMMENT.findall(text) if comment] if "//" in text else []


def without_comments(text: str) -> str:
    """`text` with its comments blanked, so that offsets into it still hold."""
    if "//" not in text:
        return text
    return _STRING_OR_COMMENT.sub(lambda found: " " * len(found[0]) if found[1] else found[0], text)
