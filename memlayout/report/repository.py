"""Paths as a code host knows them, wherever in the checkout the command ran."""

from __future__ import annotations

import os
from pathlib import Path

from ..config import folders_around


def path_in_repository(path: str) -> str:
    """From the root of the checkout that the command runs in, or else of the file's own, or else as given."""
    if os.path.isfile(path):  # noqa: PTH113 (a folder may not be searchable)
        folders, around_here = folders_around(Path(path).parent), folders_around(".")
        if roots := [one for one in folders if os.path.lexists(one / ".git")]:
            root = next((one for one in roots if one in around_here), roots[0])
            return (folders[0] / Path(path).name).relative_to(root).as_posix()
    return Path(path).as_posix()
