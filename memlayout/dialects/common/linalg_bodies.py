"""What linalg's named ops compute for one element, for when one must be spelled as `linalg.generic`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from ...editing.op_builder import OpBuilder
from ...editing.operands import Operand
from ...editing.tiles import Body
from ...syntax.attributes import Unreadable

_MATH = ("exp", "log", "ceil", "floor", "round", "sqrt", "rsqrt", "tanh", "erf")
_UNARY = ("abs", "negf", "reciprocal", *_MATH)
# The op on floats, and the op on integers if there is one.
_ARITHMETIC = {
    "add": ("arith.addf", "arith.addi"),
    "sub": ("arith.subf", "arith.subi"),
    "mul": ("arith.mulf", "arith.muli"),
    "div": ("arith.divf", "arith.divsi"),
    "div_unsigned": (None, "arith.divui"),
    "max": ("arith.maximumf", "arith.maxsi"),
    "min": ("arith.minimumf", "arith.minsi"),
    "max_unsigned": (None, "arith.maxui"),
    "min_unsigned": (None, "arith.minui"),
    "powf": ("math.powf", None),
    "abs": ("math.absf", None),
    "negf": ("arith.negf", None),
} | {name: (f"math.{name}", None) for name in _MATH}
POINTWISE = [
    *(name for name in _ARITHMETIC if name[:4] not in ("max_", "min_")),
    "square",
    "select",
    "reciprocal",
]


@lru_cache(maxsize=64)
def _scalar(type_: str) -> tuple[bool, int]:
    """Whether the type is a float, and its width."""
    found = re.fullmatch(r"(i|b?f)([0-9]{1,4})", type_)
    if not found or type_ == "i1":
        raise Unreadable(f"its arithmetic on {type_} cannot be spelled out")
    return found[1] != "i", int(found[2])


def _convert(code: OpBuilder, value: Operand, type_: str, unsigned: bool) -> Operand:
    if value.type == type_:
        return value
    (from_float, width), (to_float, new_width) = _scalar(value.type), _scalar(type_)
    sign = "u" if unsigned else "s"
    if from_float != to_float:
        name = f"fpto{sign}i" if from_float else f"{sign}itofp"
    elif width == new_width:
        raise Unreadable(f"no one op converts {value.type} to {type_}")
    elif from_float:
        name = "extf" if new_width > width else "truncf"
    else:
        name = f"ext{sign}i" if new_width > width else "trunci"
    return Operand(code.convert(f"arith.{name}", value, Operand("converted", type_)), type_)


def _compute(code: OpBuilder, name: str, operands: Sequence[Operand]) -> Operand:
    if len(operands) != (1 if name in _UNARY else 2):
        raise Unreadable("it has the wrong number of inputs")
    type_ = operands[0].type
    if name not in _ARITHMETIC and name != "reciprocal":
        raise Unreadable(f"what {name} computes is not described")
    if any(operand.type != type_ for operand in operands):
        raise Unreadable("its inputs have different types")
    if name == "reciprocal" and _scalar(type_)[0]:
        return _compute(
            code, "div", [Operand(code.literal(f"1.0 : {type_}", type_, "one"), type_), *operands]
        )
    if name in ("max", "min") and _scalar(type_)[0] and not code.llvm.is_at_least(18):
        return _extreme_before_18(code, name, *operands)
    op = _ARITHMETIC.get(name, (None, None))[0 if _scalar(type_)[0] else 1]
    if op is None:
        raise Unreadable(f"its arithmetic on {type_} cannot be spelled out")
    return Operand(code.arithmetic(op, [operand.name for operand in operands], type_, name), type_)


def _extreme_before_18(code: OpBuilder, name: str, first: Operand, second: Operand) -> Operand:
    """LLVM 18 renamed `arith.maxf` to `maximumf`. Where the release is not known, comparisons do the same."""
    type_, names = first.type, [first.name, second.name]
    if code.llvm.is_at_most(17):
        return Operand(code.arithmetic(f"arith.{name}f", names, type_, name), type_)
    wins = code.compare_floats("ogt" if name == "max" else "olt", first, second)
    chosen = code.select(wins, first.name, second.name, Operand(name, type_))
    # Where they are NaN, or zeros of either sign, their sum is the maximum, and its mirror image the minimum.
    if name == "max":
        tie = code.arithmetic("arith.addf", names, type_, "tie")
    else:
        mirrored = [code.arithmetic("arith.negf", names[:1], type_, "tie"), second.name]
        tie = code.arithmetic(
            "arith.negf", [code.arithmetic("arith.subf", mirrored, type_, "tie")], type_, "tie"
        )
    tests = [code.compare_floats("ueq", first, other) for other in (second, Operand(tie, type_))]
    is_tie = code.arithmetic("arith.andi", tests, "i1", "is_tie")
    return Operand(code.select(is_tie, tie, chosen, Operand(name, type_)), type_)


def unknown(why: str) -> Body:
    def body(code: OpBuilder, elements: Sequence[Operand]) -> Operand:
        raise Unreadable(why)

    return body


def moved(unsigned: bool) -> Body:
    return lambda code, elements: _convert(code, elements[0], elements[-1].type, unsigned)


@lru_cache(maxsize=256)  # one body for all ops of a kind, so that it is tried only once
def pointwise(name: str) -> Body:
    def body(code: OpBuilder, elements: Sequence[Operand]) -> Operand:
        inputs, result = elements[:-1], Operand(name, elements[-1].type)
        if name == "select" and [one.type for one in inputs] == ["i1", result.type, result.type]:
            return Operand(code.select(inputs[0].name, inputs[1].name, inputs[2].name, result), result.type)
        if inputs and name != "select" and inputs[0].type != result.type:
            raise Unreadable("its inputs and its output have different types")
        return _compute(code, "mul", [*inputs, *inputs]) if name == "square" else _compute(code, name, inputs)

    return body


def pooled(name: str) -> Body:
    def body(code: OpBuilder, elements: Sequence[Operand]) -> Operand:
        return _compute(
            code, name, [elements[-1], _convert(code, elements[0], elements[-1].type, "unsigned" in name)]
        )

    return body


def multiplied_and_added(casts_unsigned: bool, has_cast_since: int) -> Body:
    def body(code: OpBuilder, elements: Sequence[Operand]) -> Operand:
        unsigned = casts_unsigned and not code.llvm.is_at_most(has_cast_since - 1)
        factors = [_convert(code, element, elements[-1].type, unsigned) for element in elements[:-1]]
        return _compute(code, "add", [elements[-1], _compute(code, "mul", factors)])

    return body


def quantized(code: OpBuilder, elements: Sequence[Operand]) -> Operand:
    """Its operands are two inputs, their zero points and the output."""
    *inputs, total = elements
    wide = [_convert(code, element, total.type, False) for element in inputs]
    factors = [_compute(code, "sub", wide[at::2]) for at in range(2)]
    return _compute(code, "add", [total, _compute(code, "mul", factors)])


def converted_first(name: str, unsigned: bool) -> Body:
    def body(code: OpBuilder, elements: Sequence[Operand]) -> Operand:
        inputs = [_convert(code, element, elements[-1].type, unsigned) for element in elements[:-1]]
        return pointwise(name)(code, [*inputs, elements[-1]])

    return body


def since(release: int, known: Body, why: str) -> Body:
    return lambda code, elements: (known if code.llvm.is_at_least(release) else unknown(why))(code, elements)


def payload(name: str, attributes: str, reduces: bool) -> Body:
    """The short form `{ arith.addf }`. Only the generic spelling of an arbitrary op is known."""

    def body(code: OpBuilder, elements: Sequence[Operand]) -> Operand:
        if reduces and len(elements) != 2:
            raise Unreadable("its short form reduces several inputs")
        result = Operand("result", elements[-1].type)
        return Operand(
            code.any_op(name, elements[::-1] if reduces else elements[:-1], result, attributes), result.type
        )

    return body
