"""`memlayout explain`: one entry of the catalogue of codes, or the list of all."""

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
