"""Lay out what the rules derived about a function as a tree. Nothing is derived again here."""

from __future__ import annotations

from collections.abc import Iterator

from .. import facts
from ..groups.nodes import Symbol
from ..groups.summary import Group
from ..results import Function, Proof, qualified
from ..solver import Atom, Conclusions, Derivation, atom_of
from .explanation import Explanation

_Subject = Group | Symbol


def prove(explanation: Explanation, symbol: Symbol, function: Function) -> Proof:
    derivation = explanation.verdicts.functions[symbol].only("status")
    proof, name = _Prover(explanation, symbol).derived(symbol, derivation), qualified(function)
    site = explanation.narrator.site_in(symbol, name, symbol.name_span)
    return Proof(f"{name} is {function.status}", proof.rule, proof.reason, site, proof.steps)


class _Prover:
    def __init__(self, explanation: Explanation, function: Symbol) -> None:
        self.explanation = explanation
        self.verdicts = explanation.verdicts
        self.function = function
        self.shown: set[tuple[_Subject, Derivation]] = set()

    def conclusions(self, subject: _Subject) -> Conclusions:
        verdicts = self.verdicts
        return (
            verdicts.rulings[subject].conclusions
            if isinstance(subject, Group)
            else verdicts.functions[subject]
        )

    def derived(self, subject: _Subject, derivation: Derivation) -> Proof:
        if (subject, derivation) in self.shown:
            return Proof(str(derivation.head), derivation.clause.name, "as above")
        self.shown.add((subject, derivation))
        steps = [step for premise in derivation.premises for step in self.premise(subject, premise)]
        for atom in derivation.absent:
            support = (
                self.rewritable_ops(subject)
                if isinstance(subject, Group) and atom.relation == "pinned"
                else ()
            )
            steps.append(Proof(f"not {atom}", steps=tuple(support)))
        return Proof(
            str(derivation.head), derivation.clause.name, derivation.clause.reason, None, tuple(steps)
        )

    def premise(self, subject: _Subject, atom: Atom) -> Iterator[Proof]:
        if derivation := self.conclusions(subject).deriving(atom):
            yield self.derived(subject, derivation)
        elif atom.relation in ("group", "is_function"):
            return
        elif isinstance(subject, Group):
            yield self.about_group(subject, atom)
        else:
            yield from self.about_function(subject, atom)

    # The facts that Python carried over from another question lead on to that question's answer.

    def about_function(self, function: Symbol, atom: Atom) -> Iterator[Proof]:
        verdicts = self.verdicts
        if atom.relation == "contains":
            goes = atom.arguments == ("normalizable",)
            yield from (
                self.verdict(one)
                for one in verdicts.groups_in[function]
                if verdicts.rulings[one].goes == goes
            )
        elif atom.relation == "has_blocking_op":
            cause = next(cause for cause in verdicts.roots[function] if (cause.code,) == atom.arguments)
            yield Proof(str(atom), steps=(self.derived(cause.group, cause.derivation),))
        else:  # the calls stand side by side, so that a long chain stays flat
            sites = self.explanation.chain(function, self.function.unit)
            steps = (
                *(Proof(site.message, site=site) for site in sites),
                self.blocked(verdicts.hops[function].root),
            )
            yield Proof(str(atom), steps=steps)

    def blocked(self, function: Symbol) -> Proof:
        return self.derived(function, self.conclusions(function).of("blocked")[0])

    def verdict(self, group: Group) -> Proof:
        ruling, node = self.verdicts.rulings[group], self.verdicts.groups_in[self.function][group]
        names = dict.fromkeys(
            one.name for one in group.nodes if one.name and one.place.function is self.function
        )
        subject = ", ".join(list(names)[:4]) + (", ..." if len(names) > 4 else "") or "a buffer"
        steps = [
            self.derived(group, one)
            for one in ruling.conclusions.of("form", "normalizable", "kept_by_blocking", "pinned", "noted")
        ]
        if ruling.conclusions.holds("pinned") and facts.InBlockedFunction() in ruling.witnesses:
            steps.append(self.about_group(group, atom_of(facts.InBlockedFunction())))
        fate = "goes" if ruling.goes else "stays"
        return Proof(f"{subject} of type {node.type.text}: the layout {fate}", steps=tuple(steps))

    def about_group(self, group: Group, atom: Atom) -> Proof:
        known = self.verdicts.rulings[group].witnesses
        witnesses = next((found for fact, found in known.items() if atom_of(fact) == atom), ())
        if not witnesses:
            return Proof(str(atom))
        if atom.relation == "in_blocked_function":
            function = self.function if self.function in self.verdicts.hops else witnesses[0].place.function
            assert function
            return Proof(str(atom), steps=(self.blocked(function),))
        first = min(witnesses, key=lambda one: one.place.function is not self.function)
        narrator = self.explanation.narrator
        site = narrator.seen_from(
            self.function.unit, narrator.site(first.place, first.detail, first.span), first.place.unit
        )
        more = f"and in {len(witnesses) - 1} more places" if len(witnesses) > 1 else ""
        cause = self.verdicts.stays_for.get(group) if atom.relation == "tied_to" else None
        steps = (
            tuple(
                self.derived(cause, one) for one in self.conclusions(cause).of("kept_by_blocking", "pinned")
            )
            if cause
            else ()
        )
        return Proof(str(atom), None, ", ".join(filter(None, (first.detail, more))), site, steps)

    def rewritable_ops(self, group: Group) -> Iterator[Proof]:
        """Why no op that touches the group in this function is in the way."""
        shown, ruling = set(), self.verdicts.rulings[group]
        for fact, witnesses in ruling.witnesses.items():
            if isinstance(fact, facts.UsedBy | facts.MadeBy) and fact.op not in shown:
                here = next((one for one in witnesses if one.place.function is self.function), None)
                derivation = ruling.conclusions.deriving(Atom("rewritable", (fact.op,)))
                if here and derivation:
                    shown.add(fact.op)
                    clause, site = derivation.clause, self.explanation.narrator.site(here.place, "")
                    given = tuple(Proof(str(premise)) for premise in derivation.premises)
                    yield Proof(str(derivation.head), clause.name, clause.reason, site, given)
