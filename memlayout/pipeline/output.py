"""The last stage, under a target, `--flatten` or `--remove-aliases`. It reads the rewritten text."""

from __future__ import annotations

from ..analysis.connect import Connected, connect
from ..config import Config
from ..dialects import read_program
from ..goals import Goals
from ..targets.leftovers import leftovers, refused
from ..targets.one_base import stop_travelling
from ..targets.storage import Storage
from ..transforms import Outcome
from .stages import Draft, located_errors


def finish(draft: Draft, config: Config, links: bool) -> None:
    goals = Goals.of(config)

    def read() -> Connected:
        with located_errors(draft.origin):
            return connect(read_program(draft.text, config, tracks_plain=True), Goals())

    found = read()
    if "travelling buffer" in goals.refused and (splices := stop_travelling(found, links)):
        draft.take(Outcome(splices, ()))
        found.graph.places.program.release()
        found = read()
    graph = found.graph
    with located_errors(draft.origin):
        if "heap" in goals.refused:
            storage = Storage(found, goals, links)
            left = [*storage.left, *leftovers(graph, storage.handled)]
            outcome = Outcome(storage.splices(), [*storage.remarks, *refused(graph, goals, left)])
        else:
            outcome = Outcome((), list(refused(graph, goals, leftovers(graph, set()))))
    draft.take(outcome)
    graph.places.program.release()
