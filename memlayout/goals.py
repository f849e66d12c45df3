"""What the output must be free of. A target is a row of the things that its back end refuses."""

from __future__ import annotations

from typing import Literal, NamedTuple

from .config import Config

Thing = Literal[
    "layout in a signature",
    "run-time size in a signature",
    "layout without strides",
    "layout",
    "run-time size",
    "alias",
    "rank 0",
    "several axes",
    "heap",
    "travelling buffer",
    "lost pointer",
    "element type",
    "other op",
]

_IN_SIGNATURES: set[Thing] = {"layout in a signature", "run-time size in a signature"}
_IN_C: set[Thing] = {"layout", "run-time size", "alias", "rank 0", "heap", "travelling buffer"}
_REFUSED: dict[str | None, set[Thing]] = {
    "bare-ptr": _IN_SIGNATURES | {"layout without strides", "lost pointer"},
    "emitc": _IN_SIGNATURES | _IN_C | {"element type", "other op"},
    "flatten": {"alias", "rank 0", "several axes"},
    "remove-aliases": {"alias"},
    None: set(),
}


Hazard = Literal["calls at once", "relies on alignment"]


class OtherFiles(NamedTuple):
    """What a file's last stage must know of those that it shares symbols with."""

    exist: bool = False
    shared: frozenset[str] = frozenset()  # its symbols that they may mean
    hazards: frozenset[Hazard] = frozenset()


class Goals(NamedTuple):
    """The options, with what each implies."""

    refused: frozenset[Thing] = frozenset()
    removes_views: bool = False

    @staticmethod
    def of(config: Config) -> Goals:
        rows = (
            config.target,
            "flatten" if config.flatten else None,
            "remove-aliases" if config.remove_aliases else None,
        )
        refused = frozenset(thing for row in rows for thing in _REFUSED[row] if config.normalize)
        return Goals(refused, config.remove_views or bool(refused))

    @property
    def removes_aliases(self) -> bool:
        return "alias" in self.refused

    def flattens(self, rank: int) -> bool:
        return rank != 1 and ("several axes" if rank else "rank 0") in self.refused
