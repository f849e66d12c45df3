"""The bytes behind `dense_resource<key>`: find them, spell them as a `dense` literal, and drop them.

A resource is a hex string. Its first four bytes give its alignment, and each element takes whole bytes.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from heapq import merge
from itertools import chain, pairwise
from math import prod

from . import dense
from .ir import Entry, Module
from .lexical import SPACE, STRING, SUFFIX, WORD, not_code, unquote
from .patterns import deferred
from .splices import Splice, is_replaced, place, removal, replacement
from .types import Type, byte_width

_REFERENCE = deferred(rf"dense_resource{SPACE}<{SPACE}({WORD}|{STRING}){SPACE}>")
_ALIGNMENT = re.compile(r'"0x[0-9a-fA-F]{8}')
_KEY = deferred(rf"[%^!#@]{SUFFIX}|[0-9][\w.]*+|({WORD}|{STRING})")  # the others are names and numbers
_BEFORE_OTHER_STRINGS = ("@", "sym_name = ", "dense<")


def key_at(text: str, start: int) -> str | None:
    """The key of the `dense_resource<key>` at `start`, or None if something else is there."""
    found = _REFERENCE.match(text, start)
    return found and unquote(found[1])


def keys_in(text: str) -> Iterator[str]:
    return (unquote(found[1]) for found in _REFERENCE.finditer(text))


def elements(module: Module, key: str, element: Type, count: int) -> dense.Hex | str:
    """The `count` elements of a resource, or the reason that they cannot be told apart."""
    entries, width = module.resources.get(key, ()), byte_width(element)
    if not entries:
        return "the bytes of its resource are not in the file"
    if len(entries) > 1:
        return "its resource is defined twice"
    if not width:
        return f"the size of {element.text} in a resource is not known"
    prefix, end = _ALIGNMENT.match(module.text, entries[0].value_start), entries[0].end - 1
    data = prefix and dense.Hex(module.text, prefix.end(), end, 2 * width, is_splat=False)
    if not (data and data.has_only_digits):
        return "its resource is not a hex string"
    if (size := (end - data.start) // 2) != width * count:
        return f"its elements take {width * count:,} bytes, but its resource has {size:,}"
    return data


def as_dense(module: Module, key: str, element: Type, count: int, shape: Sequence[int] = ()) -> str | None:
    """A `dense<...>` with the resource's elements, or None if its bytes are missing or do not fit.

    Releases disagree on hex `i1`, so that is written as a list, which needs the `shape`.
    """
    data = elements(module, key, element, count)
    literal = None if isinstance(data, str) else dense.of_resource(data, element)
    if isinstance(literal, dense.Listed):
        return dense.spell_list(literal.elements, shape) if prod(shape) == count else None
    if literal is None:
        return None
    return f'dense<"0x{module.text[literal.start : literal.end]}">' if count else "dense<>"


def mentions(module: Module) -> Mapping[str, Sequence[int]]:
    """Where each resource may be named. Any op or attribute may do so in a syntax of its own."""
    if module.resource_mentions is None:
        found = {key: list[int]() for key in module.resources}
        bounds = [0, *(bound for one in module.metadata for bound in (one.start, one.end)), len(module.text)]
        for start, end in zip(bounds[::2], bounds[1::2], strict=True):
            for position, name in _names_in(module.text, start, end):
                if name in found:
                    found[name].append(position)
        module.resource_mentions = found
    return module.resource_mentions


def sole_mentions(module: Module) -> list[tuple[Entry, int]]:
    """Each resource that is named once, and where."""
    named = mentions(module).items() if module.resources else ()
    return [(module.resources[key][0], places[0]) for key, places in named if len(places) == 1]


def _names_in(text: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    """The words and strings that could be a key, outside comments."""
    for first, last in chain(not_code(text, start, end), [(end, end)]):
        is_body = first < last and text[first] == "<"
        for found in _KEY.finditer(text, start, last if is_body else first):
            if found[1]:
                yield found.start(), unquote(found[1])
        if text.startswith('"', first, last) and not text.endswith(_BEFORE_OTHER_STRINGS, 0, first):
            yield first, unquote(text[first:last])
        start = last


def with_unused_removed(module: Module, splices: list[Splice]) -> list[Splice]:
    """The splices, and more that drop the resources whose last mention they replace."""
    text = module.text
    if not module.resources or all(text.find("dense_resource", start, end) < 0 for start, end, _ in splices):
        return splices
    starts = [splice.start for splice in splices]
    written = {name for _, _, new in splices for _, name in _names_in(new, 0, len(new))}
    unused = [
        key
        for key, places in mentions(module).items()
        if places and key not in written and all(is_replaced(at, splices, starts) for at in places)
    ]
    merged = list(merge(splices, removals(module, unused), key=place))
    is_edited_already = any(first.end > second.start for first, second in pairwise(merged))
    return splices if is_edited_already else merged


def removals(module: Module, keys: Iterable[str]) -> list[Splice]:
    """Drop these resources, and each dictionary or section that holds nothing else."""
    dropped = {entry.start for key in keys for entry in module.resources.get(key, ())}
    splices = []
    for section in module.metadata:
        if _goes(section, dropped):
            splices.append(removal(module.text, section.start, section.end))
        else:
            splices += _removals_in(module.text, section, dropped)
    return splices


def _goes(entry: Entry, dropped: Set[int]) -> bool:
    if not entry.entries:
        return entry.start in dropped
    return all(_goes(inner, dropped) for inner in entry.entries)


def _removals_in(text: str, dictionary: Entry, dropped: Set[int]) -> list[Splice]:
    """An entry takes the comma after it along, or the one before it if no later entry stays."""
    entries, splices = dictionary.entries, []
    kept = {index for index, entry in enumerate(entries) if not _goes(entry, dropped)}
    last = max(kept, default=0)
    for index, entry in enumerate(entries):
        if index in kept:
            splices += _removals_in(text, entry, dropped)
        elif index < last:
            splices.append(replacement(text, entry.start, entries[index + 1].start, ""))
        else:
            splices.append(replacement(text, entries[index - 1].end, entry.end, ""))
    return splices
