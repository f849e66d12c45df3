"""Run `rules.dl.py` on facts. The one module that knows pyDatalog.

Groups or functions with the same facts share one row, so the engine's work grows with a module's variety and
not its size. It is asked for every way in which each clause fires, which gives verdicts and proofs at once.
"""

from __future__ import annotations

import ast
import re
import sys
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from . import collector, facts
from .facts import Fact, FunctionFact, GroupFact

FactSet = frozenset[Fact]  # about one group or function, with the traits of its ops and the options
RULES = Path(__file__).with_name("rules.dl.py")
SUBJECTS = ("G", "F")
_KEPT_ANSWERS = 4096
_BATCH = 64  # rows in one question; the engine's tables are large
_LOCK = threading.Lock()  # pyDatalog keeps some state per thread, but not all


class Atom(NamedTuple):
    """A relation and its arguments, without the group or function that it is about."""

    relation: str
    arguments: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.relation}({', '.join(self.arguments)})" if self.arguments else self.relation


class _Literal(NamedTuple):
    relation: str
    terms: tuple[ast.expr, ...]
    negated: bool = False

    def bind(self, values: Mapping[str, object]) -> Atom:
        terms = [term for term in self.terms if not (isinstance(term, ast.Name) and term.id in SUBJECTS)]
        bound = (values[term.id] if isinstance(term, ast.Name) else ast.literal_eval(term) for term in terms)
        return Atom(self.relation, tuple(map(str, bound)))


@dataclass(frozen=True, eq=False)
class Clause:
    name: str
    reason: str
    line: int
    head: _Literal
    body: tuple[_Literal, ...]
    excluded: tuple[tuple[str, str], ...]  # each `Variable != "value"`
    variables: tuple[str, ...]
    syntax: ast.Compare

    # Most runs load few of the clauses into the engine, so only those are spelled.

    @cached_property
    def head_text(self) -> str:
        return ast.unparse(self.syntax.left)

    @cached_property
    def body_text(self) -> str:
        return " & ".join(f"({ast.unparse(node)})" for node in _conjuncts(self.syntax.comparators[0]))


class Derivation(NamedTuple):
    """One way in which a clause fired."""

    clause: Clause
    head: Atom
    premises: tuple[Atom, ...]
    absent: tuple[Atom, ...]  # the negated premises


class Undecided(AssertionError):
    """The rules must give one answer to a question, and gave none or several."""


class Conclusions:
    """All that the rules derived from one set of facts."""

    def __init__(self, derivations: Sequence[Derivation]) -> None:
        self.derivations = sorted(derivations, key=lambda found: (found.clause.line, found[1:]))
        self._by_relation: dict[str, list[Derivation]] = {}
        for found in self.derivations:
            self._by_relation.setdefault(found.head.relation, []).append(found)

    def holds(self, relation: str) -> bool:
        return relation in self._by_relation

    def of(self, *relations: str) -> list[Derivation]:
        return [found for relation in relations for found in self._by_relation.get(relation, ())]

    def only(self, relation: str) -> Derivation:
        if len({one.head for one in self.of(relation)}) != 1:
            raise Undecided(relation)
        return self.of(relation)[0]

    def deriving(self, atom: Atom) -> Derivation | None:
        return next((found for found in self.derivations if found.head == atom), None)

    def leaves(self, derivation: Derivation) -> list[Derivation]:
        """Following first premises from `derivation`, the clauses that start from a fact."""
        earlier = [found for found in self.derivations if found.head == derivation.premises[0]]
        return [leaf for found in earlier for leaf in self.leaves(found)] or [derivation]


def relation_name(kind: type[Fact]) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", kind.__name__).lower()


@lru_cache(maxsize=4096)
def atom_of(fact: Fact) -> Atom:
    return Atom(relation_name(type(fact)), fact.columns)


def relations() -> list[type[Fact]]:
    declared = [kind for kind in vars(facts).values() if isinstance(kind, type) and issubclass(kind, Fact)]
    return [kind for kind in declared if kind not in (Fact, GroupFact, FunctionFact)]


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
        conjuncts = list(_conjuncts(rule.comparators[0]))
        body = tuple(_literal(node) for node in conjuncts if not isinstance(node, ast.Compare))
        excluded = tuple(
            (ast.unparse(node.left), ast.literal_eval(node.comparators[0]))
            for node in conjuncts
            if isinstance(node, ast.Compare)
        )
        variables = sorted(
            {term.id for literal in body for term in literal.terms if isinstance(term, ast.Name)}
        )
        clauses.append(
            Clause(
                name, reason, statement.lineno, _literal(rule.left), body, excluded, tuple(variables), rule
            )
        )
    return tuple(clauses)


def _conjuncts(node: ast.expr) -> Iterator[ast.expr]:
    if isinstance(node, ast.BinOp):
        yield from _conjuncts(node.left)
        yield from _conjuncts(node.right)
    else:
        yield node


def _literal(node: ast.expr) -> _Literal:
    if isinstance(node, ast.UnaryOp):
        return _literal(node.operand)._replace(negated=True)
    assert isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
    return _Literal(node.func.id, tuple(node.args))


def solve(rows: Collection[FactSet]) -> Mapping[FactSet, Conclusions]:
    """No clause joins two rows, so the engine sees only new ones, and a few at a time."""
    program = rules_text()
    with _LOCK:
        known = _answers(program)
        if len(known) > _KEPT_ANSWERS:
            known.clear()
        for number, batch in enumerate(_batches(row for row in rows if row not in known)):
            if number:
                collector.sweep()  # the last question's tables are cycles
            known.update(zip(batch, _conclude(read_clauses(program), batch), strict=True))
        return {row: known[row] for row in rows}


def _batches(rows: Iterable[FactSet]) -> Iterator[list[FactSet]]:
    """One question has one set of options and traits, and files may differ in those."""
    by_options: dict[FactSet, list[FactSet]] = defaultdict(list)
    for row in rows:
        by_options[frozenset(fact for fact in row if isinstance(fact, facts.Option))].append(row)
    for alike in by_options.values():
        batch, traits = list[FactSet](), dict[str, set[Fact]]()
        for row in alike:
            own: dict[str, set[Fact]] = {
                op: set() for fact in row if (op := getattr(fact, "op", None)) is not None
            }
            for fact in row:
                if isinstance(fact, facts.KnownAs):
                    own[fact.op].add(fact)
            if len(batch) == _BATCH or any(traits.get(op, given) != given for op, given in own.items()):
                yield batch
                batch, traits = [], {}
            batch.append(row)
            traits |= own
        yield batch


@lru_cache(maxsize=1)  # an editor asks about the same rows on every keystroke
def _answers(program: str) -> dict[FactSet, Conclusions]:
    return {}


def _conclude(clauses: Sequence[Clause], rows: Sequence[FactSet]) -> list[Conclusions]:
    given: list[tuple[Any, ...]] = []
    holds_in: dict[Atom, list[int]] = {}  # the rows that have each fact that is about no group or function
    for number, row in enumerate(rows):
        for fact, atom in ((fact, atom_of(fact)) for fact in row):
            if isinstance(fact, GroupFact | FunctionFact):
                given.append((atom.relation, number, *atom.arguments))
            else:
                holds_in.setdefault(atom, []).append(number)
    given += ((atom.relation, *atom.arguments) for atom in holds_in)
    derived: dict[object, list[Derivation]] = defaultdict(list)
    for clause, values in _firings(_relevant(clauses, {relation for relation, *_ in given}), given):
        premises = tuple(literal.bind(values) for literal in clause.body if not literal.negated)
        absent = tuple(literal.bind(values) for literal in clause.body if literal.negated)
        subjects = [values[subject] for subject in SUBJECTS if subject in values]
        for subject in subjects or [*holds_in.get(premises[0], ())]:
            derived[subject].append(Derivation(clause, clause.head.bind(values), premises, absent))
    return [Conclusions(derived[number]) for number in range(len(rows))]


def _relevant(clauses: Sequence[Clause], filled: set[str]) -> list[Clause]:
    """The clauses whose premises all may have rows. Loading the others would take most of a small run."""
    while True:
        found = [c for c in clauses if all(one.negated or one.relation in filled for one in c.body)]
        if (heads := {clause.head.relation for clause in found}) <= filled:
            return found
        filled = filled | heads


def _firings(
    clauses: Sequence[Clause], given: Sequence[tuple[Any, ...]]
) -> list[tuple[Clause, dict[str, object]]]:
    """Each way in which a clause fires, with the values of its variables."""
    if not clauses:
        return []
    parser, logic = _private_engine()
    logic.Logic()  # an empty store, whatever an interrupted question left
    width = max(len(clause.variables) for clause in clauses)
    lines = [f"{clause.head_text} <= {clause.body_text}" for clause in clauses]
    for number, clause in enumerate(clauses):
        lines.append(
            f"fired({number}, {', '.join((*clause.variables, *'0' * width)[:width])}) <= {clause.body_text}"
        )
    parser.load(lines)
    # A relation without rows is an error to pyDatalog, so each gets one that is about nothing.
    blanks = {(one.relation, *[-1] * len(one.terms)) for clause in clauses for one in clause.body}
    for relation, *terms in (*given, *blanks):
        +parser.Literal.make(relation, list(map(parser.Expression._pyD_for, terms)))
    answer = parser.ask(f"fired({', '.join(f'V{n}' for n in range(width + 1))})")
    return [
        (clauses[number], dict(zip(clauses[number].variables, values, strict=False)))
        for number, *values in (answer.answers if answer else ())
    ]


@cache
def _private_engine() -> tuple[Any, Any]:
    """Our own copy of pyDatalog's modules, whose globals hold predicates and stores that a host would share.

    They come from the installed source files, because a compiled module can be loaded only once.
    """
    installed = find_spec("pyDatalog")
    assert installed and installed.origin
    package = sys.modules[f"{__name__}_engine"] = ModuleType(f"{__name__}_engine")
    package.__path__ = []
    for name in ("util", "UserList", "pyEngine", "pyParser", "Logic", "Aggregate"):
        spec = spec_from_file_location(
            f"{package.__name__}.{name}", Path(installed.origin).with_name(f"{name}.py")
        )
        assert spec and spec.loader
        module = sys.modules[spec.name] = module_from_spec(spec)
        spec.loader.exec_module(module)
        setattr(package, name, module)
    return package.pyParser, package.Logic
