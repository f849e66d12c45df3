"""The gpu dialect."""

from __future__ import annotations

from dataclasses import replace

from ..program.program import Reader
from ..roles.allocators import AsyncAllocation
from ..roles.flow import Call, Flow
from ..roles.memory import WholeUse
from ..roles.role import Role
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Cursor
from ..syntax.lists import Count, Entry, Listing, make_bindings
from . import func, memref
from .common import buffers, control, operands

_SPARSE = """create_coo create_coo_aos create_csr create_csc create_bsr create_2to4_spmat set_csr_pointers
    spmv spmm sddmm spgemm_work_estimation_or_compute"""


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
    if op.generic and (label := control.entry_label(op)):
        arguments = func.label(Cursor(cursor.types, label)).bindings
        own = make_bindings(op, [one.type for one in arguments[len(role.parameters) :]])
    return replace(role, entries={0: [*role.parameters, *own]}, fixed=own, allocated=own, is_private=None)


def _launch(cursor: Cursor) -> Role:
    """Its body gets indices, and then its attributions."""
    op, entries = cursor.op, list[Entry]()
    if op.generic:
        cursor.generic()
        label = control.entry_label(op)
        arguments = func.label(Cursor(cursor.types, label)).bindings if label else ()
        own = make_bindings(op, [one.type for one in arguments])
        return Flow(op, own, entries={0: own}, fixed=own, allocated=own)
    while cursor.position < op.end and not cursor.at_region():
        if cursor.take("workgroup") or cursor.take("private"):
            entries += cursor.listing(cursor.parameter).entries
        else:
            cursor.skip()
    own = make_bindings(op, Listing(entries).types, entries)
    return Flow(op, own, fixed=own, allocated=own)


def _allocation(cursor: Cursor) -> Role:
    op = cursor.op
    if op.generic:
        generic = cursor.generic()
        tokens, count, _ = (segment.value for segment in cursor.attributes.segments(3))
        if not generic.results.refs:
            raise Unreadable("expected a result")
        sizes, symbols = generic.uses[tokens : tokens + count], generic.uses[tokens + count :]
        return AsyncAllocation(op, generic.results.refs[0], sizes, (0, 0), generic, symbols)
    operands.tokens(cursor)
    cursor.take("host_shared")
    return memref.allocation(cursor, AsyncAllocation)


def _dealloc(cursor: Cursor) -> Role:
    found = operands.placed(cursor, "first").operands
    if len(found) != 1:
        raise Unreadable("expected one buffer")
    return WholeUse(cursor.op, found[0])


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
    "gpu.launch": _launch,
    "gpu.alloc": _allocation,
    "gpu.dealloc": _dealloc,
    "gpu.memcpy": buffers.alike,
    "gpu.memset": buffers.alike,
    "gpu.host_register": buffers.whole(),
    "gpu.host_unregister": buffers.whole(),
    "gpu.subgroup_mma_load_matrix": buffers.block("address"),  # `leadDimension` is its pitch
    "gpu.subgroup_mma_store_matrix": buffers.block("address"),
    "gpu.create_dn_tensor": buffers.whole(),
    **{f"gpu.{name}": buffers.whole("last") for name in _SPARSE.split()},
}
