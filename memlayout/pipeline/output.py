"""The last stage, under a target, `--flatten` or `--remove-aliases`. It reads the rewritten text."""

from __future__ import annotations

from ..analysis.connect import Connected, connect
from ..config import Config
from ..goals import Goals, OtherFiles
from ..questions import Asking, alone
from ..targets.leftovers import late_globals, leftovers, lost_pointers, refused
from ..targets.one_base import stop_travelling
from ..targets.storage import store
from ..transforms import Outcome
from .stages import Draft, located_errors


def finish(draft: Draft, config: Config, others: OtherFiles) -> Asking[None]:
    goals = Goals.of(config)

    def read() -> Connected:
        with located_errors(draft.origin):
            return alone(
                connect(draft.read(config, tracks_plain=True), Goals())
            )  # it removes no view, so it asks nothing

    found = read()
    if "travelling buffer" in goals.refused and (
        splices := (yield from stop_travelling(found, others.shared))
    ):
        draft.take(Outcome(splices, ()))
        found.graph.places.program.release()
        found = read()
    graph = found.graph
    with located_errors(draft.origin):
        if "heap" in goals.refused:
            storage = yield from store(found, goals, others)
            stored = Outcome(storage.splices(), storage.remarks)
            left = [*storage.left, *leftovers(graph, storage.handled)]
        else:
            stored, left = Outcome((), ()), list(leftovers(graph, set()))
        if "other op" in goals.refused:
            left += yield from late_globals(graph)
        if "lost pointer" in goals.refused:
            left += yield from lost_pointers(graph)
        draft.take(Outcome(stored.splices, [*stored.remarks, *refused(graph, goals, left)]))
    graph.places.program.release()
