"""Disjoint sets."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

_T = TypeVar("_T", bound=Hashable)


class Partition(Generic[_T]):
    """`partition[item]` stands for the set that `pairs` put the item in."""

    def __init__(self, *pairs: Iterable[tuple[_T, _T]]) -> None:
        parents: dict[_T, _T] = {}

        def root(item: _T) -> _T:
            while item in parents:
                parent = parents[item]
                parents[item] = item = parents.get(parent, parent)
            return item

        for some in pairs:
            for first, second in some:
                if (one := root(first)) != (other := root(second)):
                    parents[other] = one
        self._roots = {item: root(item) for item in parents}

    @staticmethod
    def joined(parts: Iterable[Partition[_T]]) -> Partition[_T]:
        """No item is in two of them."""
        whole = Partition[_T]()
        for part in parts:
            whole._roots |= part._roots
        return whole

    def __getitem__(self, item: _T) -> _T:
        return self._roots.get(item, item)
