"""Turn a failure on one file into a result, so that the other files go on."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from .. import collector
from ..errors import InputError

_T = TypeVar("_T")


def attempt(job: Callable[..., _T], work: tuple[Any, ...], is_alone: bool = False) -> _T | InputError:
    """`work` starts with the source that an error is about."""
    try:
        if not is_alone:
            collector.sweep()  # what the file before this one left
        return job(*work)
    except InputError as error:
        return InputError(error.message, error.line, error.column, error.path or work[0].path)
    except MemoryError:
        pass  # its traceback holds the whole program, so nothing can be said until that is dropped
    collector.sweep(everything=True)
    return InputError("there is not enough memory for this file", path=work[0].path)
