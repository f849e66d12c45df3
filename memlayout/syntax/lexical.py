"""MLIR's tokens as regular expressions, and skipping over balanced brackets.

No pattern here backtracks badly: runs are possessive, and a string is read twice at most.

The body of a dialect's attribute or type, as in `#acme.url<http://host>`, has rules of its own. MLIR finds
its end by brackets and strings alone, so there `//` hides nothing and `<=` opens a bracket.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..errors import SourceError
from .patterns import deferred

Span = tuple[int, int]

# The first alternative is several times faster, which matters for megabytes of hex.
STRING = r'(?:"[^"]*+(?<!\\)"|"(?:[^"\\]++|\\.)*")'
COMMENT = r"//[^\n\r]*+"
SPACE = rf"\s*+(?:{COMMENT}\s*+(?:{COMMENT}\s*+)*|)"  # the engine enters no loop unless a comment is there
SUFFIX = r"(?:[0-9]++|[A-Za-z$._-][\w$.-]*+)"
WORD = r"[A-Za-z_][\w$.]*+"
SYMBOL = rf"@(?:{WORD}|{STRING})"
SYMBOL_PATH = rf"{SYMBOL}(?:{SPACE}:{SPACE}:{SPACE}{SYMBOL})*"
SECTION_BREAK = re.compile(r"(?m)^[ \t]*+// -----[^\n]*")

_SPACE = re.compile(SPACE)
_STRING = re.compile(STRING)
_SYMBOL = re.compile(SYMBOL)
_BARE_SYMBOL = re.compile(f"@{WORD}")
_NOT_CODE = re.compile(rf'"|//|[#!]{SUFFIX}<')
_COMMENT_OR_STRING = re.compile(rf"{STRING}|//")
_COMMENT = re.compile(COMMENT)
_LINE_BREAK = re.compile(r"\r\n?|\n")
_DIALECT_NAME = re.compile(rf"[#!]{SUFFIX}\Z")
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|.)")
_ITEM_BREAK = re.compile(rf"[(\[{{<,]|{STRING}|{COMMENT}")
_COLON_OR_ASIDE = deferred(rf"[:{{]|(?<![\w$.])loc{SPACE}\(|[#!]{SUFFIX}<|{SYMBOL_PATH}|{STRING}|{COMMENT}")
_INTEGER = re.compile(r"-?\s*(?:0x[0-9a-fA-F]{1,16}|[0-9]{1,19})")
_NEARBY = _LONG = 4096  # characters
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_FLAT = r'[^()\[\]{}"/]*+'
_FLAT_GROUP = re.compile(rf"""\({_FLAT}\)|\[{_FLAT}\]|<[^()\[\]{{}}<>"/-]*+>""")
_IN_TYPES = r'[^()\[\]{}"/#!]*+'
_TYPE_LIST = re.compile(rf"\({_IN_TYPES}(?:\[{_IN_TYPES}\]{_IN_TYPES}){{1,256}}+\)")  # with strides
_BRACKET_OR_STRING = r"""(?P<open>[(\[{<]) | (?P<close>[)\]}>]) | (?P<string>") | (?P<end>\Z)"""
_PLAIN = r'[^()\[\]{}<>"/\#!-]*+'
_PLAIN_BRACES = rf"\{{{_PLAIN}(?:(?:{_FLAT_GROUP.pattern}){_PLAIN}){{0,256}}+\}}"  # as an innermost loop has
_NEXT_BRACKET = re.compile(
    rf"""{_PLAIN}(?:(?: <= | {_FLAT_GROUP.pattern} | {_PLAIN_BRACES} | ->? | {COMMENT} | /
                      | [\#!](?!{SUFFIX}<) ){_PLAIN}){{0,2048}}
    (?:{_BRACKET_OR_STRING} | [\#!]{SUFFIX}(?P<body><) | )""",
    re.VERBOSE,
)
_NEXT_BRACKET_IN_BODY = deferred(
    rf"""(?:[^()\[\]{{}}<>"-]++ | ->?){{0,2048}} (?:{_BRACKET_OR_STRING} | )""", re.VERBOSE
)


def skip_space(text: str, position: int) -> int:
    """The position of the next token."""
    found = _SPACE.match(text, position)
    return found.end() if found else position


def skip_string(text: str, start: int) -> int:
    """The position just past the string at `start`, or past its quote if it is never closed."""
    end = text.find('"', start + 1)  # many times faster than a pattern, on megabytes of hex
    if end >= 0 and text[end - 1] != "\\":
        return end + 1
    found = _STRING.match(text, start)
    return found.end() if found else start + 1


def skip_group(text: str, start: int) -> int:
    """The position just past the bracket that closes the one at `start`."""
    if flat := _FLAT_GROUP.match(text, start) or _TYPE_LIST.match(text, start):
        return flat.end()
    if text[start] == "<" and _DIALECT_NAME.search(text, max(0, start - 256), start):
        return skip_dialect_body(text, start)
    return _skip_brackets(text, start, _NEXT_BRACKET)


def skip_dialect_body(text: str, start: int) -> int:
    """Like `skip_group`, for the `<` of `#dialect.name<` or `!dialect.name<`."""
    flat = _FLAT_GROUP.match(text, start)
    return flat.end() if flat else _skip_brackets(text, start, _NEXT_BRACKET_IN_BODY)


def _skip_brackets(text: str, start: int, next_bracket: re.Pattern[str]) -> int:
    opened, position = [start], start + 1
    while (found := next_bracket.match(text, position)) and (kind := found.lastgroup) != "end":
        position = found.end()
        if kind == "open":
            opened.append(position - 1)
        elif kind == "close":
            close_bracket(text, opened, position - 1, floor=1)
            if not opened:
                return position
        elif kind == "string":
            position = skip_string(text, position - 1)
            check_string(text, found.start(kind), position)
        elif kind == "body":
            position = skip_dialect_body(text, position - 1)
    raise never_closed(text, opened[-1])


def section_breaks(text: str) -> Iterator[Span]:
    """Each `// -----` line."""
    position = 0
    while (marker := find_rare(text, "// -----", position, len(text))) >= 0:
        if found := SECTION_BREAK.match(text, text.rfind("\n", 0, marker) + 1):
            yield found.span()
        position = text.find("\n", marker) + 1 or len(text)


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


def has_type_colon(text: str, start: int, end: int) -> bool:
    """Whether there is a `:` that is no part of an attribute, a location, a symbol or a comment."""
    while start < end and (found := _COLON_OR_ASIDE.search(text, start, end)):
        start = found.end()
        if found[0] == ":":
            return True
        if found[0][0] != "/" and found[0][-1] in "{(<":
            start = skip_group(text, start - 1)
    return False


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
    if _BARE_SYMBOL.fullmatch(spelling):
        return (spelling[1:],)
    return tuple(unquote(name[1:]) for name in _SYMBOL.findall(without_comments(spelling)))


def repeats_a_group(text: str, name: str) -> bool:
    """Whether `text` mentions the `%r` of `%r#1` more than once."""
    return re.findall(f"%{SUFFIX}", text).count(name.partition("#")[0]) > 1


def not_code(text: str, position: int = 0, end: int | None = None) -> Iterator[Span]:
    """The strings, the comments and the dialects' bodies. Their first characters tell them apart."""
    end, is_balanced = len(text) if end is None else end, True
    while found := _NOT_CODE.search(text, position, end):
        start, position = found.span()
        if text[start] == "/":
            position = _comment_end(text, start, end)
        elif text[start] == '"':
            if (position := skip_string(text, start)) == start + 1:
                continue
        elif not is_balanced:
            continue
        else:
            try:
                start, position = position - 1, skip_dialect_body(text, position - 1)
            except SourceError:  # the text is only a part of an op, or the scanner will report it
                is_balanced = False
                continue
        yield start, position


def _comment_end(text: str, start: int, limit: int) -> int:
    found = _COMMENT.match(text, start, limit)
    return found.end() if found else start


def _comments(text: str) -> Iterator[Span]:
    """A dialect that reads its body with MLIR's lexer has comments there too, if they end inside it."""
    for start, end in not_code(text):
        if text[start] == "/":
            yield start, end
        elif text[start] == "<":
            while found := _COMMENT_OR_STRING.search(text, start, end):
                start = _comment_end(text, found.start(), end) if found[0] == "//" else found.end()
                if found[0] == "//" and start < end:
                    yield found.start(), start


def comments_in(text: str) -> list[str]:
    return [text[start:end] for start, end in _comments(text)] if may_have_comment(text, 0, len(text)) else []


def without_comments(text: str) -> str:
    """`text` with its comments blanked, so that offsets into it still hold."""
    if not may_have_comment(text, 0, len(text)):
        return text
    pieces, position = list[str](), 0
    for start, end in _comments(text):
        pieces += text[position:start], " " * (end - start)
        position = end
    return "".join([*pieces, text[position:]])


def may_have_comment(text: str, start: int, end: int) -> bool:
    if end - start < _NEARBY:
        return text.find("//", start, end) >= 0
    return find_rare(text, "//", start, end) >= 0


def find_rare(text: str, word: str, start: int, end: int) -> int:
    """Like `str.find`, but many times faster over weights, which lack the word's first character."""
    while (start := text.find(word[0], start, end)) >= 0:
        if (found := text.find(word, start, min(end, start + _NEARBY + len(word)))) >= 0:
            return found
        start += _NEARBY
    return -1


def code_between(text: str, start: int, end: int) -> Iterator[tuple[str, int]]:
    """`start:end` with its comments blanked, in pieces that leave out weights, and where each starts."""
    if end - start > _LONG and text.find('"0x', start, end) >= 0:
        for first, last in not_code(text, start, end):
            if last - first > _LONG and text[first] == '"' and text[first - 1 : first] != "@":
                yield without_comments(text[start:first]), start
                start = last
    yield without_comments(text[start:end]), start


def is_in_code(pattern: re.Pattern[str], text: str) -> bool:
    """Whether it matches outside comments and weights."""
    return any(pattern.search(code) for code, _ in code_between(text, 0, len(text)))


def on_one_line(text: str) -> str:
    """`text` without comments and line breaks, except in a dialect's body, where they may be content."""
    if "\n" not in text and "\r" not in text:
        return without_comments(text)
    pieces, position = list[str](), 0
    for start, end in not_code(text):
        kept = " " * (end - start) if text[start] == "/" else text[start:end]
        pieces += _LINE_BREAK.sub(" ", text[position:start]), kept
        position = end
    return "".join([*pieces, _LINE_BREAK.sub(" ", text[position:])])
