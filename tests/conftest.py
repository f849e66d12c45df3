import os

import pytest


@pytest.fixture
def golden():
    """Compare text with a file. With MEMLAYOUT_UPDATE=1, write the file first, to be reviewed in git."""

    def check(path, text):
        if os.environ.get("MEMLAYOUT_UPDATE"):
            path.write_bytes(text.encode())
        assert text == path.read_bytes().decode()

    return check


@pytest.fixture(autouse=True)
def _plain_terminal(monkeypatch):
    for name in ("FORCE_COLOR", "NO_COLOR", "COLUMNS"):
        monkeypatch.delenv(name, raising=False)
