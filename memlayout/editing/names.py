"""Names for new values that collide with none in the text."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property, lru_cache, partial

from .. import traits
from ..program.program import Program
from ..syntax.ir import Op
from ..syntax.lexical import SUFFIX

_NAME = re.compile(rf"%{SUFFIX}")


@lru_cache(maxsize=1024)
def _stem(hint: str) -> str:
    stem = hint.lstrip("%").replace("#", "_")
    return f"%v{stem}" if stem[0].isdigit() else f"%{stem}"


class FreshNames:
    """MLIR lets no function reuse a name of the code around it, so a scope is an outermost function."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._taken: dict[Op | None, set[str]] = {}
        self._counters: dict[Op | None, dict[str, int]] = {}
        self._scopes: dict[Op | None, Op | None] = {None: None}

    def __call__(self, op: Op, hint: str) -> str:
        return self._fresh(self._scope(op.function), hint)

    def beside(self, op: Op) -> Callable[[str], str]:
        """For many names at one place."""
        return partial(self._fresh, self._scope(op.function))

    def _fresh(self, scope: Op | None, hint: str) -> str:
        if (taken := self._taken.get(scope)) is None:
            text = self._program.text
            span = (scope.start, scope.end) if scope else (0, len(text))
            taken = self._taken[scope] = set(_NAME.findall(text, *span))
            self._counters[scope] = {}
        name = stem = _stem(hint)
        while name in taken or name in self._outside:
            counters = self._counters[scope]
            count = counters[stem] = counters.get(stem, 0) + 1
            name = f"{stem}_{count}"
        taken.add(name)
        if scope is None:
            self._outside.add(name)
        elif None in self._taken:
            self._taken[None].add(name)
        return name

    def _scope(self, function: Op | None) -> Op | None:
        if function and function not in self._scopes:
            outer = self._scope(function.parent and function.parent.function)
            self._scopes[function] = outer or (
                function if traits.ISOLATED_FROM_ABOVE in function.traits else None
            )
        return self._scopes[function]

    @cached_property
    def _outside(self) -> set[str]:
        scopes = {function: self._scope(function) for function in {op.function for op in self._program.ops}}
        ops = [op for op in self._program.ops if scopes[op.function] is None]
        return {name for op in ops for name, _ in op.result_groups} | {
            use.name for op in ops for use in op.uses
        }
