"""Split values into their leaves wherever they cross a function, a block or a loop.

An op that still needs the whole gets it rebuilt just for it. Packing followed by unpacking leaves nothing.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from .. import traits
from ..analysis.linking import link
from ..analysis.verdicts import decide
from ..editing.one_to_n import Expansion, OneToN
from ..editing.op_builder import OpBuilder
from ..editing.operands import Operand
from ..editing.patch import Patch
from ..errors import SourceError
from ..groups.nodes import Remark
from ..program.program import Program
from ..program.validity import must_not_be_a_dimension, must_stay_a_symbol
from ..roles.flow import FunctionOp, Select
from ..syntax.ir import Op, Use, Value
from ..syntax.lexical import repeats_a_group
from ..syntax.lists import Binding
from ..syntax.rebinding import operands_behind
from ..syntax.types import FunctionType, spell_function
from . import Outcome, packing
from .boundaries import Boundaries, kept_whole, why_whole
from .packing import Item
from .type_rules import Split, Splitter, TypeRule


def decompose(
    program: Program, rules: Sequence[TypeRule], keeps_public: bool, kept: Sequence[bool] | None
) -> Outcome:
    """`kept` has the verdicts if other files, or other parts of this one, have a say in them."""
    boundaries, remarks = Boundaries(program, Splitter(program.types, rules), keeps_public), list[Remark]()
    if kept is None:
        verdicts = decide(link([boundaries.summary]))
        kept, remarks = kept_whole(verdicts, boundaries.summary), list(why_whole(verdicts, lambda _: ""))
    boundaries.keep(kept)
    outcome = _Decomposer(boundaries).run()
    return outcome._replace(remarks=[*outcome.remarks, *remarks])


def _place_to_rebuild(program: Program, use: Use) -> Op:
    """Right before the user, unless that is a `dim` that is a symbol only of a top-level value."""
    op = use.op
    if traits.DIM in op.traits and use.value and use.value.is_top_level and must_stay_a_symbol(program, op):
        while op.parent and op.parent is not op.function:
            op = op.parent
    return op


class _Decomposer:
    def __init__(self, boundaries: Boundaries) -> None:
        self.program = boundaries.program
        self.split = boundaries.split
        self.patch = Patch(self.program)
        self.boundaries = boundaries
        self.places = self.boundaries.graph.places
        self.expanded = {
            binding: self._expand(binding)
            for binding in self.boundaries.bindings
            if self.boundaries.changes(binding)
        }
        self.remarks: list[Remark] = []
        self.splits: dict[Value, Split] = {}  # values whose type decomposes
        self.replaced: dict[Value, Item] = {}  # values that no longer exist, and what they are now
        self.packed: dict[Value, Item] = {}  # results of existing pack ops, and their parts
        self.unpacked: dict[Value, list[str]] = {}
        self.part_types: dict[Value, str] = {}  # of the replaced results of unpack ops
        self.gone: dict[Op, None] = {}
        self.consumed: set[Use] = set()  # uses that take the parts and not the whole
        self.behind = operands_behind(
            self.program.module
        )  # uses that must go through an operand of an op around
        self.rebound = {use.value for use in self.behind.values()}

    def _expand(self, binding: Binding) -> Expansion:
        types = self.boundaries.spell(binding.type)
        return Expansion(
            types, [""] if len(types) == 1 else [f"_{n}" for n in range(len(types))], share_attributes=True
        )

    def run(self) -> Outcome:
        one_to_n = OneToN(self.patch, self.expanded)
        for role in self.boundaries.flows:
            one_to_n.name_values(role.op, role.bindings)
        self._learn_types(one_to_n)
        selects = list(self._split_selects())
        self._fold_packing()
        self._rebuild_wholes()
        for select, names in selects:
            self._select_leaves(select, names)
        for role in self.boundaries.flows:
            one_to_n.edit(role.listings, role.counts, self._operands)
            for whole in role.wholes:
                if whole.respelled and any(binding in self.expanded for binding in whole.bindings):
                    self.patch.respell(
                        whole.ref[1:], whole.ref.type.with_parts(list(map(self._types, whole.bindings)))
                    )
            if isinstance(role, FunctionOp):
                self._remark_on(role)
        for ref in (ref for select in self.boundaries.selects for ref in select.refs):
            if isinstance(ref.type, FunctionType):
                self.patch.respell(ref[1:], self.boundaries.spell(ref.type)[0])
        for op in self.gone:
            self.patch.delete(op)
        return Outcome(self.patch.finish(), self.remarks)

    def _types(self, binding: Binding) -> Sequence[str]:
        return self.expanded[binding].types if binding in self.expanded else [binding.type.text]

    def _remark_on(self, function: FunctionOp) -> None:
        name = f"@{self.program.name_of(function.op)}"
        if any(binding in self.expanded for binding in function.bindings):
            lists = (
                [text for binding in bindings for text in self._types(binding)]
                for bindings in (function.parameters, function.results)
            )
            self.remarks.append(
                Remark("ML401", self.places(function.op), f"{name} becomes {spell_function(*lists)}")
            )

    def _learn_types(self, one_to_n: OneToN) -> None:
        for binding in self.boundaries.bindings:
            if (split := self.split(binding.type)).rule:
                uses = [entry.use for entry in binding.entries if entry.use]
                self._learn(split, binding.op, [*binding.values, *(use.value for use in uses)])
                if binding in self.expanded:
                    self.consumed.update(uses)
                    self.replaced |= {
                        value: packing.nest(split, iter(one_to_n.names[value])) for value in binding.values
                    }
        for op in self.program.ops:
            types = packing.signature(self.program, op) if op.results else None
            for value, type_ in zip(op.results, types[1], strict=False) if types else ():
                if (split := self.split(type_)).rule:
                    self._learn(split, op, [value])

    def _learn(self, split: Split, op: Op, values: Iterable[Value | None]) -> None:
        for value in filter(None, values):
            if (known := self.splits.get(value, split).type).key != split.type.key:
                types = f"{split.type.text} here, but {known.text} elsewhere"
                raise SourceError(op.start, f"{value.name} has type {types}")
            self.splits[value] = split

    def _split_selects(self) -> Iterator[tuple[Select, list[str]]]:
        """A choice between decomposed values becomes one choice for each leaf."""
        for select in self.boundaries.selects:
            split, results = self.split(select.refs[0].type), select.op.results
            if not split.rule or split.rule.boundaries_only or len(results) != 1:
                continue
            result = results[0]
            if any(use.value in self.replaced for use in select.choices) or self.consumed.intersection(
                result.uses
            ):
                names = [
                    self.patch.fresh(select.op, f"{result.name}_{n}") for n, _ in enumerate(split.leaves())
                ]
                self._learn(split, select.op, [result, *(use.value for use in select.choices)])
                self.replaced[result] = packing.nest(split, iter(names))
                self.consumed.update(select.choices)
                self.gone[select.op] = None
                yield select, names

    def _select_leaves(self, select: Select, names: Sequence[str]) -> None:
        split, code = self.split(select.refs[0].type), self.patch.before(select.op)
        sides = [self._leaves_at(use, split, code) for use in select.choices]
        results = map(Operand, names, (leaf.type.text for leaf in split.leaves()))
        code.select_each(self.patch.name(select.condition), results, *sides)
        if names:
            del self.gone[select.op]
            self.patch.replace((select.op.start, select.op.name_start), f"{names[-1]} = ")
            self.patch.become_last_written(select.op, select.end, select.attributes)

    def _fold_packing(self) -> None:
        shadowed = self.program.module.shadowed  # their names mean something else at some uses
        for value, split in self.splits.items():
            if (
                value not in self.replaced
                and not any(use.value in shadowed or use in self.behind for use in value.op.uses)
                and (parts := packing.packed_parts(self.program, value.op, split)) is not None
            ):
                self.packed[value] = parts
                self.consumed.update(value.op.uses)
                self.gone[value.op] = None
        pending = [*self.replaced, *self.packed]
        for value in pending:  # a value is looked at again whenever more is known about it
            split = self.splits[value]
            for use in () if value in shadowed else value.uses:
                if use in self.behind or not self.rebound.isdisjoint(use.op.results):
                    continue  # two operands must not come to share a name, either
                paths = None if use.op in self.gone else packing.unpacked_paths(self.program, use.op, split)
                members = [self._member(value, split, path) for path in paths or ()]
                if paths and None not in members and not self._is_a_barrier(use.op, members):
                    self.consumed.add(use)
                    self.gone[use.op] = None
                    for result, (item, part) in zip(use.op.results, filter(None, members), strict=True):
                        self.replaced[result] = item
                        self.part_types[result] = part.type.spelling
                        if part.rule:
                            self.splits[result] = part
                            pending += [result, *self._aliases_of(result)]

    def _is_a_barrier(self, unpack: Op, members: Sequence[tuple[Item, Split] | None]) -> bool:
        """Whether the op keeps what may be a loop variable from a place that takes none."""
        return any(
            member
            and isinstance(part := member[0], Value)
            and not part.is_top_level
            and must_not_be_a_dimension(self.program, result)
            for result, member in zip(unpack.results, members, strict=True)
        )

    def _aliases_of(self, value: Value) -> list[Value]:
        """Results taken out of packs that hold `value`: what is known about them has just grown."""
        packs = [result for use in value.uses for result in use.op.results if result in self.packed]
        gets = (result for pack in packs for use in pack.uses for result in use.op.results)
        return [result for result in gets if self.replaced.get(result) is value and result in self.splits]

    def _resolve(self, item: Item) -> Item:
        passed = set()
        while isinstance(item, Value) and item in self.replaced and item not in passed:
            passed.add(item)
            item = self.replaced[item]
        return item

    def _parts(self, item: Item) -> list[Item] | None:
        item = self._resolve(item)
        parts = self.packed.get(item) if isinstance(item, Value) else item
        return parts if isinstance(parts, list) else None

    def _member(self, item: Item, split: Split, path: Sequence[int]) -> tuple[Item, Split] | None:
        for index in path:
            if (parts := self._parts(item)) is None:
                return None
            item, split = parts[index], split.parts[index]
        return item, split

    def _rebuild_wholes(self) -> None:
        """Serve each use of a value that is gone, and keep the pack ops whose result is still wanted."""
        wanted = [
            use for value in (*self.replaced, *self.packed) for use in value.uses if use not in self.consumed
        ]
        for value in self.packed:
            if not value.uses:
                self._keep(value, wanted)
        rebuilt: dict[tuple[Op, Value], str] = {}
        for use in wanted:  # grows while it is walked
            assert use.value
            value, site = use.value, self.behind.get(use, use)
            if (key := (site.op, value)) not in rebuilt:
                rebuilt[key] = self._whole(value, self.splits.get(value), site, wanted)
                if isinstance(self._resolve(value), list):
                    self.remarks.append(
                        Remark("ML402", self.places(site.op), f"{site.op.name} needs {value.name} whole")
                    )
            if value in self.replaced:
                whole = Operand(rebuilt[key], self.part_types.get(value) or self.splits[value].type.text)
                self.patch.redirect(use, self.patch.usable_at(use, whole))
        for (op, value), name in rebuilt.items():
            is_index = self.part_types.get(value) == "index"
            if "#" in name and is_index and traits.AFFINE in op.traits and not op.generic:
                self._avoid_repeated_group(op, value, name)

    def _avoid_repeated_group(self, op: Op, value: Value, name: str) -> None:
        if repeats_a_group(" ".join(self.patch.name(use) for use in op.uses if use.value), name):
            other = self.patch.before(op).copy_of_index(name)
            for use in (use for use in op.uses if use.value is value):
                self.patch.redirect(use, other)

    def _keep(self, pack: Value, wanted: list[Use]) -> None:
        if pack in self.packed and pack.op in self.gone:
            del self.gone[pack.op]
            wanted += pack.op.uses

    def _whole(self, item: Item, split: Split | None, use: Use, wanted: list[Use]) -> str:
        item = self._resolve(item)
        if isinstance(item, Value):
            self._keep(item, wanted)
            return self.patch.name_of(item)
        if isinstance(item, str):
            return item
        assert split and split.rule
        code = self.patch.before(_place_to_rebuild(self.patch.program, use))
        if split.rule.pack is None:
            leaves = zip(self._leaves(item, split, code), split.leaves(), strict=True)
            inputs = [Operand(name, leaf.type.text) for name, leaf in leaves]
            return packing.write_cast(code, inputs, [split.type.text], f"{use.name}_whole")[0]
        pairs = zip(item, split.parts, strict=True)
        parts = [Operand(self._whole(member, part, use, wanted), part.type.text) for member, part in pairs]
        code.verbatim(name := code.fresh(f"{use.name}_whole"), split.rule.pack(parts, split.type.text))
        return name

    def _leaves(self, item: Item, split: Split, code: OpBuilder) -> list[str]:
        item = self._resolve(item)
        if split.rule and (parts := self._parts(item)) is not None:
            return [
                name
                for member, part in zip(parts, split.parts, strict=True)
                for name in self._leaves(member, part, code)
            ]
        if not isinstance(item, Value):
            assert isinstance(item, str)
            return [item]
        name = self.patch.name_of(item)
        if split.rule is None or item not in item.op.results or item.op.successors:
            return packing.write_unpack(code, name, split)
        if item not in self.unpacked:
            self.unpacked[item] = packing.write_unpack(self.patch.after(item.op), name, split)
        return self.unpacked[item]

    def _leaves_at(self, use: Use, split: Split, code: OpBuilder) -> list[str]:
        assert use.value
        if use in self.behind:
            return packing.write_unpack(code, self.patch.name(self.behind[use]), split)
        return self._leaves(use.value, split, code)

    def _operands(self, use: Use, binding: Binding) -> list[str]:
        split = self.split(binding.type)
        return (
            self._leaves_at(use, split, self.patch.before(use.op)) if split.rule else [self.patch.name(use)]
        )
