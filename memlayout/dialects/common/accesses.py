"""The syntax that the loads, stores and DMA ops of several dialects share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ...layout.affine import AffineMap
from ...program.program import Reader
from ...roles.access import Access, Subscript
from ...roles.role import Role
from ...roles.undescribed import SUBSCRIPT
from ...syntax.attributes import Unreadable
from ...syntax.cursor import Cursor, Generic
from ...syntax.ir import Use
from ...syntax.lexical import Span
from ...syntax.lists import Typed, TypeRef
from ...syntax.types import Memref, Vector


@dataclass(slots=True)
class Brackets:
    """A custom op's `%m[...]`, whose type comes later."""

    use: Use
    map: AffineMap
    operands: Sequence[Use]
    span: Span

    def typed(self, ref: TypeRef, map_name: str | None) -> Subscript:
        return Subscript(Typed(self.use, ref), self.map, self.operands, map_name, self.span)


def brackets(cursor: Cursor, is_affine: bool) -> Brackets:
    use = cursor.use()
    cursor.take("at")
    start = cursor.position + 1
    if is_affine:
        mapping, operands = cursor.affine_list()
    else:
        operands = cursor.enclosed("[]", cursor.use)
        mapping = AffineMap.identity(len(operands))
    return Brackets(use, mapping, operands, (start, cursor.last - 1))


def generic_subscript(generic: Generic, position: int, map_name: str | None) -> Subscript:
    buffer = generic.typed(position)
    rank = len(buffer.ref.type.shape) if isinstance(buffer.ref.type, Memref) else 0
    mapping = generic.attributes.map(map_name) if map_name else AffineMap.identity(rank)
    count = mapping.dims + mapping.symbols
    operands = [generic.typed(position + 1 + offset) for offset in range(count)]
    if any(ref.type.spelling != "index" for _, ref in operands):
        raise Unreadable("its buffer is not followed by its indices")
    return Subscript(buffer, mapping, [use for use, _ in operands], map_name, position=position)


def subscripts(cursor: Cursor, is_affine: bool) -> tuple[list[Subscript], Generic | None]:
    """Each memref operand is followed by its subscripts, and the types come in the same order."""
    map_name = "map" if is_affine else None
    op, generic = cursor.op, None
    if op.generic:
        generic = cursor.generic()
        positions = [at for at, type_ in enumerate(generic.inputs.types) if isinstance(type_, Memref)]
        if is_affine and len(positions) > 1:
            raise Unreadable("one 'map' attribute cannot serve several buffers")
        read = [generic_subscript(generic, position, map_name) for position in positions]
    else:
        found = []
        for use in op.uses:
            if use.start >= cursor.position and SUBSCRIPT.match(cursor.text, use.end):
                cursor.position = use.start
                found.append(brackets(cursor, is_affine))
        refs = [ref for ref in map(cursor.types.ref_at, op.mentions) if isinstance(ref.type, Memref)]
        if len(found) != len(refs):
            raise Unreadable("it does not spell one memref type for each `%m[...]`")
        read = [one.typed(ref, map_name) for one, ref in zip(found, refs, strict=True)]
    if not read or any(part.has_layout for one in read for part in one.buffer.ref.type.parts):
        raise Unreadable("it has no subscripts, or its elements have layouts")
    return read, generic


@dataclass(slots=True)
class Indexed:
    """`[%value,] %m[...] [, operands and hints] : types`."""

    subscript: Subscript
    generic: Generic | None
    stored: Use | None
    trailing: Sequence[Use]
    trailing_end: int
    other_types: Sequence[TypeRef]


def indexed(cursor: Cursor, is_affine: bool, stores: bool) -> Indexed:
    map_name = "map" if is_affine else None
    if cursor.op.generic:
        generic = cursor.generic()
        subscript = generic_subscript(generic, int(stores), map_name)
        trailing = generic.uses[stores + 1 + len(subscript.operands) :]
        refs = generic.inputs.refs + generic.results.refs
        others = tuple(ref for ref in refs if ref is not subscript.buffer.ref)
        return Indexed(subscript, generic, generic.uses[0] if stores else None, trailing, 0, others)
    cursor.skip_to("%")
    stored = cursor.use() if stores else None
    if stores:
        cursor.expect(",")
    found, trailing, trailing_end = brackets(cursor, is_affine), [], cursor.last
    cursor.attributes.anchor = cursor.last
    if not cursor.take(":"):
        while cursor.take(",") and cursor.peek_any("%"):
            trailing.append(cursor.use())
            trailing_end = cursor.attributes.anchor = cursor.last
        cursor.clauses("alignment", "nontemporal", "invariant")
        cursor.skip_to(":")
        cursor.expect(":")
    if cursor.peek_any("("):
        inputs = cursor.signature().input_listing
        refs = inputs.refs if inputs else []
    else:
        refs = [cursor.type()]
        while cursor.last < cursor.op.end and (cursor.take(",") or cursor.take("into")):
            refs.append(cursor.type())
    if cursor.op.regions:
        cursor.skip_rest()
    cursor.finish()
    for position, ref in enumerate(refs):
        if isinstance(ref.type, Memref):
            others = (*refs[:position], *refs[position + 1 :])
            return Indexed(found.typed(ref, map_name), None, stored, trailing, trailing_end, others)
    raise Unreadable("expected a memref type")


def access(is_affine: bool, stores: bool, plain_name: str | None = None) -> Reader:
    def read(cursor: Cursor) -> Role:
        found = indexed(cursor, is_affine, stores)
        subscripts, attributes = (found.subscript,), cursor.attributes
        return Access(
            cursor.op, subscripts, attributes, found.generic, plain_name, found.stored, found.other_types
        )

    return read


def lanes(found: Indexed, position: int) -> tuple[Vector, int]:
    """The vector that an op moves, and how many of its axes are not part of the buffer's element."""
    vectors = [ref.type for ref in found.other_types if isinstance(ref.type, Vector)]
    memref = found.subscript.buffer.ref.type
    if not vectors or not isinstance(memref, Memref):
        raise Unreadable("expected a vector type")
    vector, element = vectors[position], memref.element
    inner, scalar = (element.sizes, element.element) if isinstance(element, Vector) else ((), element)
    count = len(vector.sizes) - len(inner)
    if count < 0 or vector.sizes[count:] != inner or vector.element.key != scalar.key:
        raise Unreadable("its lanes are not whole elements of the buffer")
    return vector, count


def vector_access(
    is_affine: bool, stores: bool, plain_name: str | None = None, masked: bool = False
) -> Reader:
    def read(cursor: Cursor) -> Role:
        from ...roles.spanning import VectorAccess

        found = indexed(cursor, is_affine, stores and not masked)  # a masked store's value comes last
        vector, count = lanes(found, -1)
        rank = len(found.subscript.map.results)
        if count > rank:
            raise Unreadable("its vector has more axes than its buffer")
        if len(found.trailing) != (2 if masked else 0):
            raise Unreadable("it has the wrong number of operands")
        mask, data = found.trailing if masked else (None, None)
        stored, padding = (found.stored or data, None) if stores else (None, data)
        shared = cursor.op, [found.subscript], cursor.attributes, found.generic, plain_name, stored
        axes = range(rank - count, rank)
        return VectorAccess(
            *shared, vector=vector, axes=axes, stops_at_edge=masked, mask=mask, padding=padding
        )

    return read


def dma(map_names: Sequence[str | None], count_after: int) -> Reader:
    """A DMA op: one subscript for each of `map_names`, with the element count after the given one."""

    def read(cursor: Cursor) -> Role:
        from ...roles.spanning import Dma

        generic, subscripts, plain = None, [], []
        if cursor.op.generic:
            generic, position = cursor.generic(), 0
            for at, map_name in enumerate(map_names):
                subscripts.append(generic_subscript(generic, position, map_name))
                position += 1 + len(subscripts[-1].operands) + (at == count_after)
                plain += [generic.typed(position - 1).use] if at == count_after else []
            plain += generic.uses[position:]
        else:
            found = []
            for at, map_name in enumerate(map_names):
                found.append(brackets(cursor, map_name is not None))
                cursor.take(",")
                if at == count_after:
                    plain.append(cursor.use())
                    cursor.take(",")
            plain += cursor.separated(cursor.use) if cursor.peek_any("%") else []
            refs = [cursor.colon_type(), *(cursor.after(",", cursor.type) for _ in found[1:])]
            cursor.finish()
            subscripts = [one.typed(ref, name) for one, ref, name in zip(found, refs, map_names, strict=True)]
        if len(subscripts) == 1:
            return Access(cursor.op, subscripts, cursor.attributes, generic)
        return Dma(
            cursor.op, subscripts, cursor.attributes, generic, count=plain[0] if len(plain) == 1 else None
        )

    return read
