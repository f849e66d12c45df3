"""An affine expression as ops of the arith dialect, for a function that must gain no affine op."""

from __future__ import annotations

from functools import lru_cache

from .affine import Apply, Expr, Var, number

# An input, a number, or the result of an earlier step by its position.
Side = Var | Expr | int
ArithStep = tuple[str, Side, Side]


@lru_cache(maxsize=1024)
def as_arith(expr: Expr) -> list[ArithStep]:
    """At least one step. The last gives `expr`, which is not a number."""
    steps: dict[ArithStep, int] = {}

    def step(name: str, left: Side, right: Side) -> int:
        return steps.setdefault((f"arith.{name}", left, right), len(steps))

    def total(part: Expr) -> Side:
        value: Side | None = None
        for atom, factor in part.terms:
            term = atom if isinstance(atom, Var) else applied(atom)
            is_subtracted = factor < 0 and value is not None
            if (scale := -factor if is_subtracted else factor) != 1:
                term = step("muli", term, number(scale))
            value = term if value is None else step("subi" if is_subtracted else "addi", value, term)
        if value is None:
            return part
        return step("addi", value, number(part.constant)) if part.constant else value

    def applied(atom: Apply) -> Side:
        right, divisor = total(atom.right), atom.right.constant
        left = total(atom.left + atom.right - 1 if atom.operator == "ceildiv" else atom.left)
        if atom.operator == "*":
            return step("muli", left, right)
        if atom.is_affine and divisor.bit_count() == 1:  # a shift rounds down below zero too
            quotient = step("shrsi", left, number(divisor.bit_length() - 1))
        else:
            quotient = step("floordivsi", left, right)
        # A mask would serve for `mod`, but EmitC converts no `arith.andi` of indices.
        return step("subi", left, step("muli", quotient, right)) if atom.operator == "mod" else quotient

    if (result := total(expr)) != len(steps) - 1:
        step("addi", result, number(0))
    return list(steps)
