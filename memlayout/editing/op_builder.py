"""Write new ops in the spelling of the code around them: custom, generic, or that of 2020."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from ..layout import affine
from ..layout.affine import AffineMap, Expr, Var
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


@dataclass
class Line:
    """Attributes would go between `head` and `tail`."""

    depth: int
    result: str
    head: str
    tail: str = ""


class OpBuilder:
    def __init__(
        self, fresh: Callable[[str], str], generic: bool, is_bare: Callable[[str], bool], llvm: LlvmRelease
    ) -> None:
        self.fresh = fresh
        self.llvm = llvm
        self.generic = generic
        self.lines: list[Line] = []
        self._is_bare = is_bare
        self._depth = 0
        self._outermost = 0  # where the statement that we are inside starts
        self._constants: dict[int, str] = {}

    @property
    def has_properties(self) -> bool:
        """Before `<{...}>`, each release named attributes in its own way, so custom syntax serves better."""
        return self.generic and self.llvm.is_at_least(17)

    def op_name(self, name: str) -> str:
        dialect, _, rest = name.partition(".")
        return _NAMES_OF_2020.get(name, rest) if self._is_bare(dialect) else name

    def verbatim(self, result: str, text: str) -> None:
        self.lines.append(Line(self._depth, result, text))

    def op(
        self,
        name: str,
        custom: tuple[str, str],
        operands: Sequence[Operand],
        result: Operand | None = None,
        properties: str = "",
    ) -> str:
        """Write an op. `custom` is its custom syntax before and after the attributes.

        The name in `result` is a hint; the name that the result got is returned.
        """
        if self.has_properties if properties else self.generic:
            head, tail = _generic_head(name, operands, properties), _signature(operands, result)
        else:
            head, tail = f"{self.op_name(name)}{custom[0]}", custom[1]
        self.lines.append(Line(self._depth, self.fresh(result.name) if result else "", head, tail))
        return self.lines[-1].result

    def any_op(self, name: str, operands: Sequence[Operand], result: Operand, attributes: str) -> str:
        """An op whose custom syntax is not known."""
        head = _generic_head(name, operands, "") + (f" {attributes}" if attributes else "")
        self.lines.append(Line(self._depth, self.fresh(result.name), head, _signature(operands, result)))
        return self.lines[-1].result

    def name_last(self, name: str) -> None:
        """Give the last op's result a name that other text already uses."""
        self.lines[-1].result = name

    def literal(self, attribute: str, type_: str, hint: str) -> str:
        return self.op(
            "arith.constant", ("", f" {attribute}"), (), Operand(hint, type_), f"value = {attribute}"
        )

    def constant(self, value: int) -> str:
        if value not in self._constants:
            self._constants[value] = self.literal(f"{affine.wrapped(value)} : index", "index", f"c{value}")
            if self._depth:
                self.lines[-1].depth = 0
                self.lines.insert(self._outermost, self.lines.pop())
                self._outermost += 1
        return self._constants[value]

    def value(self, size: Size) -> str:
        return self.constant(size) if isinstance(size, int) else size

    def apply(self, results: Sequence[Expr], terms: Terms, hint: str, op: str = "affine.apply") -> str:
        mapping, dims, used = _spelled_map(tuple(results))
        names = [terms.names[var] for var in used]
        symbols = f"[{', '.join(names[dims:])}]" if names[dims:] else ""
        custom = f" {mapping}({', '.join(names[:dims])}){symbols}"
        return self.op(op, (custom, ""), indices(names), Operand(hint, "index"), f"map = {mapping}")

    def index(self, expr: Expr, terms: Terms, hint: str) -> str:
        """A value for `expr`, with no new op if it is a value already."""
        if not all(atom.is_affine for atom in expr.applications()):
            expr = self._multiplied(expr, terms)
        if expr.is_constant:
            return self.constant(expr.constant)
        if isinstance(expr.atom, Var):
            return terms.names[expr.atom]
        return self.apply([expr], terms, hint)

    def _multiplied(self, expr: Expr, terms: Terms) -> Expr:
        """An affine map multiplies only by symbols, so any other product gets an op of its own."""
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
            return self.apply([expr], terms, hint)
        return self.apply([expr, affine.number(0)], terms, hint, "affine.max")

    def arithmetic(self, name: str, operands: Sequence[str], type_: str, hint: str) -> str:
        typed = [Operand(operand, type_) for operand in operands]
        return self.op(name, (f" {', '.join(operands)}", f" : {type_}"), typed, Operand(hint, type_))

    def convert(self, name: str, source: Operand, result: Operand) -> str:
        return self.op(name, (f" {source.name}", f" : {source.type} to {result.type}"), [source], result)

    def equal(self, left: str, right: str, hint: str) -> str:
        predicate = '"eq"' if self._is_bare("arith") else "eq"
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
        return self.apply([terms.of(name)], terms, hint or name)

    def _subscript(
        self, buffer: Operand, at: Sequence[Expr], terms: Terms, is_affine: bool
    ) -> tuple[str, list[str], str]:
        """An access's custom `%m[...]`, and its generic operands and properties."""
        if is_affine:
            mapping, used = affine.close_over(at)
            return (
                "" if self.has_properties else f"{buffer.name}[{self.affine_subscript(at, terms)}]",
                [terms.names[var] for var in used],
                f"map = {mapping}",
            )
        names = [self.index(index, terms, f"{buffer.name}_i{axis}") for axis, index in enumerate(at)]
        return buffer.name + spell_mixed(names), names, ""

    def load(
        self, buffer: Operand, at: Sequence[Expr], terms: Terms, is_affine: bool, element: Operand
    ) -> Operand:
        subscript, names, properties = self._subscript(buffer, at, terms, is_affine)
        name, custom = "affine.load" if is_affine else "memref.load", (f" {subscript}", f" : {buffer.type}")
        return Operand(self.op(name, custom, [buffer, *indices(names)], element, properties), element.type)

    def store(
        self, buffer: Operand, at: Sequence[Expr], terms: Terms, is_affine: bool, value: Operand
    ) -> None:
        subscript, names, properties = self._subscript(buffer, at, terms, is_affine)
        name, custom = (
            "affine.store" if is_affine else "memref.store",
            (f" {value.name}, {subscript}", f" : {buffer.type}"),
        )
        self.op(name, custom, [value, buffer, *indices(names)], None, properties)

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

    @contextmanager
    def loop(self, index: str, size: Size, is_affine: bool) -> Iterator[None]:
        """A loop in which `index` runs from 0 to `size`."""
        operands, properties = [], ""
        generic = self.generic and (not is_affine or self.llvm.is_at_least(18))  # which renamed the bounds
        if is_affine:
            dialect, header = "affine", f"0 to {size}"
            lower, upper = (AffineMap(0, 0, (affine.number(int(bound)),)) for bound in (0, size))
            properties = (
                f"lowerBoundMap = {lower}, operandSegmentSizes = array<i32: 0, 0, 0>, "
                f"step = 1 : index, upperBoundMap = {upper}"
            )
        else:
            operands = indices([self.constant(0), self.value(size), self.constant(1)])
            dialect, header = "scf", "{} to {} step {}".format(*(operand.name for operand in operands))
        if not generic:
            with self.region(f"{dialect}.for {index} = {header} {{", (), ("}", "")):
                yield
            return
        head = _generic_head(f"{dialect}.for", operands, properties) + " ({"
        with self.region(head, indices([index]), ("})", _signature(operands, None))):
            yield
            self.op(f"{dialect}.yield", ("", ""), ())

    @contextmanager
    def region(self, head: str, arguments: Sequence[Operand], closing: tuple[str, str]) -> Iterator[None]:
        if not self._depth:
            self._outermost = len(self.lines)
        self.verbatim("", head)
        if arguments:
            self.verbatim("", f"^bb0({', '.join(f'{name}: {type_}' for name, type_ in arguments)}):")
        self._depth += 1
        yield
        self._depth -= 1
        self.lines.append(Line(self._depth, "", *closing))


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
