"""A `memref.view` that has its bytes of an `i8` allocation to itself becomes an allocation itself."""

from __future__ import annotations

from itertools import pairwise

from .. import traits
from ..analysis.memory_uses import is_harmless
from ..editing.patch import Patch
from ..layout.shape import element_count
from ..program.program import Program
from ..questions import Asking
from ..roles.following import Following, follow
from ..roles.memory import Allocation, ByteView, WholeUse
from ..syntax import requests
from ..syntax.splices import Splice, apply
from ..syntax.types import byte_width
from . import Outcome


def allocate_views(program: Program) -> Asking[Outcome]:
    patch = Patch(program)
    following = yield from follow(program, lambda use: [] if is_harmless(program, use) else [("harmful", "")])
    for op in (op for op in program.ops if traits.ALLOCATES in op.traits and len(op.results) == 1):
        role = program.role(op)
        if (
            isinstance(role, Allocation)
            and not role.dynamic_sizes
            and requests.ATTRIBUTE not in program.text[op.start : op.end]  # it is about the bytes
            and op.results[0] not in program.module.shadowed
            and (views := _own_ranges(program, role, following))
        ):
            _replace(patch, role, views)
    return Outcome(patch.finish(), ())


def _own_ranges(program: Program, allocation: Allocation, following: Following) -> list[ByteView]:
    """The views, if nothing else reaches the bytes and no two share one."""
    ranges = []
    for use in allocation.op.results[0].uses:
        view = program.role(use.op)
        if traits.FREES in use.op.traits and isinstance(view, WholeUse):
            continue
        if not (isinstance(view, ByteView) and use.op.results):
            return []
        start, width = program.constant(use.op.uses[1]), byte_width(view.memref.element)
        count = element_count(view.memref.shape)
        if start is None or count is None or not width or width.bit_count() != 1:
            return []  # LLVM pads an element such as `i24`
        is_all = (start, count * width) == (0, element_count(allocation.memref.shape))
        is_contained = all(is_harmless(program, one) for one in following.uses(use.op.results))
        if not (is_all or (is_contained and not following.in_callees(use.op.results))):
            return []  # it may reach the other bytes, or free them
        ranges.append((start, start + count * width, view))
    ranges.sort(key=lambda one: one[:2])
    return [] if any(one[1] > other[0] for one, other in pairwise(ranges)) else [one[2] for one in ranges]


def _replace(patch: Patch, role: Allocation, views: list[ByteView]) -> None:
    """Each view gets the allocation and its deallocations again, with its own type."""
    op, text = role.op, patch.text
    [value] = op.results
    names = [value.name, *(patch.fresh(op, view.op.results[0].name) for view in views[1:])]
    users = [(op, (value.start, value.end), role.ref)]
    for use in value.uses:
        if isinstance(free := patch.program.role(use.op), WholeUse):
            users.append((use.op, (use.start, use.end), free.buffer.ref))
    for user, name_span, ref in users:
        edits = (
            [Splice(*name_span, name), Splice(*ref[1:], view.memref.text)]
            for name, view in zip(names, views, strict=True)
        )
        lines = (apply(text, own, user.start, user.end) for own in edits)
        patch.replace((user.start, user.end), patch.line_break(user).join(lines))
    for name, view in zip(names, views, strict=True):
        patch.rename(view.op.results[0], name)
        patch.delete(view.op)
