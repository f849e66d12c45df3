"""Paths as a code host knows them, wherever in the checkout the command ran."""

from __future__ import annotations

import os
from pathlib import Path

from ..config import folders_around


def path_in_repository(path: str) -> str:
    """From the root of the file's git checkout. Outside any, as it was given."""
    if os.path.isfile(path):  # noqa: PTH113 (a folder may not be searchable)
        folders = folders_around(Path(path).parent)
        if root := next((one for one in folders if os.path.lexists(one / ".git")), None):
            return (folders[0] / Path(path).name).relative_to(root).as_posix()
    return Path(path).as_posix()
