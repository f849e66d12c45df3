"""Remove the aliases that a rewrite leaves unused, and no others."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from heapq import merge

from ..walk import reach
from .ir import Alias
from .lexical import STRING, SUFFIX, code_between
from .patterns import deferred
from .splices import Splice, is_replaced, place, removal

_REFERENCE = deferred(rf"#{SUFFIX}|!{SUFFIX}|{STRING}")
_ATTRIBUTE = re.compile(rf"#{SUFFIX}")  # with one first character, a search is several times faster


def with_unused_removed(text: str, aliases: Mapping[str, Alias], splices: list[Splice]) -> list[Splice]:
    if not splices or not aliases:
        return splices

    def references(source: str, start: int, end: int) -> Iterator[tuple[int, str]]:
        for code, shift in code_between(source, start, end):
            for found in (_REFERENCE if '"' in code or "!" in code else _ATTRIBUTE).finditer(code):
                if code[found.start()] in "#!" and found[0] in aliases:
                    yield found.start() + shift, found[0]

    inner = {
        name: {n for _, n in references(text, alias.value_start, alias.end)}
        for name, alias in aliases.items()
    }
    bounds = [0, *(bound for alias in aliases.values() for bound in (alias.start, alias.end)), len(text)]
    starts = [splice.start for splice in splices]
    before: set[str] = set()
    written = {splice.text for splice in splices if "#" in splice.text or "!" in splice.text}
    after = {name for new in written for _, name in references(new, 0, len(new))}
    for start, end in zip(bounds[::2], bounds[1::2], strict=True):
        for position, name in references(text, start, end):
            before.add(name)
            if name not in after and not is_replaced(position, splices, starts):
                after.add(name)
    never_used = aliases.keys() - reach(before, inner.__getitem__)
    unused = aliases.keys() - reach(after | never_used, inner.__getitem__)
    removals = [removal(text, aliases[name].start, aliases[name].end) for name in unused]
    return list(merge(splices, sorted(removals), key=place))
