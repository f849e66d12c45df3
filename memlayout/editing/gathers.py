"""A vector whose lanes lie along no axis of its base, moved by `vector.gather` and `vector.scatter`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import product
from math import prod

from .. import limits
from ..syntax.types import Vector
from .op_builder import OpBuilder
from .operands import Operand, Size


def may_gather(vector: Vector) -> bool:
    """A vector packs elements such as `i1` or `i24` closer than a gather does."""
    is_number = re.fullmatch(r"[if](?:8|16|32|64|128)|index|bf16", vector.element.spelling) is not None
    return (
        is_number
        and None not in vector.shape
        and prod(size or 1 for size in vector.shape) <= limits.GATHERED_LANES
    )


class Gather:
    """The ops have one axis, since LLVM lowers no other scatter. `mask` has the vector's shape."""

    def __init__(
        self,
        code: OpBuilder,
        vector: Vector,
        base: Operand,
        start: str,
        strides: Sequence[Size],
        mask: str | None,
    ) -> None:
        self._code, self._vector = code, vector
        self._lanes = list(product(*(range(size or 0) for size in vector.shape)))
        offsets = self._offsets(strides)
        if mask:
            enabled = self._flattened(Operand(mask, f"vector<{'x'.join(vector.sizes)}xi1>"), "i1")
        else:
            enabled = self._constant("true", "i1", "mask")
        self._operands = [base, Operand(start, "index"), offsets, enabled]
        self._custom = f" {base.name}[{start}] [{offsets.name}], {enabled.name}"
        self._types = f" : {base.type}, {offsets.type}, {enabled.type}"

    def _type(self, element: str) -> str:
        return f"vector<{len(self._lanes)}x{element}>"

    def _constant(self, elements: object, element: str, hint: str) -> Operand:
        type_ = self._type(element)
        return Operand(self._code.literal(f"dense<{elements}> : {type_}", type_, hint), type_)

    def _splat(self, scalar: Operand, hint: str) -> Operand:
        type_ = self._type(scalar.type)
        return Operand(self._code.convert("vector.broadcast", scalar, Operand(hint, type_)), type_)

    def _flattened(self, vector: Operand, element: str) -> Operand:
        if len(self._vector.shape) == 1:
            return vector
        type_ = self._type(element)
        return Operand(
            self._code.convert("vector.shape_cast", vector, Operand(f"{vector.name}_flat", type_)), type_
        )

    def _offsets(self, strides: Sequence[Size]) -> Operand:
        code = self._code
        static = [
            sum(at * one for at, one in zip(lane, strides, strict=True) if isinstance(one, int))
            for lane in self._lanes
        ]
        offsets = self._constant(static, "index", "offsets")
        for axis, stride in enumerate(strides):
            if isinstance(stride, str):
                along = self._constant([lane[axis] for lane in self._lanes], "index", "lanes")
                factors = [along.name, self._splat(Operand(stride, "index"), "strides").name]
                moved = code.arithmetic("arith.muli", factors, offsets.type, "offsets")
                offsets = offsets._replace(
                    name=code.arithmetic("arith.addi", [offsets.name, moved], offsets.type, "offsets")
                )
        return offsets

    def read(self, padding: str | None) -> None:
        """The last op that it writes gives the vector."""
        element = self._vector.element.spelling
        if padding:
            rest = self._splat(Operand(padding, element), "padding")
        else:
            rest = self._constant("0.0" if "f" in element else "0", element, "padding")
        custom = f"{self._custom}, {rest.name}", f"{self._types}, {rest.type} into {rest.type}"
        lanes = self._code.op("vector.gather", custom, [*self._operands, rest], Operand("lanes", rest.type))
        if len(self._vector.shape) != 1:
            self._code.convert(
                "vector.shape_cast", Operand(lanes, rest.type), Operand("lanes", self._vector.text)
            )

    def write(self, vector: str) -> None:
        lanes = self._flattened(Operand(vector, self._vector.text), self._vector.element.spelling)
        custom = f"{self._custom}, {lanes.name}", f"{self._types}, {lanes.type}"
        self._code.op("vector.scatter", custom, [*self._operands, lanes])
