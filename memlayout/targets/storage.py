"""EmitC has arrays only on the stack and in globals, with no alignment, no copy op and no resource."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import partial
from itertools import count

from .. import limits, traits
from ..analysis.connect import Connected
from ..analysis.memory_uses import is_harmless
from ..editing import seams
from ..editing.conversion import Conversion
from ..goals import Goals, Hazard, OtherFiles
from ..groups.nodes import Remark
from ..layout.shape import element_count
from ..program.program import Program
from ..program.usage import views_of
from ..questions import Asking, anywhere
from ..roles.access import Access
from ..roles.bulk import Bulk
from ..roles.following import Following, follow
from ..roles.globals import Global
from ..roles.memory import Allocation, WholeUse
from ..roles.metadata import Metadata
from ..syntax import resources
from ..syntax.attributes import Attributes
from ..syntax.cursor import Cursor
from ..syntax.ir import Op, Use, Value
from ..syntax.splices import Splice, attribute_removal, place, start_of_comments
from ..syntax.types import Memref, byte_width
from ..walk import reach
from .concurrency import called_at_once, concurrent, parallel_around
from .leftovers import Leftover


def hazards(program: Program) -> frozenset[Hazard]:
    """What this text does that limits where the files linked with it may put their buffers."""
    holds: dict[Hazard, bool] = {
        "calls at once": bool(called_at_once(program)),
        "relies on alignment": _relies_on_alignment(program),
    }
    return frozenset(filter(holds.get, holds))


def store(read: Connected, goals: Goals, others: OtherFiles) -> Asking[Storage]:
    program = read.graph.places.program
    following = yield from follow(program, partial(_judge, program))
    on_heap = [
        role for role in read.roles if isinstance(role, Allocation) and traits.ON_THE_HEAP in role.op.traits
    ]
    in_callees = yield from following.uses_in_callees(value for role in on_heap for value in role.op.results)
    large = (role.op.function for role in on_heap if _size(role.memref) > limits.SMALL_BUFFER)
    at_once = yield from concurrent(program, filter(None, large), others)
    others_rely = "relies on alignment" in others.hazards
    sees_addresses = yield from anywhere(others_rely or _relies_on_alignment(program), is_for_all=True)
    aligned_elsewhere = others.shared if others_rely else frozenset()
    storage = Storage(read, goals, following, at_once, sees_addresses, aligned_elsewhere)
    storage.handled.update(use.op for use in in_callees if traits.FREES in use.op.traits)
    return storage


def _size(memref: Memref) -> int:
    return (element_count(memref.shape) or 0) * (byte_width(memref.element) or 8)


def _relies_on_alignment(program: Program) -> bool:
    return any(_needs_alignment(program, op) for op in program.ops)


def _needs_alignment(program: Program, op: Op) -> bool:
    role = program.role(op) if program.text.find("alignment", *op.head) >= 0 else None
    return traits.NEEDS_THE_ADDRESS in op.traits or (
        isinstance(role, Access) and "alignment" in role.attributes
    )


def _judge(program: Program, use: Use) -> Iterator[tuple[str, str]]:
    """Why a buffer with this use is no C array. One that is only `kept` is, if its own block frees it."""
    if is_harmless(program, use):
        return
    op, role = use.op, program.role(use.op)
    if _needs_alignment(program, op):
        yield "aligned", f"{op.name} may rely on its alignment, which EmitC cannot give"
    elif traits.FREES not in op.traits and traits.VIEW_LIKE not in op.traits:
        yield (
            "handed on",
            f"{op.name} may hand it to an op that relies on its alignment, which EmitC cannot give",
        )
    if traits.FREES in op.traits:
        yield "escapes", f"it is freed in @{program.name_of(op.function or op)}, under another name"
    elif traits.TERMINATOR in op.traits and op.parent and op.parent.is_function:
        yield "escapes", "it is returned; --buffer-results-to-out-params lets the caller give it"
    elif not (traits.VIEW_LIKE in op.traits or (isinstance(role, Access) and role.stored is not use)):
        yield (
            "kept",
            f"{op.name} may keep it or free it; a memref.dealloc in its own block would rule that out",
        )


class Storage:
    """`handled` are the ops that it has replaced, or has told about in `left`."""

    def __init__(
        self,
        read: Connected,
        goals: Goals,
        following: Following,
        concurrent: Mapping[Op, str | None],
        sees_addresses: bool,
        aligned_elsewhere: Set[str],
    ) -> None:
        self._graph, self._following, self._concurrent = read.graph, following, concurrent
        self._program = program = read.graph.places.program
        self._out = Conversion(read.graph, {}, {}, goals)
        self._sees_addresses = sees_addresses  # some op of the program relies on an alignment
        self._aligned_elsewhere = aligned_elsewhere  # the symbols that such an op of another file may reach
        self._symbols = program.symbol_names()
        self._more: list[Splice] = []
        self._moved: dict[Op, list[str]] = defaultdict(list)  # the new globals of each function
        self._inlined: Counter[str] = Counter()
        self.handled: set[Op] = set()
        self.left: list[Leftover] = []
        self.remarks: list[Remark] = []
        for role in read.roles:
            if isinstance(role, Allocation) and role.op.results:
                self._allocation(role)
            elif isinstance(role, Global):
                self._global(role)
            elif isinstance(role, Bulk):
                self.handled.add(role.op)
                role.become_loops(self._out)
        for function, definitions in self._moved.items():
            start, gap = start_of_comments(program.text, function.start), self._out.line_break(function)
            self._more.append(Splice(start, start, "".join(line + gap for line in definitions)))
            name = program.name_of(function)
            detail = f"@{name} keeps {len(definitions)} of its buffers in globals, so it is not reentrant"
            self.remarks.append(Remark("ML323", read.graph.places(function), detail))

    def splices(self) -> list[Splice]:
        module = self._program.module
        unused = [
            key for key, times in self._inlined.items() if len(resources.mentions(module)[key]) == times
        ]
        return sorted([*self._out.finish(), *self._more, *resources.removals(module, unused)], key=place)

    def _why_aligned(self, found: Mapping[str, str]) -> str | None:
        return found.get("aligned") or (found.get("handed on") if self._sees_addresses else None)

    def _problem(self, allocation: Op, uses: Sequence[Use], is_aligned: bool) -> str | None:
        """Why it needs its alignment, may outlive its block, or is freed where that cannot be undone."""
        found, is_scoped = self._following.in_callees(allocation.results), False
        for use in reversed(uses):
            is_free = traits.FREES in use.op.traits
            is_scoped |= is_free and use.op.block is allocation.block
            if not (is_free and isinstance(self._program.role(use.op), WholeUse)):
                found.update(_judge(self._program, use))
        if is_aligned and (why := self._why_aligned(found)):
            return why
        if traits.ON_THE_HEAP not in allocation.traits:
            return None
        if not allocation.function:
            return "no function around it has a stack"
        return found.get("escapes") or (None if is_scoped else found.get("kept"))

    def _allocation(self, role: Allocation) -> None:
        op, memref, is_on_heap = role.op, role.memref, traits.ON_THE_HEAP in role.op.traits
        if not (is_on_heap or traits.EMITC_TAKES in op.traits):
            return
        uses, attributes = self._following.uses(op.results), self._attributes(op, op.name_end)
        if is_on_heap:  # it goes with its deallocations, or one finding stands for them all
            self.handled.update([op], (use.op for use in uses if traits.FREES in use.op.traits))
        if None in memref.shape or memref.is_laid_out:
            return
        size, problem = _size(memref), self._problem(op, uses, "alignment" in attributes)
        no_global = (
            self._why_no_global(op) if is_on_heap and size > limits.SMALL_BUFFER and not problem else None
        )
        if no_global and size > limits.STACK_BUFFER:
            problem = f"its {size:,} bytes are too many for the stack, and {no_global}"
        if problem:
            self.left.append(Leftover("heap", op, f"{op.results[0].name} cannot be a C array: {problem}"))
            return
        if is_on_heap and size > limits.SMALL_BUFFER and not no_global:
            self._become_global(role, attributes)
        else:
            if is_on_heap:
                self._out.replace(
                    (op.name_start, op.name_end), '"memref.alloca"' if op.generic else "memref.alloca"
                )
            self._drop_alignment(op, attributes)
        if is_on_heap:
            for value in reach(op.results, views_of):
                self._drop_deallocation(value)

    def _why_no_global(self, op: Op) -> str | None:
        function = op.function
        if region := parallel_around(op):
            return f"{region.name} may run it twice at once"
        assert function
        if function.parent and traits.MODULE not in function.parent.traits:
            return "no module around it can hold a global"
        return self._concurrent.get(function)

    def _become_global(self, role: Allocation, attributes: Attributes) -> None:
        op, out = role.op, self._out
        assert op.function
        stem = re.sub(
            r"\W|^(?=[0-9])",
            "_",
            f"{self._program.name_of(op.function)}_{op.results[0].name[1:]}_data",
            flags=re.ASCII,
        )
        names = (f"{stem}_{number}" if number else stem for number in count())
        self._symbols.add(name := next(name for name in names if name not in self._symbols))
        others = attributes.spell(frozenset({"alignment", attributes.segments_name}))
        end = seams.end_before_location(out.text, op)
        out.replace((op.name_start, end), f"memref.get_global @{name} : {role.memref.text} {others}".rstrip())
        self._moved[op.function].append(
            f'memref.global "private" @{name} : {role.memref.text} = uninitialized'
        )

    def _drop_deallocation(self, value: Value) -> None:
        frees = [use.op for use in value.uses if traits.FREES in use.op.traits]
        for op in frees:
            self._out.delete(op)
        is_for_them = len(frees) == sum(len(result.uses) for result in value.op.results)
        if is_for_them and isinstance(self._program.role(value.op), Metadata):
            self._out.delete(value.op)
            self.handled.add(value.op)

    def _attributes(self, op: Op, start: int) -> Attributes:
        """Those of an op that was read before. A custom op has them after `start`."""
        cursor = Cursor(self._program.types, op)
        if op.generic:
            return cursor.generic().attributes
        cursor.advance(start)
        while cursor.position < op.end and not cursor.peek_any(":"):
            cursor.clauses("alignment")
            if cursor.position < op.end and not cursor.peek_any(":"):
                cursor.skip()
        return cursor.attributes

    def _drop_alignment(self, op: Op, attributes: Attributes) -> None:
        if (entry := attributes.entries.get("alignment")) and op.start < entry.start < op.end:
            self._more.append(attribute_removal(self._program.text, entry.start, entry.end))
        elif entry:
            self.left.append(
                Leftover("other op", op, "EmitC takes no alignment, and this one is in an alias")
            )

    def _global(self, role: Global) -> None:
        program, op, memref = self._program, role.op, role.ref.type
        attributes = self._attributes(op, (role.attribute or role.initializer or role.ref[1:])[1])
        problem = self._why_aligned(self._following.of_global(op))
        if program.name_of(op) in self._aligned_elsewhere:
            problem = problem or "through another file it may reach an op that relies on its alignment"
        if "alignment" in attributes and problem:
            self.left.append(
                Leftover("other op", op, f"@{program.name_of(op)} cannot be a C array: {problem}")
            )
        else:
            self._drop_alignment(op, attributes)
        key = resources.key_at(program.text, role.initializer[0]) if role.initializer else None
        if key is None or not role.initializer or not isinstance(memref, Memref):
            return
        shape = [size or 0 for size in memref.shape]
        dense = resources.as_dense(
            program.module, key, memref.element, element_count(memref.shape) or 0, shape
        )
        if dense and op.start <= role.initializer[0] < op.end:
            self._more.append(Splice(*role.initializer, dense))
            self._inlined[key] += 1
        else:
            detail = f"the bytes of the resource {key} are not in the file, or do not fit {memref.text}"
            self.left.append(Leftover("other op", op, detail))
