"""The rules really decide, and the engine derives what a naive fixpoint does."""

import ast
from functools import cache

import fixtures
import pytest

import memlayout
from memlayout import facts, solver
from memlayout.analysis.verdicts import decide
from memlayout.dialects import read_program
from memlayout.explain.codes import catalogue

CLAUSES = solver.read_clauses(solver.rules_text())
UNPROVEN = """!t = memref<4x?xf32, affine_map<(i, j) -> (j, i)>>
func.func @f(%m: !t, %to: memref<4xf32, 1>, %tag: memref<1xi32>, %n: index) {
  affine.dma_start %m[0, 0], %to[0], %tag[0], %n : !t, memref<4xf32, 1>, memref<1xi32>
  return
}"""


@cache
def verdicts():
    inputs = [
        (text, fixtures.config_of(text)) for text in map(fixtures.read, fixtures.REWRITES + fixtures.EXAMPLES)
    ]
    inputs += [
        (entry.example, fixtures.config_from(entry.flags))
        for entry in catalogue().values()
        if entry.code != "ML001"
    ]
    inputs += [
        (UNPROVEN, memlayout.Config()),
        (fixtures.read(fixtures.TESTS / "cases/core/cast-column-to-dynamic-stride.mlir"), memlayout.Config()),
    ]
    return [(text, config, decide(read_program(text, config), config)) for text, config in inputs]


def summary(text, config):
    found = decide(read_program(text, config), config)
    kinds = ("normalizable", "blocks", "held", "formless", "stranded", "obstructed", "noted")
    return [
        {derivation.head for derivation in conclusions.of(*kinds)}
        for conclusions in found.conclusions.values()
    ]


WITNESSES = {
    "any-formless": """func.func @f(%m: memref<4xf32, strided<[?]>>) {
      "acme.scan"(%m) : (memref<4xf32, strided<[?]>>) -> ()
      return
    }""",
    "likely-subscripts": catalogue()["ML306"].example,
    "unfolded-view": catalogue()["ML106"].example,
}


@pytest.mark.parametrize("clause", CLAUSES, ids=lambda clause: clause.name)
def test_deleting_a_clause_changes_a_verdict(clause, monkeypatch):
    def fires(found):
        return any(d.clause is clause for c in found.conclusions.values() for d in c.derivations)

    inputs = [(text, config) for text, config, found in verdicts() if fires(found)]
    inputs = [(WITNESSES[clause.name], memlayout.Config())] if clause.name in WITNESSES else inputs[:4]
    before = [summary(*given) for given in inputs]
    lines = solver.rules_text().splitlines()
    lines[clause.line - 1] = ""
    monkeypatch.setattr(solver, "rules_text", lambda: "\n".join(lines))
    assert any(summary(*given) != expected for given, expected in zip(inputs, before, strict=True))


def naive_fixpoint(given):
    """The clauses are written so that a relation is complete before a later clause negates it."""
    known = set(given)
    for clause in CLAUSES:
        bindings = [{}]
        for literal in (literal for literal in clause.body if not literal.negated):
            terms = [term for term in literal.terms if getattr(term, "id", None) != "G"]
            rows = [atom.arguments for atom in known if atom.relation == literal.relation]
            names = [getattr(term, "id", None) for term in terms]
            bindings = [
                binding | {name: item for name, item in zip(names, row, strict=True) if name}
                for binding in bindings
                for row in rows
                if all(
                    binding.get(name, item) == item if name else ast.literal_eval(term) == item
                    for name, term, item in zip(names, terms, row, strict=True)
                )
            ]
        negated = [literal for literal in clause.body if literal.negated]
        known |= {clause.head.bind(b) for b in bindings if all(n.bind(b) not in known for n in negated)}
    return known - set(given)


def test_engine_agrees_with_a_naive_fixpoint():
    for _, _, found in verdicts():
        for group, conclusions in found.conclusions.items():
            given = [solver.atom_of(fact) for fact in found.extraction.situation(group)]
            assert {derivation.head for derivation in conclusions.derivations} == naive_fixpoint(given)


def test_clauses_are_named_and_use_declared_relations_and_codes():
    assert len({clause.name for clause in CLAUSES if clause.reason}) == len(CLAUSES)
    heads = {clause.head.relation for clause in CLAUSES}
    read = {literal.relation for clause in CLAUSES for literal in clause.body}
    assert read - heads == set(map(solver.relation_name, solver.relations()))
    codes = {term.value for clause in CLAUSES for term in clause.head.terms if isinstance(term, ast.Constant)}
    assert codes <= set(catalogue())


def test_a_callers_own_datalog_program_survives():
    from pyDatalog import Logic, pyDatalog

    Logic()
    pyDatalog.assert_fact("mine", 1)
    memlayout.analyze(catalogue()["ML101"].example.replace("acme.scan", "never.seen"))
    assert pyDatalog.ask("mine(X)").answers == [(1,)]


def test_an_interrupted_question_leaves_no_facts_behind(monkeypatch):
    from pyDatalog import pyParser

    def interrupt(query):
        raise KeyboardInterrupt

    blocked = frozenset({facts.Group(), facts.UsedBy("only.here")})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pyParser, "ask", interrupt)
        solver.solve([blocked])
    free = frozenset({facts.Group(), facts.Viewed("only.here", "accessed")})
    assert solver.solve([free])[free].holds("normalizable")


def test_more_situations_than_one_question_takes():
    def situation(number):
        trait = [facts.Trait(f"batch.op{number}", "normalizable")] * (number % 2)
        return frozenset({facts.Group(), facts.UsedBy(f"batch.op{number}"), *trait})

    answers = solver.solve([situation(number) for number in range(150)])
    assert [number for number in range(150) if answers[situation(number)].holds("normalizable")] == [
        *range(1, 150, 2)
    ]


def test_rows_are_independent_as_the_solver_assumes():
    about_groups = {solver.relation_name(k) for k in solver.relations() if issubclass(k, facts.GroupFact)}
    about_groups |= {clause.head.relation for clause in CLAUSES if "G" in clause.variables}
    for clause in CLAUSES:
        subjects = {literal.terms[0].id for literal in clause.body if literal.relation in about_groups}
        assert subjects == {"G"} or (not subjects and len(clause.body) == 1), clause.name
