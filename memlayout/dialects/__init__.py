"""Op descriptions. Each reads one op, in custom or generic form, into the role that it plays."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

from .. import traits
from ..config import Config
from ..program import ending
from ..program.llvm_release import LlvmRelease
from ..program.program import Program, Reader
from ..syntax.ir import LABEL, Op

# A dialect's module is loaded with the first op of that dialect.
_DIALECTS = sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py"))


def _ops_of(dialect: str) -> Mapping[str, Reader]:
    return import_module(f"{__name__}.{dialect}").OPS if dialect in _DIALECTS else {}


def described_ops(dialects: Sequence[str] = _DIALECTS) -> Iterator[str]:
    return (name for dialect in dialects for name in _ops_of(dialect))


# Inside a function, these need no prefix today.
_DEFAULT_DIALECT = {name: f"func.{name}" for name in ("return", "call", "call_indirect", "func")}
_DEFAULT_DIALECT |= {"constant": "arith.constant", "builtin.func": "func.func"}
_DEFAULT_DIALECT["unrealized_conversion_cast"] = "builtin.unrealized_conversion_cast"


@cache
def _standard_2020() -> Mapping[str, str]:
    """No op of the standard dialect had a prefix then."""
    names = {name.partition(".")[2]: name for name in described_ops(("func", "arith", "cf", "memref"))}
    return names | {"memref_cast": "memref.cast", "memref_reinterpret_cast": "memref.reinterpret_cast"}


@cache
def shipped_traits() -> Config:
    return Config.load(Path(__file__).with_name("traits.toml"))


def read_program(
    text: str,
    config: Config,
    skim: bool = True,
    stubs_end: int = 0,
    tracks_plain: bool = False,
    llvm: LlvmRelease | None = None,
) -> Program:
    reader_for = _reader_finder(config)
    declared = cache(partial(_declared_traits, config)) if config.ops else None
    llvm = llvm or LlvmRelease(text, config.llvm_version)
    program = Program(text, reader_for, skim, llvm, stubs_end, declared, tracks_plain)
    ending.check(program, reader_for, described_ops())
    return program


def _entry(name: str, config: Config) -> Mapping[str, Any] | None:
    """The op's line under `[ops]`. Its own name wins over a pattern, and a description over both."""
    matches = (entry for glob, entry in config.ops.items() if fnmatchcase(name, glob))
    entry = config.ops.get(name) or next(matches, None)
    is_described = entry and traits.OF_LLVM in traits.of(name) and name in _ops_of(name.partition(".")[0])
    return None if is_described or "." not in name else entry


def _declared_traits(config: Config, name: str) -> frozenset[traits.Trait]:
    entry = _entry(name, config)
    return frozenset(traits.OF_ROLE.get(entry["role"], ()) if entry else ())


def _declared(name: str, config: Config) -> Reader | None:
    from .common import declared

    shipped = shipped_traits()
    for glob, kind in (*config.indexed_ops.items(), *shipped.indexed_ops.items()):
        if fnmatchcase(name, glob):
            return declared.indexed(is_affine=kind == "affine")
    globs = (*config.normalizable_ops, *shipped.normalizable_ops)
    return declared.normalizable if any(fnmatchcase(name, glob) for glob in globs) else None


def _reader_finder(config: Config) -> Callable[[Op], Reader | None]:
    @cache
    def by_name(name: str, in_old_function: bool, is_function: bool) -> Reader | None:
        if in_old_function or name.startswith("std."):
            name = _standard_2020().get(name.removeprefix("std."), name)
        name = _DEFAULT_DIALECT.get(name, name)
        described = _ops_of("func" if name == LABEL else name.partition(".")[0]).get(name)
        if (entry := _entry(name, config)) and (entry["role"] == "function" or not is_function):
            from .common import declared_roles

            return declared_roles.reader(entry["role"], entry.get("writes", ()))
        # Any other declaration is about operands and results, not about a signature.
        if is_function or (described and traits.OF_LLVM in traits.of(name)):
            return described
        return _declared(name, config) or described

    def find(op: Op) -> Reader | None:
        is_old = op.function is not None and traits.BEFORE_LLVM_15 in op.function.traits
        is_async = not op.has_prefix and op.parent is not None and op.parent.name == "async.func"
        return by_name(
            f"async.{op.name}" if is_async and op.name != LABEL else op.name, is_old, op.is_function
        )

    return find
