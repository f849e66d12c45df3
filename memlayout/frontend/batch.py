"""The files of one command: each with its own configuration, and all of them one program."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence, Set
from dataclasses import fields, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..config import Config
from ..errors import InputError
from ..pipeline.run import Run
from ..pipeline.source import Source
from . import files
from .attempts import attempt
from .baseline import Baseline

_COMMAND_LINE = "<command line>"


class Batch(NamedTuple):
    """By each path as it was given."""

    runs: dict[str, Run]
    errors: dict[str, InputError]
    linked: Sequence[Sequence[str]]  # the paths, in sets that must be written all or not at all
    separate: Set[str]  # those that are known to say `separate`, even if they cannot be read
    clashes: Sequence[str] = ()


def configuration(folder: Path, options: Namespace) -> Config:
    base = Config.load(options.config) if options.config else Config.nearest(folder)
    given = {option.name: getattr(options, option.name, None) for option in fields(Config)}
    given["normalizable_ops"] = (*base.normalizable_ops, *options.normalizable_op)
    given["ignore"] = (*base.ignore, *options.ignore)
    try:
        return replace(base, **{name: value for name, value in given.items() if value is not None})
    except InputError as error:
        raise InputError(error.message, path=_COMMAND_LINE) from None


def _alone(source: Source, with_edits: bool) -> Run:
    run = Run(replace(source))  # only the result holds the ops, so a failure drops them
    _ = run.splices if with_edits else run.listing
    return run


def run(paths: Sequence[str], options: Namespace, with_edits: bool) -> Batch:
    sources, errors = {}, {}
    separate = set(paths if options.separate else ())
    config_in = cache(lambda folder: configuration(folder, options))
    baseline = Baseline(options.baseline) if options.baseline else None
    for path in paths:
        name = files.display_name(path)
        try:
            known = baseline.of(name) if baseline else ()
            config = config_in(Path(path).parent)
            if config.separate:
                separate.add(path)
            text = files.read(path)
            sources[path] = Source(text, config, path=name, is_one_of_several=len(paths) > 1, baseline=known)
        except InputError as error:
            is_own = error.path in (None, path, _COMMAND_LINE)
            message = error.message if is_own else f"{error.message}; {name} is skipped"
            errors[path] = InputError(message, error.line, error.column, error.path or name)
    if len(sources) < 2:
        results = {
            path: attempt(_alone, (source, with_edits), is_alone=True) for path, source in sources.items()
        }
        errors |= {path: result for path, result in results.items() if isinstance(result, InputError)}
        runs = {path: result for path, result in results.items() if isinstance(result, Run)}
        return Batch(runs, errors, [[path] for path in runs], separate)
    from ..pipeline.together import run_together
    from .workers import mapper

    with mapper(min(options.jobs, len(sources))) as each:
        found = run_together(list(sources.values()), each, with_edits)
    errors |= {path: found.errors[one.path] for path, one in sources.items() if one.path in found.errors}
    sets: dict[str, list[str]] = {}
    for path, source in sources.items():
        sets.setdefault(found.sets[source.path], []).append(path)
    runs = {path: found.runs[one.path] for path, one in sources.items() if one.path in found.runs}
    errors = {path: errors[path] for path in paths if path in errors}
    return Batch(runs, errors, list(sets.values()), separate, found.clashes)
