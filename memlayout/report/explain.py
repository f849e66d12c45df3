"""`memlayout explain`, and the same catalogue as the Markdown of `docs/codes.md`."""

from __future__ import annotations

from ..codes import catalogue
from .canvas import Canvas


def render(code: str | None, is_terminal: bool) -> str:
    page = Canvas(is_terminal)
    if code is None:
        for entry in catalogue().values():
            page.line((entry.code, "bold"), f"  {entry.title}")
        return page.text()
    entry = catalogue()[code]
    page.line((f"{code}: {entry.title}", "bold"))
    page.line()
    page.paragraph([], entry.meaning)
    page.line()
    page.line(("Example", "bold"), f", with {entry.flags}" if entry.flags else "")
    for line in entry.example.splitlines():
        page.line((f"  {line}", "cyan"))
    page.line()
    page.line(("What to do", "bold"))
    for remedy in entry.remedies:
        page.paragraph(["  • "], remedy)
    return page.text()


def markdown() -> str:
    lines = [
        "# Diagnostic codes",
        "",
        "`memlayout explain CODE` prints these entries. ML1xx and ML2xx are warnings: a layout stays.",
        "ML3xx and ML4xx are notes. This page is generated from `memlayout/codes.toml`.",
    ]
    for entry in catalogue().values():
        flags = [f"With `{entry.flags}`:", ""] if entry.flags else []
        lines += ["", f"## {entry.code}", "", f"**{entry.title}.** {entry.meaning}", "", *flags]
        lines += ["```mlir", entry.example.rstrip(), "```", "", *(f"- {remedy}" for remedy in entry.remedies)]
    return "\n".join(lines) + "\n"
