"""Run a job on many files: in parallel if asked, past any bad one, and never outliving the command."""

from __future__ import annotations

import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any, TypeVar

from ..errors import InputError
from ..pipeline.together import Mapper
from .attempts import attempt

_T = TypeVar("_T")
_LONG_RUN = 0.5  # seconds
_CHUNKS = 16  # for each worker: few enough to be cheap to hand over, enough to even out the load


def _become_worker() -> None:
    from multiprocessing import connection, parent_process

    def die_with_parent() -> None:
        connection.wait([parent.sentinel] if (parent := parent_process()) else [])
        os._exit(1)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    threading.Thread(target=die_with_parent, daemon=True).start()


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


@contextmanager
def mapper(jobs: int) -> Iterator[Mapper]:
    pool = None
    if jobs > 1:
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import active_children

        others, pool = set(active_children()), ProcessPoolExecutor(jobs, initializer=_become_worker)

    def each(job: Callable[..., _T], work: Sequence[tuple[Any, ...]]) -> list[_T | InputError]:
        one = partial(attempt, job)
        try:
            with ExitStack() as stack:
                results = (
                    pool.map(one, work, chunksize=1 + len(work) // (jobs * _CHUNKS))
                    if pool
                    else map(one, work)
                )
                return list(
                    stack.enter_context(closing(_with_progress(results, len(work))))
                    if os.isatty(2)
                    else results
                )
        except BrokenExecutor:
            raise InputError("a worker process was killed; try a smaller -j", path="<command line>") from None

    try:
        yield each
    except BaseException:
        for worker in set(active_children()) - others if pool else ():
            worker.kill()  # it may be in the middle of a long file
        raise
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)
