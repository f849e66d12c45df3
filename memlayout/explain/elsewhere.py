"""Where a cause in another file reaches a file: at the symbols that link them."""

from __future__ import annotations

from collections.abc import Iterator

from ..groups.nodes import Symbol
from ..results import Reason
from .findings import Told
from .listing import FileListing


def causes_elsewhere(listing: FileListing) -> Iterator[Reason]:
    """One for each linked symbol that such a cause holds, in the order of the text."""
    explanation = listing.explanation
    narrator, verdicts = explanation.narrator, explanation.verdicts
    linked = (one.symbol for same in verdicts.linked.resolution.links for one in same)
    own = [symbol for symbol in linked if narrator.path(symbol.unit) == listing.path]

    def causes(symbol: Symbol) -> Iterator[tuple[str, Told]]:
        signature = verdicts.linked.summaries[symbol.unit].signatures.get(symbol)
        for group in map(verdicts.linked.group_of.__getitem__, signature.buffers if signature else ()):
            if group in explanation.told:
                yield from (("keeps a layout", told) for told in explanation.blockers(group))
        if listing.named and (hop := verdicts.hops.get(symbol)):
            yield from (("is blocked", told) for told in explanation.roots[hop.root])

    for symbol in sorted(own, key=lambda one: narrator.span(one.unit, one.name_span)):
        for state, (place, finding, site) in causes(symbol):
            cause = narrator.seen_from(symbol.unit, site, place.unit)
            if cause.path and (finding, site.range) not in listing.ignored:
                message = f"@{symbol.name} {state} for a cause in {cause.path}"
                yield Reason(finding.code, message, narrator.range(symbol.unit, symbol.name_span), cause)
                break
