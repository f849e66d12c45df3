"""MLIR's rules on affine symbols, which a rewrite inside a loop could break.

At the top of a function every index is a symbol, and so is every size of a buffer.
"""

from __future__ import annotations

from collections.abc import Iterator

from ..syntax.ir import Op, Value
from .program import Bound, Program

# MLIR takes a size of these ops' results as a symbol if the operand behind it is one.
_PASS_SIZES = ("memref.alloc", "memref.view", "memref.subview", "memref.cast")
_TAKE_ANY_INDEX = ("apply", "min", "max", "linearize_index", "delinearize_index", "yield")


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


def _dependents(op: Op) -> Iterator[Op | None]:
    """The users that make a symbol of a symbol from the op, and None for each that needs one."""
    for value in op.results:
        for user in (use.op for use in value.uses):
            dialect, _, name = user.name.partition(".")
            if op.name in _PASS_SIZES:  # MLIR looks through all casts, to the top level too
                if user.name == "memref.cast" or (user.name == "memref.dim" and not value.is_top_level):
                    yield user
            elif value.is_top_level:
                break
            elif dialect == "affine" and name not in _TAKE_ANY_INDEX and not _stores(user, value):
                yield None
            elif user.name in _PASS_SIZES or not (user.regions or user.mentions):
                yield user  # any pure op of symbols gives a symbol


def must_not_be_a_dimension(program: Program, result: Value) -> bool:
    """`affine.apply` takes any index as a symbol, except a loop variable and what it makes of one."""
    values = [] if result.is_top_level else [result]
    reached = set(values)
    for value in values:  # grows while it is walked
        for use in value.uses:
            role = program.role(use.op) if use.op.name == "affine.apply" and use.op.results else None
            if role and isinstance(formula := role.index_source(use.op.results[0]), Bound):
                if use in formula.operands[formula.map.dims :]:
                    return True
                values += (further for further in use.op.results if further not in reached)
                reached.update(use.op.results)
    return False


def _stores(op: Op, value: Value) -> bool:
    """Whether `value` is only what an affine store writes."""
    return op.name.endswith("store") and all(use.value is not value for use in op.uses[1:])
