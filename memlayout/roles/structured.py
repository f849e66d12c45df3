"""Linalg ops on memrefs: the layout is composed into the indexing maps, where that is valid linalg."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from .. import facts
from ..editing.conversion import Conversion
from ..editing.op_builder import OpBuilder, Operand
from ..groups.builder import GraphBuilder
from ..groups.graph import Graph
from ..groups.nodes import Node
from ..layout.affine import AffineMap, Var, dimensions
from ..layout.shape import Form
from ..syntax.attributes import Attributes, Unreadable
from ..syntax.cursor import Generic
from ..syntax.ir import Use, Value
from ..syntax.lexical import Span
from ..syntax.lists import Typed
from ..syntax.types import Memref
from .bulk import Bulk
from .role import Examination, Role

Body = Callable[[OpBuilder, Sequence[Operand]], Operand]  # one element of each operand -> the new output

# What a named op says in attributes, a generic one says in its maps and its body.
_NAMED_ATTRIBUTES = frozenset(
    {
        "cast",
        "kind",
        "strides",
        "dilations",
        "permutation",
        "dimensions",
        "indexing_maps",
        "linalg.memoized_indexing_maps",
    }
)
# Ops that neither see the loops' indices nor leave a trace of their order. In 2020 arithmetic had no prefix.
_IN_ANY_ORDER = re.compile(
    r"""(?:arith|math|complex|index|scf|ub|builtin)\..+ | linalg\.yield | tensor\.(?:extract|dim)
    | (?:affine|memref)\.(?:load|get_global|subview|cast|dim|rank|apply|min|max|if|for|yield)
    | vector\.(?!\w*(?:store|write|scatter|print)).+
    | (?:std\.)?(?!call|store|dma|assert|\w*atomic)[^.]+""",
    re.VERBOSE,
)


class _Plan(NamedTuple):
    is_flat: bool = False  # it runs over the new shape, element by element
    falls_back: bool = False


@dataclass(eq=False)
class Structured(Role):
    trait: ClassVar = "described"
    operands: Sequence[Typed]
    input_count: int
    maps: Sequence[AffineMap]
    reductions: frozenset[int]
    attributes: Attributes
    generic: Generic | None
    end: int
    body: Body | None = None  # for a named op that is written without its region
    arguments: Span | None = None  # the `(%in: T, ...)` before the region of `linalg.map` or `reduce`
    fallback: Bulk | None = None
    is_named: bool = True
    takes_any_rank: bool = False  # it has no attribute about particular axes

    def __post_init__(self) -> None:
        if len(self.maps) != len(self.operands) or len({mapping.dims for mapping in self.maps}) != 1:
            raise Unreadable("it does not have one indexing map for each operand")
        for (_, ref), mapping in zip(self.operands, self.maps, strict=True):
            if mapping.symbols or (
                isinstance(ref.type, Memref) and len(ref.type.shape) != len(mapping.results)
            ):
                raise Unreadable("an indexing map does not fit its operand")
            if any(part.has_layout for part in ref.type.parts):
                raise Unreadable("its elements have layouts")

    def takes_view(self, use: Use, affine_offsets: bool) -> bool:
        return self.fallback is not None

    def sharpened(self, types: Mapping[Value, Memref]) -> Sequence[Typed]:
        return self.fallback.sharpened(types) if self.fallback else ()

    def connect(self, graph: GraphBuilder) -> None:
        for operand in self.operands:
            graph.operand(operand)

    def _nodes(self, graph: Graph) -> list[Node | None]:
        return [graph.node_at(operand.ref) for operand in self.operands]

    def _composed(self, forms: Sequence[Form | None]) -> list[AffineMap]:
        pairs = zip(self.maps, forms, strict=True)
        return [AffineMap(old.dims, 0, form.map(old.results)) if form else old for old, form in pairs]

    def examine(self, exam: Examination) -> _Plan:
        nodes = self._nodes(exam.graph)
        forms = list(map(exam.graph.form, nodes))
        problem = "a view" if any(node in exam.graph.folded for node in nodes) else self._problem(forms)
        if problem and self.fallback:
            self.fallback.examine(exam)
            return _Plan(falls_back=True)
        is_flat = False
        if problem and self._can_run_flat(forms):
            if witness := self._sees_order():
                problem += f", and {witness} in its body could tell if it ran over the new shape"
            else:
                is_flat, problem = True, None
                exam.join([node for node in nodes if node])
        # A permutation alone always composes, so it need not stay with the others.
        permutations = [form if form and form.map.is_permutation else None for form in forms]
        for node, form, permutation in zip(nodes, forms, permutations, strict=True):
            if form:
                fails = (
                    problem and not form.map.is_identity and (not permutation or self._problem(permutations))
                )
                exam.note(
                    node,
                    facts.Composed(self.op.name, "invalid" if fails else "valid"),
                    self.op,
                    problem or "",
                )
        return _Plan(is_flat=is_flat)

    def _problem(self, forms: Sequence[Form | None]) -> str | None:
        composed = self._composed(forms)
        if composed == list(self.maps) and all(form is None or form.map.is_identity for form in forms):
            return None
        if "library_call" in self.attributes:
            return "its library call expects the old layout"
        bounded = set()
        is_empty = any(isinstance(ref.type, Memref) and 0 in ref.type.shape for _, ref in self.operands)
        for old, new, form in zip(self.maps, composed, forms, strict=True):
            if form and is_empty and not form.map.is_permutation:
                return "an operand is empty, and its new shape may not be"
            for axis, result in enumerate(new.results):
                # Linalg takes a loop's length from any axis that the loop indexes directly.
                if isinstance(result.atom, Var):
                    source = form.map.results[axis].atom if form else None
                    if form and not (isinstance(source, Var) and old.results[source.position] == result):
                        return f"loop {result} would take its length from a padded axis"
                    bounded.add(result)
        if missing := [loop for loop in dimensions(self.maps[0].dims) if loop not in bounded]:
            return f"no operand would give the length of loop {missing[0]}"
        return self._body_problem()

    def _body_problem(self) -> str | None:
        try:
            if self.body:
                self.body(OpBuilder(str, generic=False, is_bare=lambda _: False), self._elements(str))
        except Unreadable as problem:
            return str(problem)
        return None

    def _is_elementwise(self, maps: Sequence[AffineMap]) -> bool:
        """Whether no loop reduces, and all buffers are indexed alike."""
        shaped = {
            mapping
            for mapping, (_, ref) in zip(maps, self.operands, strict=True)
            if isinstance(ref.type, Memref)
        }
        others = [
            mapping
            for mapping, (_, ref) in zip(maps, self.operands, strict=True)
            if not isinstance(ref.type, Memref)
        ]
        alike = (
            len(shaped) == 1 and shaped.pop().is_permutation and not any(other.results for other in others)
        )
        return alike and not self.reductions

    def _sees_order(self) -> str | None:
        """The name of an op in the body that could tell in which order the loops run."""
        names = (op.name for region in self.op.regions for op in region.walk())
        return next((name for name in names if not _IN_ANY_ORDER.fullmatch(name)), None)

    def _can_run_flat(self, forms: Sequence[Form | None]) -> bool:
        shaped = {
            form for form, (_, ref) in zip(forms, self.operands, strict=True) if isinstance(ref.type, Memref)
        }
        form = shaped.pop() if len(shaped) == 1 else None
        plain = "library_call" not in self.attributes
        return (
            form is not None
            and form.is_gap_free
            and plain
            and self._is_elementwise(self.maps)
            and self.takes_any_rank
        )

    def rewrite(self, out: Conversion) -> None:
        plan = out.plan(self.op, _Plan) or _Plan()
        if self.fallback and plan.falls_back:
            self.fallback.rewrite(out)
            return
        forms = [node.form if node and out.goes(node) else None for node in self._nodes(out.graph)]
        maps = self._composed(forms)
        if plan.is_flat and (form := next(filter(None, forms), None)):
            rank = len(form.physical)
            maps = [AffineMap(rank, 0, dimensions(rank) if operand else ()) for operand in forms]
        if maps == list(self.maps):
            return
        unchanged = self.takes_any_rank and self._is_elementwise(self.maps) and self._is_elementwise(maps)
        if unchanged and not self._sees_order() and (self.is_named or maps[0].dims == self.maps[0].dims):
            return
        kinds = ["reduction" if loop in self.reductions else "parallel" for loop in range(maps[0].dims)]
        quoted = not self.generic or '"' in self.attributes.value("iterator_types")
        iterators = ", ".join(f'"{kind}"' if quoted else f"#linalg.iterator_type<{kind}>" for kind in kinds)
        traits = {"indexing_maps": f"[{', '.join(map(str, maps))}]", "iterator_types": f"[{iterators}]"}
        if not self.is_named:
            self._edit_generic(out, maps, traits if plan.is_flat else {})
        elif self.generic:
            out.replace((self.op.name_start, self.op.name_end), '"linalg.generic"')
            segments = f"array<i32: {self.input_count}, {len(self.operands) - self.input_count}>"
            changes = dict.fromkeys(_NAMED_ATTRIBUTES) | traits | {"operandSegmentSizes": segments}
            out.set_attributes(self.attributes, changes)
        else:
            self._spell_as_generic(out, traits)

    def _edit_generic(self, out: Conversion, maps: Sequence[AffineMap], traits: dict[str, str]) -> None:
        """Keep the spelling, often an alias, of each map that does not change."""
        spans = self.attributes.elements("indexing_maps")
        kept = [
            out.text[slice(*span)] if old == new else str(new)
            for span, old, new in zip(spans, self.maps, maps, strict=True)
        ]
        out.set_attributes(self.attributes, traits or {"indexing_maps": f"[{', '.join(kept)}]"})

    def _elements(self, fresh: Callable[[str], str]) -> list[Operand]:
        types = [ref.type.element if isinstance(ref.type, Memref) else ref.type for _, ref in self.operands]
        return [
            Operand(fresh("in" if at < self.input_count else "out"), t.spelling) for at, t in enumerate(types)
        ]

    def _spell_as_generic(self, out: Conversion, traits: dict[str, str]) -> None:
        operands = [out.operand(operand) for operand in self.operands]
        head = f"linalg.generic {{{', '.join(f'{name} = {value}' for name, value in traits.items())}}}"
        for keyword, group in (("ins", operands[: self.input_count]), ("outs", operands[self.input_count :])):
            if group:
                names, types = (", ".join(column) for column in zip(*group, strict=True))
                head += f" {keyword}({names} : {types})"
        if others := self.attributes.spell(leave_out=_NAMED_ATTRIBUTES):
            head += f" attrs = {others}"
        code, gap = out.builder(self.op), out.line_break(self.op)
        elements = self._elements(code.fresh)
        declared = [f"{element.name}: {element.type}" for element in elements]
        if self.arguments:
            written = out.text[slice(*self.arguments)]
            given = sum(use.binds for use in self.op.uses)  # older `linalg.map` has none for its output
            label = ", ".join(filter(None, [written, *declared[given:]]))
            out.replace((self.op.name_start, self.op.regions[0].start + 1), f"{head} {{{gap}^bb0({label}):")
            return
        assert self.body
        result = self.body(code, elements)
        code.verbatim("", f"linalg.yield {result.name} : {result.type}")
        for line in code.lines:
            line.depth = 1
        lines = [f"{head} {{", f"^bb0({', '.join(declared)}):", *out.render(self.op, code.lines), "}"]
        out.replace((self.op.name_start, self.end), gap.join(lines))
