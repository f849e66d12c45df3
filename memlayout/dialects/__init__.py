"""Op descriptions. Each reads one op, in custom or generic form, into the role that it plays."""

from __future__ import annotations

from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from ..config import Config
from ..program import ending
from ..program.program import Program, Reader
from ..syntax.ir import FUNCTION_OPS, Op
from . import affine, arith, builtin, cf, declared, func, index, krnl, linalg, memref, scf, vector

DESCRIPTIONS: dict[str, Reader] = {
    name: reader
    for dialect in (func, affine, arith, builtin, cf, index, linalg, memref, scf, vector)
    for name, reader in dialect.OPS.items()
}

# Inside a function, these need no prefix today.
_DEFAULT_DIALECT = {name: f"func.{name}" for name in ("return", "call", "call_indirect", "func")}
_DEFAULT_DIALECT |= {"constant": "arith.constant", "builtin.func": "func.func"}
_DEFAULT_DIALECT["unrealized_conversion_cast"] = "builtin.unrealized_conversion_cast"
# Nor did any op of the standard dialect in 2020.
_STANDARD_2020 = {
    name.partition(".")[2]: name
    for name in DESCRIPTIONS
    if name.startswith(("memref.", "cf.", "func.", "arith."))
}
_STANDARD_2020 |= {"memref_cast": "memref.cast", "memref_reinterpret_cast": "memref.reinterpret_cast"}


@cache
def shipped_traits() -> Config:
    return Config.load(Path(__file__).with_name("traits.toml"))


def read_program(text: str, config: Config, skim: bool = True, stubs_end: int = 0) -> Program:
    reader_for = _reader_finder(config)
    program = Program(text, reader_for, skim, config.llvm_version, stubs_end)
    ending.check(program, reader_for, DESCRIPTIONS)
    return program


def _reader_finder(config: Config) -> Callable[[Op], Reader | None]:
    indexed = [*config.indexed_ops.items(), *shipped_traits().indexed_ops.items()]
    normalizable = [*config.normalizable_ops, *shipped_traits().normalizable_ops]

    descriptions = DESCRIPTIONS
    if config.remove_views:
        from . import views

        descriptions = DESCRIPTIONS | views.OPS

    @cache
    def by_name(name: str, in_old_function: bool) -> Reader | None:
        if in_old_function or name.startswith("std."):
            name = _STANDARD_2020.get(name.removeprefix("std."), name)
        if reader := descriptions.get(_DEFAULT_DIALECT.get(name, name)):
            return reader
        for glob, kind in indexed:
            if fnmatchcase(name, glob):
                return declared.indexed(is_affine=kind == "affine")
        is_declared = any(fnmatchcase(name, glob) for glob in normalizable)
        return declared.normalizable if is_declared else krnl.OPS.get(name)

    def find(op: Op) -> Reader | None:
        if op.is_function and op.name not in FUNCTION_OPS:
            return None  # a declared trait is about operands and results, not about a signature
        return by_name(op.name, op.function is not None and op.function.name in ("func", "builtin.func"))

    return find
