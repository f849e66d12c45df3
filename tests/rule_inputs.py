"""The inputs that exercise the rules, the facts that each gives them, and a naive engine to judge with.

A new rule's input is its code's example in `codes.toml`, or any file in `rewrites/`, `cases/` or
`deciding/inputs/`.
"""

import ast
from collections import defaultdict
from functools import cache
from typing import NamedTuple
from unittest import mock

import fixtures

import memlayout
from memlayout import solver
from memlayout.codes import catalogue

CLAUSES = solver.read_clauses(solver.rules_text())
OWN = sorted((fixtures.TESTS / "deciding/inputs").glob("*.mlir"))


class Input(NamedTuple):
    text: str
    config: memlayout.Config
    rows: frozenset  # each set of facts that the rules were asked about
    outcome: object


def what_users_get(text, config):
    """The reports and the outputs, or the refusal. A proof is left out, since it names the clauses."""
    try:
        rewrites = memlayout.normalize_files(fixtures.files_of(text), config)
    except memlayout.InputError as error:
        return str(error)
    return [(rewrite.text, rewrite.analysis) for rewrite in rewrites.values()]


@cache
def inputs():
    """Small ones first."""
    given = [(text, fixtures.config_of(text)) for text in map(fixtures.read, OWN + fixtures.ALL)]
    given += [(one.example, fixtures.config_from(one.flags)) for one in catalogue().values()]
    found = []
    for text, config in sorted(given, key=lambda one: len(one[0])):
        with mock.patch.object(solver, "solve", wraps=solver.solve) as solve:
            outcome = what_users_get(text, config)
        rows = frozenset(row for call in solve.call_args_list for row in call.args[0])
        found.append(Input(text, config, rows, outcome))
    return found


def heads(clause, known):
    """What one clause derives from `known`, which maps each relation to its rows."""
    bindings = [{}]
    for literal in (literal for literal in clause.body if not literal.negated):
        terms = [term for term in literal.terms if getattr(term, "id", None) not in solver.SUBJECTS]
        names = [getattr(term, "id", None) for term in terms]
        bindings = [
            binding | {name: item for name, item in zip(names, row, strict=True) if name}
            for binding in bindings
            for row in known[literal.relation]
            if all(
                binding.get(name, item) == item if name else ast.literal_eval(term) == item
                for name, term, item in zip(names, terms, row, strict=True)
            )
        ]
    negated = [literal for literal in clause.body if literal.negated]
    return {
        clause.head.bind(binding)
        for binding in bindings
        if all(binding[name] != value for name, value in clause.excluded)
        and all(literal.bind(binding).arguments not in known[literal.relation] for literal in negated)
    }


@cache
def naive_fixpoint(row):
    """The clauses are written so that a relation is complete before a later clause reads it."""
    known = defaultdict(set)
    for relation, arguments in map(solver.atom_of, row):
        known[relation].add(arguments)
    for clause in CLAUSES:
        known[clause.head.relation] |= {atom.arguments for atom in heads(clause, known)}
    return known
