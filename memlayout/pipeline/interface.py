"""What a rewrite changes that other files can see."""

from __future__ import annotations

from collections.abc import Set

from .. import facts
from ..groups.nodes import Place
from .run import Run


def _changed(run: Run, fact: facts.GroupFact) -> Set[Place]:
    fates = run.listing.explanation.verdicts.fates
    groups = (group for digest in run.digests if digest.summary for group in digest.summary.groups)
    return {one.place for group in groups for one in group.witnesses.get(fact, ()) if fates[one.node].goes}


def changed_public(run: Run) -> Set[Place]:
    """The public functions and globals that lose a layout."""
    return _changed(run, facts.Public())


def changed_declarations(run: Run) -> Set[Place]:
    return _changed(run, facts.InDeclaration())


def changes_interface(run: Run) -> bool:
    """Whether a file that is not in sight might have to change with this one, which is one of several."""
    fates = run.listing.explanation.verdicts.fates
    exports = [export for digest in run.digests for export in digest.exports]
    hidden = {one.symbol.name for one in exports if one.is_private and one.is_defined}
    decomposed = {one.place.symbol for digest in run.digests for one in digest.remarks if one.code == "ML401"}
    return bool(
        changed_public(run)
        or changed_declarations(run)
        or decomposed - hidden
        or any(fates[node].goes for export in exports for node in export.buffers)
    )
