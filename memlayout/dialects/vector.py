"""The vector dialect's accesses."""

from __future__ import annotations

from ..layout.affine import Var, number
from ..program.program import Reader
from ..roles.memory import memref_of
from ..roles.metadata import MemoryRun
from ..roles.role import Role
from ..roles.transfer import Transfer
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Cursor, Generic
from ..syntax.lists import TypeRef
from .common import accesses, later


def _moved(generic: Generic, writes: bool) -> TypeRef:
    return generic.typed(0).ref if writes else generic.result()


def _transfer(writes: bool) -> Reader:
    def read(cursor: Cursor) -> Role:
        found, attributes = accesses.indexed(cursor, is_affine=False, stores=writes), cursor.attributes
        vector, count = accesses.lanes(found, 0 if writes else -1)
        if found.generic and vector is not _moved(found.generic, writes).type:
            raise Unreadable("it does not move a vector")
        rank = len(found.subscript.map.results)
        axes: list[int | None] = list(range(rank - count, rank))
        if "permutation_map" in attributes:
            results = attributes.map("permutation_map").results
            if any(not isinstance(result.atom, Var) and result != number(0) for result in results):
                raise Unreadable("its permutation map is not a permutation")
            axes = [result.atom.position if isinstance(result.atom, Var) else None for result in results]
        in_bounds = [False] * count
        if "in_bounds" in attributes:
            in_bounds = [cursor.text[start:end] == "true" for start, end in attributes.elements("in_bounds")]
        masks = found.trailing[int(not writes) :]  # a read's padding comes first
        if not len(axes) == len(in_bounds) == count or any(
            axis is not None and not 0 <= axis < rank for axis in axes
        ):
            raise Unreadable("its attributes do not fit its vector")
        spellings = [ref[1:] for ref in found.other_types if ref.type is vector]  # a mask may have its type
        cursor.refuse_overrides("operandSegmentSizes")
        return Transfer(
            cursor.op,
            [found.subscript],
            attributes,
            found.generic,
            stored=found.stored,
            vector=vector,
            vector_span=spellings[0 if writes else -1],
            axes=axes,
            stops_at_edge=True,
            in_bounds=in_bounds,
            mask=masks[0] if masks else None,
            padding=None if writes else next(iter(found.trailing), None),
            mask_anchor=found.trailing_end,
        )

    return read


def _memory_run(cursor: Cursor) -> Role:
    if cursor.op.generic:
        generic = cursor.generic()
        subscript = accesses.generic_subscript(generic, 0, None)
    else:
        generic, brackets = None, accesses.brackets(cursor, is_affine=False)
        cursor.skip_to(":")
        subscript = brackets.typed(cursor.after(":", cursor.type), None)
    if not memref_of(subscript.buffer.ref).is_strided:
        raise Unreadable("its buffer has no strides")
    return MemoryRun(cursor.op, [subscript], cursor.attributes, generic)


OPS: dict[str, Reader] = {
    "vector.load": accesses.vector_access(False, stores=False),
    "vector.store": accesses.vector_access(False, stores=True),
    "vector.maskedload": accesses.vector_access(False, stores=False, masked=True),
    "vector.maskedstore": accesses.vector_access(False, stores=True, masked=True),
    "vector.type_cast": later.whole(gives=True),
    "vector.transfer_read": _transfer(writes=False),
    "vector.transfer_write": _transfer(writes=True),
    **dict.fromkeys(
        ("vector.gather", "vector.scatter", "vector.expandload", "vector.compressstore"), _memory_run
    ),
}
