"""What the user asked for, and how `memlayout.toml` spells it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, NoReturn

from .errors import InputError

FILE_NAME = "memlayout.toml"
ROLES = ("function", "call", "return", "region", "allocation", "block", "dense")


class _FrozenDict(dict[str, object]):
    """Unlike a MappingProxyType, it can be pickled, copied and written as JSON."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("a Config cannot be changed; make another with dataclasses.replace")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[object, ...]:
        return _FrozenDict, (dict(self),)


@dataclass(frozen=True, kw_only=True)
class Config:
    """Each field is a key of `memlayout.toml`, with `-` for `_`. A bad value raises InputError."""

    selective: bool = False
    pass_sizes: bool = False
    externals: Literal["assume", "keep"] = "assume"
    normalizable_ops: Sequence[str] = ()
    indexed_ops: Mapping[str, Literal["affine", "plain"]] = field(default_factory=dict, hash=False)
    ops: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, hash=False)  # each has a `role`
    split_input_file: bool | str = False  # a string is the marker
    decompose_tuples: bool = False
    tuple_ops: tuple[str, str] | None = None
    fold_shapes: bool = False
    normalize: bool = True
    remove_views: bool = False
    remove_aliases: bool = False
    assume_contiguous: bool = False
    target: Literal["bare-ptr", "emitc"] | None = None
    flatten: bool = False
    layouts: Sequence[str] = ()  # as `--layout` takes them. It is no key, as a second run would repeat them
    files: Sequence[str] = ()  # globs that name the program, from the folder of `memlayout.toml`
    separate: bool = False
    keep_public: bool = False
    llvm_version: int | None = None
    ignore: Sequence[str] = ()  # codes that reports leave out

    def __post_init__(self) -> None:
        for option in fields(self):
            kinds = (bool, str) if option.name == "split_input_file" else bool
            if isinstance(option.default, bool) and not isinstance(getattr(self, option.name), kinds):
                raise _bad_value(option.name, "true or false")
        if self.externals not in ("assume", "keep"):
            raise _bad_value("externals", '"assume" or "keep"')
        if self.target not in (None, "bare-ptr", "emitc"):
            raise _bad_value("target", '"bare-ptr" or "emitc"')
        if not _is_name_list(self.layouts):
            raise _bad_value("layouts", 'a list of requests, such as ["@f:%b=(i, j) -> (j, i)"]')
        if self.layouts and not self.normalize:
            raise InputError("a layout is requested, but normalization is turned off")
        if not _is_name_list(self.files):
            raise _bad_value("files", 'a list of globs, such as ["src/**/*.mlir"]')
        if self.llvm_version is not None and (type(self.llvm_version) is not int or self.llvm_version < 15):
            raise _bad_value("llvm_version", "the number of an LLVM release, from 15 up")
        if not _is_name_list(self.normalizable_ops):
            raise _bad_value("normalizable_ops", 'a list of op names, such as ["acme.*"]')
        if not _is_name_list(self.ignore):
            raise _bad_value("ignore", 'a list of codes, such as ["ML101"]')
        indexed = self.indexed_ops
        if not isinstance(indexed, Mapping) or any(
            kind not in ("affine", "plain") for kind in indexed.values()
        ):
            raise _bad_value("indexed_ops", 'a table from quoted op names to "affine" or "plain"')
        if not isinstance(self.ops, Mapping):
            raise _bad_value("ops", 'a table from quoted op names to roles, such as { role = "block" }')
        declared = {name: _declaration(name, entry) for name, entry in self.ops.items()}
        object.__setattr__(self, "ops", _FrozenDict(declared))
        pair = self.tuple_ops
        if pair is not None and not (
            _is_name_list(pair) and len(pair) == 2 and all(map(_OP_NAME.fullmatch, pair))
        ):
            raise _bad_value(
                "tuple_ops", "two op names, the one that makes a tuple and the one that reads it"
            )
        object.__setattr__(self, "normalizable_ops", _split_at_commas(self.normalizable_ops))
        object.__setattr__(self, "ignore", tuple(map(_code_to_ignore, _split_at_commas(self.ignore))))
        object.__setattr__(self, "indexed_ops", _FrozenDict(indexed))
        object.__setattr__(self, "tuple_ops", pair and tuple(pair))
        object.__setattr__(self, "layouts", tuple(self.layouts))
        object.__setattr__(self, "files", tuple(self.files))

    @staticmethod
    def load(path: str | Path) -> Config:
        """Read a configuration file."""
        import tomllib

        try:
            text = Path(path).read_text(encoding="utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            why = error.strerror if isinstance(error, OSError) else "it is not UTF-8"
            raise InputError(f"cannot read the file: {why}", path=str(path)) from None
        try:
            table = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            place = re.search(r" \(at line (\d+), column (\d+)\)", str(error))
            line, column = map(int, place.groups()) if place else (text.rstrip().count("\n") + 1, 1)
            message = str(error).replace(place[0], "") if place else str(error)
            raise InputError(f"not valid TOML: {message}", line, column, str(path)) from None
        keys = {one.name.replace("_", "-"): one.name for one in fields(Config) if one.name != "layouts"}
        for key, value in table.items():
            try:
                if key not in keys:
                    raise InputError(f"unknown key '{key}'; the keys are {', '.join(keys)}")
                if (
                    misplaced := next((one for one in value if one in keys), None)
                    if isinstance(value, dict)
                    else None
                ):
                    table_name, key = key, misplaced
                    raise InputError(
                        f"'{key}' stands after [{table_name}], so it is part of that table; move it above"
                    )
                if key == "ops" and isinstance(value, dict):
                    for name, entry in value.items():
                        key = name  # an error is placed at its own line
                        _declaration(name, entry)
                else:
                    Config(**{keys[key]: value})
            except InputError as error:
                found = re.search(rf"(?m)^[ \t\[\"']*(?:ops\.[\"']?)?{re.escape(key)}(?![\w-])", text)
                line = text.count("\n", 0, found.start() if found else 0) + 1
                raise InputError(error.message, line, 1, str(path)) from None
        return Config(**{keys[key]: value for key, value in table.items()})

    @staticmethod
    def nearest(folder: str | Path) -> Config:
        """The `memlayout.toml` in `folder` or the closest one above it; the defaults if there is none."""
        path = nearest_file(folder)
        return Config.load(path) if path else Config()


def folders_around(folder: str | Path) -> Sequence[Path]:
    """It and those above it."""
    with suppress(FileNotFoundError):  # the current folder may have been deleted
        start = Path(folder).resolve()
        return (start, *start.parents)
    return ()


def nearest_file(folder: str | Path) -> Path | None:
    paths = (parent / FILE_NAME for parent in folders_around(folder))
    return next(filter(os.path.isfile, paths), None)  # unlike Path.is_file, it passes an unsearchable folder


_OP_NAME = re.compile(r"[\w$-]+(?:\.[\w$-]+)+")


def _is_name_list(value: object) -> bool:
    return isinstance(value, list | tuple | set | frozenset) and all(isinstance(n, str) and n for n in value)


def _bad_value(option: str, wanted: str) -> InputError:
    return InputError(f"{option.replace('_', '-')} must be {wanted}")


def _declaration(name: object, entry: object) -> _FrozenDict:
    """One entry of `[ops]`."""
    if not (isinstance(name, str) and "." in name and isinstance(entry, Mapping) and "role" in entry):
        raise InputError(
            f"""{name} under [ops] must be a quoted op name with a role, as in "a.b" = {{ role = "block" }}"""
        )
    if (role := entry["role"]) not in ROLES:
        raise InputError(f"unknown role {role!r} for {name}; the roles are {', '.join(ROLES)}")
    if extra := [key for key in entry if key != "role" and (key, role) != ("writes", "dense")]:
        raise InputError(f"the role '{role}' of {name} takes no '{extra[0]}'")
    if role != "dense":
        return _FrozenDict(role=role)
    writes = entry.get("writes")
    if not (isinstance(writes, list | tuple) and all(type(at) is int and at >= 0 for at in writes)):
        raise InputError(
            f"{name} needs 'writes': the positions of the operands that it writes, such as [2] or []"
        )
    return _FrozenDict(role=role, writes=tuple(writes))


def _split_at_commas(names: Sequence[str]) -> tuple[str, ...]:
    """No op's name has a comma or a space, so `a.b,c.d` can only mean two."""
    return tuple(part for name in names for part in re.split(r"[,\s]+", name) if part)


def _code_to_ignore(code: str) -> str:
    from .codes import catalogue

    if code.upper() not in catalogue():
        raise InputError(f"there is no code {code} to ignore; `memlayout explain` lists them")
    if code.upper() == "ML001":
        raise InputError("ML001 cannot be ignored: a file with an error has no result")
    return code.upper()
