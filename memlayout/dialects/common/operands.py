"""Which type is whose, in a custom syntax that no description spells out."""

from __future__ import annotations

from typing import Literal, NamedTuple

from ...syntax.attributes import Unreadable
from ...syntax.cursor import Cursor, defined
from ...syntax.ir import Use
from ...syntax.lists import Typed, TypeRef
from ...syntax.types import Memref

# Where a custom op's buffers stand among the operands after its tokens.
Where = Literal["first", "second", "last", "subscripted"]


class Spelled(NamedTuple):
    operands: list[Typed]  # those whose types are told
    results: list[TypeRef]


def memref_refs(cursor: Cursor) -> list[TypeRef]:
    return [ref for ref in map(cursor.types.ref_at, cursor.op.mentions) if isinstance(ref.type, Memref)]


def tokens(cursor: Cursor) -> list[Use]:
    """An optional `async [%a, %b]`."""
    cursor.take("async")
    return cursor.enclosed("[]", cursor.use) if cursor.peek_any("[") else []


def placed(cursor: Cursor, where: Where, gives: bool = False) -> Spelled:
    """The buffers of an op that spells their types in their order, and then that of the one it `gives`."""
    if cursor.op.generic:
        operands, results = listed(cursor)
        return Spelled([one for one in operands if isinstance(one.ref.type, Memref)], results[: int(gives)])
    tokens(cursor)
    refs, uses = memref_refs(cursor), [use for use in cursor.op.uses if use.start >= cursor.position]
    results = [refs.pop()] if gives and refs else []
    if where == "subscripted":
        uses = [use for use in uses if cursor.text[use.end : cursor.op.end].lstrip().startswith("[")]
    start = {"second": 1, "last": max(0, len(uses) - len(refs))}.get(where, 0)
    if len(uses) < start + len(refs):
        raise Unreadable("it spells more memref types than it has operands")
    return Spelled([Typed(defined(use), ref) for use, ref in zip(uses[start:], refs, strict=False)], results)


def listed(cursor: Cursor) -> Spelled:
    """Read the generic form, or else each `%a, %b : A, B`, `(%a, %b) : (A, B) -> R` and `-> R` of the op."""
    op = cursor.op
    if op.generic:
        generic = cursor.generic()
        return Spelled(list(map(generic.typed, range(len(generic.uses)))), generic.results.refs)
    found, waiting = (
        Spelled([], []),
        [list[Use]()],
    )  # for each open bracket, the operands that have no type yet
    by_start = {use.start: use for use in op.uses}
    while cursor.position < op.end:
        if use := by_start.get(cursor.position):
            waiting[-1] += [] if use.binds else [cursor.use()]
            cursor.advance(use.end)
        elif cursor.at_region():
            cursor.advance(next(one.end for one in op.regions if one.start == cursor.position))
        elif cursor.take("(") or cursor.take("["):
            waiting.append([])
        elif waiting[1:] and (cursor.take(")") or cursor.take("]")):
            inner = waiting.pop()
            waiting[-1] += inner
        elif waiting[-1] and cursor.take(":"):
            _take_types(cursor, waiting[-1], found)
            waiting[-1] = []
        elif op.results and not waiting[1:] and cursor.take("->"):
            found.results.extend(cursor.result_types().refs)
        elif cursor.peek_any("!"):
            cursor.type()
        else:
            cursor.skip()
    return found


def _take_types(cursor: Cursor, uses: list[Use], found: Spelled) -> None:
    """Fewer types than operands tell nothing."""
    if cursor.types.end_of_type(cursor.position) is None:
        return
    if cursor.peek_any("("):
        signature = cursor.signature()
        refs = signature.input_listing.refs if signature.input_listing else []
        found.results.extend(signature.result_listing.refs if signature.result_listing else ())
    else:
        refs = [cursor.type()]
        while len(refs) < len(uses) and cursor.take(",") and cursor.types.end_of_type(cursor.position):
            refs.append(cursor.type())
    if len(refs) == len(uses):
        found.operands.extend(map(Typed, uses, refs))
