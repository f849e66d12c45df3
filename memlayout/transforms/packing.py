"""The ops that pack and unpack a decomposed value: write them, and recognize existing ones."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from ..editing.op_builder import OpBuilder
from ..editing.operands import Operand
from ..program.program import Program
from ..roles.undescribed import UnrealizedCast, generic_form
from ..syntax.ir import Op, Value
from ..syntax.lexical import without_comments
from ..syntax.types import Type
from .type_rules import Split

# A value as decomposition sees it: one from the text, the name of a new one, or the parts of one.
Item: TypeAlias = "Value | str | list[Item]"

_CAST = "builtin.unrealized_conversion_cast"
_NOISE = re.compile(r"\s+|:\s*(?:i\d+|index)(?=\s*[,}])|\bloc\(.*\)\Z", re.DOTALL)


def nest(split: Split, leaves: Iterator[Item]) -> Item:
    return [nest(part, leaves) for part in split.parts] if split.rule else next(leaves)


def signature(program: Program, op: Op) -> tuple[Sequence[Type], Sequence[Type]] | None:
    """The op's operand and result types, if its form tells them."""
    if isinstance(role := program.role(op), UnrealizedCast):
        return role.inputs, role.outputs
    generic = None if role or op.regions else generic_form(program, op)
    return (generic.inputs.types, generic.results.types) if generic else None


def _are(types: Sequence[Type], splits: Sequence[Split]) -> bool:
    return [_squashed(type_) for type_ in types] == [_squashed(split.type) for split in splits]


def _squashed(type_: Type) -> object:
    """Stricter than a type's key, which does not tell all different types apart."""
    if type_.parts:
        return type_.key, getattr(type_, "space", ""), tuple(map(_squashed, type_.parts))
    return "".join(type_.spelling.split())


def _is_spelled(program: Program, op: Op, text: str, inputs: Sequence[Split], output: Split) -> bool:
    """Whether `op` is what a rule would have written."""
    if not (generic := generic_form(program, op)):
        return _NOISE.sub("", without_comments(program.text[op.name_start : op.end])) == _NOISE.sub("", text)
    name, attributes = re.match(r'"?([\w.$-]*)', text), re.search(r"\{.*\}", text)
    return (
        bool(name and program.text.startswith(f'"{name[1]}"', op.name_start))
        and _NOISE.sub("", without_comments(generic.attributes.spell()))
        == _NOISE.sub("", attributes[0] if attributes else "")
        and _are(generic.inputs.types, inputs)
        and _are(generic.results.types, [output])
    )


def packed_parts(program: Program, op: Op, split: Split) -> Item | None:
    """The parts that `op` packs into a value of `split`'s type, if that is what it does."""
    operands: list[Item] = [use.value for use in op.uses if use.value]
    if len(op.results) != 1 or op.regions or len(operands) != len(op.uses) or split.rule is None:
        return None
    if isinstance(role := program.role(op), UnrealizedCast):
        if _are(role.inputs, split.parts):
            return operands
        return nest(split, iter(operands)) if _are(role.inputs, list(split.leaves())) else None
    if split.rule.pack and len(operands) == len(split.parts):
        names = (use.spelling for use in op.uses)
        text = split.rule.pack(
            [Operand(n, part.type.text) for n, part in zip(names, split.parts, strict=True)], split.type.text
        )
        return operands if _is_spelled(program, op, text, split.parts, split) else None
    return None


def unpacked_paths(program: Program, op: Op, split: Split) -> list[tuple[int, ...]] | None:
    """For each result of `op`, the part of its operand that it is, if `op` unpacks."""
    if len(op.uses) != 1 or op.regions or split.rule is None:
        return None
    if isinstance(role := program.role(op), UnrealizedCast):
        if len(op.results) != len(role.outputs):
            return None
        if _are(role.outputs, split.parts):
            return [(index,) for index in range(len(split.parts))]
        return list(_leaf_paths(split)) if _are(role.outputs, list(split.leaves())) else None
    whole = Operand(op.uses[0].spelling, split.type.text)
    for index, part in enumerate(split.parts if len(op.results) == 1 else ()):
        if split.rule.unpack and _is_spelled(
            program, op, split.rule.unpack(whole, index, part.type.text), [split], part
        ):
            return [(index,)]
    return None


def _leaf_paths(split: Split) -> Iterator[tuple[int, ...]]:
    if split.rule is None:
        yield ()
    for index, part in enumerate(split.parts):
        yield from ((index, *path) for path in _leaf_paths(part))


def write_cast(code: OpBuilder, inputs: Sequence[Operand], outputs: Sequence[str], hint: str) -> list[str]:
    if not outputs:
        return []
    name = code.fresh(hint)
    names, types = (
        ", ".join(operand.name for operand in inputs),
        ", ".join(operand.type for operand in inputs),
    )
    if code.generic:
        text = f'"{_CAST}"({names}) : ({types}) -> ({", ".join(outputs)})'
    else:
        text = f"{_CAST} {f'{names} : {types} ' if inputs else ''}to {', '.join(outputs)}"
    if len(outputs) == 1:
        code.verbatim(name, text)
        return [name]
    code.verbatim(f"{name}:{len(outputs)}", text)
    return [f"{name}#{index}" for index in range(len(outputs))]


def write_unpack(code: OpBuilder, name: str, split: Split) -> list[str]:
    """Take a whole value apart, down to its leaves."""
    whole = Operand(name, split.type.text)
    if split.rule is None:
        return [name]
    if split.rule.unpack is None:
        return write_cast(code, [whole], [leaf.type.text for leaf in split.leaves()], f"{name}_parts")
    leaves = []
    for index, part in enumerate(split.parts):
        if any(part.leaves()):
            code.verbatim(
                member := code.fresh(f"{name}_{index}"), split.rule.unpack(whole, index, part.type.text)
            )
            leaves += write_unpack(code, member, part)
    return leaves
