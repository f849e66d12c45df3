"""Count the functions that each finding holds, and those that fixing it alone would free."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import islice

from ..analysis.extract import Group
from ..callgraph import Hop
from ..syntax.ir import Op
from .findings import Finding

# What keeps a layout in a function: a group in it, or the number of a blocked part of the call graph.
# Counting by holder keeps the work linear when many findings hold the same many functions.
_Holder = Group | int


def _is_inherent(finding: Finding) -> bool:
    """A layout with no identity form stays whatever is fixed, so it takes no credit from another fix."""
    return finding.code.startswith("ML2")


def count_effects(
    hops: Mapping[Op, Hop],
    groups_in: Mapping[Op | None, Collection[Group]],
    against_group: Mapping[Group, Sequence[Finding]],
    against_root: Mapping[Op, Sequence[Finding]],
) -> None:
    findings: dict[_Holder, dict[Finding, None]] = defaultdict(dict)
    for root, found in against_root.items():
        findings[hops[root].component] |= dict.fromkeys(found)
    holders_of: dict[Group, list[_Holder]] = {}
    for group, found in against_group.items():
        findings[group] = dict.fromkeys(found)
        holders_of[group] = [group]
        if not (found and all(map(_is_inherent, found))):
            holders_of[group] += {hops[op].component for op in group.functions if op and op in hops}

    held: dict[_Holder, set[Op]] = defaultdict(set)
    for function, groups in groups_in.items():
        holders = {holder for group in groups for holder in holders_of[group]}
        culprits = {finding for holder in holders for finding in islice(findings[holder], 2)}
        if function and culprits:
            rivals = {culprit for culprit in culprits if not _is_inherent(culprit)} or culprits
            if len(rivals) == 1:
                rivals.pop().frees += 1
            for holder in holders:
                held[holder].add(function)

    functions_of: dict[Finding, list[set[Op]]] = defaultdict(list)
    for holder, members in findings.items():
        for finding in members:
            functions_of[finding].append(held[holder])
    for finding, sets in functions_of.items():
        largest, *others = sorted(sets, key=len, reverse=True)
        finding.holds += len(largest) + len({op for ops in others for op in ops if op not in largest})
