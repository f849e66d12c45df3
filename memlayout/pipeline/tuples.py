"""Which tuples stay whole, where several files or the parts of one have a say."""

from __future__ import annotations

from collections.abc import Sequence

from ..transforms.boundaries import kept_whole, why_whole
from .run import verdicts_on
from .section import Digest


def decide_tuples(digests: Sequence[Digest]) -> tuple[list[list[bool]], Digest]:
    """What each digest keeps, and the notes that say why."""
    verdicts = verdicts_on(digests)
    origins = {unit: origin for digest in digests for unit, origin in digest.origins.items()}
    remarks = list(why_whole(verdicts, lambda unit: origins[unit].path))
    kept = [kept_whole(verdicts, digest.summary) for digest in digests if digest.summary]
    return kept, Digest(None, remarks, origins)
