"""Read affine maps and subscripts with the lark grammar, once per spelling."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import accumulate, count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import limits
from ..errors import SourceError
from ..layout import affine
from ..layout.affine import AffineMap, Expr, Var
from ..layout.shape import Lack
from .ir import Unreadable
from .lexical import SUFFIX, without_comments

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

_OPERAND = re.compile(
    rf"(?P<symbol>symbol\s*+\(\s*+)?(?P<name>%{SUFFIX})(?:\s*+#(?P<number>[0-9]{{1,9}}))?(?(symbol)\s*+\))"
)
_DIVISION = re.compile(r"\b(?:floordiv|ceildiv|mod)\b")


class Ungrammatical(SourceError):
    """The text is no affine expression at all, rather than one that breaks a rule or a limit."""


class IncomputableMap(Unreadable):
    """MLIR accepts the expression, but it has no value."""

    def __init__(self, deed: str, lack: Lack) -> None:
        super().__init__(f"its affine expression {deed}")
        self.deed = deed
        self.lack = lack


@cache
def _parser() -> Lark:
    from lark import Lark

    grammar = Path(__file__).with_name("affine.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", start=["map", "subscript"])


def _parse(text: str, start: str) -> Tree[Any]:
    from lark import UnexpectedInput

    if len(text) > limits.EXPRESSION_LENGTH:
        raise SourceError(0, f"the affine {start} is longer than {limits.EXPRESSION_LENGTH} characters")
    text = without_comments(text)
    depths = accumulate(1 if bracket == "(" else -1 for bracket in re.findall(r"[()]", text))
    if max(depths, default=0) > limits.EXPRESSION_DEPTH + (start == "map"):  # a map has one pair more
        raise _too_deep(0)
    if len(_DIVISION.findall(text)) > limits.EXPRESSION_DIVISIONS:
        raise SourceError(0, f"the affine {start} has more than {limits.EXPRESSION_DIVISIONS} divisions")
    try:
        return _parser().parse(text, start=start)
    except UnexpectedInput as error:
        offset = max(0, error.pos_in_stream or 0)
        raise Ungrammatical(offset, f"malformed affine {start} at '{text[offset : offset + 12]}'") from None


def _too_deep(offset: int) -> SourceError:
    return SourceError(offset, f"the affine expression nests more than {limits.EXPRESSION_DEPTH} deep")


@lru_cache(maxsize=4096)
def read_map(text: str) -> AffineMap:
    """Offsets in errors count from the start of `text`."""
    dims, symbols, results = _parse(text, "map").children
    groups = {"d": dims.children, "s": symbols.children if symbols else []}
    variables = {str(name): Var(kind, n) for kind, names in groups.items() for n, name in enumerate(names)}
    if len(variables) != len(groups["d"]) + len(groups["s"]):
        raise SourceError(0, "the affine map declares one name twice")
    exprs = tuple(_build(tree, variables.get)[0] for tree in results.children)
    return AffineMap(len(groups["d"]), len(groups["s"]), exprs)


@lru_cache(maxsize=4096)
def read_subscript(text: str) -> tuple[AffineMap, tuple[int, ...]]:
    """Read `%i + 1, symbol(%n)`. Each operand of the map is given by its place among the values named."""
    mentions: dict[str, list[int]] = {"d": [], "s": []}
    variables: dict[tuple[str, int], str] = {}
    numbers: dict[str, int] = {}
    counter = count()

    def rename(found: re.Match[str]) -> str:
        kind, mention = "s" if found["symbol"] else "d", next(counter)
        first = numbers.setdefault(found["name"], int(found["number"] or 0))
        key = found["name"], int(found["number"] or first)  # to MLIR, a `%r` after `%r#1` is that value again
        if key not in variables:
            variables[key] = f" {kind}${len(mentions[kind])} "  # as in MLIR, the first mention decides
            mentions[kind].append(mention)
        return variables[key]

    template = f"[{_OPERAND.sub(rename, without_comments(text))}]"
    dims, symbols = mentions.values()
    return _read_template(template, len(dims), len(symbols)), (*dims, *symbols)


@lru_cache(maxsize=4096)
def _read_template(text: str, dims: int, symbols: int) -> AffineMap:
    """Read `[d$0 + 1, s$0]`, which many subscripts share whatever their values are called."""

    variables = {
        f"{kind}${n}": Var(kind, n) for kind, size in (("d", dims), ("s", symbols)) for n in range(size)
    }
    trees = _parse(text, "subscript").children[0].children
    return AffineMap(dims, symbols, tuple(_build(tree, variables.get)[0] for tree in trees))


def _build(tree: Tree[Any], variable: Callable[[str], Var | None]) -> tuple[Expr, int]:
    """The expression, and how deeply its divisions nest."""
    children: list[Any] = tree.children
    first = children[0]
    if tree.data == "integer":
        digits = first.removeprefix("0x").lstrip("0")[:40] or "0"
        if (value := int(digits, 16 if first.startswith("0x") else 10)) > limits.INDEX_MAX + 1:
            raise SourceError(first.start_pos or 0, "the constant does not fit in 64 bits")
        return affine.number(value), 0
    if tree.data == "variable":
        if (var := variable(str(first))) is None:
            raise Ungrammatical(first.start_pos, f"'{first}' is not a dimension or symbol of the map")
        return affine.of(var), 0
    if tree.data == "negated":
        operand, depth = _build(children[-1], variable)
        return operand * (-1) ** (len(children) - 1), depth
    result, depth = _build(first, variable)
    for operator, child in zip(children[1::2], children[2::2], strict=True):
        operand, operand_depth = _build(child, variable)
        linear = tree.data == "sum" or (operator == "*" and (result.is_constant or operand.is_constant))
        depth = max(depth, operand_depth) + (not linear)
        if depth > limits.EXPRESSION_DEPTH:
            raise _too_deep(operator.start_pos)
        result = _checked(_combine(operator, result, operand))
    return result, depth


def _combine(operator: Token, left: Expr, right: Expr) -> Expr:
    if operator in ("+", "-"):
        return affine.with_remainders(left + right if operator == "+" else left - right)
    sides = (left, right) if operator == "*" else (right,)
    if all(any(var.kind == "d" for var in side.variables()) for side in sides):
        raise SourceError(operator.start_pos or 0, f"'{operator}' by a dimension is not affine")
    try:
        return affine.apply(str(operator), left, right)
    except ZeroDivisionError:
        raise IncomputableMap("divides by zero", "foreign layout") from None


def _checked(expr: Expr) -> Expr:
    if any(abs(factor) > limits.INDEX_MAX + 1 for factor in (expr.constant, *(f for _, f in expr.terms))):
        raise IncomputableMap("has constants that overflow 64 bits", "overflow")
    return expr
