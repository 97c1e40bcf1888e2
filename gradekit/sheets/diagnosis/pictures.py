"""Draw the expected result beside the student's, if it is a tree, a clustering or a curve."""

import math
from collections.abc import Sequence
from itertools import cycle, pairwise
from typing import Any

import numpy as np

from gradekit.sheets.diagnosis.drawing import FAINT, MOST_LEAVES, SIGNS, Plot, tree
from gradekit.sheets.diagnosis.forms import (
    Pair,
    Path,
    as_indexing,
    children,
    first_difference,
    first_position,
    is_number,
    is_tree,
)

TITLES = "Expected", "Yours"
MOST_POINTS, MOST_LABELS = 200, 9


def pictures(shown: Pair, every: Sequence[Pair], tolerance: float) -> dict[str, str]:
    """Return two SVGs of the `shown` case, by their alt texts. `every` case decides the kind."""
    path, *_ = first_difference(shown.want, shown.got, tolerance)
    wants = [pair.want for pair in every]
    if any(map(is_tree, wants)):
        return _trees(shown, path)
    if all(map(_is_staircase, wants)) and _is_staircase(shown.got):
        return _staircases(shown, path)
    if not all(isinstance(one, list) and len(one) <= MOST_POINTS for one in [*wants, shown.got]):
        return {}
    if len(shown.want) < 2 or any(isinstance(x, list | dict) for x in shown.want + shown.got):
        return {}
    first = first_position(shown.want, shown.got, tolerance)
    if all(isinstance(x, int | str) for want in wants for x in want):
        table = _input_along(every, dimensions=2)
        fits = table and path and len({*shown.want, *shown.got}) <= MOST_LABELS
        return _groups(shown, table, first) if fits else {}
    if all(is_number(x) for one in [*wants, shown.got] for x in one):
        grid = _input_along(every, dimensions=1) if path else ""
        if grid or all(want == sorted(want) for want in wants):
            return _curves(shown, grid, first)
    return {}


def _input_along(every: Sequence[Pair], dimensions: int) -> str:
    """Name the one input array that has a row for each entry of the result, in every case."""

    def fits(value: Any, pair: Pair) -> bool:
        is_array = isinstance(value, np.ndarray) and value.dtype.kind in "if"
        if not is_array or value.ndim != dimensions or len(value) != len(pair.want):
            return False
        return bool(value.size and np.isfinite(value).all())

    names = [name for name in every[0].inputs if all(fits(p.inputs.get(name), p) for p in every)]
    return names[0] if len(names) == 1 and len({len(p.want) for p in every}) > 1 else ""


def _trees(shown: Pair, path: Path) -> dict[str, str]:
    sides, way = [shown.want, shown.got], list[Any]()
    if not all(isinstance(side, dict) for side in sides) or not any(map(children, sides)):
        return {}
    nodes = [sides]
    for key in path:  # the keys that lead to the wrong node
        if not all(key in children(node) for node in nodes[-1]):
            break
        way.append(key)
        nodes.append([node[key] for node in nodes[-1]])
    whole = max(map(_leaves, sides)) <= MOST_LEAVES
    start = 0 if whole else max(len(way) - 2, 0)
    below = f", from {as_indexing((*way[:start],))} down" if start else ""
    where = f"the node {as_indexing((*way,))}" if way else "the root"
    entry = path[len(way)] if len(path) > len(way) else None
    return {
        f"{title}: a tree. The first difference has a thick frame, at {where}.": tree(
            title + below, node, (*way[start:],), entry, whole
        )
        for title, node in zip(TITLES, nodes[start], strict=True)
    }


def _leaves(node: dict[str, Any]) -> int:
    return sum(map(_leaves, children(node).values())) or 1


def _groups(shown: Pair, name: str, first: int) -> dict[str, str]:
    """Draw the rows of the table `name`, with a marker for each label. −1 means no group."""
    table = shown.inputs[name]
    rows, is_line = table.tolist(), table.shape[1] == 1  # on a line, equal rows pile up
    points = [(row[0], rows[:k].count(row) if is_line else row[1]) for k, row in enumerate(rows)]
    room = [(rows[0][0], -2), (rows[0][0], 5)] * is_line
    plot = Plot(points + room, f"{name}[:, 0]", "" if is_line else f"{name}[:, 1]")
    labels = sorted({*shown.want, *shown.got}, key=str)
    signs = dict(zip((label for label in labels if label != -1), cycle(SIGNS), strict=False))
    signs |= {-1: ("✕", FAINT)} if -1 in labels else {}
    part = f", in 2 of {table.shape[1]} columns" * (table.shape[1] > 2)
    return {
        f"{title}: the rows of {name} by their labels. The first that differs, row {first}, is "
        f"circled, and has {side[first]!r:.40}.": plot.groups(
            title + part, points, side, signs, first
        )
        for title, side in zip(TITLES, (shown.want, shown.got), strict=True)
    }


def _curves(shown: Pair, grid: str, first: int) -> dict[str, str]:
    xs = shown.inputs[grid].tolist() if grid else range(max(len(shown.want), len(shown.got)))
    sides = [[*zip(xs, side, strict=False)] for side in (shown.want, shown.got)]
    plot = Plot(sides[0] + sides[1], grid or "position", "result")
    return {
        f"{title}: the result over {grid or 'its positions'}. The first difference is marked, at "
        f"position {first}.": plot.line(
            title, sorted(side), side[first] if first < len(side) else (first, math.nan)
        )
        for title, side in zip(TITLES, sides, strict=True)
    }


def _is_staircase(value: Any) -> bool:
    """Return whether the value is a step function: n edges, and n + 1 heights."""
    match value:
        case [[*edges], [*heights]] if len(edges) + 1 == len(heights) <= MOST_POINTS:
            return all(is_number(x) and math.isfinite(x) for x in edges + heights)
    return False


def _staircases(shown: Pair, path: Path) -> dict[str, str]:
    if not (edges := shown.want[0] + shown.got[0]):
        return {}
    margin = (max(edges) - min(edges)) / 4 or 1
    ends = min(edges) - margin, max(edges) + margin
    plot = Plot([(x, y) for x in ends for y in shown.want[1] + shown.got[1]], "edges", "heights")
    plot.ticks[0] = min(edges), max(edges)
    step, drawn = int(path[1]) if len(path) > 1 else 0, {}
    for title, (edges, heights) in zip(TITLES, (shown.want, shown.got), strict=True):
        spans = [*pairwise([ends[0], *edges, ends[1]])]
        points = [(x, y) for span, y in zip(spans, heights, strict=True) for x in span]
        marked = (sum(spans[step]) / 2, heights[step]) if path[0] else (spans[step][1], math.nan)
        alt = f"{title}: a step function. The first difference is marked, at {as_indexing(path)}."
        drawn[alt] = plot.line(title, points, marked, dots=False)
    return drawn
