"""Which declarations the shape of an op allows. Whether one is true of the op, only its author knows."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..errors import SourceError
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Cursor
from ..syntax.ir import Op
from ..syntax.lexical import SPACE, without_comments
from ..syntax.lists import TypeRef
from ..syntax.patterns import deferred
from ..syntax.types import Memref
from .program import Program

_SUBSCRIPT = deferred(rf"{SPACE}(?:at{SPACE})?\[")
_VALUE = re.compile(r"%[\w$.#-]+")
_MANY_ELEMENTS = re.compile(r"\b(?:vector|tensor|tuple)\s*<|![\w$]")


class Offer(NamedTuple):
    role: str  # one of `[ops]`, or "indexed"
    buffers: tuple[int, ...] = ()  # the positions of its buffers, for "dense"


class Offers:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._by_text: dict[str, list[Offer]] = {}  # most ops of one name differ only in their values

    def __call__(self, op: Op) -> tuple[Offer, ...]:
        program = self._program
        try:
            if (found := _control(program, op)) or op.regions or op.successors:
                return tuple(found)
            text = _VALUE.sub("%", program.text[op.start : op.end])
            if text not in self._by_text:
                self._by_text[text] = _data(program, op)
            return tuple(self._by_text[text])
        except (Unreadable, SourceError):
            return ()


def _control(program: Program, op: Op) -> list[Offer]:
    parent, label = op.parent, op.regions[0].blocks[0].label if op.regions else None
    is_symbol = op in program.symbols
    if op.is_function or (is_symbol and (not op.generic or "function_type" in _attributes(program, op))):
        return [Offer("function")]
    targets = [program.lookup(op, symbol) for symbol in op.symbols]
    if len(targets) == 1 and targets[0] and targets[0].is_function and (op.uses or op.results):
        return [Offer("call")] if not op.generic or "callee" in _attributes(program, op) else []
    if parent and parent.is_function and op is op.block.ops[-1] and not (op.results or op.successors):
        return [Offer("return")]
    arguments = sum(use.binds for use in (label or op).uses)
    is_region = len(op.regions) == 1 and 0 < arguments == sum(not use.binds for use in op.uses)
    return [Offer("region")] if is_region else []


def _attributes(program: Program, op: Op) -> set[str]:
    return set(Cursor(program.types, op).generic().attributes.entries)


def _data(program: Program, op: Op) -> list[Offer]:
    generic = Cursor(program.types, op).generic() if op.generic else None
    spelled = (
        generic.inputs.refs + generic.results.refs if generic else map(program.types.ref_at, op.mentions)
    )
    refs = [ref for ref in spelled if isinstance(ref.type, Memref)]
    memrefs = [ref.type for ref in refs if isinstance(ref.type, Memref) and ref.type.ranked]
    if not refs or len(memrefs) != len(refs):
        return []
    if generic:
        types = [type_.spelling for type_ in generic.inputs.types]
        buffers = [at for at, type_ in enumerate(generic.inputs.types) if isinstance(type_, Memref)]
        ranks = [len(memref.shape) for memref in memrefs]
        is_indexed = bool(buffers) and all(
            rank and types[at + 1 : at + 1 + rank] == ["index"] * rank
            for at, rank in zip(buffers, ranks, strict=False)
        )
        gives, takes_sizes = len(refs) > len(buffers), set(types) <= {"index"}
    else:
        buffers = [at for at, use in enumerate(op.uses) if _SUBSCRIPT.match(program.text, use.end)]
        is_indexed, gives, takes_sizes = bool(buffers), bool(op.results) and not buffers, True
        buffers = buffers or list(range(len(op.uses)))
    if gives:
        is_new = takes_sizes and len(refs) == 1 and len(op.uses) == memrefs[0].shape.count(None)
        return [Offer("allocation")] if is_new else []
    if len(buffers) != len(refs):
        return []
    if not is_indexed:
        return [Offer("dense", tuple(buffers))]
    if len(refs) == 1 and _moves_one_element(program, op, refs[0], buffers[0]):
        return [Offer("indexed")]
    return [Offer("block")] if all(memref.strides for memref in memrefs if memref.is_laid_out) else []


def _moves_one_element(program: Program, op: Op, ref: TypeRef, position: int) -> bool:
    """Whether it takes nothing but its indices and one element, and gives at most one."""
    memref = ref.type
    assert isinstance(memref, Memref)
    if op.generic:
        generic = Cursor(program.types, op).generic()
        inputs = generic.inputs.types
        others = [*inputs[:position], *inputs[position + 1 + len(memref.shape) :]]
        lists = others, generic.results.types
        return all(len(types) < 2 and all(one.key == memref.element.key for one in types) for types in lists)
    cursor = Cursor(program.types, op)
    cursor.advance(op.uses[position].end)
    cursor.take("at")
    start, end = cursor.atom()
    extra = sum(not start < use.start < end for use in op.uses) - 1
    rest = without_comments(f"{program.text[end : ref.start]} {program.text[ref.end : op.end]}")
    has_count = extra > position or re.match(r"\s*,", rest)  # whatever follows the indices may be one
    is_plain = not _MANY_ELEMENTS.search(rest.replace(memref.element.text, ""))
    return is_plain and not has_count and extra < 2 and len(op.results) < 2
