"""Spell out in an op the aliases and splats whose values a rewrite may have to edit.

Other ops may share an alias, so its definition must stay as it is, and an op that is rewritten gets a copy.
The caller drops each of these splices that no later edit has touched.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from .. import limits, traits
from ..errors import SourceError
from .attributes import splat_of
from .ir import Op
from .lexical import SUFFIX, code_between, not_code, on_one_line
from .patterns import deferred
from .splices import Splice, apply
from .type_reader import TypeReader

# What lists an op's types, or has an element for each operand or result.
_EDITED = (
    "function_type|type|arg_attrs|res_attrs|operandSegmentSizes|operand_segment_sizes|case_operand_segments"
)
_EDITED_VALUES = ("{", "(", "[", "!", "array", "dense", "memref")
_USE = deferred(
    rf"""[)\]]\s*+<\s*+(?P<properties>\#{SUFFIX})\s*+>
    | (?<![\w$.])"?(?:{_EDITED})"?\s*+=\s*+(?P<attribute>\#{SUFFIX})(?!<)
    | :\s*+(?P<signature>!{SUFFIX})\s*+(?=\Z|loc\b|\{{\Z)""",
    re.VERBOSE,
)
_SEGMENT_SPLAT = re.compile(r"operand_segment(?:s|_sizes)\s*+=\s*+(dense\s*+<\s*+[0-9]++\s*+>)")


def inline_aliases(types: TypeReader) -> list[Splice]:
    module, text = types.module, types.text
    branches = (op for op in module.ops if op.successors and op.generic)
    splices = [splice for op in branches for splice in _list_splats(text, op)]
    if not any(
        text.startswith(_EDITED_VALUES if name[0] == "#" else "(", alias.value_start)
        for name, alias in module.aliases.items()
    ):
        return splices
    room = limits.ALIAS_FACTOR * len(text) + limits.ALIAS_GROWTH
    for op in (op for op in module.ops if op.generic or traits.SPELLS_A_SIGNATURE in op.traits):
        for start, end in _own_text(op):
            for splice in _inline(types, start, end, op.generic or traits.WHILE in op.traits):
                if (room := room - len(splice.text)) < 0:
                    raise SourceError(splice.start, "the module is too large once its aliases are expanded")
                splices.append(splice)
    return sorted(splices)


def _own_text(op: Op) -> Iterator[tuple[int, int]]:
    """The op up to its first region's brace, and after its last region."""
    yield op.name_end, op.head[1]
    if op.regions:
        yield op.regions[-1].end, op.end


def _inline(types: TypeReader, start: int, end: int, with_signature: bool) -> Iterator[Splice]:
    codes = ((_only_code(code), shift) for code, shift in code_between(types.text, start, end))
    for found, shift in ((found, shift) for code, shift in codes for found in _USE.finditer(code)):
        kind = found.lastgroup or ""
        first, last = shift + found.start(kind), shift + found.end(kind)
        if found[kind] not in types.module.aliases:
            continue
        if kind == "signature":
            if with_signature and (spelling := types.at(first, last).spelling).startswith("("):
                yield Splice(first, last, spelling)
            continue
        value = types.expand(first, last)
        if types.text.startswith("{", value[0]) == (kind == "properties"):
            inner = list(_inline(types, *value, with_signature=False)) if kind == "properties" else []
            yield Splice(first, last, on_one_line(apply(types.text, inner, *value)))


def _list_splats(text: str, branch: Op) -> Iterator[Splice]:
    """Each of a branch's segments may grow on its own."""
    code = _only_code(text[branch.start : branch.head[1]])
    for found in islice(_SEGMENT_SPLAT.finditer(code), 2):
        element, length = splat_of(code[found.start(1) :]) or ("", 0)
        if 1 < length <= len(branch.successors) + 3:
            start, end = (branch.start + bound for bound in found.span(1))
            yield Splice(start, end, f"dense<[{', '.join([element] * length)}]>")


def _only_code(text: str) -> str:
    """Blank the comments, the dialects' bodies and the strings, except those that may be a key."""
    blanks = [
        Splice(start, end, (" " if text[start] == "/" else text[start]) * (end - start))
        for start, end in not_code(text)
        if not text[start + 1 : end - 1].isidentifier() or text[start] != '"'
    ]
    return apply(text, blanks)
