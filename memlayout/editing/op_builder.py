"""Write new ops in the spelling of the code around them: custom, generic, or that of 2020."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from ..layout import affine
from ..layout.affine import Expr, Var
from ..layout.arith import Side, as_arith
from ..layout.views import packed_strides
from ..program.llvm_release import LlvmRelease
from ..syntax.lexical import repeats_a_group
from ..syntax.types import Memref
from .operands import Operand, Size, Terms, indices, spell_mixed, spell_static

_NAMES_OF_2020 = {
    "memref.cast": "memref_cast",
    "memref.reinterpret_cast": "memref_reinterpret_cast",
    "arith.andi": "and",
}
_DIVISIONS = {"floordiv": "arith.divsi", "mod": "arith.remsi"}  # of positions and sizes, never below zero

# The attributes that mean something to each kind of op that is written here.
_OWN_ATTRIBUTES = {
    "loop": {"step", "lowerBoundMap", "upperBoundMap", "unsignedCmp", "operandSegmentSizes"},
    "store": {"map", "alignment", "nontemporal"},
    "size": {"value", "map", "overflowFlags"},
    "linalg": {"indexing_maps", "iterator_types", "doc", "library_call", "operandSegmentSizes"},
}


def clash_among(names: Set[str], kind: Literal["loop", "store", "size", "linalg"]) -> str | None:
    """Why a new op of this kind cannot take the place of one with these attributes, if it cannot."""
    taken = min(names & _OWN_ATTRIBUTES[kind], default=None)
    return taken and f"its '{taken}' attribute could mean something else to the op that replaces it"


@dataclass(slots=True)
class Line:
    """Attributes would go between `head` and `tail`."""

    depth: int
    result: str
    head: str
    tail: str = ""
    ends_op: bool = True  # so that a location may follow


class OpBuilder:
    def __init__(
        self,
        fresh: Callable[[str], str],
        llvm: LlvmRelease,
        generic: bool = False,
        bare_dialects: Container[str] = (),
        may_be_affine: bool = True,
    ) -> None:
        self.fresh = fresh
        self.llvm = llvm
        self.generic = generic
        self.lines: list[Line] = []
        self._bare_dialects = bare_dialects  # whose ops had no prefix in 2020
        self._may_be_affine = may_be_affine  # or else indices are computed by arith
        self._depth = 0
        self._outermost = 0  # where the statement that we are inside starts
        self._constants: dict[int, str] = {}

    @property
    def has_properties(self) -> bool:
        """Before `<{...}>`, each release named attributes in its own way, so custom syntax serves better."""
        return self.generic and self.llvm.is_at_least(17)

    def op_name(self, name: str) -> str:
        if not self._bare_dialects:
            return name
        dialect, _, rest = name.partition(".")
        return _NAMES_OF_2020.get(name, rest) if dialect in self._bare_dialects else name

    def verbatim(self, result: str, text: str) -> None:
        self.lines.append(Line(self._depth, result, text))

    def op(
        self,
        name: str,
        custom: tuple[str, str],
        operands: Sequence[Operand],
        result: Operand | None = None,
        properties: str = "",
        since: int = 17,
    ) -> str:
        """Write an op. `custom` is its custom syntax before and after the attributes.

        Its properties have this spelling `since` a release.
        The name in `result` is a hint; the name that the result got is returned.
        """
        if self.generic and (not properties or self.llvm.is_at_least(since)):
            head, tail = _generic_head(name, operands, properties), _signature(operands, result)
        else:
            head, tail = f"{self.op_name(name)}{custom[0]}", custom[1]
        self.lines.append(Line(self._depth, self.fresh(result.name) if result else "", head, tail))
        return self.lines[-1].result

    def _custom(self, hint: str, name: str, head: str, tail: str) -> str:
        """The commonest ops come here directly, since custom syntax needs no typed operands."""
        result = self.fresh(hint) if hint else ""
        self.lines.append(Line(self._depth, result, self.op_name(name) + head, tail))
        return result

    def any_op(self, name: str, operands: Sequence[Operand], result: Operand, attributes: str) -> str:
        """An op whose custom syntax is not known."""
        head = _generic_head(name, operands, "") + (f" {attributes}" if attributes else "")
        self.lines.append(Line(self._depth, self.fresh(result.name), head, _signature(operands, result)))
        return self.lines[-1].result

    def name_last(self, name: str) -> None:
        """Give the last op's result a name that other text already uses."""
        self.lines[-1].result = name

    def literal(self, attribute: str, type_: str, hint: str) -> str:
        if not self.generic:
            return self._custom(hint, "arith.constant", "", f" {attribute}")
        return self.op(
            "arith.constant", ("", f" {attribute}"), (), Operand(hint, type_), f"value = {attribute}"
        )

    def constant(self, value: int) -> str:
        if (name := self._constants.get(value)) is None:
            name = self._constants[value] = self.literal(*_index_literal(value))
            if self._depth:
                self.lines[-1].depth = 0
                self.lines.insert(self._outermost, self.lines.pop())
                self._outermost += 1
        return name

    def value(self, size: Size) -> str:
        return self.constant(size) if isinstance(size, int) else size

    def apply(self, expr: Expr, terms: Terms, hint: str) -> str:
        """New ops for `expr`, of which the last gives it."""
        if self._may_be_affine:
            return self._affine("affine.apply", (expr,), terms, hint)
        if expr.is_constant:
            return self.literal(f"{affine.wrapped(expr.constant)} : index", "index", hint)
        steps, values = as_arith(expr), list[str]()

        def operand(side: Side) -> str:
            if isinstance(side, Var):
                return terms.names[side]
            return values[side] if isinstance(side, int) else self.constant(side.constant)

        for name, left, right in steps:
            own = hint if len(values) == len(steps) - 1 else "index"
            values.append(self.arithmetic(name, (operand(left), operand(right)), "index", own))
        return values[-1]

    def _affine(self, op: str, results: tuple[Expr, ...], terms: Terms, hint: str) -> str:
        mapping, dims, used = _spelled_map(results)
        names = [terms.names[var] for var in used]
        symbols = f"[{', '.join(names[dims:])}]" if names[dims:] else ""
        custom = f" {mapping}({', '.join(names[:dims])}){symbols}"
        return self.op(op, (custom, ""), indices(names), Operand(hint, "index"), f"map = {mapping}")

    def index(self, expr: Expr, terms: Terms, hint: str) -> str:
        """A value for `expr`, with no new op if it is a value already."""
        if self._may_be_affine and not all(one.is_affine for one in expr.applications()):
            expr = self._multiplied(expr, terms)
        if isinstance(atom := expr.atom, Var):
            return terms.names[atom]
        if expr.is_constant:
            return self.constant(expr.constant)
        return self.apply(expr, terms, hint)

    def _multiplied(self, expr: Expr, terms: Terms) -> Expr:
        """An affine map multiplies and divides only by symbols, so any other term gets an op of its own."""
        parts = [affine.number(expr.constant)]
        for atom, factor in expr.terms:
            term = affine.of(atom)
            if isinstance(atom, affine.Apply):
                sides = [self._multiplied(side, terms) for side in (atom.left, atom.right)]
                if atom.operator == "*" and all(
                    any(var.kind == "d" for var in side.variables()) for side in sides
                ):
                    factors = [self.index(side, terms, "index") for side in sides]
                    term = terms.of(self.arithmetic("arith.muli", factors, "index", "scaled"))
                elif atom.operator in _DIVISIONS and any(var.kind == "d" for var in sides[1].variables()):
                    operands = [self.index(side, terms, "index") for side in sides]
                    term = terms.of(self.arithmetic(_DIVISIONS[atom.operator], operands, "index", "index"))
                else:
                    term = affine.apply(atom.operator, *sides)
            parts.append(term * factor)
        return affine.total(parts)

    def define_index(self, name: str, size: Size, may_be_dimension: bool) -> None:
        """Give a value that other text already uses. `affine.apply` would pass on that it is a dimension."""
        if isinstance(size, int):
            self.literal(f"{size} : index", "index", "size")
        elif may_be_dimension:
            self.copy_of_index(size, "size")
        else:
            self.arithmetic("arith.addi", [size, self.constant(0)], "index", "size")
        self.name_last(name)

    def extent(self, extent: Expr, sizes: Callable[[int], Size], hint: str) -> str:
        """A physical size from logical ones, never below zero."""
        terms = Terms()
        logical = {var: terms.of(sizes(var.position)) for var in sorted(extent.variables())}
        expr = _rounded_up(extent.substitute(logical.__getitem__))
        if isinstance(expr.atom, Var):
            return terms.names[expr.atom]
        if _is_never_negative(expr):
            return self.apply(expr, terms, hint)
        if self._may_be_affine:
            return self._affine("affine.max", (expr, affine.number(0)), terms, hint)
        return self.arithmetic(
            "arith.maxsi", [self.index(expr, terms, "index"), self.constant(0)], "index", hint
        )

    def arithmetic(self, name: str, operands: Sequence[str], type_: str, hint: str) -> str:
        custom = f" {', '.join(operands)}", f" : {type_}"
        if not self.generic:
            return self._custom(hint, name, *custom)
        typed = [Operand(operand, type_) for operand in operands]
        return self.op(name, custom, typed, Operand(hint, type_))

    def convert(self, name: str, source: Operand, result: Operand) -> str:
        return self.op(name, (f" {source.name}", f" : {source.type} to {result.type}"), [source], result)

    def equal(self, left: str, right: str, hint: str) -> str:
        predicate = '"eq"' if "arith" in self._bare_dialects else "eq"
        custom = f" {predicate}, {left}, {right}", " : index"
        return self.op(
            "arith.cmpi", custom, indices([left, right]), Operand(hint, "i1"), "predicate = 0 : i64"
        )

    def compare_floats(self, predicate: Literal["ogt", "olt", "ueq"], left: Operand, right: Operand) -> str:
        custom, number = (
            (f" {predicate}, {left.name}, {right.name}", f" : {left.type}"),
            {"ogt": 2, "olt": 4, "ueq": 8}[predicate],
        )
        return self.op(
            "arith.cmpf", custom, [left, right], Operand(predicate, "i1"), f"predicate = {number} : i64"
        )

    def select(self, condition: str, chosen: str, other: str, result: Operand) -> str:
        operands = [Operand(condition, "i1"), Operand(chosen, result.type), Operand(other, result.type)]
        return self.op(
            "arith.select", (f" {condition}, {chosen}, {other}", f" : {result.type}"), operands, result
        )

    def select_each(self, condition: str, results: Iterable[Operand], *sides: Sequence[str]) -> None:
        """A choice between two values that are now several. Other text already uses the results' names."""
        for result, chosen, other in zip(results, *sides, strict=True):
            self.select(condition, chosen, other, result)
            self.name_last(result.name)

    def dim(self, buffer: Operand, axis: int, hint: str) -> str:
        position = self.constant(axis)
        custom = "", f" {buffer.name}, {position} : {buffer.type}"
        return self.op("memref.dim", custom, [buffer, *indices([position])], Operand(hint, "index"))

    def affine_subscript(self, at: Sequence[Expr], terms: Terms) -> str:
        """What goes between an affine access's brackets, where MLIR cannot parse two mentions of `%r#N`."""
        text = terms.spell(tuple(at))
        for var, name in terms.names.items():
            if "#" in name and name in text and repeats_a_group(text, name):
                terms.names[var] = self.copy_of_index(name)
        return terms.spell(tuple(at))

    def copy_of_index(self, name: str, hint: str | None = None) -> str:
        terms = Terms()
        return self.apply(terms.of(name), terms, hint or name)

    def load(self, buffer: Operand, at: Sequence[str], element: Operand) -> Operand:
        custom = f" {buffer.name}{spell_mixed(at)}", f" : {buffer.type}"
        if not self.generic:
            return Operand(self._custom(element.name, "memref.load", *custom), element.type)
        return Operand(self.op("memref.load", custom, [buffer, *indices(at)], element), element.type)

    def store(self, buffer: Operand, at: Sequence[str], value: Operand) -> None:
        custom = f" {value.name}, {buffer.name}{spell_mixed(at)}", f" : {buffer.type}"
        if self.generic:
            self.op("memref.store", custom, [value, buffer, *indices(at)])
        else:
            self._custom("", "memref.store", *custom)

    def transpose(self, vector: Operand, order: Sequence[int], result: Operand) -> str:
        custom = f" {vector.name}, {spell_mixed(order)}", f" : {vector.type} to {result.type}"
        return self.op(
            "vector.transpose", custom, [vector], result, f"permutation = {spell_static(order)}", since=18
        )

    def mask(self, bounds: Sequence[str], type_: str) -> str:
        return self.op(
            "vector.create_mask",
            (f" {', '.join(bounds)}", f" : {type_}"),
            indices(bounds),
            Operand("mask", type_),
        )

    def reinterpret(self, source: Operand, sizes: Sequence[Size], strides: Sequence[Size], type_: str) -> str:
        sized, strided = ([item for item in items if isinstance(item, str)] for items in (sizes, strides))
        custom = (
            f" {source.name} to offset: [0], sizes: {spell_mixed(sizes)}, strides: {spell_mixed(strides)}"
        )
        properties = (
            f"operandSegmentSizes = array<i32: 1, 0, {len(sized)}, {len(strided)}>, "
            "static_offsets = array<i64: 0>, "
            f"static_sizes = {spell_static(sizes)}, static_strides = {spell_static(strides)}"
        )
        operands, tail = [source, *indices(sized + strided)], f" : {source.type} to {type_}"
        return self.op(
            "memref.reinterpret_cast", (custom, tail), operands, Operand("view", type_), properties
        )

    def plain(self, source: Operand, sizes: Sequence[Size], memref: Memref) -> Operand:
        """The memory of `source` as a `memref` with no layout, whose run-time sizes are among `sizes`."""
        typed = [
            self.value(size) if static is None else static
            for size, static in zip(sizes, memref.shape, strict=True)
        ]
        terms, strides = Terms(), list[Size]()
        for stride in packed_strides(tuple(map(terms.of, typed))):
            strides.append(stride.constant if stride.is_constant else self.index(stride, terms, "stride"))
        return Operand(self.reinterpret(source, typed, strides, memref.text), memref.text)

    def expand(
        self, source: Operand, groups: Sequence[Sequence[int]], sizes: Sequence[Size], memref: Memref
    ) -> Operand:
        """LLVM 19 changed `memref.expand_shape`, and no spelling of it serves both sides."""
        is_new = self.llvm.is_at_least(19)
        if not (is_new or self.llvm.is_at_most(18)):
            return self.plain(source, sizes, memref)
        grouped = str([list(group) for group in groups])
        custom = f" {source.name} {grouped}" + f" output_shape {spell_mixed(sizes)}" * is_new
        properties = f"reassociation = {grouped}" + f", static_output_shape = {spell_static(sizes)}" * is_new
        operands = [source, *indices([size for size in sizes if isinstance(size, str) and is_new])]
        tail, result = f" : {source.type} into {memref.text}", Operand(f"{source.name}_tiles", memref.text)
        return Operand(
            self.op("memref.expand_shape", (custom, tail), operands, result, properties), memref.text
        )

    def open_loop(self, index: str, size: Size) -> None:
        """A loop from 0 to `size`. It is no `affine.for`, which passes would fuse and hoist out of."""
        start, end, step = bounds = self.constant(0), self.value(size), self.constant(1)
        if self.generic:
            self.open_region(_generic_head("scf.for", indices(bounds), "") + " ({", indices([index]))
        else:
            self.open_region(f"scf.for {index} = {start} to {end} step {step} {{")

    def close_loop(self) -> None:
        if self.generic:
            self.op("scf.yield", ("", ""), ())
            self.close_region("})", " : (index, index, index) -> ()")
        else:
            self.close_region("}", "")

    def open_region(self, head: str, arguments: Sequence[Operand] = ()) -> None:
        if not self._depth:
            self._outermost = len(self.lines)
        self.lines.append(Line(self._depth, "", head, ends_op=False))
        if arguments:
            label = f"^bb0({', '.join(f'{name}: {type_}' for name, type_ in arguments)}):"
            self.lines.append(Line(self._depth, "", label, ends_op=False))
        self._depth += 1

    def close_region(self, head: str, tail: str) -> None:
        self._depth -= 1
        self.lines.append(Line(self._depth, "", head, tail))


@lru_cache(maxsize=1024)
def _index_literal(value: int) -> tuple[str, str, str]:
    """Its attribute, its type and a hint for its name."""
    return f"{affine.wrapped(value)} : index", "index", f"c{value}"


@lru_cache(maxsize=1024)
def _spelled_map(results: tuple[Expr, ...]) -> tuple[str, int, Sequence[Var]]:
    mapping, used = affine.close_over(results)
    return str(mapping), mapping.dims, used


def _generic_head(name: str, operands: Sequence[Operand], properties: str) -> str:
    return f'"{name}"({", ".join(operand.name for operand in operands)})' + (
        f" <{{{properties}}}>" if properties else ""
    )


def _signature(operands: Sequence[Operand], result: Operand | None) -> str:
    returned = "()" if result is None else f"({result.type})" if result.type.startswith("(") else result.type
    return f" : ({', '.join(operand.type for operand in operands)}) -> {returned}"


def _rounded_up(expr: Expr) -> Expr:
    """`(e - 1) floordiv c + 1` reads better as `e ceildiv c`."""
    atom = (expr - 1).atom
    if isinstance(atom, affine.Apply) and atom.operator == "floordiv":
        return affine.apply("ceildiv", _rounded_up(atom.left + 1), atom.right)
    return expr


def _is_never_negative(expr: Expr) -> bool:
    """For variables that are sizes."""
    return expr.constant >= 0 and all(
        factor > 0 and (isinstance(atom, Var) or _is_never_negative(atom.left)) for atom, factor in expr.terms
    )
