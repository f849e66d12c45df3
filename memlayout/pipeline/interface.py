"""What a rewrite changes that other files can see."""

from __future__ import annotations

from collections.abc import Set

from .. import facts
from ..groups.fates import STAYS
from ..groups.nodes import Place
from .run import Run


def _changed(run: Run, fact: facts.GroupFact) -> Set[Place]:
    fates = run.listing.explanation.verdicts.fates
    groups = (group for digest in run.digests if digest.summary for group in digest.summary.groups)
    return {
        one.place
        for group in groups
        for one in group.witnesses.get(fact, ())
        if fates.get(one.node, STAYS).goes
    }


def changed_public(run: Run) -> Set[Place]:
    """The public functions and globals that lose a layout."""
    return _changed(run, facts.Public())


def changed_declarations(run: Run) -> Set[Place]:
    return _changed(run, facts.InDeclaration())


def changed_symbols(run: Run) -> set[str]:
    """The names that another file might have to change with. It errs towards more for a lone file."""
    fates = run.listing.explanation.verdicts.fates
    exports = [export for digest in run.digests for export in digest.exports]
    hidden = {one.symbol.name for one in exports if one.is_private and one.is_defined}
    remarks = (one for digest in run.digests for one in digest.remarks)
    retyped_early = {one.place.symbol for one in remarks if one.code in ("ML401", "ML322")}
    return {
        *(place.symbol for place in (*changed_public(run), *changed_declarations(run))),
        *(retyped_early - hidden),
        *(one.symbol.name for one in exports if any(fates.get(node, STAYS).goes for node in one.buffers)),
    }
