"""With any one clause or premise of the rules deleted, some input's output or report changes.

If a new rule fails here, add a file to `inputs/` on which it matters, or delete what does not.
"""

import ast
from unittest import mock

import pytest
from rule_inputs import CLAUSES, heads, inputs, naive_fixpoint, what_users_get

from memlayout import solver


def spell(clause, premises=None):
    body = " & ".join(f"({ast.unparse(premise)})" for premise in premises) if premises else clause.body_text
    return f"# {clause.name}: {clause.reason}\n{clause.head_text} <= {body}\n"


def matters(clause, replacement):
    """Whether users get something else for some input, once this text stands in place of the clause."""
    program = "".join(replacement if other is clause else spell(other) for other in CLAUSES)
    changed = solver.read_clauses(replacement)

    def fires_differently(row):
        known = naive_fixpoint(row)
        return heads(clause, known) != {head for one in changed for head in heads(one, known)}

    def differs(given):
        with mock.patch.object(solver, "rules_text", lambda: program):
            try:
                return what_users_get(given.text, given.config) != given.outcome
            except (AssertionError, LookupError):  # no one verdict, or one that cannot be carried out
                return True

    return any(differs(given) for given in inputs() if any(map(fires_differently, given.rows)))


def premises_of(node):
    return [*premises_of(node.left), node.right] if isinstance(node, ast.BinOp) else [node]


def variables(nodes):
    names = (name for node in nodes for name in ast.walk(node) if isinstance(name, ast.Name))
    return {name.id for name in names if name.id[0].isupper()}


def deletable_premises():
    """All but those that alone bind a variable, and those that give a finding its place."""
    for clause in CLAUSES:
        premises = premises_of(ast.parse(clause.body_text, mode="eval").body)
        for premise in premises[1:] if "'ML" in clause.head_text else premises:
            rest = [other for other in premises if other is not premise]
            bound = variables(other for other in rest if isinstance(other, ast.Call))
            if variables([ast.parse(clause.head_text), *rest]) <= bound:
                yield pytest.param(clause, spell(clause, rest), id=f"{clause.name}: {ast.unparse(premise)}")


@pytest.mark.parametrize("clause", CLAUSES, ids=lambda clause: clause.name)
def test_a_clause_matters(clause):
    assert matters(clause, "")


@pytest.mark.parametrize(("clause", "without"), list(deletable_premises()))
def test_a_premise_matters(clause, without):
    assert matters(clause, without)


def test_a_change_that_users_cannot_see_is_found_not_to_matter():
    [clause] = [clause for clause in CLAUSES if clause.name == "aliasing-survives"]
    unread = '# unread: nothing reads it.\nunread(G) <= layout_has(G, "shared elements")\n'
    assert not matters(clause, spell(clause) + unread)
