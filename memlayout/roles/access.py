"""Ops that reach elements through subscripts: loads, stores, prefetches and atomics."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from typing import ClassVar

from ..editing.conversion import Conversion
from ..editing.operands import Operand, Terms, indices
from ..errors import SourceError
from ..facts import Knowledge
from ..goals import Goals
from ..groups.builder import GraphBuilder
from ..groups.graph import Graph
from ..groups.nodes import Node
from ..groups.views import Resolved
from ..layout import affine
from ..layout.affine import AffineMap, Expr
from ..syntax.attributes import Attributes, Unreadable
from ..syntax.cursor import Generic
from ..syntax.ir import Use, Value
from ..syntax.lexical import Span
from ..syntax.lists import Typed, TypeRef
from ..syntax.types import Memref
from .role import Examination, Role


@dataclass(eq=False, slots=True)
class Subscript:
    """`%m[...]`. In a generic op its operands follow the buffer, which is operand `position`."""

    buffer: Typed
    map: AffineMap
    operands: Sequence[Use]
    map_name: str | None  # the attribute that holds an affine subscript; None for plain indices
    span: Span = (0, 0)  # between the brackets of a custom op
    position: int = 0

    def __post_init__(self) -> None:
        memref = self.buffer.ref.type
        if not isinstance(memref, Memref) or not memref.ranked:
            raise Unreadable("its subscripts are not on a ranked memref")
        if memref.has_layout and len(self.map.results) != len(memref.shape):
            use = self.buffer.use
            counts = f"rank {len(memref.shape)}, but {len(self.map.results)} subscripts"
            raise SourceError(use.start, f"{use.name} has {counts}")

    def node(self, graph: Graph | GraphBuilder) -> Node | None:
        """The buffer's node, if it has a layout or is a view into one."""
        node = graph.values.get(self.buffer.use.value) if self.buffer.use.value else None
        return node if node and node.is_buffer else None


@dataclass(eq=False, slots=True)
class Access(Role):
    known_as: ClassVar[Knowledge] = "described"
    subscripts: Sequence[Subscript]
    attributes: Attributes
    generic: Generic | None
    plain_name: str | None = None  # the op that does the same with plain indices
    stored: Use | None = None
    element_refs: Sequence[TypeRef] = ()
    segments: Sequence[int] = field(init=False)

    def __post_init__(self) -> None:
        attributes = self.attributes
        has_segments = self.generic is not None and attributes.segments_name in attributes
        self.segments = attributes.integers(attributes.segments_name) if has_segments else ()

    @property
    def is_disposable(self) -> bool:
        """Nothing keeps it for the later steps, so it must have no part in them."""
        return type(self).examine is Role.examine and type(self).prepare is Role.prepare

    def connect(self, graph: GraphBuilder) -> None:
        first = graph.operand(self.subscripts[0].buffer)
        for subscript in self.subscripts[1:]:
            if (other := graph.operand(subscript.buffer)) and first:
                graph.merge_parts(first, other)
        if first and (element := first.parts[0]):
            self._connect_element(graph, element)
        if first and "alignment" in self.attributes:
            graph.aligned.append((first, self.op))

    def _connect_element(self, graph: GraphBuilder, element: Node) -> None:
        """The buffer's elements are buffers with layouts."""
        held = graph.use(self.stored, element.type) if self.stored else None
        if self.op.results:
            held = graph.result(self.op, element.type)
        if held:
            graph.tie(element, held)
        for ref in self.element_refs:
            if ref.type.has_layout:
                graph.spelled(ref, element)

    @property
    def may_become_plain(self) -> bool:
        if not (self.generic or self.stored or self.op.results) and self.attributes.dictionaries:
            return False  # the custom syntax of `memref.prefetch` has no place for attributes
        return bool(self.plain_name) and not {"alignment", "nontemporal"} & self.attributes.entries.keys()

    def sharpened(self, types: Mapping[Value, Memref]) -> Sequence[Typed]:
        return [subscript.buffer for subscript in self.subscripts]

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        subscript = next((one for one in self.subscripts if one.buffer.use is use), None)
        if subscript is None:
            exam.demand(view, self.op, "nothing", "it stores the view itself")
        elif subscript.map_name and not self.may_become_plain:
            exam.demand(view, self.op, "affine", "the view's offsets or steps are no affine operands")

    def view_for(self, out: Conversion, subscript: Subscript) -> Resolved | None:
        return out.view(subscript.buffer.use)

    def stays_affine(self, out: Conversion, view: Resolved) -> bool:
        return view.is_affine(self.op.function in out.callees)

    def foresee(self, out: Conversion) -> None:
        """Say what this affine access will do to the bases of its views."""
        for subscript in (one for one in self.subscripts if out.view(one.buffer.use)):
            view, base = self.view_for(out, subscript), out.base_of(subscript.buffer.use)
            if not (view and self.stays_affine(out, view)):
                out.names.note_loops(base, self.op)
            if not view or view.view.base.reached.of:
                out.names.note_second_name(base)

    def rewrite(self, out: Conversion) -> None:
        self.write(out, {}, {})

    def write(
        self,
        out: Conversion,
        changes: dict[str, str | None],
        replaced: Mapping[Use, Operand],
        mask: Operand | None = None,
    ) -> None:
        """Rewrite the subscripts and the `replaced` operands. A generic op gains `mask` as its last."""
        generic = self.generic
        operands = out.operands(generic) if generic else []
        for use, operand in replaced.items():
            out.redirect(use, operand.name)
            if generic:
                operands[generic.uses.index(use)] = operand
        segments = list(self.segments)
        for subscript in reversed(self.subscripts):
            is_demoted = subscript.buffer.use in out.plain_accesses and self.may_become_plain
            if not (is_demoted or out.moves(subscript.node(out.graph))):
                continue
            names = self._respell(out, subscript, changes)
            if generic:
                first = subscript.position + 1
                operands[first - 1 : first + len(subscript.operands)] = [
                    out.operand(subscript.buffer),
                    *indices(names),
                ]
                starts = [0, *accumulate(self.segments)]
                for at, size in enumerate(self.segments):  # empty segments may start there too
                    if starts[at] == first and (size or not subscript.operands):
                        segments[at] += len(names) - len(subscript.operands)
                        break
        if generic:
            if mask:
                operands.append(mask)
                segments[-1:] = [1] if segments else []
            out.set_operands(generic, operands)
            changes |= self.attributes.resized_segments(segments) if segments else {}
        if changes:
            out.set_attributes(self.attributes, changes)

    def logical(self, out: Conversion, subscript: Subscript, terms: Terms) -> tuple[Expr, ...]:
        dims = subscript.map.dims
        symbols = [terms.of(out.name(use), "s") for use in subscript.operands[dims:]]  # a value may be both
        return subscript.map([terms.of(out.name(use)) for use in subscript.operands[:dims]] + symbols)

    def _spell(self, out: Conversion, subscripts: tuple[Expr, ...], terms: Terms) -> str:
        text = terms.spell(subscripts)
        return out.before(self.op).affine_subscript(subscripts, terms) if "#" in text else text

    def _by_template(self, out: Conversion, subscript: Subscript) -> str | None:
        """The commonest new subscript: an affine one that stays so, on a buffer, with distinct operands."""
        use = subscript.buffer.use
        if self.generic or not subscript.map_name or use in out.plain_accesses:
            return None
        form, names = out.graph.form(out.graph.node_of(use)), list(map(out.name, subscript.operands))
        if not form or len(set(names)) < len(names):
            return None
        text = _template(subscript.map, form.map).format(*names)
        return None if "#" in text else text

    def _respell(self, out: Conversion, subscript: Subscript, changes: dict[str, str | None]) -> list[str]:
        """Edit a custom op's subscript; return the operands that a generic op's needs."""
        if text := self._by_template(out, subscript):
            out.replace(subscript.span, text)
            return []
        buffer, use, view = subscript.buffer, subscript.buffer.use, self.view_for(out, subscript)
        terms = out.terms_for(buffer, self.op, view) if view else Terms()
        located = out.locate(buffer, self.logical(out, subscript, terms), terms, self.op, view)
        if view:
            out.retarget(buffer, located.buffer)
        is_affine = use not in out.plain_accesses and (not view or self.stays_affine(out, view))
        turns_plain = not is_affine and self.may_become_plain
        if subscript.map_name and not turns_plain:
            if not self.generic:
                out.replace(subscript.span, self._spell(out, located.indices, terms))
                return []
            mapping, used = affine.close_over(located.indices)
            changes[subscript.map_name] = str(mapping)
            return [terms.names[var] for var in used]
        if subscript.map_name:
            assert self.plain_name
            name = f'"{self.plain_name}"' if self.generic else out.builder(self.op).op_name(self.plain_name)
            out.replace((self.op.name_start, self.op.name_end), name)
            changes[subscript.map_name] = None
        code = out.before(self.op)
        names = [
            code.index(index, terms, f"{use.name}_i{axis}") for axis, index in enumerate(located.indices)
        ]
        if not self.generic:
            out.replace(subscript.span, ", ".join(names))
        return names


@lru_cache(maxsize=1024)
def _template(subscript: AffineMap, layout: AffineMap) -> str:
    """The composed subscript, with `{0}` for its first operand. The terms come in the order of `logical`."""
    terms, fields = Terms(), [f"{{{at}}}" for at in range(subscript.dims + subscript.symbols)]
    symbols = [terms.of(name, "s") for name in fields[subscript.dims :]]
    return terms.spell(layout(subscript([*map(terms.of, fields[: subscript.dims]), *symbols])))


@dataclass(eq=False)
class IndexedAccess(Access):
    """A user's op that is declared to take subscripts."""

    known_as: ClassVar = "indexed"
    takes_views: bool = field(default=True, kw_only=True)

    def connect(self, graph: GraphBuilder) -> None:
        super().connect(graph)
        for subscript in self.subscripts:
            graph.expose(subscript.node(graph))

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        (Access if self.takes_views and Goals.of(exam.config).removes_views else Role).demand(
            self, exam, use, view
        )
