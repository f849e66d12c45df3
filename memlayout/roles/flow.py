"""Ops that only hand values on: functions, calls, returns, loops, branches and block labels."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from .. import facts, traits
from ..errors import SourceError
from ..groups.builder import GraphBuilder
from ..groups.nodes import Node
from ..groups.sizes import lost_axes
from ..program.program import Bound as Bound
from ..program.program import Induction as Induction
from ..program.program import Mixed, Program
from ..syntax.ir import Block, Op, SymbolRef, Use, Value
from ..syntax.lists import Binding, Count, Listing, TypeRef
from ..syntax.types import Memref
from .role import Examination, Role

_NO_REGIONS: Mapping[int, Any] = {}


class Link(NamedTuple):
    """`mine` and `theirs` are the same values, position by position."""

    op: Op
    mine: Sequence[Binding]
    theirs: Sequence[Binding | None]  # None stands for an induction variable
    what: str


class Untraced(NamedTuple):
    """`bindings` come from (or go to) `culprit`, which does not say what it does with them."""

    bindings: Sequence[Binding]
    culprit: Op
    enters: bool


class WholeType(NamedTuple):
    """A function type whose inputs and results are `bindings`."""

    ref: TypeRef
    bindings: Sequence[Binding]
    respelled: bool  # otherwise listings already cover its text
    holder: Use | Value | None = None


class Exit(NamedTuple):
    terminator: str
    bindings: Sequence[Binding]


@dataclass(eq=False)
class Flow(Role):
    known_as: ClassVar = "described"
    bindings: Sequence[Binding] = ()
    listings: Sequence[Listing] = ()
    counts: Sequence[Count] = ()
    wholes: Sequence[WholeType] = ()
    entries: Mapping[int, Sequence[Binding | None]] = field(default_factory=lambda: _NO_REGIONS)  # by region
    exits: Mapping[int, Exit] = field(default_factory=lambda: _NO_REGIONS)
    fixed: Sequence[Binding] = ()  # beside which nothing can travel
    why_fixed: str = field(default="", kw_only=True)
    allocated: Sequence[Binding] = field(default=(), kw_only=True)  # new buffers that a region is given

    def links(self, program: Program) -> Iterator[Link | Untraced]:
        for position, region in enumerate(self.op.regions):
            label = region.blocks[0].label if region.blocks else None
            if label and label.uses and (entry := self.entries.get(position)) is not None:
                yield _link_label(program, self.op, label, entry)
            if exit_ := self.exits.get(position):
                for last in (block.ops[-1] for block in region.blocks if block.ops):
                    role = program.role(last)
                    if isinstance(role, Terminator) and role.name == exit_.terminator:
                        yield Link(
                            last,
                            role.bindings,
                            exit_.bindings,
                            f"the results of {_describe(program, self.op)}",
                        )
                    elif last.uses and not last.successors:
                        yield Untraced(exit_.bindings, last, enters=True)

    def connect(self, graph: GraphBuilder) -> None:
        for binding in self.bindings:
            graph.binding(binding)
        for binding in self.fixed:
            if node := graph.binding(binding):
                graph.bar(node, "nowhere", self.op, self.why_fixed or f"{self.op.name} cannot carry it")
        for whole in self.wholes:
            if whole.respelled or whole.holder:
                self._connect_whole(graph, whole)
        connect_links(graph, self.op, self.links(graph.program))

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        """Any view can travel."""

    def _connect_whole(self, graph: GraphBuilder, whole: WholeType) -> None:
        holder, type_ = whole.holder, whole.ref.type
        parts = [graph.binding(binding) for binding in whole.bindings]
        node = Node(type_, graph.places(self.op), whole.ref[1:], None, False, parts)
        if whole.respelled and any(parts):
            graph.spelled(whole.ref, node)
        held = holder and (
            graph.use(holder, type_) if isinstance(holder, Use) else graph.define(holder, type_)
        )
        if held:
            graph.merge_parts(node, held)


def connect_links(graph: GraphBuilder, op: Op, links: Iterable[Link | Untraced]) -> None:
    for link in links:
        if isinstance(link, Link):
            graph.link(*link)
        else:
            fact = (facts.EntersFrom if link.enters else facts.LeavesTo)(link.culprit.name)
            for binding in link.bindings:
                graph.note_all(graph.binding(binding), fact, link.culprit if link.enters else op)


def connect_unknown_branches(graph: GraphBuilder) -> None:
    """Pin the block arguments that an op without a description may supply."""
    program = graph.program
    for op in (op for op in program.ops if op.successors and not isinstance(program.role(op), Branch)):
        for label in filter(None, map(op.block.region.label, op.successors)):
            if isinstance(role := program.role(label), Label):
                known = [binding for binding in role.bindings if binding in graph.bindings]
                connect_links(graph, op, [Untraced(known, op, enters=True)])


def _link_label(program: Program, op: Op, label: Op, bindings: Sequence[Binding | None]) -> Link | Untraced:
    if isinstance(role := program.role(label), Label):
        return Link(label, role.bindings, bindings, f"the values that {op.name} gives it")
    return Untraced([binding for binding in bindings if binding], op, enters=False)


def _describe(program: Program, op: Op) -> str:
    return f"@{program.name_of(op)}" if op.is_function else op.name


def _region_position(block: Block) -> int:
    owner = block.region.op
    return owner.regions.index(block.region) if owner else 0


@dataclass(eq=False)
class Label(Flow):
    def links(self, program: Program) -> Iterator[Link | Untraced]:
        block, parent = self.op.block, self.op.parent
        if parent and self.bindings and block is block.region.blocks[0]:
            role = program.role(parent)
            entry = role.entries.get(_region_position(block)) if isinstance(role, Flow) else None
            yield (
                Untraced(self.bindings, parent, True)
                if entry is None
                else _link_label(program, parent, self.op, entry)
            )


@dataclass(eq=False)
class Terminator(Flow):
    name: str = ""

    def links(self, program: Program) -> Iterator[Link | Untraced]:
        parent = self.op.parent or self.op
        role = program.role(parent)
        exit_ = role.exits.get(_region_position(self.op.block)) if isinstance(role, Flow) else None
        if exit_ and exit_.terminator == self.name:
            yield Link(self.op, self.bindings, exit_.bindings, f"the results of {_describe(program, parent)}")
        else:
            yield Untraced(self.bindings, parent, enters=False)


@dataclass(eq=False)
class Branch(Flow):
    targets: Sequence[Sequence[Binding]] = ()  # one for each successor

    def links(self, program: Program) -> Iterator[Link | Untraced]:
        for name, bindings in zip(self.op.successors, self.targets, strict=True):
            if not (label := self.op.block.region.label(name)):
                raise SourceError(self.op.start, f"undefined block {name}")
            yield _link_label(program, self.op, label, bindings)


@dataclass(eq=False)
class Loop(Flow):
    inductions: Sequence[Induction] = ()

    def index_source(self, value: Value) -> Induction | None:
        return next((induction for induction in self.inductions if induction.value is value), None)

    def is_affine_index(self, value: Value, is_valid: Callable[[Mixed], bool], depth: int) -> bool:
        return traits.AFFINE in self.op.traits and any(found.value is value for found in self.inductions)


@dataclass(eq=False)
class FunctionOp(Flow):
    parameters: Sequence[Binding] = ()
    results: Sequence[Binding] = ()
    is_private: bool | None = False  # None if it has no visibility, and is private where its module calls it

    has_c_interface: bool = False

    def is_hidden(self, program: Program) -> bool:
        """Whether all its callers are in sight."""
        is_private = self.op in program.callees if self.is_private is None else self.is_private
        return is_private and not (self.is_declaration or self.has_c_interface)

    @property
    def is_declaration(self) -> bool:
        return not any(region.skimmed or region.blocks[0].ops for region in self.op.regions)

    def connect(self, graph: GraphBuilder) -> None:
        super().connect(graph)
        for binding in self.parameters:
            graph.note_all(graph.binding(binding), facts.Holds("argument"), self.op)
        buffers = [
            buffer
            for binding in self.bindings
            if (node := graph.binding(binding))
            for buffer in node.buffers()
        ]
        graph.signatures[self.op] = buffers
        is_declaration = self.is_declaration
        if self.is_hidden(graph.program) or graph.program.is_stub(self.op):
            return
        kind = "only declared" if is_declaration else "exported to C" if self.is_private else "public"
        lowers = self.has_c_interface and all(
            buffer.memref.strides for buffer in buffers if isinstance(buffer.type, Memref)
        )
        why = f"@{graph.program.name_of(self.op)} is {kind}"
        for buffer in buffers:
            graph.expose(buffer)
            graph.bar(buffer, "outside the module", self.op, why)
            graph.note(buffer, facts.InDeclaration() if is_declaration else facts.Public(), self.op)
            if (
                lowers
                and isinstance(buffer.type, Memref)
                and not (buffer.form and buffer.form.map.is_identity)
            ):
                graph.note(buffer, facts.ExportedToC(), self.op)

    def examine(self, exam: Examination) -> None:
        # Separately rewritten modules can agree on a signature only if it ignores the body.
        if exam.config.pass_sizes and not (self.is_hidden(exam.program) or exam.program.is_stub(self.op)):
            for whole in filter(None, map(exam.graph.bindings.get, self.bindings)):
                for node in whole.positions():
                    for axis in lost_axes(node):
                        exam.need(self.op, [(node, axis)])


@dataclass(eq=False)
class Call(Flow):
    """A call, or the taking of a function's address. `callee` is None if it is a value."""

    callee: SymbolRef | None = None
    arguments: Sequence[Binding] = ()
    results: Sequence[Binding] = ()

    def links(self, program: Program) -> Iterator[Link | Untraced]:
        if self.callee is None:
            return
        name = "@" + "::@".join(self.callee.path)
        target = program.lookup(self.op, self.callee)
        is_missing = target is None or traits.GLOBAL in target.traits
        if is_missing and any(binding.type.has_layout for binding in self.bindings):
            raise SourceError(self.callee.start, f"undefined function {name}")
        if target and isinstance(function := program.role(target), FunctionOp):
            yield Link(self.op, self.arguments, function.parameters, f"the arguments of {name}")
            yield Link(self.op, self.results, function.results, f"the results of {name}")
        else:
            yield Untraced(self.bindings, target or self.op, enters=False)

    def connect(self, graph: GraphBuilder) -> None:
        super().connect(graph)
        for binding in self.results:
            graph.note_all(graph.binding(binding), facts.Holds("call result"), self.op)


@dataclass(eq=False)
class Select(Role):
    known_as: ClassVar = "described"
    condition: Use
    choices: Sequence[Use]
    refs: Sequence[TypeRef]
    attributes: str
    end: int

    def connect(self, graph: GraphBuilder) -> None:
        type_ = self.refs[0].type
        result = graph.result(self.op, type_)
        for ref in self.refs:
            graph.spelled(ref, result)
        for choice in self.choices:
            if (node := graph.use(choice, type_)) and result:
                graph.flow(node, result)

    def demand(self, exam: Examination, use: Use, view: Node) -> None:
        """Any view can travel."""


def direct_calls(program: Program, function: Op) -> list[Call] | None:
    """The calls of a function, or None if anything else names it or a call's type is an alias."""
    roles = [program.role(user) for user in program.users.get(function, ())]
    calls = [
        role for role in roles if isinstance(role, Call) and not any(one.respelled for one in role.wholes)
    ]
    return calls if len(calls) == len(roles) else None


def passed(binding: Binding) -> Use | None:
    """The operand that a call, a return or a branch gives."""
    return next((entry.use for entry in binding.entries if entry.use), None)
