"""Affine expressions and maps: build, compose, simplify, evaluate and print.

An expression is a sum of atoms in a fixed order, so spellings that MLIR holds equal compare equal.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from math import gcd
from operator import floordiv, mod, mul
from typing import NamedTuple


class Var(NamedTuple):
    kind: str  # "d" for a dimension, "s" for a symbol
    position: int

    def __str__(self) -> str:
        return f"{self.kind}{self.position}"


class Apply(NamedTuple):
    """A term that is not linear. `right` is a positive constant unless the map is semi-affine."""

    operator: str  # "floordiv", "ceildiv", "mod" or "*"
    left: Expr
    right: Expr

    @property
    def is_affine(self) -> bool:
        return self.right.is_constant and self.right.constant > 0


Atom = Var | Apply


class Expr(NamedTuple):
    """A tuple, because expressions are keys of caches, and tuples are hashed and compared without a call."""

    terms: tuple[tuple[Atom, int], ...] = ()
    constant: int = 0

    @property
    def is_constant(self) -> bool:
        return not self.terms

    @property
    def atom(self) -> Atom | None:
        """The single atom that this expression is, if it is nothing more."""
        if len(self.terms) == 1 and self.terms[0][1] == 1 and not self.constant:
            return self.terms[0][0]
        return None

    def __add__(self, other: Expr | int) -> Expr:  # type: ignore[override]
        if isinstance(other, int):
            return Expr(self.terms, self.constant + other)
        return total((self, other))

    def __sub__(self, other: Expr | int) -> Expr:
        return self + other * -1

    def __mul__(self, other: Expr | int) -> Expr:  # type: ignore[override]
        if isinstance(other, int):
            if other == 1:
                return self
            terms = tuple((atom, factor * other) for atom, factor in self.terms) if other else ()
            return Expr(terms, self.constant * other)
        if other.is_constant:
            return self * other.constant
        if self.is_constant:
            return other * self.constant
        return of(Apply("*", min(self, other), max(self, other)))

    def __str__(self) -> str:
        return self.spell(str)

    def variables(self) -> set[Var]:
        found: set[Var] = set()
        for atom, _ in self.terms:
            found |= {atom} if isinstance(atom, Var) else atom.left.variables() | atom.right.variables()
        return found

    def applications(self) -> list[Apply]:
        """Every term that is not linear, at any depth."""
        found = []
        for atom, _ in self.terms:
            if isinstance(atom, Apply):
                found += [atom, *atom.left.applications(), *atom.right.applications()]
        return found

    def substitute(self, replace: Callable[[Var], Expr]) -> Expr:
        parts = [Expr((), self.constant)]
        for atom, factor in self.terms:
            if isinstance(atom, Var):
                parts.append(replace(atom) * factor)
            else:
                left, right = atom.left.substitute(replace), atom.right.substitute(replace)
                parts.append(apply(atom.operator, left, right) * factor)
        return total(parts)

    def evaluate(self, values: Sequence[int]) -> int:
        """The value at a point, for an expression without symbols."""
        return self.evaluate_each([[value] for value in values], 1)[0]

    def evaluate_each(self, columns: Sequence[Sequence[int]], count: int) -> list[int]:
        """The values at `count` points, given as one column for each dimension."""
        results = [self.constant] * count
        for atom, factor in self.terms:
            values: Iterable[int]
            if isinstance(atom, Var):
                values = columns[atom.position]
            else:
                sides = atom.left.evaluate_each(columns, count), atom.right.evaluate_each(columns, count)
                values = map(ARITHMETIC[atom.operator], *sides)
            results = [result + factor * value for result, value in zip(results, values, strict=True)]
        return results

    def spell(self, name: Callable[[Var], str]) -> str:
        """MLIR's syntax for the expression, with `name` spelling each variable."""
        text = ""
        for atom, exact in self.terms:
            factor = wrapped(exact)
            term = name(atom) if isinstance(atom, Var) else _spell_application(atom, name)
            if isinstance(atom, Apply) and (abs(factor) != 1 or (factor < 0 and not text)):
                term = f"({term})"
            if abs(factor) != 1:
                term += f" * {_HALF // 2} * 2" if factor == -_HALF else f" * {abs(factor)}"
            text += (" - " if text else "-") + term if factor < 0 else (" + " if text else "") + term
        constant = wrapped(self.constant)
        magnitude = f"{_HALF - 1} - 1" if constant == -_HALF else abs(constant)
        if not text:
            return f"{'-' if constant < 0 else ''}{magnitude}"
        return f"{text} {'-' if constant < 0 else '+'} {magnitude}" if constant else text


_HALF = 1 << 63  # MLIR reads no literal as large as this, even after a minus
ARITHMETIC: Mapping[str, Callable[[int, int], int]] = {
    "floordiv": floordiv,
    "ceildiv": lambda a, b: -(-a // b),
    "mod": mod,
    "*": mul,
}


def wrapped(value: int) -> int:
    """Composing may overflow, and indices wrap."""
    return (value + _HALF) % (2 * _HALF) - _HALF


@lru_cache(maxsize=4096)
def are_linear(exprs: tuple[Expr, ...]) -> bool:
    return all(isinstance(atom, Var) for expr in exprs for atom, _ in expr.terms)


@lru_cache(maxsize=4096)
def variables_in(exprs: tuple[Expr, ...]) -> tuple[Var, ...]:
    """In the order in which they first appear."""
    found: list[Var] = []
    for expr in exprs:
        for atom, _ in expr.terms:
            found += [atom] if isinstance(atom, Var) else variables_in((atom.left, atom.right))
    return tuple(dict.fromkeys(found))


@lru_cache(maxsize=4096)
def substituted(exprs: tuple[Expr, ...], values: tuple[Expr, ...]) -> tuple[Expr, ...]:
    """`values` has one for each of `variables_in(exprs)`."""
    replace = dict(zip(variables_in(exprs), values, strict=True)).__getitem__
    return tuple(expr.substitute(replace) for expr in exprs)


def in_64_bits(expr: Expr) -> Expr:
    if all(-_HALF <= factor < _HALF for factor in (expr.constant, *(factor for _, factor in expr.terms))):
        return expr
    return total(
        [number(wrapped(expr.constant)), *(of(atom) * wrapped(factor) for atom, factor in expr.terms)]
    )


def _spell_application(atom: Apply, name: Callable[[Var], str]) -> str:
    def operand(side: Expr) -> str:
        simple = isinstance(side.atom, Var) or (side.is_constant and wrapped(side.constant) >= 0)
        return side.spell(name) if simple else f"({side.spell(name)})"

    return f"{operand(atom.left)} {atom.operator} {operand(atom.right)}"


@lru_cache(maxsize=1024)
def number(value: int) -> Expr:
    return Expr((), value)


@lru_cache(maxsize=1024)
def of(atom: Atom) -> Expr:
    return Expr(((atom, 1),))


@lru_cache(maxsize=1024)
def variable(kind: str, position: int) -> Expr:
    return of(Var(kind, position))


@lru_cache(maxsize=256)
def dimension(position: int) -> Expr:
    return of(Var("d", position))


@lru_cache(maxsize=256)
def dimensions(count: int, first: int = 0) -> tuple[Expr, ...]:
    return tuple(dimension(first + position) for position in range(count))


def total(parts: Iterable[Expr]) -> Expr:
    factors: dict[Atom, int] = {}
    constant = 0
    for part in parts:
        constant += part.constant
        for atom, factor in part.terms:
            factors[atom] = factors.get(atom, 0) + factor
    terms = sorted((term for term in factors.items() if term[1]), key=lambda t: (isinstance(t[0], Apply), t))
    return Expr(tuple(terms), constant)


@lru_cache(maxsize=4096)
def times(first: Expr, second: Expr) -> Expr:
    """The product, multiplied out and with its factors in order, so that equal products compare equal."""
    if first.is_constant or second.is_constant:
        return first * second
    parts = [first * second.constant, Expr(second.terms) * first.constant]
    for left, left_factor in first.terms:
        for right, right_factor in second.terms:
            atoms = sorted(map(of, (*_factors(left), *_factors(right))), key=str)
            parts.append(reduce(lambda a, b: of(Apply("*", a, b)), atoms) * (left_factor * right_factor))
    return total(parts)


def _factors(atom: Atom) -> list[Atom]:
    if isinstance(atom, Apply) and atom.operator == "*" and atom.left.atom and atom.right.atom:
        return [*_factors(atom.left.atom), *_factors(atom.right.atom)]
    return [atom]


def apply(operator: str, left: Expr, right: Expr) -> Expr:
    """Build `left operator right`, folded as MLIR's parser folds it. Raises ZeroDivisionError."""
    if operator == "*":
        return left * right
    if right == number(0):
        raise ZeroDivisionError(operator)
    atom = Apply(operator, left, right)
    if not atom.is_affine:
        return of(atom)
    divisor = right.constant
    if left.is_constant:
        return number(ARITHMETIC[operator](left.constant, divisor))
    # Multiples of the divisor pass through a division and vanish under `mod`.
    whole = tuple((part, factor // divisor) for part, factor in left.terms if factor % divisor == 0)
    quotient = Expr(whole, 0 if left.constant % divisor else left.constant // divisor)
    if quotient != number(0):
        rest = apply(operator, left - quotient * divisor, right)
        return rest if operator == "mod" else rest + quotient
    inner = left.atom
    nested_mod = operator == "mod" and isinstance(inner, Apply) and inner.operator == "mod"
    if nested_mod and isinstance(inner, Apply) and inner.is_affine and inner.right.constant % divisor == 0:
        return apply("mod", inner.left, right)
    return of(atom)


def with_remainders(expr: Expr) -> Expr:
    """Spell `e - (e floordiv c) * c` as `e mod c` where it is the whole variable part."""
    for atom, factor in expr.terms:
        if isinstance(atom, Apply) and atom.operator == "floordiv" and atom.is_affine:
            divisor = atom.right.constant
            if factor < 0 and factor % divisor == 0:
                scale = -factor // divisor
                rest = expr - (atom.left - of(atom) * divisor) * scale
                if rest.is_constant:
                    return apply("mod", atom.left, atom.right) * scale + rest
    return expr


def simplify(expr: Expr) -> Expr:
    """Cancel common factors, and open up `mod` terms when that leaves fewer divisions."""
    reduced, opened = [number(expr.constant)], [number(expr.constant)]
    for atom, factor in expr.terms:
        term = flat = of(atom)
        if isinstance(atom, Apply) and atom.is_affine:
            left, divisor = simplify(atom.left), atom.right.constant
            if atom.operator == "mod":
                term = apply("mod", left, atom.right)
                flat = left - _divide("floordiv", left, divisor) * divisor
            else:
                term = flat = _divide(atom.operator, left, divisor)
        reduced.append(term * factor)
        opened.append(flat * factor)
    return min(total(reduced), total(opened), key=lambda option: len(option.applications()))


def _divide(operator: str, left: Expr, divisor: int) -> Expr:
    common = gcd(divisor, left.constant, *(factor for _, factor in left.terms))
    smaller = Expr(tuple((atom, factor // common) for atom, factor in left.terms), left.constant // common)
    return apply(operator, smaller, number(divisor // common))


@dataclass(frozen=True, slots=True)
class AffineMap:
    dims: int
    symbols: int
    results: tuple[Expr, ...]

    @staticmethod
    @lru_cache(maxsize=256)
    def identity(rank: int) -> AffineMap:
        return AffineMap(rank, 0, dimensions(rank))

    @property
    def is_identity(self) -> bool:
        return self.results == dimensions(self.dims)

    @property
    def is_permutation(self) -> bool:
        return tuple(sorted(self.results)) == dimensions(self.dims)

    def __call__(self, inputs: Sequence[Expr]) -> tuple[Expr, ...]:
        """The results at `inputs`: the dimensions, then the symbols."""
        return _compose(self, tuple(inputs))

    def __str__(self) -> str:
        dims = ", ".join(f"d{position}" for position in range(self.dims))
        symbols = ", ".join(f"s{position}" for position in range(self.symbols))
        head = f"({dims})[{symbols}]" if symbols else f"({dims})"
        return f"affine_map<{head} -> ({', '.join(map(str, self.results))})>"


@lru_cache(maxsize=4096)
def _compose(outer: AffineMap, inputs: tuple[Expr, ...]) -> tuple[Expr, ...]:
    def replace(var: Var) -> Expr:
        return inputs[var.position + (outer.dims if var.kind == "s" else 0)]

    return tuple(simplify(result.substitute(replace)) for result in outer.results)


def close_over(results: Sequence[Expr]) -> tuple[AffineMap, list[Var]]:
    """The map that takes only the variables that `results` use, and those variables in order."""
    used = sorted(set().union(*(result.variables() for result in results)))
    dims = sum(var.kind == "d" for var in used)
    renamed = {var: of(Var(var.kind, at if at < dims else at - dims)) for at, var in enumerate(used)}
    closed = tuple(result.substitute(renamed.__getitem__) for result in results)
    return AffineMap(dims, len(used) - dims, closed), used
