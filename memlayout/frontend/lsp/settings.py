"""Put a diagnostic's fix into the text of memlayout.toml, and keep all else in it."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from typing import Any, NamedTuple

from ...syntax.splices import newline_of

_KEY_PART = r"""(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')"""
_KEY = rf"{_KEY_PART}(?:[ \t]*\.[ \t]*{_KEY_PART})*"
_ENTRY = re.compile(rf"[ \t]*(?P<key>{_KEY})[ \t]*=[ \t]*")
_HEADER = re.compile(rf"[ \t]*\[[ \t]*(?P<key>{_KEY})[ \t]*\]")
_Key = tuple[str, ...]


class _Statement(NamedTuple):
    """A table's header, or a key with its value. It covers whole lines."""

    key: _Key  # from the top of the file
    start: int
    end: int
    value: tuple[int, int] | None  # None for a header


def with_fix(text: str, line: str) -> str | None:
    """`line` sets one key, or adds to its list. None if that changes nothing, or the text is not TOML."""
    entry, old = _ENTRY.match(line), _parsed(text)
    if not entry or old is None or (fix := _parsed(f"_ = {line[entry.end() :]}")) is None:
        return None
    key, value = _key(entry["key"]), fix["_"]
    wanted = table = deepcopy(old)
    for part in key[:-1]:
        if not isinstance(table := table.setdefault(part, {}), dict):
            return None
    known, added = table.get(key[-1]), []
    if isinstance(value, list) and isinstance(known, list):
        added = [item for item in value if item not in known]
        value = [*added, *known]
    table[key[-1]] = value
    if wanted == old:
        return None
    return next((new for new in _drafts(text, key, added, wanted) if _parsed(new) == wanted), None)


def _drafts(text: str, key: _Key, added: Sequence[Any], wanted: dict[str, Any]) -> Iterator[str]:
    """From the smallest change to the largest. The parser says which one is right."""
    statements = list(_statements(text))

    def value_of(path: _Key) -> str:
        value: Any = wanted
        for part in path:
            value = value[part]
        return _spelled(value)

    for found in statements:
        if found.value and found.key == key[: len(found.key)]:
            (start, end), rest = found.value, key[len(found.key) :]
            item = f"{_spelled_key(rest)} = {value_of(key)}" if rest else ", ".join(map(_spelled, added))
            if item:
                after = text[start + 1 : end]
                gap = " " if rest and after[0] == " " else ""
                comma = "" if after[0] in "]}" else "," if after[0].isspace() else ", "
                yield text[: start + 1] + gap + item + comma + text[start + 1 :]
            yield text[:start] + value_of(found.key) + text[end:]
    for found in reversed(statements):  # the old value, if it is spread over several lines
        if found.key[: len(key)] == key:
            text = text[: found.start] + text[found.end :]
    newline = newline_of(text)
    for found in _statements(text):
        if not found.value and found.key == key[: len(found.key)]:
            before = text[: found.end] if text[found.end - 1] == "\n" else text + newline
            entry = f"{_spelled_key(key[len(found.key) :])} = {value_of(key)}"
            yield before + entry + newline + text[found.end :]
    yield f"{_spelled_key(key)} = {value_of(key)}{newline}{text}"


def _statements(text: str) -> Iterator[_Statement]:
    """A statement is the fewest lines that parse by themselves."""
    table: _Key = ()
    start = 0
    for end in (found.end() for found in re.finditer(r"\n|\Z", text)):
        if _parsed(lines := text[start:end]) is None:
            continue
        if header := _HEADER.match(lines):
            yield _Statement(table := _key(header["key"]), start, end, None)
        elif entry := _ENTRY.match(lines):
            ends = (found.start() for found in re.finditer(r"[ \t]*(?:#|\r?\n?\Z)", lines))
            length = next(at for at in ends if _parsed(lines[:at]) is not None)
            yield _Statement((*table, *_key(entry["key"])), start, end, (start + entry.end(), start + length))
        start = end


def _parsed(text: str) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        return tomllib.loads(text)
    return None


def _key(spelled: str) -> _Key:
    parts, table = [], tomllib.loads(f"{spelled} = 0")
    while isinstance(table, dict):
        [(part, table)] = table.items()
        parts.append(part)
    return tuple(parts)


def _spelled_key(key: _Key) -> str:
    return ".".join(part if re.fullmatch(r"[A-Za-z0-9_-]+", part) else _spelled(part) for part in key)


def _spelled(value: Any) -> str:
    if isinstance(value, dict):
        entries = ", ".join(f"{_spelled_key((name,))} = {_spelled(one)}" for name, one in value.items())
        return f"{{ {entries} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_spelled, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str)
