"""MLIR's rules on affine symbols, which a rewrite inside a loop could break.

At the top of a function every index is a symbol, and so is every size of a buffer.
"""

from __future__ import annotations

from collections.abc import Iterator

from .. import traits
from ..syntax.ir import Op, Use, Value
from ..walk import reach
from .program import Bound, Program


def must_stay_a_symbol(program: Program, op: Op) -> bool:
    """Whether an affine op takes an index that is computed from the op's result, or from its sizes."""
    known = program.feeds_a_symbol
    path = [] if op in known else [(op, _dependents(op))]  # not recursive, as a chain may be long
    known.setdefault(op, False)
    while path:
        for user in path[-1][1]:
            if user is None or known.get(user):
                known.update((passed, True) for passed, _ in path)
                return True
            if user not in known:
                known[user] = False
                path.append((user, _dependents(user)))
                break
        else:
            path.pop()
    return known[op]


def takers_of_symbol(op: Op) -> list[Op]:
    """The affine ops that take an index that is computed from the op's result."""
    sources = reach([op], lambda source: filter(None, _dependents(source)))
    values = (value for source in sources for value in source.results if not value.is_top_level)
    return list(dict.fromkeys(use.op for value in values for use in value.uses if _checks(use.op, value)))


def _dependents(op: Op) -> Iterator[Op | None]:
    """The users that make a symbol of a symbol from the op, and None for each that needs one."""
    for value in op.results:
        for user in (use.op for use in value.uses):
            if traits.PASSES_SIZES in op.traits:  # MLIR looks through all casts, to the top level too
                if traits.SHAPE_CAST in user.traits or (traits.DIM in user.traits and not value.is_top_level):
                    yield user
            elif value.is_top_level:
                break
            elif _checks(user, value):
                yield None
            elif traits.PASSES_SIZES in user.traits or not (user.regions or user.mentions):
                yield user  # any pure op of symbols gives a symbol


def must_not_be_a_dimension(program: Program, result: Value) -> bool:
    """`affine.apply` takes any index as a symbol, except a loop variable and what it makes of one."""

    def applied(value: Value) -> Iterator[Use]:
        return (use for use in value.uses if traits.AFFINE_APPLY in use.op.traits and use.op.results)

    def is_symbol(use: Use) -> bool:
        formula = role.index_source(use.op.results[0]) if (role := program.role(use.op)) else None
        return isinstance(formula, Bound) and use in formula.operands[formula.map.dims :]

    if result.is_top_level:
        return False
    values = reach([result], lambda value: (use.op.results[0] for use in applied(value)))
    return any(is_symbol(use) for value in values for use in applied(value))


def _checks(op: Op, index: Value) -> bool:
    """Whether the op takes the index only if it is a valid dimension or symbol."""
    is_stored = traits.AFFINE_STORE in op.traits and all(use.value is not index for use in op.uses[1:])
    return traits.AFFINE in op.traits and traits.TAKES_ANY_INDEX not in op.traits and not is_stored
