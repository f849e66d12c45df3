"""One self-contained page. It has no scripts and loads nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import islice
from pathlib import Path
from textwrap import dedent

from ..errors import InputError
from ..layout.shape import Form, identity_form
from ..results import Buffer, Diagnostic, Function, Site, qualified
from ..syntax.grammar import read_map
from . import FileReport, diff, excerpt, graph, printable, wording
from .picture import Grid, Picture

_OPEN_ROWS = 12  # of a table; the rest are a click away
_SITES = 5
_PICTURES = 12
_CHANGES = 500
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def render(reports: Sequence[FileReport], errors: Sequence[InputError]) -> str:
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    head = [
        "<!doctype html>",
        "<html lang=en><meta charset=utf-8>",
        '<meta name=viewport content="width=device-width, initial-scale=1">',
        f'<meta http-equiv=Content-Security-Policy content="{_POLICY}">',
        f"<title>memlayout: {_text(wording.some([report.path for report in reports], 2))}</title>",
        f"<style>\n{style}</style>",
        "<body><p class=brand>memlayout report</p>",
    ]
    failed = [f"<article class=blocked><code>{_text(str(error))}</code></article>" for error in errors]
    anchors = {report.path: f"file{number}" for number, report in enumerate(reports)}
    files = (line for report in reports for line in _file(report, anchors))
    return "\n".join([*head, *_index(reports, anchors), *failed, *files, "</html>", ""])


def _text(text: str) -> str:
    return escape(printable(text))


def _code(text: str) -> str:
    return f"<code>{_text(text)}</code>"


def _part(title: str, lines: Iterable[str]) -> list[str]:
    body = [line for line in lines if line]
    return [f"<h2>{title}</h2>", *body] if body else []


def _table(kind: str, headings: Sequence[str], rows: Sequence[str], noun: str) -> Iterator[str]:
    opening = f"<table class={kind}><tr>{''.join(f'<th>{heading}' for heading in headings)}"
    if rows:
        yield from (opening, *rows[:_OPEN_ROWS], "</table>")
    if rest := rows[_OPEN_ROWS:]:
        yield from (
            f"<details><summary>{wording.count(len(rest), f'more {noun}')}</summary>",
            opening,
            *rest,
            "</table></details>",
        )


def _tiles(counts: Mapping[str, int]) -> str:
    tiles = (
        f"<div class={status}><b>{counts[status]:,}</b>{status}</div>"
        for status in wording.STATUSES
        if counts.get(status)
    )
    return f"<div class=tiles>{''.join(tiles)}</div>"


def _link(path: str, text: str, anchors: Mapping[str, str]) -> str:
    return f'<a href="#{anchors[path]}">{_text(text)}</a>'


def _index(reports: Sequence[FileReport], anchors: Mapping[str, str]) -> Iterator[str]:
    """The summary of several files, those with the most layouts that stay first."""
    if len(reports) < 2:
        return
    rows, total = [], Counter[str]()
    for report in reports:
        counts, buffers = wording.status_counts(report.analysis), report.analysis.buffers
        total.update(counts)
        staying = [buffer for buffer in buffers if not buffer.normalized]
        badges = " ".join(
            f'<span class="badge {status}">{number:,} {status}</span>' for status, number in counts.items()
        )
        codes = ", ".join(sorted({code for buffer in staying for code in buffer.codes}))
        fate = (
            f"{len(staying):,} of {len(buffers):,} stay ({codes})"
            if staying
            else f"all {len(buffers):,} go"
            if buffers
            else "none"
        )
        rows.append(
            (len(staying), f"<tr><td>{_link(report.path, report.path, anchors)}<td>{badges}<td>{fate}")
        )
    affected = sum(bool(count) for count, _ in rows)
    yield f"<section><h1>{wording.count(len(reports), 'file')}</h1>{_tiles(total)}"
    yield f"<p>Layouts stay in {affected:,} of them.</p>"
    yield from _table(
        "list",
        ("File", "Functions", "Layouts"),
        [row for _, row in sorted(rows, key=lambda row: -row[0])],
        "file",
    )
    yield "</section>"


def _file(report: FileReport, anchors: Mapping[str, str]) -> Iterator[str]:
    analysis = report.analysis
    yield f"<section id={anchors[report.path]}><h1>{_text(report.path)}</h1>"
    yield f"{_tiles(wording.status_counts(analysis))}<p>{_text(wording.buffer_summary(report))}</p>"
    causes, notes = (
        [d for d in analysis.diagnostics if d.severity == severity] for severity in ("warning", "note")
    )
    yield from _part("Why layouts stay", (_diagnostic(report, diagnostic) for diagnostic in causes))
    yield from _part("Call graph", [graph.render(analysis.functions)])
    yield from _part("Assumptions and notes", (_diagnostic(report, diagnostic) for diagnostic in notes))
    rows = [_function(function, anchors) for function in analysis.functions if function.status != "plain"]
    yield from _part("Functions", _table("list", ("Function", "Verdict", "Buffers"), rows, "function"))
    yield from _part("Layouts", _pictures(analysis.buffers))
    yield from _part("Before and after", _changes(report))
    yield "</section>"


def _quiet(text: str) -> str:
    return f"<span class=quiet>{_text(text)}</span>"


def _with_line(site: Site) -> str:
    return f"{_text(site.message)} {_quiet(wording.line_of(site))}"


def _diagnostic(report: FileReport, diagnostic: Diagnostic) -> str:
    chain = wording.abridged(diagnostic.chain, 2)
    calls = [
        _quiet(f"⋮ {call:,} more calls") if isinstance(call, int) else _with_line(call) for call in chain
    ]
    fixes = [
        _code(line) + _quiet("" if place == "flag" else f" in {place}")
        for place, line in wording.fixes(diagnostic)
    ]
    others = "<br>".join(map(_with_line, diagnostic.sites[_SITES:]))
    more = wording.count(len(diagnostic.sites) - _SITES, "more place")
    details = {
        "Also": others and f"<details><summary>{more}</summary>{others}</details>",
        "Effect": _text(wording.effect(diagnostic)),
        "Calls": "<br>".join(calls),
        "Help": "<br>".join(filter(None, [_text(diagnostic.help), *fixes])),
    }
    title = f"<h3><span class=badge>{diagnostic.code}</span> {_text(diagnostic.message)}</h3>"
    sources = "".join(_source(report, site) for site in diagnostic.sites[:_SITES])
    terms = "".join(f"<dt>{term}<dd>{detail}" for term, detail in details.items() if detail)
    return f"<article class={diagnostic.severity}>{title}{sources}<dl>{terms}</dl></article>"


def _source(report: FileReport, site: Site) -> str:
    before, marked, after = map(escape, excerpt(report.text, site.range, 140))
    inside = f" in @{site.function}" if site.function else ""
    place = _text(f"line {site.range.start.line}{inside}")
    return f"<div class=quiet>{place}</div><pre>{before}<mark>{marked}</mark>{after}</pre>"


def _function(function: Function, anchors: Mapping[str, str]) -> str:
    lines = []
    for names, buffer in wording.by_type(function.buffers):
        if buffer.normalized:
            new = _code(buffer.new_type) if buffer.new_type else "folded into its accesses"
            fate = f"→ {new} {_quiet(f'({buffer.form})' if buffer.form else wording.padding(buffer))}"
        else:
            fate = f"<span class=quiet>stays ({', '.join(buffer.codes) or 'ignored'})</span>"
        lines.append(f"{_code(f'{names}: {buffer.type}')} {fate}")
    for reason in function.reasons:
        if reason.cause.path:
            place = _link(reason.cause.path, wording.line_of(reason.cause), anchors)
            lines.append(f"<span class=badge>{reason.code}</span> {_text(reason.message)} {place}")
    badge = f'<span class="badge {function.status}">{function.status}</span>'
    return f"<tr><td>{_code(qualified(function))}<td>{badge}<td>{'<br>'.join(lines)}"


def _pictures(buffers: Sequence[Buffer]) -> Iterator[str]:
    distinct = {(buffer.shape, buffer.map): buffer for buffer in buffers if buffer.map}
    for buffer in islice(distinct.values(), _PICTURES):
        assert buffer.map
        if isinstance(form := identity_form(buffer.shape, read_map(buffer.map)), Form):
            caption = f"{_code(buffer.type)} → {_code(buffer.new_type or '')} "
            caption += _quiet(wording.padding(buffer))
            grids = "".join(map(_grid, Picture(form).grids(rows=10, columns=16)))
            yield f"<figure><figcaption>{caption}</figcaption><div class=grids>{grids}</div></figure>"
    if len(distinct) > _PICTURES:
        yield f"<p class=quiet><code>memlayout show</code> draws the other {len(distinct) - _PICTURES:,}.</p>"


def _grid(grid: Grid) -> str:
    rows = [
        "<tr>"
        + "".join(
            f"<td class={'pad' if colour is None else f'c{colour % 8}'}>{label}" for label, colour in row
        )
        + "<td class=more>…" * grid.more_columns
        for row in grid.rows
    ]
    more = "<tr><td class=more>⋮" * grid.more_rows
    return (
        f"<div><p class=quiet>{_text(grid.caption)}</p><table class=grid>{''.join(rows)}{more}</table></div>"
    )


def _changes(report: FileReport) -> Iterator[str]:
    def side(kind: str, lines: Sequence[str]) -> str:
        shown = dedent(
            "".join(line if len(line) < 400 else line[:400] + "…\n" for line in lines[:40])
        ).expandtabs(2)
        text = "\n".join(_text(line.rstrip("\r")) for line in shown.rstrip().split("\n")) + "\n…" * (
            len(lines) > 40
        )
        return f"<td class={kind}>{text}" if lines else "<td>"

    changes = list(islice(diff.changes(report.text, report.splices), _CHANGES + 1))
    rows = [
        f"<tr><td class=quiet>{line + 1}{side('old', old)}{side('new', new)}"
        for line, old, new in changes[:_CHANGES]
    ]
    yield from _table("changes", ("Line", "Before", "After"), rows, "change")
    if len(changes) > _CHANGES:
        yield "<p class=quiet><code>memlayout rewrite --diff</code> shows the rest.</p>"
    elif not changes and report.analysis.buffers:
        yield "<p class=quiet>Nothing changes.</p>"
