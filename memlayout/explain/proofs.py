"""Lay out what the rules derived about a function as a tree. Nothing is derived again here."""

from __future__ import annotations

from collections.abc import Iterator

from .. import facts
from ..analysis.extract import Group
from ..results import Function, Proof, qualified
from ..solver import Atom, Derivation, atom_of
from ..syntax.ir import Op
from .explanation import Explanation


def prove(explanation: Explanation, op: Op, function: Function) -> Proof:
    prover = _Prover(explanation, op)
    steps = []
    for group, node in explanation.groups_in.get(op, {}).items():
        names = dict.fromkeys(c.value.name for c in group.nodes if c.value and c.op.function is op)
        subject = ", ".join(list(names)[:4]) + (", ..." if len(names) > 4 else "") or "a buffer"
        goes = explanation.verdicts.goes(group)
        statement = f"{subject} of type {node.type.text}: the layout {'goes' if goes else 'stays'}"
        steps.append(Proof(statement, steps=tuple(prover.about(group))))
    name = qualified(function)
    site = explanation.narrator.site(op, name, explanation.program.symbols[op][1:])
    return Proof(
        f"{name} is {function.status}", None, "" if steps else "it has no layout", site, tuple(steps)
    )


class _Prover:
    def __init__(self, explanation: Explanation, op: Op) -> None:
        self.explanation = explanation
        self.verdicts = explanation.verdicts
        self.op = op
        self.carried: set[Op] = set()
        self.shown: set[tuple[Group, Derivation]] = set()

    def about(self, group: Group) -> Iterator[Proof]:
        conclusions = self.verdicts.conclusions[group]
        pins = conclusions.of("formless", "stranded", "obstructed")
        for derivation in conclusions.of("normalizable", "held", "noted") + pins:
            yield self.derived(group, derivation)
        if pins and facts.InBlockedFunction() in group.witnesses:
            yield self.premise(group, atom_of(facts.InBlockedFunction()))

    def derived(self, group: Group, derivation: Derivation) -> Proof:
        if (group, derivation) in self.shown:
            return Proof(str(derivation.head), derivation.clause.name, "as above")
        self.shown.add((group, derivation))
        steps = [
            self.premise(group, premise) for premise in derivation.premises if premise.relation != "group"
        ]
        for atom in derivation.absent:
            support = self.rewritable_ops(group) if atom.relation == "pinned" else ()
            steps.append(Proof(f"not {atom}", steps=tuple(support)))
        return Proof(
            str(derivation.head), derivation.clause.name, derivation.clause.reason, None, tuple(steps)
        )

    def rewritable_ops(self, group: Group) -> Iterator[Proof]:
        """Why no op that touches the group in this function is in the way."""
        shown = set()
        for fact, witnesses in group.witnesses.items():
            if isinstance(fact, facts.UsedBy | facts.MadeBy) and fact.op not in shown:
                here = next((one for one in witnesses if one.op.function is self.op), None)
                derivation = self.verdicts.conclusions[group].deriving(Atom("rewritable", (fact.op,)))
                if here and derivation:
                    shown.add(fact.op)
                    clause, site = derivation.clause, self.explanation.narrator.site(here.op, "")
                    given = tuple(Proof(str(premise)) for premise in derivation.premises)
                    yield Proof(str(derivation.head), clause.name, clause.reason, site, given)

    def premise(self, group: Group, atom: Atom) -> Proof:
        if derivation := self.verdicts.conclusions[group].deriving(atom):
            return self.derived(group, derivation)
        witnesses = next((found for fact, found in group.witnesses.items() if atom_of(fact) == atom), [])
        if atom.relation == "in_blocked_function":
            function = self.op if self.op in self.verdicts.hops else witnesses[0].op.function
            assert function
            return self.carried_to(function, str(atom))
        first = min(witnesses, key=lambda one: (one.op.function is not self.op, one.op.start), default=None)
        if first is None:
            return Proof(str(atom))
        site = self.explanation.narrator.site(first.op, first.detail, first.span)
        more = f"and in {len(witnesses) - 1} more places" if len(witnesses) > 1 else ""
        return Proof(str(atom), None, ", ".join(filter(None, (first.detail, more))), site)

    def carried_to(self, function: Op, statement: str) -> Proof:
        """The calls from a function to its root, side by side so that a long chain stays flat."""
        if function in self.carried:
            return Proof(statement, reason="as above")
        self.carried.add(function)
        sites = map(self.explanation.call_site, self.explanation.calls_to_root(function))
        group = self.verdicts.roots[self.verdicts.hops[function].root][0].group
        steps = [Proof(site.message, site=site) for site in sites]
        steps.append(self.derived(group, self.verdicts.conclusions[group].of("blocks")[0]))
        return Proof(statement, reason="blocked status spreads to callers and callees", steps=tuple(steps))
