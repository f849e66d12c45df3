"""The advice to declare a user's op: for each finding, the roles that would help and that fit the op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..codes import Code
from ..program.offers import Offer

_CONTROL = ("function", "call", "return", "region")
_HELPING = {
    "ML101": (*_CONTROL, "dense"),
    "ML102": (*_CONTROL, "allocation"),
    "ML112": _CONTROL,
    "ML113": (*_CONTROL, "indexed", "block"),
    "ML114": (*_CONTROL, "indexed", "block", "dense"),
    "ML118": ("call",),
}
_CONDITIONS = {
    "function": "it is a function like func.func",
    "call": "it calls like func.call",
    "return": "it returns like func.return",
    "region": "its operands are its region's arguments",
    "allocation": "its result is a new buffer",
    "indexed": "its indices name one element",
    "block": "its indices name the first element of a block whose rows lie at the buffer's pitch",
    "dense": "it needs plain buffers, keeps no pointer and writes those listed",
}


class Advice(NamedTuple):
    """Templates, as in `codes.toml`."""

    help: str
    fix: Sequence[str]


def advice(entry: Code, offers: Sequence[Offer]) -> Advice:
    fitting = [offer for offer in offers if offer.role in _HELPING.get(entry.code, ())]
    own = Advice(entry.help, entry.fix)
    if any(line.startswith("indexed-ops") for line in entry.fix):
        if Offer("indexed") in fitting:
            return own
        own = Advice(entry.upstream_help, ())
    elif any(offer.role in _CONTROL for offer in fitting) and entry.fix:
        own = Advice("", ())  # new types alone would not follow the buffer to where the op hands it
    if not fitting:
        return own
    [offer] = fitting
    told = f"if {_CONDITIONS[offer.role]}, declare " + ("that" if own.help else "{op}")
    return Advice(f"{own.help}; or, {told}" if own.help else told, (*own.fix, _line(offer)))


def _line(offer: Offer) -> str:
    if offer.role == "indexed":
        return 'indexed-ops.{quoted_op} = "plain"'
    writes = f", writes = {list(offer.buffers)}" if offer.role == "dense" else ""
    return 'ops.{quoted_op} = {{ role = "' + offer.role + '"' + writes + " }}"
