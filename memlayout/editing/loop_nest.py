"""A loop nest over logical indices, for an op that cannot stay one op. It never touches padding."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from ..layout import tiling, views
from ..layout.affine import Expr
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
    is_affine: bool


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
        may_be_affine: bool = True,
    ) -> None:
        self._out, self._op, self._code = out, op, code
        # A run-time size need not be a valid bound of an affine loop. And affine passes take buffers with two
        # names for two buffers, which the bases of views often are not.
        has_view = any(isinstance(one[0], Typed) and out.view(one[0].use) for one in accesses if one)
        static: Shape = tuple(size if isinstance(size, int) else None for size in sizes)
        self._is_affine = may_be_affine and None not in static and not has_view
        self._digits = tuple(tiling.Digit(loop, 1, size) for loop, size in enumerate(static))
        divided = [index for access in accesses if access for index in self._divisions(*access)]
        self._digits = tiling.split_loops(divided, static) if divided else self._digits
        self._sizes = [sizes[digit.loop] if digit.size is None else digit.size for digit in self._digits]
        self._names = [code.fresh("ijklmn"[at % 6]) for at in range(len(self._digits))]
        # An output is often an input too, and then its indices are computed once.
        self._keys = [one and (_buffer_key(one[0]), tuple(one[1])) for one in accesses]
        distinct = dict(zip(self._keys, accesses, strict=True))
        self._elements = {key: self._element(*access) for key, access in distinct.items() if access}

    def _divisions(self, buffer: Typed | Operand, indices: Sequence[Expr]) -> Sequence[Expr]:
        if isinstance(buffer, Operand):
            return ()
        out, view = self._out, self._out.view(buffer.use)
        node = out.graph.node_of(buffer.use)
        if view and view.view.base.unravels and (base := view.view.base.of):
            located = views.locate(view.view, view.view.offsets, view.view.steps, indices)
            return views.unravel(located[0], base.shape)
        form = out.graph.form(node) if out.goes(node) else None
        return [index for index in form.map(indices) if index.applications()] if form else ()

    def _terms(self) -> Terms:
        terms = Terms()
        for name in self._names:
            terms.of(name)
        return terms

    def _element(self, buffer: Typed | Operand, indices: Sequence[Expr]) -> _Element:
        out, terms = self._out, self._terms()
        if len(self._digits) > len({digit.loop for digit in self._digits}):
            indices = [
                index.substitute(lambda var: tiling.index_of(self._digits, var.position)) for index in indices
            ]
        if isinstance(buffer, Operand):  # a new buffer with no layout
            return _Element(buffer, indices, terms, self._is_affine)
        view, is_affine = out.view(buffer.use), self._is_affine
        if view and view.view.base.unravels:
            sizes = tuple(digit.size for digit in self._digits)
            if any(
                tiling.within_tiles(index, sizes).applications() for index in self._divisions(buffer, indices)
            ):
                view = view.undivided
        operand, located = out.locate(buffer, indices, terms, self._op, view)
        if any(index.applications() for index in located):
            located = tuple(
                tiling.within_tiles(index, tuple(digit.size for digit in self._digits)) for index in located
            )
        return _Element(operand, located, terms, is_affine)

    @contextmanager
    def opened(self, at_least_one: bool = False) -> Iterator[None]:
        with ExitStack() as loops:
            for name, size in zip(self._names, self._sizes, strict=True):
                loops.enter_context(self._code.loop(name, size, self._is_affine))
            if at_least_one and not self._names:
                loops.enter_context(self._code.loop(self._code.fresh("once"), 1, True))
            yield

    def index(self, loop: int) -> tuple[Expr, Terms]:
        return tiling.index_of(self._digits, loop), self._terms()

    def _reached(self, access: int) -> _Element:
        buffer, indices, terms, is_affine = element = self._elements[key := self._keys[access]]
        if not is_affine:
            names = (
                self._code.index(index, terms, f"{buffer.name}_i{at}") for at, index in enumerate(indices)
            )
            element = self._elements[key] = _Element(buffer, list(map(terms.of, names)), terms, False)
        return element

    def load(self, access: int, result: Operand) -> Operand:
        return self._code.load(*self._reached(access), result)

    def store(self, access: int, value: Operand) -> None:
        self._code.store(*self._reached(access), value)


def _buffer_key(buffer: Typed | Operand) -> object:
    return buffer.use.value if isinstance(buffer, Typed) else buffer
