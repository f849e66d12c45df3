"""Work through many files: each with its own configuration, in parallel if asked, past any bad one."""

from __future__ import annotations

import os
import signal
import time
from argparse import Namespace
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, closing
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from .. import collector
from ..config import Config
from ..errors import InputError
from . import files

_T = TypeVar("_T")
_COMMAND_LINE = "<command line>"
_LONG_RUN = 0.5  # seconds
Job = Callable[[str, str, Config, Namespace], _T]  # path, text, configuration, options


def configuration(path: str, options: Namespace) -> Config:
    base = Config.load(options.config) if options.config else Config.nearest(Path(path).parent)
    given = {option.name: getattr(options, option.name, None) for option in fields(Config)}
    given["normalizable_ops"] = (*base.normalizable_ops, *options.normalizable_op)
    try:
        return replace(base, **{name: value for name, value in given.items() if value is not None})
    except InputError as error:
        raise InputError(error.message, path=_COMMAND_LINE) from None


def _attempt(job: Job[_T], options: Namespace, path: str) -> _T | InputError:
    collector.sweep()  # what the previous file left
    try:
        return job(path, files.read(path), configuration(path, options), options)
    except InputError as error:
        if error.path in (None, path, _COMMAND_LINE):
            return InputError(error.message, error.line, error.column, error.path or files.display_name(path))
        message = f"{error.message}; {files.display_name(path)} is skipped"
        return InputError(message, error.line, error.column, error.path)
    except MemoryError:
        return InputError("there is not enough memory for this file", path=files.display_name(path))


def _with_progress(results: Iterator[_T], total: int) -> Generator[_T, None, None]:
    """The same results, under a progress bar once the run has proved long."""
    start = time.monotonic()
    for done, result in enumerate(results, 1):
        yield result
        if done < total and time.monotonic() - start > _LONG_RUN:
            from rich.console import Console
            from rich.progress import Progress

            console = Console(stderr=True, soft_wrap=True)
            with Progress(console=console, transient=True, redirect_stdout=False) as progress:
                task = progress.add_task("memlayout", total=total, completed=done)
                for later in results:
                    progress.advance(task)
                    yield later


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
        if os.isatty(2) and not (getattr(options, "diff", False) and os.isatty(1)):  # a diff would cross it
            results = stack.enter_context(closing(_with_progress(results, len(paths))))
        try:
            yield from results
        except BrokenExecutor:
            raise InputError("a worker process was killed; try a smaller -j", path=_COMMAND_LINE) from None
