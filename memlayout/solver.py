"""Run `rules.dl.py` on facts. The one module that knows pyDatalog.

Groups in the same situation share one row, so the engine's work grows with a module's variety, not its size.
The engine is asked for every way in which each clause fires, which gives verdicts and proofs at once.
"""

from __future__ import annotations

import ast
import gc
import re
import threading
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from . import facts
from .facts import Fact, GroupFact

Situation = frozenset[Fact]  # a group's facts, the traits of its ops, and the options, which all share
RULES = Path(__file__).with_name("rules.dl.py")
_GROUP = "G"
_KEPT_SITUATIONS = 4096
_BATCH = 64  # situations in one question; the engine's tables are large
_ENGINE = threading.Lock()  # pyDatalog keeps some state per thread, but not all


class Atom(NamedTuple):
    """A relation and its arguments, without the group."""

    relation: str
    arguments: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.relation}({', '.join(self.arguments)})" if self.arguments else self.relation


class _Literal(NamedTuple):
    relation: str
    terms: tuple[ast.expr, ...]
    negated: bool = False

    def bind(self, values: Mapping[str, object]) -> Atom:
        terms = [term for term in self.terms if not (isinstance(term, ast.Name) and term.id == _GROUP)]
        bound = (values[term.id] if isinstance(term, ast.Name) else ast.literal_eval(term) for term in terms)
        return Atom(self.relation, tuple(map(str, bound)))


@dataclass(frozen=True, eq=False)
class Clause:
    name: str
    reason: str
    line: int
    head: _Literal
    body: tuple[_Literal, ...]
    body_text: str
    variables: tuple[str, ...]


class Derivation(NamedTuple):
    """One way in which a clause fired."""

    clause: Clause
    head: Atom
    premises: tuple[Atom, ...]
    absent: tuple[Atom, ...]  # the negated premises


class Conclusions:
    """All that the rules derived about one situation."""

    def __init__(self, derivations: Sequence[Derivation]) -> None:
        self.derivations = sorted(derivations, key=lambda found: (found.clause.line, found[1:]))
        self._relations = {found.head.relation for found in derivations}

    def holds(self, relation: str) -> bool:
        return relation in self._relations

    def of(self, *relations: str) -> list[Derivation]:
        return [found for found in self.derivations if found.head.relation in relations]

    def deriving(self, atom: Atom) -> Derivation | None:
        return next((found for found in self.derivations if found.head == atom), None)


def relation_name(kind: type[Fact]) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", kind.__name__).lower()


@lru_cache(maxsize=4096)
def atom_of(fact: Fact) -> Atom:
    return Atom(relation_name(type(fact)), astuple(fact))


def relations() -> list[type[Fact]]:
    declared = [kind for kind in vars(facts).values() if isinstance(kind, type) and issubclass(kind, Fact)]
    return [kind for kind in declared if kind not in (Fact, GroupFact)]


@cache
def rules_text() -> str:
    return RULES.read_text(encoding="utf-8")


@cache
def read_clauses(program: str) -> tuple[Clause, ...]:
    lines = program.splitlines()
    clauses = []
    for statement in ast.parse(program).body:
        assert isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Compare)
        rule = statement.value
        name, _, reason = lines[statement.lineno - 2].removeprefix("# ").partition(": ")
        body = tuple(_literals(rule.comparators[0]))
        variables = sorted(
            {term.id for literal in body for term in literal.terms if isinstance(term, ast.Name)}
        )
        head, text = next(_literals(rule.left)), ast.unparse(rule.comparators[0])
        clauses.append(Clause(name, reason, statement.lineno, head, body, text, tuple(variables)))
    return tuple(clauses)


def _literals(node: ast.expr) -> Iterator[_Literal]:
    if isinstance(node, ast.BinOp):
        yield from _literals(node.left)
        yield from _literals(node.right)
    elif isinstance(node, ast.UnaryOp):
        yield next(_literals(node.operand))._replace(negated=True)
    else:
        assert isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
        yield _Literal(node.func.id, tuple(node.args))


def solve(situations: Collection[Situation]) -> Mapping[Situation, Conclusions]:
    """No clause joins two groups, so the engine sees only new situations, and a few at a time."""
    program = rules_text()
    with _ENGINE:
        known = _answers(program)
        if len(known) > _KEPT_SITUATIONS:
            known.clear()
        new = [situation for situation in situations if situation not in known]
        for first in range(0, len(new), _BATCH):
            if first and not gc.isenabled():
                gc.collect(0)  # the last question's tables, which are cycles
            rows = new[first : first + _BATCH]
            known.update(zip(rows, _conclude(program, rows), strict=True))
        return {situation: known[situation] for situation in situations}


@lru_cache(maxsize=1)  # an editor asks about the same situations on every keystroke
def _answers(program: str) -> dict[Situation, Conclusions]:
    return {}


def _conclude(program: str, rows: Sequence[Situation]) -> list[Conclusions]:
    given: list[tuple[object, ...]] = []
    holds_in: dict[Atom, list[int]] = {}  # the rows that have each fact that is not about a group
    for row, situation in enumerate(rows):
        for fact, atom in ((fact, atom_of(fact)) for fact in situation):
            if isinstance(fact, GroupFact):
                given.append((atom.relation, row, *atom.arguments))
            else:
                holds_in.setdefault(atom, []).append(row)
    given += ((atom.relation, *atom.arguments) for atom in holds_in)
    clauses = read_clauses(program)
    derived: dict[object, list[Derivation]] = defaultdict(list)
    for number, *found in _firings(program, given):
        clause = clauses[number]
        values = dict(zip(clause.variables, found, strict=False))
        premises = tuple(literal.bind(values) for literal in clause.body if not literal.negated)
        absent = tuple(literal.bind(values) for literal in clause.body if literal.negated)
        for group in [values[_GROUP]] if _GROUP in values else holds_in.get(premises[0], ()):
            derived[group].append(Derivation(clause, clause.head.bind(values), premises, absent))
    return [Conclusions(derived[row]) for row in range(len(rows))]


def _firings(program: str, given: Sequence[tuple[object, ...]]) -> list[tuple[Any, ...]]:
    """For each way in which a clause fires: its number, then the values of its variables."""
    from pyDatalog import Logic, pyDatalog, pyParser

    callers_logic = Logic(True)
    try:
        logic, query = _loaded(program)
        Logic(logic)
        for fact in given:
            pyDatalog.assert_fact(*fact)
        answer = pyParser.ask(query)
        for fact in given:
            pyDatalog.retract_fact(*fact)
        return list(answer.answers) if answer else []
    except BaseException:
        _loaded.cache_clear()  # facts left by an interrupted question must not answer the next one
        raise
    finally:
        Logic(callers_logic)


@lru_cache(maxsize=1)
def _loaded(program: str) -> tuple[object, str]:
    """The engine with the clauses and no facts, and the question that finds all firings."""
    from pyDatalog import Logic, pyDatalog, pyParser

    clauses = read_clauses(program)
    width = max(len(clause.variables) for clause in clauses)
    logic = Logic()
    pyParser.load(program)
    pyParser.load(
        [
            f"fired({number}, {', '.join((*clause.variables, *'0' * width)[:width])}) <= {clause.body_text}"
            for number, clause in enumerate(clauses)
        ]
    )
    # A relation without rows is an error to pyDatalog, so each gets one that no rule can reach.
    arities = {relation_name(k): len(fields(k)) + issubclass(k, GroupFact) for k in relations()}
    arities |= {literal.relation: len(literal.terms) for clause in clauses for literal in clause.body}
    for relation, arity in arities.items():
        pyDatalog.assert_fact(relation, *[-1] * arity)
    return logic, f"fired({', '.join(f'V{n}' for n in range(width + 1))})"
