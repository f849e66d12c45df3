"""The rules really decide, they fail closed, and the engine derives what a naive fixpoint does."""

import ast
import inspect
import subprocess
import sys
import typing

import pytest
from rule_inputs import CLAUSES, inputs, naive_fixpoint

import memlayout
from memlayout import facts, solver
from memlayout.codes import catalogue
from memlayout.goals import Thing

NO_OBSTACLES = facts.Holds, facts.SourceIs, facts.Assigned, facts.Leaves, facts.Refuses


def enumerated_columns():
    """Each column of a fact about groups that takes one of a few words."""
    for kind in solver.relations():
        hints = inspect.get_annotations(kind, eval_str=True) if issubclass(kind, facts.GroupFact) else {}
        for name, hint in hints.items():
            if hint is not str and kind not in NO_OBSTACLES:
                yield pytest.param(kind, name, id=f"{kind.__name__}.{name}")


@pytest.mark.parametrize(("kind", "column"), list(enumerated_columns()))
def test_a_value_that_no_clause_names_keeps_the_layout(kind, column):
    others = {"end": "result", "relation": "other", "op": "a.b"}
    fact = kind(*("unforeseen" if name == column else others[name] for name in kind.__annotations__))
    row = frozenset({facts.Group(), facts.KnownAs("a.b", "described"), fact})
    conclusions = solver.solve([row])[row]
    assert not conclusions.holds("normalizable")
    assert conclusions.holds("warned") or kind is facts.TiedTo  # the warning is the other group's


@pytest.mark.parametrize("thing", typing.get_args(Thing))
def test_each_thing_that_a_target_may_refuse_has_a_warning(thing):
    row = frozenset({facts.Leaves(thing), facts.Refuses(thing)})
    assert solver.solve([row])[row].holds("warned")


def test_a_source_that_no_clause_names_gets_the_form_that_fits_all():
    row = frozenset({facts.Phi(), facts.SourceIs("unforeseen")})
    assert solver.solve([row])[row].only("form").head.arguments == ("flat",)


def test_python_does_not_overrule_what_blocks(monkeypatch):
    text = catalogue()["ML102"].example.replace("  return", "  %own = memref.alloc() : !tiled\n  return")
    assert memlayout.analyze(text).functions[0].status == "partial"
    stricter = (
        solver.rules_text() + "# strict: a source blocks too.\nblocks(G, Code) <= source_stays(G, Code)\n"
    )
    monkeypatch.setattr(solver, "rules_text", lambda: stricter)
    assert memlayout.analyze(text).functions[0].status == "blocked"


def test_engine_agrees_with_a_naive_fixpoint():
    rows = {row for given in inputs() for row in given.rows}
    for row, conclusions in solver.solve(rows).items():
        naive = {(relation, one) for relation, found in naive_fixpoint(row).items() for one in found}
        derived = {derivation.head for derivation in conclusions.derivations}
        assert derived == naive - set(map(solver.atom_of, row))


def test_clauses_are_named_and_use_declared_relations_and_codes():
    assert len({clause.name for clause in CLAUSES if clause.reason}) == len(CLAUSES)
    heads = {clause.head.relation for clause in CLAUSES}
    read = {literal.relation for clause in CLAUSES for literal in clause.body}
    assert read - heads == set(map(solver.relation_name, solver.relations()))
    words = {term.value for clause in CLAUSES for term in clause.head.terms if isinstance(term, ast.Constant)}
    assert {word for word in words if word.startswith("ML")} <= set(catalogue())


HOSTS = {
    "a predicate in Python": """
from pyDatalog import pyDatalog
@pyDatalog.predicate()
def used_by2(whole, part):
    yield from ()
assert memlayout.normalize(BLOCKED).text == BLOCKED""",
    "our first call on another thread": """
worker = threading.Thread(target=memlayout.analyze, args=(BLOCKED,))
worker.start()
worker.join()
from pyDatalog import pyDatalog
pyDatalog.assert_fact("mine", 1)
assert pyDatalog.ask("mine(X)").answers == [(1,)]""",
    "facts under our names": """
from pyDatalog import pyDatalog
pyDatalog.assert_fact("rewritable", "acme.scan")
assert memlayout.normalize(BLOCKED).text == BLOCKED
assert pyDatalog.ask("rewritable(X)").answers == [("acme.scan",)]""",
}


@pytest.mark.parametrize("host", HOSTS)
def test_a_host_program_and_the_rules_do_not_meet(host):
    start = f"import threading, memlayout\nBLOCKED = {catalogue()['ML101'].example!r}"
    done = subprocess.run([sys.executable, "-c", start + HOSTS[host]], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_an_interrupted_question_leaves_no_facts_behind(monkeypatch):
    def interrupt(query):
        raise KeyboardInterrupt

    solver.solve([frozenset({facts.Group()})])  # loads the engine
    blocked = frozenset({facts.Group(), facts.UsedBy("only.here")})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sys.modules["memlayout.solver_engine.pyParser"], "ask", interrupt)
        solver.solve([blocked])
    free = frozenset({facts.Group(), facts.UsedBy("only.here"), facts.KnownAs("only.here", "described")})
    assert solver.solve([free])[free].holds("normalizable")


def test_more_rows_than_one_question_takes():
    def row(number):
        trait = [facts.KnownAs(f"batch.op{number}", "normalizable")] * (number % 2)
        return frozenset({facts.Group(), facts.UsedBy(f"batch.op{number}"), *trait})

    answers = solver.solve([row(number) for number in range(150)])
    assert [number for number in range(150) if answers[row(number)].holds("normalizable")] == [
        *range(1, 150, 2)
    ]


def test_the_options_and_traits_of_one_row_do_not_reach_another():
    used, sized = facts.UsedBy("apart.op"), facts.SizeComesFrom("outside the module")
    given = [
        [used, facts.KnownAs("apart.op", "normalizable")],
        [used],
        [sized, facts.Option("pass-sizes")],
        [sized],
    ]
    rows = [frozenset({facts.Group(), facts.Holds("argument"), *more}) for more in given]
    answers = solver.solve(rows)
    assert [answers[row].holds("normalizable") for row in rows] == [True, False, True, False]


def test_rows_are_independent_as_the_solver_assumes():
    about = {solver.relation_name(k): "G" for k in solver.relations() if issubclass(k, facts.GroupFact)}
    about |= {solver.relation_name(k): "F" for k in solver.relations() if issubclass(k, facts.FunctionFact)}
    about |= {one.head.relation: name for one in CLAUSES for name in solver.SUBJECTS if name in one.variables}
    for clause in CLAUSES:
        subjects = {(about[one.relation], one.terms[0].id) for one in clause.body if one.relation in about}
        assert subjects in ({("G", "G")}, {("F", "F")}) or (not subjects and len(clause.body) == 1), (
            clause.name
        )
