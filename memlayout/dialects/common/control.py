"""The syntax that the loops, terminators and other region ops of several dialects share."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ...editing.operands import DYNAMIC
from ...layout.affine import AffineMap
from ...program.program import Reader
from ...roles.flow import Bound, Exit, Flow, Induction, Loop, Terminator
from ...roles.role import Role
from ...syntax.attributes import Unreadable
from ...syntax.cursor import Cursor, Generic
from ...syntax.ir import Op, Use, Value
from ...syntax.lists import Binding, Count, Listing, make_bindings
from ...syntax.types import Type


def operand_bindings(op: Op, generic: Generic, start: int = 0, end: int | None = None) -> list[Binding]:
    inputs = generic.inputs.entries[start:end]
    return make_bindings(op, generic.inputs.types[start:end], inputs, generic.operands.entries[start:end])


def terminator(name: str, conditional: bool = False) -> Reader:
    """Hands its operands to the op around it. A `conditional` one starts with `(%condition)`."""

    def read(cursor: Cursor) -> Role:
        op = cursor.op
        if op.generic:
            generic = cursor.generic()
            bindings, listings = (
                operand_bindings(op, generic, int(conditional)),
                (generic.operands, generic.inputs),
            )
        else:
            if conditional:
                cursor.enclosed("()", cursor.use)
            cursor.dictionary()
            listings = values, types = cursor.values_and_types()
            cursor.skip_rest()
            bindings = make_bindings(op, types.types, types.entries, values.entries)
        return Terminator(op, bindings, listings, name=name)

    return read


def result_region_op(
    terminator_name: str, skip_header: Callable[[Cursor], object], enclosed: bool = True
) -> Reader:
    """An op whose regions take nothing and yield its results, such as `scf.if`."""

    def read(cursor: Cursor) -> Role:
        op = cursor.op
        if op.generic:
            results = cursor.generic().results
        else:
            skip_header(cursor)
            results = cursor.arrow_types(enclosed)
        bindings = make_bindings(op, results.types, results.entries, results=True)
        exits = dict.fromkeys(range(len(op.regions)), Exit(terminator_name, bindings))
        return Flow(op, bindings, [results], exits=exits)

    return read


class Header(NamedTuple):
    """One induction variable of a loop, before it is known which value that is."""

    lower: Bound | None
    upper: Bound | None
    step: int | Use


def value_bound(operand: int | Use) -> Bound:
    return Bound(AffineMap.identity(1), [operand])


def mixed_list(static: Sequence[int], uses: Iterator[Use]) -> list[int | Use]:
    """A generic op's static list, with the next of `uses` for each item that is known only at run time."""
    items = [next(uses, None) if item == DYNAMIC else item for item in static]
    if None in items:
        raise Unreadable("its operands and its static lists disagree")
    return [item for item in items if item is not None]


def entry_label(op: Op) -> Op | None:
    return op.regions[0].blocks[0].label if op.regions and op.regions[0].blocks else None


def induction_values(op: Op, count: int) -> list[Value | None]:
    """The first `count` arguments of the op's body, wherever they are declared."""
    bound = [use.value for use in (entry_label(op) or op).uses if use.binds]
    return [*bound, *[None] * count][:count]


def loop(
    op: Op,
    headers: Sequence[Header],
    results: Listing,
    carried: Sequence[Listing],
    counts: Sequence[Count] = (),
) -> Loop:
    """A loop that carries values: the last entries of each of `carried` start its `results`."""
    types: list[Type] = results.types
    tails = [listing.entries[max(0, len(listing.entries) - len(types)) :] for listing in carried]
    bindings = make_bindings(op, types, results.entries, *tails, results=True)
    values = induction_values(op, len(headers))
    return Loop(
        op,
        bindings,
        [results, *carried],
        [count._replace(bindings=bindings) for count in counts],
        entries={0: [*[None] * len(headers), *(bindings if carried else ())]},
        exits={0: Exit(op.name.partition(".")[0] + ".yield", bindings)},
        inductions=[Induction(value, *header) for value, header in zip(values, headers, strict=True)],
    )


def iter_args(cursor: Cursor) -> tuple[Listing, Listing]:
    """An optional `iter_args(%a = %x) -> types`."""
    start = cursor.last
    if not cursor.take("iter_args"):
        return Listing([]), Listing([])
    carried = cursor.listing(cursor.assignment)
    carried.vanishes = start, cursor.last
    return carried, cursor.arrow_types()
