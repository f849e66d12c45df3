"""The findings that the user ignores. They change reports, and never a verdict or an edit."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import cache, partial
from operator import itemgetter
from typing import NamedTuple

from ..results import Range, Site
from ..syntax.lexical import STRING, find_rare
from ..syntax.positions import Lines
from .explanation import Explanation
from .findings import Finding

COMMENT = "// memlayout: ignore[{code}]"
_DIRECTIVE = re.compile(r"memlayout:\s*ignore\s*\[([^][\n]*)\]")
_BEFORE_COMMENT = re.compile(rf'(?:{STRING}|[^"/\n]|/(?!/))*+(?=//)')
_REPRINTED = re.compile(r"memref<.*>|[%#!][\w$.#-]+|\S+:\d+(?::\d+)?|(?<=line )\d+")
_OP = re.compile(r"(?<![^\s(`'])[A-Za-z_][\w$]*(?:\.[\w$]+)+")
_NAME = re.compile(r'memref<.*>|@"[^"]*"|[%@!][\w$.#-]*\w')


class Known(NamedTuple):
    """A finding without its place in the file, so that it stays the same when lines move."""

    code: str
    function: tuple[str, ...]  # with the modules around it
    message: str
    line_in_function: int | None
    op: str  # empty if a stored report does not say


class FunctionStarts:
    """A site has only its function's name, which other modules of the file may use too."""

    def __init__(self, functions: Iterable[tuple[str, int, Sequence[str]]]) -> None:
        self._by_name: dict[str, list[tuple[int, Sequence[str]]]] = defaultdict(list)
        for name, line, modules in functions:
            self._by_name[name].append((line, modules))

    def known(self, code: str, function: str | None, message: str, line: int, op: str = "") -> Known:
        """A report has no key for the op, so it is the first that the message names, unless `op` fits."""
        named = _OP.findall(gist(message))
        if named and op not in named:
            op = named[0]
        if not (function and (alike := self._by_name.get(function))):
            return Known(code, (), message, None, op)
        start, modules = alike[max(0, bisect_right(alike, line, key=itemgetter(0)) - 1)]
        return Known(code, (*modules, function), message, line - start, op)


def gist(message: str) -> str:
    """A message without what a new print of the same module may change: value names, types and places."""
    return _REPRINTED.sub("_", message)


def _subject(known: Known) -> str:
    """What the message is about: its op if it names that, or else its first value, symbol or type."""
    if known.op and known.op in known.message:
        return known.op
    return found[0] if (found := _NAME.search(known.message)) else known.message


def ignored_in(
    explanation: Explanation, path: str, lines: Lines, codes: Collection[str], baseline: Sequence[Known]
) -> Iterator[tuple[Finding, Range]]:
    has_comments = find_rare(lines.text, "memlayout:", 0, len(lines.text)) >= 0
    if not (codes or baseline or has_comments):
        return
    left, commented = [], cache(partial(_commented, lines))  # One line may hold many ops.
    for finding in explanation.findings(path):
        for range_, site in finding.sites.items():
            near = {range_.start.line, finding.op_lines[range_]} if has_comments else ()
            if finding.code in codes or any(finding.code in commented(line) for line in near):
                yield finding, range_
            else:
                left.append((finding, site))
    if baseline:
        starts = FunctionStarts(
            (
                function.name,
                explanation.narrator.range(function.unit, function.span).start.line,
                function.modules,
            )
            for summary in explanation.summaries.get(path, ())
            for function in summary.functions
        )
        yield from _in_baseline(sorted(left, key=lambda item: item[1].range), starts, baseline)


def _commented(lines: Lines, line: int) -> set[str]:
    """The codes in a comment on the line, or in the lines right above it that hold only a comment."""
    found = set()
    for number in range(line, 0, -1):
        text = lines.line(number)
        code = _BEFORE_COMMENT.match(text)
        if number < line and not (code and not code[0].strip()):
            break
        for listed in _DIRECTIVE.findall(text, code.end()) if code else ():
            found.update(re.split(r"[,\s]+", listed.upper()))
    return found


# From the surest match to the loosest, so that of several alike findings the added one is left over.
_LIKENESS: Sequence[Callable[[Known], Hashable]] = (
    lambda known: known[:4],
    lambda known: known[:3],
    lambda known: (known.code, known.function, gist(known.message)),
    # Another release may give a finding another code, or other words. Notes start at ML300.
    lambda known: (known.code < "ML300", known.function, known.line_in_function, known.op),
    lambda known: (known.code < "ML300", known.function, known.line_in_function, _subject(known)),
)


def _in_baseline(
    found: Sequence[tuple[Finding, Site]], starts: FunctionStarts, baseline: Sequence[Known]
) -> Iterator[tuple[Finding, Range]]:
    """Each entry of the baseline excuses one finding."""
    current = [
        (
            starts.known(finding.code, site.function, site.message, site.range.start.line, finding.op_name),
            finding,
            site,
        )
        for finding, site in found
    ]
    for likeness in _LIKENESS:
        unused, unmatched = defaultdict(list), []
        for known in baseline:
            unused[likeness(known)].append(known)
        for known, finding, site in current:
            if alike := unused.get(likeness(known)):
                alike.pop()
                yield finding, site.range
            else:
                unmatched.append((known, finding, site))
        current, baseline = unmatched, [known for alike in unused.values() for known in alike]
