"""The gpu dialect."""

from __future__ import annotations

from dataclasses import replace

from ..program.program import Reader
from ..roles.flow import Call
from ..roles.role import Role
from ..syntax.cursor import Cursor
from ..syntax.lists import Count, Entry, Listing, make_bindings
from . import func
from .common import control


def _function(cursor: Cursor) -> Role:
    """Its workgroup and private attributions are allocations that its body gets as arguments."""
    op, entries = cursor.op, list[Entry]()

    def attributions() -> None:
        for keyword in ("workgroup", "private"):
            if cursor.take(keyword):
                entries.extend(cursor.listing(cursor.parameter).entries)
        cursor.take("kernel")

    role = func.function(cursor, "gpu.return", attributions)
    own = make_bindings(op, Listing(entries).types, entries)
    if op.generic and op.regions and (label := op.regions[0].blocks[0].label):
        arguments = func.label(Cursor(cursor.types, label)).bindings
        own = make_bindings(op, [one.type for one in arguments[len(role.parameters) :]])
    return replace(role, entries={0: [*role.parameters, *own]}, fixed=own, is_private=None)


def _argument(cursor: Cursor) -> Entry:
    use, ref = cursor.use(), cursor.after(":", cursor.type)
    return Entry(use.start, ref.end, use=use, ref=ref)


def _launch_func(cursor: Cursor) -> Role:
    op, counts = cursor.op, list[Count]()
    if op.generic:
        generic = cursor.generic()
        segments = cursor.attributes.counts(cursor.attributes.segments_name)
        # LLVM 18 put the async object after the kernel's operands.
        at = len(segments) - (1 if len(segments) == 9 else 2)
        first = sum(count.value for count in segments[:at])
        arguments = control.operand_bindings(op, generic, first, first + segments[at].value)
        listings, callee = [generic.operands, generic.inputs], cursor.symbol_attribute("kernel")
        counts.append(segments[at]._replace(bindings=arguments))
    else:
        cursor.skip_to("@")
        callee = cursor.symbol()
        listings = [Listing([])]
        while cursor.position < op.end:
            start = cursor.last
            if cursor.take("args"):
                listings = [cursor.listing(lambda: _argument(cursor))]
                listings[0].vanishes = start, cursor.last
            else:
                cursor.skip()
        arguments = make_bindings(op, listings[0].types, listings[0].entries)
    return Call(op, arguments, listings, counts, callee=callee, arguments=arguments)


OPS: dict[str, Reader] = {
    "gpu.func": _function,
    "gpu.return": control.terminator("gpu.return"),
    "gpu.launch_func": _launch_func,
}
