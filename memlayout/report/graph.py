"""The call graph as inline SVG. Long runs of like functions collapse, so a deep chain stays readable."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from ..results import Function, qualified
from . import printable, wording

_WIDTH, _HEIGHT, _STEP_X, _STEP_Y = 132, 40, 168, 52
_LONGEST_RUN = 3
_MOST_NODES = 400


class _Node(NamedTuple):
    title: str
    status: str
    codes: Sequence[str]
    callees: Sequence[tuple[int, bool]]  # each with whether the call carried a block


def _nodes(functions: Sequence[Function]) -> dict[int, _Node]:
    nodes = {
        number: _Node(
            qualified(function),
            function.status,
            wording.own_codes(function),
            [(c, wording.carries_block(functions, number, c)) for c in function.callees if c != number],
        )
        for number, function in enumerate(functions)
    }
    callers = [0] * len(functions)
    for node in nodes.values():
        for callee, _ in node.callees:
            callers[callee] += 1

    def is_link(number: int) -> bool:
        return callers[number] == len(nodes[number].callees) == 1 and not nodes[number].codes

    for start in [
        callee for number, node in nodes.items() if not is_link(number) for callee, _ in node.callees
    ]:
        run: list[int] = []
        while start in nodes and is_link(start) and (not run or nodes[start].status == nodes[run[0]].status):
            run.append(start)
            start = nodes[start].callees[0][0]
        if len(run) > _LONGEST_RUN:
            nodes[run[1]] = nodes[run[-2]]._replace(title=f"{len(run) - 2:,} more")
            for number in run[2:-1]:
                del nodes[number]
    return nodes


def _layers(nodes: dict[int, _Node]) -> Iterator[list[list[int]]]:
    """For each connected set with a layout in it, its functions by call depth."""
    import networkx

    graph: networkx.DiGraph[int] = networkx.DiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from((number, callee) for number, node in nodes.items() for callee, _ in node.callees)
    sets = [sorted(found) for found in networkx.weakly_connected_components(graph)]
    for members in sorted(sets, key=lambda found: not any(nodes[number].codes for number in found)):
        if any(nodes[number].status != "plain" for number in members):
            cycles = networkx.condensation(graph.subgraph(members))
            generations = networkx.topological_generations(cycles)
            yield [
                sorted(number for cycle in layer for number in cycles.nodes[cycle]["members"])
                for layer in generations
            ]


def render(functions: Sequence[Function]) -> str:
    nodes, places, top = _nodes(functions), dict[int, tuple[int, int]](), 4
    for layers in _layers(nodes):
        found = [
            (number, (4 + x * _STEP_X, top + y * _STEP_Y))
            for x, layer in enumerate(layers)
            for y, number in enumerate(layer)
        ]
        places |= found[: _MOST_NODES - len(places)]
        top = max(y for _, y in places.values()) + _STEP_Y + 8
        if len(places) == _MOST_NODES:
            break
    if not places:
        return ""
    edges = [
        _edge(places[n], places[callee], carried)
        for n in places
        for callee, carried in nodes[n].callees
        if callee in places
    ]
    width = max(x for x, _ in places.values()) + _WIDTH + 4
    cropped = "<p class=quiet>The graph is cropped; <code>--format dot</code> has all of it.</p>" * (
        len(places) == _MOST_NODES
    )
    shapes = "".join([*edges, *(_box(nodes[number], *place) for number, place in places.items())])
    svg = f'<svg role=img aria-label="call graph" width={width} height={top - 16}>{shapes}</svg>'
    return f"<div class=graph>{svg}</div>{cropped}"


def _edge(source: tuple[int, int], target: tuple[int, int], carried: bool) -> str:
    x1, y1, x2, y2 = source[0] + _WIDTH, source[1] + _HEIGHT // 2, target[0], target[1] + _HEIGHT // 2
    curve = f"M{x1} {y1}C{x1 + 22} {y1} {x2 - 24} {y2} {x2 - 2} {y2}m-6 -4l6 4l-6 4"
    return f'<path class="call{" carried" * carried}" d="{curve}"/>'


def _box(node: _Node, x: int, y: int) -> str:
    title = printable(node.title)
    short = title if len(title) <= 16 else "…" + title[-15:]
    return (
        f'<g class="{node.status}{" root" * bool(node.codes)}" transform="translate({x} {y})">'
        f'<title>{escape(title)}</title><rect width="{_WIDTH}" height="{_HEIGHT}" rx="7"/>'
        f'<text x="{_WIDTH // 2}" y="17">{escape(short)}</text>'
        f'<text class=status x="{_WIDTH // 2}" y="32">{" ".join([node.status, *node.codes[:1]])}</text></g>'
    )
