"""Exact questions about integer sets. The one module that knows islpy."""

from __future__ import annotations

from functools import lru_cache
from typing import Literal

from .. import limits
from .affine import Apply, Atom, Expr, Var, number


class Undecided(Exception):
    """The question is too hard to settle within the step limit."""


def find_point(nonnegative: tuple[Expr, ...], any_nonzero: tuple[Expr, ...] = ()) -> dict[Var, int] | None:
    """A point where all of `nonnegative` are >= 0 and, if given, one of `any_nonzero` is not 0.

    A semi-affine term counts as a free variable, so None is a proof that no point exists.
    """
    if not any_nonzero:
        return _sample(nonnegative)
    # One small question for each sign of each expression is far cheaper than their disjunction.
    signed = (side - 1 for expr in any_nonzero if expr != number(0) for side in (expr, expr * -1))
    points = (_sample((*nonnegative, expr)) for expr in signed)
    return next((point for point in points if point is not None), None)


def _sample(nonnegative: tuple[Expr, ...]) -> dict[Var, int] | None:
    if (answer := _ask_isl(nonnegative)) == "undecided":
        raise Undecided
    return answer


@lru_cache(maxsize=4096)  # the questions that it cannot settle are the slowest, so they are remembered too
def _ask_isl(nonnegative: tuple[Expr, ...]) -> dict[Var, int] | Literal["undecided"] | None:
    divisions = {atom for expr in nonnegative for atom in expr.applications()}
    # isl's step limit does not count the work of reading a set, which grows steeply with these.
    if len(divisions) > limits.PROOF_DIVISIONS or any(
        len(a.left.applications()) > limits.PROOF_NESTED for a in divisions
    ):
        return "undecided"
    import islpy

    names: dict[Atom, str] = {}
    conditions = [f"{_spell(expr, names)} >= 0" for expr in nonnegative]
    context = islpy.Context()  # a context must not be shared between threads
    context.set_max_operations(limits.PROOF_STEPS)
    text = f"{{ [{', '.join(names.values())}] : {' and '.join(conditions) or '0 = 0'} }}"
    try:
        point = islpy.Set.read_from_str(context, text).sample_point()
        if point.is_void():
            return None
        return {
            atom: point.get_coordinate_val(islpy.dim_type.set, position).to_python()
            for position, atom in enumerate(names)
            if isinstance(atom, Var)
        }
    except islpy.Error:
        return "undecided"


_ISL_FORMS = {"floordiv": "floor(({}) / {})", "ceildiv": "ceil(({}) / {})", "mod": "(({}) mod {})"}


def _spell(expr: Expr, names: dict[Atom, str]) -> str:
    parts = [str(expr.constant)]
    for atom, factor in expr.terms:
        if isinstance(atom, Apply) and atom.is_affine:
            term = _ISL_FORMS[atom.operator].format(_spell(atom.left, names), atom.right.constant)
        else:
            term = names.setdefault(atom, f"v{len(names)}")
        parts.append(f"{'-' if factor < 0 else '+'} {abs(factor)} * {term}")
    return " ".join(parts)
