"""A vector that no one access can move: it moves in runs of adjacent lanes, or by a gather or a scatter."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import product
from math import prod

from .. import limits
from ..syntax.types import Vector
from .op_builder import OpBuilder
from .operands import Operand, Size, indices, spell_mixed

Lane = tuple[int, ...]


def is_packed(vector: Vector) -> bool:
    """Whether LLVM packs its lanes closer than a buffer's elements lie, as it does `i1` and `i24`."""
    width = re.match(r"(?:[su]?i|[bt]?f)([0-9]+)", vector.element.spelling)
    return width is not None and width[1] not in ("8", "16", "32", "64", "128")


def has_few_lanes(vector: Vector) -> bool:
    return None not in vector.shape and 0 < prod(size or 1 for size in vector.shape) <= limits.SPLIT_LANES


class Lanes:
    """The new ops have one axis, since LLVM lowers no other. `mask` has the vector's shape.

    `data` is the vector to write; or for a read, a scalar or a vector for the lanes that the mask leaves out.
    The last op of a read gives the vector.
    """

    def __init__(
        self, code: OpBuilder, vector: Vector, mask: str | None, data: Operand | None, writes: bool
    ) -> None:
        self._code, self._vector, self._writes = code, vector, writes
        self._lanes: list[Lane] = list(product(*(range(size or 0) for size in vector.shape)))
        self._element = vector.element.spelling
        self._mask = (
            self._flat(Operand(mask, f"vector<{'x'.join([*vector.sizes, 'i1'])}>"), "i1") if mask else None
        )
        self._given = data if mask or writes else None

    @cached_property
    def _data(self) -> Operand:
        given, element = self._given, self._element
        if given is None:
            return self._constant("0.0" if "f" in element else "0", element, "padding")
        return (
            self._flat(given, element) if given.type == self._vector.text else self._splat(given, "padding")
        )

    def _type(self, element: str, count: int | None = None) -> str:
        return f"vector<{count or len(self._lanes)}x{element}>"

    def _constant(self, elements: object, element: str, hint: str) -> Operand:
        type_ = self._type(element)
        return Operand(self._code.literal(f"dense<{elements}> : {type_}", type_, hint), type_)

    def _splat(self, scalar: Operand, hint: str) -> Operand:
        type_ = self._type(scalar.type)
        return Operand(self._code.convert("vector.broadcast", scalar, Operand(hint, type_)), type_)

    def _flat(self, vector: Operand, element: str) -> Operand:
        if len(self._vector.shape) == 1:
            return vector
        flat = Operand(f"{vector.name}_flat", self._type(element))
        return flat._replace(name=self._code.convert("vector.shape_cast", vector, flat))

    def _finish(self, lanes: Operand) -> None:
        if len(self._vector.shape) != 1:
            self._code.convert("vector.shape_cast", lanes, Operand("lanes", self._vector.text))

    # In runs

    def move_runs(self, length: int, locate: Callable[[Lane], tuple[Operand, list[str]]]) -> None:
        """Each `length` lanes are adjacent. These ops keep one spelling across LLVM's releases."""
        code, whole, type_ = self._code, None, self._type(self._element, length)
        for first in range(0, len(self._lanes), length):
            buffer, at = locate(self._lanes[first])
            head, operands = f" {buffer.name}{spell_mixed(at)}", [buffer, *indices(at)]
            if self._mask:
                mask, data = (
                    self._part(self._mask, "i1", first, length),
                    self._part(self._data, self._element, first, length),
                )
                head, tail = f"{head}, {mask.name}, {data.name}", f" : {buffer.type}, {mask.type}, {type_}"
                if self._writes:
                    code.op("vector.maskedstore", (head, tail), [*operands, mask, data])
                    continue
                run = code.op(
                    "vector.maskedload",
                    (head, f"{tail} into {type_}"),
                    [*operands, mask, data],
                    Operand("run", type_),
                )
            elif self._writes:
                data = self._part(self._data, self._element, first, length)
                code.op(
                    "vector.store", (f" {data.name},{head}", f" : {buffer.type}, {type_}"), [data, *operands]
                )
                continue
            else:
                run = code.op(
                    "vector.load", (head, f" : {buffer.type}, {type_}"), operands, Operand("run", type_)
                )
            whole = self._with_part(whole, Operand(run, type_), first)
        if whole:
            self._finish(whole)

    def _part(self, vector: Operand, element: str, first: int, length: int) -> Operand:
        if length == len(self._lanes):
            return vector
        part, lists = (
            Operand("run", self._type(element, length)),
            f"offsets = [{first}], sizes = [{length}], strides = [1]",
        )
        custom = f" {vector.name} {{{lists}}}", f" : {vector.type} to {part.type}"
        return part._replace(
            name=self._code.op("vector.extract_strided_slice", custom, [vector], part, lists)
        )

    def _with_part(self, whole: Operand | None, part: Operand, first: int) -> Operand:
        if part.type == self._type(self._element):
            return part
        whole = whole or self._data
        lists = f"offsets = [{first}], strides = [1]"
        custom = f" {part.name}, {whole.name} {{{lists}}}", f" : {part.type} into {whole.type}"
        name = self._code.op(
            "vector.insert_strided_slice", custom, [part, whole], Operand("lanes", whole.type), lists
        )
        return Operand(name, whole.type)

    # By a gather or a scatter

    def gather(self, base: Operand, start: str, strides: Sequence[Size]) -> None:
        """`base` has one axis."""
        offsets, mask, data = (
            self._offsets(strides),
            self._mask or self._constant("true", "i1", "mask"),
            self._data,
        )
        operands = [base, Operand(start, "index"), offsets, mask, data]
        head = f" {base.name}[{start}] [{offsets.name}], {mask.name}, {data.name}"
        tail = f" : {base.type}, {offsets.type}, {mask.type}, {data.type}"
        if self._writes:
            self._code.op("vector.scatter", (head, tail), operands)
        else:
            lanes = Operand("lanes", data.type)
            name = self._code.op("vector.gather", (head, f"{tail} into {data.type}"), operands, lanes)
            self._finish(lanes._replace(name=name))

    def _offsets(self, strides: Sequence[Size]) -> Operand:
        code = self._code
        static = [
            sum(at * one for at, one in zip(lane, strides, strict=True) if isinstance(one, int))
            for lane in self._lanes
        ]
        offsets, type_ = self._constant(static, "index", "offsets")
        for axis, stride in enumerate(strides):
            if isinstance(stride, str):
                along = self._constant([lane[axis] for lane in self._lanes], "index", "lanes")
                factors = [along.name, self._splat(Operand(stride, "index"), "strides").name]
                moved = code.arithmetic("arith.muli", factors, type_, "offsets")
                offsets = code.arithmetic("arith.addi", [offsets, moved], type_, "offsets")
        return Operand(offsets, type_)
