"""Tell a name that starts an op from one that is a keyword, or a quoted callee, of the op before it.

Where the tokens leave a doubt, the name stays with the op before unless the lines say otherwise. Two ops read
as one only block, while new text between the halves of one op would break it.
"""

from __future__ import annotations

import re

from .. import traits
from .ir import Op
from .lexical import SPACE, SUFFIX, has_type_colon, skip_space, without_comments
from .patterns import deferred

_FUNC_OR_BUILTIN_OP = re.compile(
    rf"""return\b | call{SPACE}[@\#] | call_indirect{SPACE}% | unrealized_conversion_cast\b
    | func{SPACE}(?:(?:private|public|nested){SPACE})?@ | module{SPACE}(?:[@{{]|attributes)""",
    re.VERBOSE,
)
_FUNC_OR_BUILTIN_VALUES = frozenset({"call", "call_indirect", "constant", "unrealized_conversion_cast"})
_STANDARD_OP = deferred(
    rf"br{SPACE}\^|(?:cond_br|switch|store|dealloc|prefetch|dma_start|dma_wait|assert){SPACE}%"
)
_LOOP_BOUNDS = frozenset({"max", "min", "affine_map", "true", "false"})  # may follow `%i =`
_CONTINUATIONS = frozenset(
    {
        "to",
        "into",
        "step",
        "iter_args",
        "ins",
        "outs",
        "else",
        "do",
        "case",
        "default",
        "attributes",
        "in",
        "with",
    }
    | {"attrs", "loc", "reduce", "offset", "sizes", "strides", "indexing_maps", "permutation", "dimensions"}
)
_CLAUSE = re.compile(rf"[(<\[]|{SPACE}[=,]")  # after a keyword
_AWAITS_A_TYPE = re.compile(r"\s(?:to|into)\s*+\Z")
_BINDER = re.compile(rf"%{SUFFIX}\s*+=")
_GENERIC_OPERANDS = deferred(
    rf"""{SPACE}\({SPACE}(?:%{SUFFIX}{SPACE}(?:\#[0-9]++{SPACE})?(?:,{SPACE})?)*+\)
    {SPACE}(?:[\[<({{]|:{SPACE}[(!])""",
    re.VERBOSE,
)
_WINDOW = 2000  # characters at the end of an op that are looked at, so that a long op is not read often


def may_stand_first(text: str, start: int) -> bool:
    """Whether the name at `start`, which has no prefix, may be the first op of a file."""
    return _FUNC_OR_BUILTIN_OP.match(text, start) is not None


def is_result(text: str, op: Op | None, start: int, name: str) -> bool:
    """For the `%value = name` at `start`, where `name` has no prefix. It may be a loop's variable."""
    if name in _LOOP_BOUNDS:
        return False
    if op is None or name in _FUNC_OR_BUILTIN_VALUES or _takes_bare_ops(op):
        return True
    return _has_type_or_body(text, op, start) or _lines_up(text, op, start)


def word_starts_op(text: str, op: Op, word: str, start: int) -> bool:
    """For a word without a prefix, where `op` does not end in punctuation that waits for more."""
    if _FUNC_OR_BUILTIN_OP.match(text, start):
        return word == "return" or not _is_first_keyword(text, op, start)
    if word == "constant" and text.startswith("@", skip_space(text, start + len(word))):
        return _has_type_or_body(text, op, start)
    if word in _CONTINUATIONS or not _takes_bare_ops(op):
        return False
    if _STANDARD_OP.match(text, start):
        return not _is_first_keyword(text, op, start)
    if not _lines_up(text, op, start) or _CLAUSE.match(text, start + len(word)):
        return False
    if op.regions or op.successors or word == "yield":
        return True
    tail = without_comments(text[max(op.name_end, start - _WINDOW) : start])
    lacks_its_type = _AWAITS_A_TYPE.search(tail) or (op.has_prefix and not _has_type_or_body(text, op, start))
    return not (lacks_its_type or _BINDER.search(tail))


def string_starts_op(text: str, op: Op, start: int, end: int) -> bool:
    """For a string before `(`: the name of a generic op, or what `emitc.call_opaque "f"(%x)` calls."""
    if op.generic or op.is_alias:
        return True
    is_whole = _has_type_or_body(text, op, start)
    if not _GENERIC_OPERANDS.match(text, end):
        return is_whole and _lines_up(text, op, start)
    if is_whole or traits.QUOTES_ITS_CALLEE in op.traits:
        return is_whole
    return traits.UPSTREAM in op.traits | traits.of(text[start + 1 : end - 1]) or _lines_up(text, op, start)


def _takes_bare_ops(op: Op) -> bool:
    """Whether the region around `op` may have a default dialect, as all had in 2020."""
    parent = op.parent
    if parent and traits.UPSTREAM not in parent.traits:
        return True
    while parent and not parent.is_function:
        parent = parent.parent
    return parent is not None and traits.BEFORE_LLVM_15 in parent.traits


def _has_type_or_body(text: str, op: Op, end: int) -> bool:
    return bool(op.regions) or end - op.name_end > _WINDOW or has_type_colon(text, op.name_end, end)


def _column(text: str, position: int) -> int:
    floor = max(0, position - _WINDOW)
    return position - max(floor, text.rfind("\n", floor, position) + 1)


def _starts_line(text: str, position: int) -> bool:
    return not text[position - _column(text, position) : position].strip()


def _lines_up(text: str, op: Op, start: int) -> bool:
    """Whether `start` begins a line, and is indented no further than `op`."""
    return _starts_line(text, start) and _column(text, start) <= _column(text, op.start)


def _is_first_keyword(text: str, op: Op, start: int) -> bool:
    return skip_space(text, op.name_end) == start and not _starts_line(text, start)
