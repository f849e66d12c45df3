"""Ask the rules about every group, carry blocked status along the call graph, and ask again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .. import callgraph, facts, solver
from ..config import Config
from ..groups.builder import Witness
from ..groups.nodes import Node
from ..program.program import Program
from ..solver import Conclusions, Derivation
from ..syntax.ir import Op
from .extract import Extraction, Group, extract


class Cause(NamedTuple):
    """One place that made a clause fire for a group."""

    code: str
    group: Group
    derivation: Derivation
    witness: Witness


@dataclass
class Verdicts:
    extraction: Extraction
    conclusions: dict[Group, Conclusions]
    roots: dict[Op, list[Cause]]  # functions that are blocked by their own ops
    hops: dict[Op, callgraph.Hop]  # all blocked functions

    @property
    def program(self) -> Program:
        return self.extraction.seen.program

    def goes(self, group: Group) -> bool:
        return self.conclusions[group].holds("normalizable")

    @cached_property
    def normalizable(self) -> set[Node]:
        return {node for group in self.conclusions if self.goes(group) for node in group.nodes}

    def causes(self, group: Group, *relations: str) -> Iterator[Cause]:
        if not (derivations := self.conclusions[group].of(*relations)):
            return
        observed = {solver.atom_of(fact): found for fact, found in group.witnesses.items()}
        for derivation in derivations:
            for witness in (one for premise in derivation.premises for one in observed.get(premise, ())):
                yield Cause(derivation.head.arguments[0], group, derivation, witness)


def decide(program: Program, config: Config) -> Verdicts:
    extraction = extract(program, config)

    def ask(groups: Iterable[Group]) -> dict[Group, Conclusions]:
        situations = {group: extraction.situation(group) for group in groups}
        answers = solver.solve(set(situations.values()))
        return {group: answers[situation] for group, situation in situations.items()}

    verdicts = Verdicts(extraction, ask(extraction.groups), {}, {})
    blocking = (group for group, found in verdicts.conclusions.items() if found.holds("blocks"))
    causes = [cause for group in blocking for cause in verdicts.causes(group, "obstructed")]
    for cause in sorted(causes, key=lambda cause: cause.witness.op.start):
        if function := cause.witness.op.function:
            verdicts.roots.setdefault(function, []).append(cause)
    if verdicts.roots:
        verdicts.hops = callgraph.spread(list(verdicts.roots), program.calls)
        held = []
        for group in extraction.groups:
            if node := next((node for node in group.nodes if node.op.function in verdicts.hops), None):
                group.witnesses[facts.InBlockedFunction()] = [
                    Witness(node, facts.InBlockedFunction(), node.op)
                ]
                held.append(group)
        verdicts.conclusions |= ask(held)
    return verdicts
