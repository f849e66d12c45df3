"""Count the functions that each finding holds, and those that fixing it alone would free."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice

from ..analysis.verdicts import Verdicts
from ..groups.nodes import Symbol
from ..groups.summary import Group
from .findings import Finding

# What keeps a layout in a function: a group in it, or the number of a blocked part of the call graph.
# Counting by holder keeps the work linear when many findings hold the same many functions.
_Holder = Group | int


def count_impact(
    verdicts: Verdicts,
    against_group: Mapping[Group, Sequence[Finding]],
    against_root: Mapping[Symbol, Sequence[Finding]],
    unfixable: set[Finding],
) -> None:
    """`against_group` has the groups that stay."""
    hops = verdicts.hops
    findings: dict[_Holder, dict[Finding, None]] = defaultdict(dict)
    for root, found in against_root.items():
        findings[hops[root].component] |= dict.fromkeys(found)
    holders_of: dict[Group, list[_Holder]] = {}
    for group, found in against_group.items():
        findings[group] = dict.fromkeys(found)
        holders_of[group] = [group]
        if not (found and unfixable.issuperset(found)):
            holders_of[group] += {
                hops[one].component for node in group.nodes if (one := node.place.function) and one in hops
            }

    for group, cause in verdicts.stays_for.items():
        holders_of[group] = holders_of[cause]
    held: dict[_Holder, set[Symbol]] = defaultdict(set)
    for function, groups in verdicts.groups_in.items() if against_group else ():
        holders = {holder for group in groups for holder in holders_of.get(group, ())}
        culprits = {finding for holder in holders for finding in islice(findings[holder], 2)}
        if function and culprits:
            rivals = {culprit for culprit in culprits if culprit not in unfixable} or culprits
            if len(rivals) == 1:
                rivals.pop().frees += 1
            for holder in holders:
                held[holder].add(function)

    functions_of: dict[Finding, list[set[Symbol]]] = defaultdict(list)
    for holder, members in findings.items():
        for finding in members:
            functions_of[finding].append(held[holder])
    for finding, sets in functions_of.items():
        largest, *others = sorted(sets, key=len, reverse=True)
        finding.holds += len(largest) + len({op for ops in others for op in ops if op not in largest})
