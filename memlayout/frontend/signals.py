"""The signals that ask a command to end. Each unwinds it, so that drafts are removed and workers stopped."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

ENDING = [one for one in signal.Signals if one.name in ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM")]


class Ended(BaseException):
    def __init__(self, number: int) -> None:
        self.status = 128 + number


@contextmanager
def _handled_by(handle: Callable[[int], None]) -> Iterator[None]:
    """A signal that is ignored, as under nohup, stays ignored. Only the main thread can have handlers."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in ENDING:
                if (before := signal.getsignal(number)) not in (signal.SIG_IGN, None):
                    restore.callback(signal.signal, number, before)
                    signal.signal(number, lambda received, _: handle(received))
        yield


@contextmanager
def as_exceptions() -> Iterator[None]:
    received = []

    def end(number: int) -> None:
        received.append(number)
        raise Ended(number)

    try:
        with _handled_by(end):
            yield
    finally:
        if received:  # Unwinding can fail too, as when the progress bar's terminal has closed.
            raise Ended(received[0])


@contextmanager
def deferred() -> Iterator[Sequence[int]]:
    """Signals wait in the list until the block ends. A mask would not do, as other threads take them too."""
    received: list[int] = []
    try:
        with _handled_by(received.append):
            yield received
    finally:
        if received:
            signal.raise_signal(received[0])
