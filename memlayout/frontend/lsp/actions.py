"""Code actions. Listing them needs only the verdicts; each edit is computed when it is asked for."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types as lsp

from ...config import FILE_NAME, nearest_file
from ...explain.findings import Finding
from ...explain.ignoring import COMMENT
from ...report import printable
from ...results import Edit, Site, qualified
from .snapshot import Snapshot

_REWRITE, _FIX = lsp.CodeActionKind.RefactorRewrite, lsp.CodeActionKind.QuickFix
_OPS_KEY = "normalizable-ops"
_NO_GLOB = re.compile(r"[\w$.-]+")
_OPEN_LIST = re.compile(rf"""[ \t]*["']?{_OPS_KEY}["']?[ \t]*=[ \t]*\[""")


class Change(NamedTuple):
    uri: str
    version: int | None  # None for a file as it is on disk
    edits: list[lsp.TextEdit]
    is_new: bool = False


class Action(NamedTuple):
    title: str
    kind: lsp.CodeActionKind
    change: Callable[[], Change]

    def is_among(self, kinds: Sequence[str] | None) -> bool:
        """Kinds form a dotted hierarchy, whose root is the empty one."""
        parts = self.kind.value.split(".")
        return not kinds or any(".".join(parts[:depth]) in kinds for depth in range(len(parts) + 1))


def actions_at(snapshot: Snapshot, where: lsp.Range, new_config_in: Path | None) -> Iterator[Action]:
    """`new_config_in` is the folder for a first memlayout.toml, if the editor can make files."""
    yield from _rewrites(snapshot, snapshot.text.offset(where.start))
    listing, titles = snapshot.run.listing, set()
    for finding in listing.explanation.narrator.findings(listing.path):
        for range_, site in finding.sites.items():
            shown = snapshot.text.range(range_)
            is_near = shown.start.line <= where.end.line and where.start.line <= shown.end.line
            if is_near and (finding, range_) not in listing.ignored:
                for action in _fixes(snapshot, finding, site, new_config_in):
                    yield from () if action.title in titles else (action,)
                    titles.add(action.title)


def _rewrites(snapshot: Snapshot, offset: int) -> Iterator[Action]:
    run, verdicts = snapshot.run, snapshot.run.listing.explanation.verdicts

    def change(edits: Callable[[], Sequence[Edit]]) -> Callable[[], Change]:
        return lambda: Change(
            snapshot.uri,
            snapshot.version,
            [lsp.TextEdit(snapshot.text.range(one.range), one.text) for one in edits()],
        )

    has_early = any(digest.remarks for digest in run.digests) and bool(run.splices)
    if has_early or any(ruling.goes for ruling in verdicts.rulings.values()):
        yield Action("Normalize this file", _REWRITE, change(partial(run.edits, None)))
    if (number := snapshot.function_at(offset)) is not None:
        symbol = run.listing.symbols[number]
        goes = any(verdicts.rulings[group].goes for group in verdicts.groups_in.get(symbol, ()))
        if goes or (has_early and run.edits(number)):
            title = f"Normalize {printable(qualified(symbol))} and the functions connected to it"
            yield Action(title, _REWRITE, change(partial(run.edits, number)))
    if (buffer := snapshot.buffer_at(offset)) and run.can_change_alone(buffer):
        title = f"Normalize only {printable(buffer.name)} and the values that share its type"
        yield Action(title, _FIX, change(partial(run.group_edits, buffer)))


def _fixes(snapshot: Snapshot, finding: Finding, site: Site, new_config_in: Path | None) -> Iterator[Action]:
    if any(line.startswith(_OPS_KEY) for line in finding.fix()) and _NO_GLOB.fullmatch(finding.op_name):
        config = nearest_file(snapshot.folder) or (new_config_in and new_config_in / FILE_NAME)
        if config:
            title = f"Declare in {FILE_NAME} that {printable(finding.op_name)} needs only new types"
            yield Action(title, _FIX, partial(_declare, config, finding.op_name))
    title = f"Ignore {finding.code} on line {site.range.start.line}"
    yield Action(title, _FIX, partial(_ignore, snapshot, finding.code, site))


def _insertion(line: int, column: int, text: str) -> list[lsp.TextEdit]:
    return [lsp.TextEdit(lsp.Range(at := lsp.Position(line, column), at), text)]


def _declare(config: Path, op: str) -> Change:
    name, is_new = json.dumps(op, ensure_ascii=False), not config.exists()
    for number, line in enumerate([] if is_new else config.read_text(encoding="utf-8-sig").split("\n")):
        if found := _OPEN_LIST.match(line):
            comma = (
                ""
                if line[found.end() :].lstrip().startswith("]")
                else ", "
                if line[found.end() :].strip()
                else ","
            )
            return Change(config.as_uri(), None, _insertion(number, found.end(), name + comma))
    return Change(config.as_uri(), None, _insertion(0, 0, f"{_OPS_KEY} = [{name}]\n"), is_new)


def _ignore(snapshot: Snapshot, code: str, site: Site) -> Change:
    number = snapshot.text.position(site.range.start.offset).line
    line = snapshot.text.lines[number]
    indentation, end = line[: len(line) - len(line.lstrip(" \t"))], "\r\n" if line.endswith("\r\n") else "\n"
    comment = indentation + COMMENT.format(code=code) + end
    return Change(snapshot.uri, snapshot.version, _insertion(number, int(line.startswith("\ufeff")), comment))
