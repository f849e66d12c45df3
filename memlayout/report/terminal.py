"""The report for people: a summary, the root causes in the order worth fixing, then each function."""

from __future__ import annotations

from collections.abc import Sequence

from ..results import Buffer, Diagnostic, Function, Site, qualified
from . import FileReport, wording
from .canvas import STATUS_MARKS, STATUS_STYLES, Canvas, Piece, fitted_excerpt, width_of, wrappable_at_commas

_SHOWN_SITES = 3
_SHOWN_NAMES = 24
_SHOWN_ALIKE = 8  # functions that stay for one cause; more than this become one entry
_FRAME = "bright_blue"


def render(reports: Sequence[FileReport], is_terminal: bool) -> str:
    page = Canvas(is_terminal)
    for number, report in enumerate(reports):
        if number:
            page.line()
        _summary(page, report)
        for diagnostic in report.analysis.diagnostics:
            _diagnostic(page, report, diagnostic)
        _functions(page, report)
    if codes := [found.code for report in reports for found in report.analysis.diagnostics]:
        page.line()
        page.line((f"For more: memlayout explain {codes[0]}, or memlayout analyze --why FUNCTION", "dim"))
    if len(reports) > 1:
        staying = sum(report.analysis.layouts_stay for report in reports)
        page.line()
        page.line((f"{wording.count(len(reports), 'file')}; layouts stay in {staying:,}.", "bold"))
    return page.text()


def _summary(page: Canvas, report: FileReport) -> None:
    analysis, counts = report.analysis, []
    for status, number in wording.status_counts(analysis).items():
        counts += [("  ", ""), (f"{STATUS_MARKS[status]} {number:,} {status}", STATUS_STYLES[status])]
    page.line((report.path, "bold"))
    if counts:
        page.line(f"  {wording.count(len(analysis.functions), 'function')}:", *counts)
    if analysis.buffers or counts or not analysis.diagnostics:
        page.paragraph(["  "], wording.buffer_summary(report))
    if report.ignored:
        page.line((f"  {wording.count(report.ignored, 'finding is', 'findings are')} ignored.", "dim"))


def _diagnostic(page: Canvas, report: FileReport, diagnostic: Diagnostic) -> None:
    is_warning = diagnostic.severity == "warning"
    colour = "bold yellow" if is_warning else "bold cyan"
    sites = diagnostic.sites[:_SHOWN_SITES] if is_warning else diagnostic.sites[:1]
    margin = " " * (len(str(sites[-1].range.start.line)) + 1)
    page.line()
    page.paragraph(
        [(f"{diagnostic.severity}[{diagnostic.code}]", colour), ": "],
        diagnostic.message,
        "bold",
        [margin + "  "],
    )
    for site in sites:
        _source(page, report, site, margin, colour, is_first=site is sites[0])

    def remark(label: str, text: str) -> None:
        page.paragraph([(f"{margin}= ", _FRAME), (f"{label}: ", "bold")], text)

    if others := diagnostic.sites[len(sites) :]:
        if is_warning:
            remark(
                "also",
                f"at {'line' if len(others) == 1 else 'lines'} "
                + wording.some([str(s.range.start.line) for s in others], 8),
            )
        for site in () if is_warning else others:
            remark(f"line {site.range.start.line}", site.message)
    if effect := wording.effect(diagnostic):
        remark("effect", effect)
    for number, call in enumerate(wording.abridged(diagnostic.chain, 2)):
        lead: list[Piece] = (
            [f"{margin}         "] if number else [(f"{margin}= ", _FRAME), ("calls: ", "bold")]
        )
        if isinstance(call, int):
            page.line(*lead, (f"⋮ {call:,} more calls", "dim"))
        else:
            page.line(*lead, call.message, (f"  {wording.line_of(call)}", "dim"))
    if diagnostic.help:
        remark("help", diagnostic.help + ":" * bool(diagnostic.fix))
    for place, line in wording.fixes(diagnostic):
        indent, note = f"{margin}          ", "" if place == "flag" else f"  # in {place}"
        fits = len(indent + line + note) <= page.width
        page.line(indent, (line, "bold green"), (note if fits else "", "dim"))


def _source(page: Canvas, report: FileReport, site: Site, margin: str, colour: str, is_first: bool) -> None:
    start = site.range.start
    before, marked, after = fitted_excerpt(report.text, site.range, page.width - len(margin) - 2)
    inside = f" in @{site.function}" if site.function else ""
    page.line(
        (f"{margin}{'╭' if is_first else '├'}─ ", _FRAME),
        f"{report.path}:{start.line}:{start.column}",
        (inside, "dim"),
    )
    page.line((f"{start.line:>{len(margin) - 1}} │ ", _FRAME), before, marked, after)
    page.line((f"{margin}│ ", _FRAME), " " * width_of(before), ("^" * max(1, width_of(marked)), colour))


def _functions(page: Canvas, report: FileReport) -> None:
    entries: dict[object, list[Function]] = {}
    for number, function in enumerate(report.analysis.functions):
        if function.status == "blocked" and not function.reasons:
            continue  # all that holds it is ignored
        causes = frozenset((reason.code, reason.cause) for reason in function.reasons)
        entries.setdefault(
            causes if function.status == "blocked" else "plain" if function.status == "plain" else number, []
        ).append(function)
    outside = [
        buffer
        for buffer in report.analysis.buffers
        if buffer.function is None and (buffer.normalized or buffer.codes)
    ]
    if not (report.analysis.buffers and (entries or outside)):
        return
    page.line()
    for alike in sorted(entries.values(), key=lambda functions: functions[0].status == "plain"):
        together = len(alike) > _SHOWN_ALIKE or alike[0].status == "plain"
        for functions in [alike] if together else [[function] for function in alike]:
            _entry(page, functions)
    if outside:
        page.line(("  outside functions", "bold"))
        _buffers(page, outside)


def _entry(page: Canvas, functions: Sequence[Function]) -> None:
    status = functions[0].status
    names = wording.some([qualified(function) for function in functions], _SHOWN_NAMES)
    causes = dict.fromkeys(
        f"{reason.code} at {wording.line_of(reason.cause)}" for reason in functions[0].reasons
    )
    verdict: list[Piece] = [
        (status, STATUS_STYLES[status]),
        (f" by {wording.some(list(causes), 2)}" if causes else "", "dim"),
    ]
    mark, style = (f"{STATUS_MARKS[status]} ", STATUS_STYLES[status]), "" if status == "plain" else "bold"
    if width_of(mark, names, *verdict) + 2 <= page.width:
        page.line(mark, (names, style), "  ", *verdict)
    else:
        page.paragraph([mark], names, style)
        page.line("  ", *verdict)
    _buffers(page, [buffer for function in functions for buffer in function.buffers])


def _buffers(page: Canvas, buffers: Sequence[Buffer]) -> None:
    for names, buffer in wording.by_type(buffers):
        if buffer.normalized:
            fate = (
                f"→ {buffer.new_type or 'folded into its accesses'}"
                + (f" ({buffer.form})" if buffer.form else ""),
                "green",
            )
        else:
            fate = f"stays, would be {buffer.new_type}" if buffer.new_type else "stays", "dim"
        line: list[Piece] = ["   "]
        for piece in ((f"{names}:", ""), (buffer.type, ""), fate, (wording.padding(buffer), "dim")):
            if width_of(*line, piece) >= page.width and len(line) > 1:
                page.line(*line)
                line = ["     "]
            if width_of(*line, piece) >= page.width:
                page.paragraph([*line, " "], wrappable_at_commas(piece[0]), piece[1], [" " * 8])
                line = ["     "]
            elif piece[0]:
                line += [" ", piece]
        if len(line) > 1:
            page.line(*line)
