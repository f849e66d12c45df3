"""Find a memref inside a dialect's type, whose syntax is not known."""

from __future__ import annotations

from .ir import Module, Op
from .lexical import COMMENT, SPACE, STRING, SUFFIX, skip_group
from .patterns import deferred

# An op's own syntax may leave out the name of its dialect's type, as in `: <memref<8xi8>>`.
_TYPE_PART = deferred(
    rf"{STRING}|{COMMENT}|(?P<memref>\bmemref\b)"
    rf"|(?P<wrapper>!{SUFFIX}<|(?<=[\s:,(])<(?={SPACE}(?:memref|!)))|[!#]{SUFFIX}"
)


def wrapped_memref(module: Module, op: Op) -> str | None:
    """A dialect's type that the op spells and that holds a memref, as `!hls.axi<memref<8xi8>>` does."""
    text, aliases = module.text, module.aliases
    bounds = [op.name_end, *(at for region in op.regions for at in (region.start, region.end)), op.end]
    pending: list[tuple[int, int, str | None]] = [
        (*span, None) for span in zip(bounds[::2], bounds[1::2], strict=True)
    ]
    seen = set()
    while pending:
        position, end, wrapper = pending.pop()
        while found := _TYPE_PART.search(text, position, end):
            position = found.end()
            if found["memref"] and wrapper:
                return wrapper
            if found["wrapper"] and not wrapper:
                position = skip_group(text, position - 1)
                pending.append((found.end(), position, f"{found['wrapper']}...>"))
            elif (alias := aliases.get(found[0])) and (alias.start, bool(wrapper)) not in seen:
                seen.add((alias.start, bool(wrapper)))
                pending.append((alias.value_start, alias.end, wrapper))
    return None
