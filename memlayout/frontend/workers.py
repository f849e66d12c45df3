"""Run a job on many files: in parallel if asked, past any bad one, and never outliving the command."""

from __future__ import annotations

import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import ExitStack, closing, contextmanager
from typing import Any, TypeVar

from ..errors import InputError
from ..pipeline.together import Mapper
from . import signals
from .attempts import attempt

_T = TypeVar("_T")
_LONG_RUN = 0.5  # seconds
_CHUNKS = 16  # for each worker: few enough to be cheap to hand over, enough to even out the load


def _become_worker() -> None:
    from multiprocessing import connection, parent_process

    def die_with_parent() -> None:
        connection.wait([parent.sentinel] if (parent := parent_process()) else [])
        os._exit(1)

    # A terminal signals every process of the command, which then kills its workers itself.
    for number in signals.ENDING:
        signal.signal(number, signal.SIG_DFL if number == signal.SIGTERM else signal.SIG_IGN)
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


def _attempt_all(job: Callable[..., _T], work: Sequence[tuple[Any, ...]]) -> list[_T | InputError]:
    return [attempt(job, one) for one in work]


def _in_pool(
    pool: Executor, job: Callable[..., _T], work: Sequence[tuple[Any, ...]], chunk: int
) -> Iterator[_T | InputError]:
    """`pool.map` would cancel futures on a signal, and Python 3.11 then hangs once a worker is killed."""
    with signals.deferred():  # A new worker inherits the handlers, and must not raise before it has its own.
        futures = [pool.submit(_attempt_all, job, work[at : at + chunk]) for at in range(0, len(work), chunk)]
    return (result for future in futures for result in future.result())


@contextmanager
def mapper(jobs: int) -> Iterator[Mapper]:
    pool = None
    if jobs > 1:
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import active_children

        others, pool = set(active_children()), ProcessPoolExecutor(jobs, initializer=_become_worker)

    def each(job: Callable[..., _T], work: Sequence[tuple[Any, ...]]) -> list[_T | InputError]:
        try:
            with ExitStack() as stack:
                results = (
                    _in_pool(pool, job, work, chunk=1 + len(work) // (jobs * _CHUNKS))
                    if pool
                    else (attempt(job, one) for one in work)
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
        if pool:
            for worker in set(active_children()) - others:
                worker.kill()  # it may be in the middle of a long file
            # The pool would wait for ever on a message that a killed worker was reading or writing.
            queues: Any = pool
            queues._call_queue.cancel_join_thread()
            queues._result_queue._writer.close()
        raise
    finally:
        if pool:
            pool.shutdown()
