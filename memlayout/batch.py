"""Work through many files: each with its own configuration, in parallel if asked, past any bad one."""

from __future__ import annotations

import gc
import os
import signal
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from . import files
from .config import Config
from .errors import InputError

_T = TypeVar("_T")
Job = Callable[[str, str, Config, Namespace], _T]  # path, text, configuration, options


def configuration(path: str, options: Namespace) -> Config:
    base = Config.load(options.config) if options.config else Config.nearest(Path(path).parent)
    given = {option.name: getattr(options, option.name, None) for option in fields(Config)}
    given["normalizable_ops"] = (*base.normalizable_ops, *options.normalizable_op)
    try:
        return replace(base, **{name: value for name, value in given.items() if value is not None})
    except InputError as error:
        raise InputError(error.message, path="<command line>") from None


def _attempt(job: Job[_T], options: Namespace, path: str) -> _T | InputError:
    gc.collect(0)  # what the previous file left; `cli.main` turns automatic collection off
    try:
        return job(path, files.read(path), configuration(path, options), options)
    except InputError as error:
        return InputError(error.message, error.line, error.column, error.path or files.display_name(path))
    except MemoryError:
        return InputError("there is not enough memory for this file", path=files.display_name(path))


def each_file(job: Job[_T], paths: Sequence[str], options: Namespace) -> Iterator[_T | InputError]:
    """The job's result or its error for each path, in the order given."""
    attempt = partial(_attempt, job, options)
    with ExitStack() as stack:
        results: Iterator[_T | InputError] = map(attempt, paths)
        if options.jobs > 1 and len(paths) > 1 and files.STDIO not in paths:
            from concurrent.futures import ProcessPoolExecutor

            die_quietly = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
            pool = ProcessPoolExecutor(min(options.jobs, len(paths)), initializer=die_quietly)
            stack.callback(pool.shutdown, cancel_futures=True)
            results = pool.map(attempt, paths)
        if len(paths) > 1 and os.isatty(2):
            from rich.console import Console
            from rich.progress import Progress

            progress = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            results = iter(stack.enter_context(progress).track(results, len(paths), description="memlayout"))
        try:
            yield from results
        except BrokenExecutor:
            raise InputError("a worker process was killed; try a smaller -j", path="<command line>") from None
