"""What the editor shows at a buffer or a function: hovers and inlay hints."""

from __future__ import annotations

import re
from operator import itemgetter

from lsprotocol import types as lsp

from ...report import printable, wording
from ...results import Buffer, Function, qualified
from .snapshot import Snapshot


def hover(snapshot: Snapshot, params: lsp.HoverParams) -> lsp.Hover | None:
    offset = snapshot.text.offset(params.position)
    buffer, number = snapshot.buffer_at(offset), snapshot.function_at(offset)
    function = None if number is None else snapshot.run.listing.functions[number]
    if buffer:
        parts = [_about_buffer(buffer), *(_about_function(function) if function else [])]
    elif function and function.name_range.start.offset <= offset < function.name_range.end.offset:
        parts = [*_about_function(function), *map(_about_buffer, function.buffers[:8])]
    else:
        return None
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, "\n\n".join(parts)))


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


def _code(text: str) -> str:
    """A Markdown code span, in which nothing is markup."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {printable(text)} {fence}" if "`" in text else f"`{printable(text)}`"


def _prose(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&#~|!$]", lambda found: "\\" + found[0], printable(text))


def _about_buffer(buffer: Buffer) -> str:
    old = f"{_code(buffer.name)}: {_code(buffer.type)}"
    if not buffer.normalized:
        return f"{old} keeps its layout ({', '.join(buffer.codes) or 'ignored'})"
    new = f"becomes {_code(buffer.new_type)}" if buffer.new_type else "is folded into its accesses"
    return f"{old} {new} {wording.padding(buffer)}".rstrip()


def _about_function(function: Function) -> list[str]:
    reasons = [
        f"- {r.code}, line {r.cause.range.start.line}: {_prose(r.message)}" for r in function.reasons[:5]
    ]
    return [
        f"{_code(qualified(function))} is **{function.status}**",
        *(["\n".join(reasons)] if reasons else []),
    ]
