"""A loop nest over logical indices, for an op that cannot stay one op. It never touches padding."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

from ..layout import tiling, views
from ..layout.affine import Expr, are_linear
from ..layout.shape import Shape
from ..syntax.ir import Op
from ..syntax.lists import Typed
from .conversion import Conversion
from .op_builder import OpBuilder
from .operands import Operand, Size, Terms


class _Element(NamedTuple):
    buffer: Operand
    indices: Sequence[Expr]
    terms: Terms


class LoopNest:
    """Runs in the order of the loops, ascending. A loop over whole tiles is split, so that nothing divides.

    What does not depend on the loops is computed before `op`; the nest itself goes into `code`.
    """

    def __init__(
        self,
        out: Conversion,
        op: Op,
        code: OpBuilder,
        sizes: Sequence[Size],
        accesses: Sequence[tuple[Typed | Operand, Sequence[Expr]] | None],
    ) -> None:
        self._out, self._op, self._code = out, op, code
        self._reached: dict[object, list[str]] = {}
        static: Shape = tuple([size if isinstance(size, int) else None for size in sizes])
        divided = [index for access in accesses if access for index in self._divisions(*access)]
        self._digits = tiling.split_loops(divided, static) if divided else _unsplit(static)
        self._is_split = bool(divided) and len(self._digits) > len({digit.loop for digit in self._digits})
        self._sizes = [sizes[digit.loop] if digit.size is None else digit.size for digit in self._digits]
        self._names = [code.fresh("ijklmn"[at % 6]) for at in range(len(self._digits))]
        self._variables = Terms()
        for name in self._names:
            self._variables.of(name)
        # An output is often an input too, and then its indices are computed once.
        self._keys = [one and (_buffer_key(one[0]), tuple(one[1])) for one in accesses]
        distinct = dict(zip(self._keys, accesses, strict=True))
        self._elements = {key: self._element(*access) for key, access in distinct.items() if access}

    def _divisions(self, buffer: Typed | Operand, indices: Sequence[Expr]) -> Sequence[Expr]:
        if isinstance(buffer, Operand):
            return ()
        out, view = self._out, self._out.view(buffer.use)
        if view and not (view.view.base.unravels or view.view.is_moved):
            return ()
        if view:
            base = view.view.base.reached
            located = views.locate(view.view, view.view.offsets, view.view.steps, indices)
            if base is not view.view.base:
                located = views.unravel(located[0], base.sizes)
            return base.layout(located) if base.layout else located
        node = out.graph.node_of(buffer.use)
        form = out.graph.form(node) if out.goes(node) else None
        return [index for index in form.map(indices) if index.applications()] if form else ()

    def _element(self, buffer: Typed | Operand, indices: Sequence[Expr]) -> _Element:
        out, terms = self._out, self._variables.copy()
        if self._is_split:
            indices = [
                index.substitute(lambda var: tiling.index_of(self._digits, var.position)) for index in indices
            ]
        if isinstance(buffer, Operand):  # a new buffer with no layout
            return _Element(buffer, indices, terms)
        view = out.view(buffer.use)
        if view and view.view.base.unravels:
            sizes = tuple(digit.size for digit in self._digits)
            if any(
                tiling.within_tiles(index, sizes).applications() for index in self._divisions(buffer, indices)
            ):
                view = view.undivided
        if out.names.has_any_affine_op:
            out.names.note_loops(out.base_of(buffer.use), self._op)
        operand, located = out.locate(buffer, indices, terms, self._op, view)
        if not are_linear(located):
            located = tuple(
                tiling.within_tiles(index, tuple(digit.size for digit in self._digits)) for index in located
            )
        return _Element(operand, located, terms)

    @contextmanager
    def opened(self, at_least_one: bool = False) -> Iterator[None]:
        loops = list(zip(self._names, self._sizes, strict=True))
        if at_least_one and not loops:
            loops.append((self._code.fresh("once"), 1))
        for name, size in loops:
            self._code.open_loop(name, size)
        yield
        for _ in loops:
            self._code.close_loop()

    def index(self, loop: int) -> tuple[Expr, Terms]:
        return tiling.index_of(self._digits, loop), self._variables.copy()

    def _subscript(self, access: int) -> tuple[Operand, list[str]]:
        buffer, indices, terms = self._elements[key := self._keys[access]]
        if key not in self._reached:
            index = self._code.index
            self._reached[key] = [index(one, terms, f"{buffer.name}_i{at}") for at, one in enumerate(indices)]
        return buffer, self._reached[key]

    def load(self, access: int, result: Operand) -> Operand:
        return self._code.load(*self._subscript(access), result)

    def store(self, access: int, value: Operand) -> None:
        self._code.store(*self._subscript(access), value)


@lru_cache(maxsize=256)
def _unsplit(sizes: Shape) -> tuple[tiling.Digit, ...]:
    return tuple(tiling.Digit(loop, 1, size) for loop, size in enumerate(sizes))


def _buffer_key(buffer: Typed | Operand) -> object:
    return buffer.use.value if isinstance(buffer, Typed) else buffer
