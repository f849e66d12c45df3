"""The symbols through which a module meets other files, and their types by meaning."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator

from .. import limits, traits
from ..layout.shape import Foreign
from ..syntax.ir import Op, Region
from ..syntax.lexical import STRING, SUFFIX, without_comments
from ..syntax.patterns import deferred
from ..syntax.types import FunctionType, Memref, TupleType, Type, Vector
from .outline import Outline

_ALIAS = deferred(rf"{STRING}|[#!]{SUFFIX}|\s+")

# Only its dialect knows that `!llvm.ptr<0>` is `!llvm.ptr`, so such a type goes by its name.
# A tensor goes by its shape and elements.
_MANY_SPELLINGS = re.compile(r"![\w$]+[.<][\w$.]+|tensor<[^,<>]*")
_NO_BRACKETS = str.maketrans("", "", "<>.")  # `#gpu<address_space<global>>` is `#gpu.address_space<global>`


def top_level(outline: Outline) -> Region:
    """The file's own body, or that of the one module that is all of it."""
    body = outline.module.body
    ops = body.blocks[0].ops
    return ops[0].regions[0] if len(ops) == 1 and _is_module(ops[0]) else body


def linked_region(outline: Outline) -> Region:
    """The body of the program's module, which may be wrapped again or have a transform script beside it."""
    region = outline.module.body
    while True:
        ops = [op for op in region.blocks[0].ops if not _is_transform_script(op)]
        if not (len(ops) == 1 and _is_module(ops[0])):
            return region
        region = ops[0].regions[0]


def _is_module(op: Op) -> bool:
    return traits.MODULE in op.traits and bool(op.regions)


def _is_transform_script(op: Op) -> bool:
    inside = op.regions[0].blocks[0].ops if _is_module(op) else [op]
    return all(traits.TRANSFORM_SCRIPT in one.traits for one in inside)


def linkable_ops(outline: Outline) -> Iterator[Op]:
    ops = (op for block in linked_region(outline).blocks for op in block.ops)
    return (
        op for op in ops if op in outline.symbols and op.traits & {traits.ISOLATED_FROM_ABOVE, traits.GLOBAL}
    )


def meaning(outline: Outline, type_: Type) -> Hashable:
    """Equal for two files' spellings of one type, whatever their aliases are called."""
    if isinstance(type_, Memref):
        is_number = type_.space_number is not None
        space = type_.space_number if is_number else _expanded(outline, type_.space).translate(_NO_BRACKETS)
        layout = _expanded(outline, type_.layout.text) if isinstance(type_.layout, Foreign) else type_.layout
        return type_.shape, type_.ranked, layout, space, meaning(outline, type_.element)
    if isinstance(type_, FunctionType | TupleType):
        return getattr(type_, "input_count", None), *(meaning(outline, part) for part in type_.parts)
    if isinstance(type_, Vector):
        return type_.sizes, meaning(outline, type_.element)
    text = _expanded(outline, type_.spelling)
    if found := _MANY_SPELLINGS.match(text):
        return found[0].translate(_NO_BRACKETS), *(meaning(outline, part) for part in type_.parts)
    return text


def _expanded(outline: Outline, text: str) -> str:
    aliases = outline.module.aliases

    def replace(found: re.Match[str]) -> str:
        alias = aliases.get(found[0])
        return without_comments(outline.text[alias.value_start : alias.end]) if alias else found[0].strip()

    for _ in range(limits.TYPE_DEPTH):
        if len(text) > limits.TYPE_SIZE or text == (text := _ALIAS.sub(replace, text)):
            break
    return text
