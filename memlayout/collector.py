"""The one place that touches Python's cycle collector.

Nearly every object of a run lives to its end, and tracing them meanwhile takes a third of the time.
"""

from __future__ import annotations

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def paused() -> Iterator[None]:
    """The switch belongs to the whole process, so it is left alone where another thread could notice."""
    pauses = gc.isenabled() and threading.active_count() == 1
    if pauses:
        gc.disable()
    try:
        yield
    finally:
        if pauses:
            gc.enable()


def sweep() -> None:
    """Free the cycles that were dropped during a pause."""
    if not gc.isenabled():
        gc.collect(0)


def forget_all() -> None:
    """For a process that is about to exit: what lives now is never traced."""
    gc.freeze()


@contextmanager
def rarely() -> Iterator[None]:
    """For a server, whose libraries live for good and whose old results free themselves."""
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
