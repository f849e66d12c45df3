"""What the editor shows at a buffer or a function: hovers and inlay hints."""

from __future__ import annotations

import re
from collections.abc import Callable
from operator import itemgetter
from typing import NamedTuple

from lsprotocol import types as lsp

from ...report import printable, wording
from ...results import Buffer, Function, qualified
from .snapshot import Snapshot


class Markup(NamedTuple):
    kind: lsp.MarkupKind
    code: Callable[[str], str]
    prose: Callable[[str], str]
    strong: Callable[[str], str]


def _code(text: str) -> str:
    """A Markdown code span, in which nothing is markup."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {printable(text)} {fence}" if "`" in text else f"`{printable(text)}`"


def _prose(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&#~|!$]", lambda found: "\\" + found[0], printable(text))


MARKDOWN = Markup(lsp.MarkupKind.Markdown, _code, _prose, "**{}**".format)
PLAIN_TEXT = Markup(lsp.MarkupKind.PlainText, printable, printable, printable)


def hover(snapshot: Snapshot, params: lsp.HoverParams, markup: Markup) -> lsp.Hover | None:
    offset = snapshot.text.offset(params.position)
    buffer, number = snapshot.buffer_at(offset), snapshot.function_at(offset)
    function = None if number is None else snapshot.run.listing.functions[number]
    if buffer:
        parts = [_about_buffer(buffer, markup), *(_about_function(function, markup) if function else [])]
    elif function and function.name_range.start.offset <= offset < function.name_range.end.offset:
        parts = [
            *_about_function(function, markup),
            *(_about_buffer(one, markup) for one in function.buffers[:8]),
        ]
    else:
        return None
    return lsp.Hover(lsp.MarkupContent(markup.kind, "\n\n".join(parts)))


def inlay_hints(snapshot: Snapshot, params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
    text = snapshot.text
    start, end = text.offset(params.range.start), text.offset(params.range.end)
    listing = snapshot.run.listing
    ends = (
        (listing.explanation.narrator.span(node.place.unit, node.span)[1], node) for node in listing.named
    )
    shown = sorted(((at, listing.buffer(node)) for at, node in ends if start <= at <= end), key=itemgetter(0))
    return [
        lsp.InlayHint(
            text.position(at),
            f"→ {wording.shape(buffer.new_shape)}",
            lsp.InlayHintKind.Type,
            padding_left=True,
        )
        for at, buffer in shown
        if buffer.normalized and buffer.new_shape is not None
    ]


def _about_buffer(buffer: Buffer, markup: Markup) -> str:
    old = f"{markup.code(buffer.name)}: {markup.code(buffer.type)}"
    if not buffer.normalized:
        return f"{old} keeps its layout ({', '.join(buffer.codes) or 'ignored'})"
    new = f"becomes {markup.code(buffer.new_type)}" if buffer.new_type else "is folded into its accesses"
    return f"{old} {new} {wording.padding(buffer)}".rstrip()


def _about_function(function: Function, markup: Markup) -> list[str]:
    reasons = [
        f"- {r.code}, {markup.prose(wording.line_of(r.cause))}: {markup.prose(r.message)}"
        for r in function.reasons[:5]
    ]
    return [
        f"{markup.code(qualified(function))} is {markup.strong(function.status)}",
        *(["\n".join(reasons)] if reasons else []),
    ]
