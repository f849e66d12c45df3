"""Code actions. Listing them needs only the verdicts; each edit is computed when it is asked for."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from functools import partial
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types as lsp

from ...config import FILE_NAME, nearest_file
from ...errors import InputError
from ...explain.findings import Finding
from ...explain.ignoring import COMMENT
from ...pipeline import interface, selection
from ...pipeline.live import LiveRun
from ...report import printable, wording
from ...results import Site, qualified
from .. import files
from .programs import Opened
from .settings import with_fix
from .snapshot import Snapshot
from .text import ClientText, split_lines

_REWRITE, _FIX = lsp.CodeActionKind.RefactorRewrite, lsp.CodeActionKind.QuickFix
_NO_GLOB = re.compile(r"[\w$.-]*")


class Change(NamedTuple):
    uri: str
    version: int | None  # None for a file as it is on disk
    edits: list[lsp.TextEdit]
    is_new: bool = False


class Action(NamedTuple):
    title: str
    kind: lsp.CodeActionKind
    changes: Callable[[], Sequence[Change]]
    obstacle: str | None = None  # why it cannot be taken now
    unseen: Sequence[str] = ()  # a memlayout.toml that is not open here, and the line that it gets

    def is_among(self, kinds: Sequence[str] | None) -> bool:
        """Kinds form a dotted hierarchy, whose root is the empty one."""
        parts = self.kind.value.split(".")
        return not kinds or any(".".join(parts[:depth]) in kinds for depth in range(len(parts) + 1))


class Configs(NamedTuple):
    """What the editor does with files named memlayout.toml."""

    opened: Mapping[str, Opened]  # by their real paths
    unsaved: Set[Path]  # those that have taken a fix, in a buffer that it does not show to the server


def actions_at(
    snapshot: Snapshot, where: lsp.Range, new_config_in: Path | None, configs: Configs
) -> Iterator[Action]:
    """`new_config_in` is the folder for a first memlayout.toml, if the editor can make files."""
    yield from _rewrites(snapshot, snapshot.text.offset(where.start))
    listing, titles = snapshot.run.listing, set()
    config = nearest_file(snapshot.file.folder) or (new_config_in and new_config_in / FILE_NAME)
    for finding in listing.explanation.findings(listing.path):
        for range_, site in finding.sites.items():
            shown = snapshot.text.range(range_)
            is_near = shown.start.line <= where.end.line and where.start.line <= shown.end.line
            if is_near and (finding, range_) not in listing.ignored:
                for action in _fixes(snapshot, finding, site, config, configs):
                    yield from () if action.title in titles else (action,)
                    titles.add(action.title)


def _rewrites(snapshot: Snapshot, offset: int) -> Iterator[Action]:
    run, name = snapshot.run, snapshot.file.name
    linked, explanation = snapshot.program.live.linked(name), run.listing.explanation
    verdicts, obstacle = explanation.verdicts, _obstacle(snapshot, linked)

    def action(
        title: str, kind: lsp.CodeActionKind, select: Callable[..., selection.Selected], *what: object
    ) -> Action:
        def changes() -> Iterator[Change]:
            for path, own in select({path: one.whole for path, one in linked.items()}, *what).items():
                if own:
                    uri, version, text, _ = snapshot.document(path)
                    yield Change(uri, version, [lsp.TextEdit(text.range(one.range), one.text) for one in own])

        return Action(title, kind, lambda: list(changes()), obstacle)

    # The functions that change before normalization. ML403 is the one remark on what stays.
    early = {
        one.place.function_name for digest in run.digests for one in digest.remarks if one.code != "ML403"
    }
    groups = explanation.groups.get(name, ())
    if early or run.is_drafted or any(verdicts.rulings[group].goes for group in groups):
        others = f" and the {wording.count(len(linked) - 1, 'file')} linked to it" if len(linked) > 1 else ""
        yield action(f"Normalize this file{others}", _REWRITE, selection.everything)
    if any(one.changes_as_one for one in linked.values()):
        return
    if (number := snapshot.function_at(offset)) is not None:
        symbol = run.listing.symbols[number]
        if symbol.name in early or any(
            verdicts.rulings[group].goes for group in verdicts.groups_in.get(symbol, ())
        ):
            title = f"Normalize {printable(qualified(symbol))} and the functions connected to it"
            yield action(title, _REWRITE, selection.with_function, name, number)
    if (buffer := snapshot.buffer_at(offset)) and all(
        one.can_change_alone(buffer) for one in linked.values()
    ):
        title = f"Normalize only {printable(buffer.name)} and the values that share its type"
        yield action(title, _FIX, selection.with_buffer, name, buffer)


def _obstacle(snapshot: Snapshot, linked: Mapping[str, LiveRun]) -> str | None:
    """Names a file that might have to change too, and that no edit of this program reaches."""
    if not (snapshot.program.errors or snapshot.outside):
        return None
    for name, run in linked.items():
        if not (changed := interface.changed_symbols(run)):
            continue
        if unread := snapshot.program.unread_beside(name):
            return f"the interface of {name} would change, and {unread[0]} has an error"
        declared = sorted(changed - {place.symbol for place in interface.changed_public(run)})
        for program, file in snapshot.outside:
            if file.is_separate and run.source.config.separate:
                continue
            for symbol in (symbol for symbol in declared if program.may_define(file, symbol)):
                if not any(symbol in one.defined for one in linked.values()):
                    return f"@{symbol} would change, but its definition in {file.path or file.name} would not"
    return None


def _fixes(
    snapshot: Snapshot, finding: Finding, site: Site, config: Path | None, configs: Configs
) -> Iterator[Action]:
    opened = configs.opened.get(os.path.realpath(config)) if config else None
    obstacle = f"save {FILE_NAME} first" if config in configs.unsaved and not opened else None
    for line in (line for line in finding.fix() if not line.startswith("-")):
        declares = finding.op_name in line and "." in finding.op_name
        if declares and not _NO_GLOB.fullmatch(finding.op_name):
            continue
        if config and (change := _configure(snapshot, config, opened, line)):
            title = f"{'Declare' if declares else 'Set'} in {FILE_NAME}: {printable(line)}"
            yield Action(
                title, _FIX, partial(list, [change]), obstacle, () if opened else (str(config), line)
            )
    title = f"Ignore {finding.code} on line {site.range.start.line}"
    yield Action(title, _FIX, partial(_ignore, snapshot, finding.code, site))


def read_config(path: Path) -> str:
    return files.read(str(path)).removeprefix("\ufeff") if os.path.lexists(path) else ""


def _configure(snapshot: Snapshot, config: Path, opened: Opened | None, line: str) -> Change | None:
    is_new = not (opened or os.path.lexists(config))
    try:
        old = opened.text.text if opened else read_config(config)
    except InputError:
        return None
    if (new := with_fix(old, line)) is None:
        return None
    text, lines = ClientText(split_lines(old), snapshot.text.codec), split_lines(new)
    first = _common(text.lines[:-1], lines[:-1])
    last = len(lines) - _common(text.lines[first:][::-1], lines[first:][::-1])
    where = lsp.Range(lsp.Position(first, 0), text.position(len(old) - sum(map(len, lines[last:]))))
    edit = lsp.TextEdit(where, "".join(lines[first:last]))
    return (
        Change(opened.uri, opened.version, [edit])
        if opened
        else Change(config.as_uri(), None, [edit], is_new)
    )


def _common(first: Sequence[str], second: Sequence[str]) -> int:
    """How many lines both start with."""
    return sum(takewhile(bool, map(eq, first, second)))


def _ignore(snapshot: Snapshot, code: str, site: Site) -> list[Change]:
    number = snapshot.text.position(site.range.start.offset).line
    line = snapshot.text.lines[number]
    indentation, end = line[: len(line) - len(line.lstrip(" \t"))], "\r\n" if line.endswith("\r\n") else "\n"
    at = lsp.Position(number, int(line.startswith("\ufeff")))
    edit = lsp.TextEdit(lsp.Range(at, at), indentation + COMMENT.format(code=code) + end)
    return [Change(snapshot.buffer.uri, snapshot.buffer.version, [edit])]
