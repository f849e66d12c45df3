"""The formats of `analyze`, and what the command must know of each. `report/NAME.py` writes it."""

from typing import NamedTuple


class Format(NamedTuple):
    shows_proofs: bool = False
    shows_edits: bool = False
    is_always_written: bool = False  # even if no file could be read, since a CI job looks for it


FORMATS = {
    "text": Format(shows_proofs=True),
    "concise": Format(),
    "json": Format(shows_proofs=True),
    "sarif": Format(is_always_written=True),
    "github": Format(is_always_written=True),
    "html": Format(shows_edits=True),
    "dot": Format(),
}
