"""Position the nodes of a tree's diagram, and choose the font size. Lengths are in ems."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lecturekit.plots.trees.fast_text import text_size
from lecturekit.trees.structure import Tree

GAP = 0.35  # between two boxes
PANEL = (17, 8.5)  # a histogram, with its title and ticks


class Layout(NamedTuple):
    """`centers` maps each drawn node to its place, as shares of the width and the height."""

    centers: dict[int, tuple[float, float]]
    texts: dict[int, str]
    width: float
    height: float

    def type_size(self, room: tuple[float, float]) -> float:
        """Return the largest font size, up to 13 points, that fits `room`, which is in inches."""
        return min(13, 72 * room[0] / self.width, 72 * room[1] / self.height)


def lay_out(nodes: Tree, max_depth: int, say: Callable[[int, bool], str | None]) -> Layout:
    """Put each parent midway above its children, with branches as close as their outlines allow.

    `say(node, folded)` is the text in a node's box, or None to leave room for a panel.
    """
    heights: dict[int, float] = {}
    texts: dict[int, str] = {}

    def branch(node: int, depth: int) -> tuple[dict[int, tuple[float, int]], np.ndarray]:
        """Return a branch's node offsets and depths, and its left and right edge by depth."""
        asks = nodes.children_left[node] >= 0
        if (text := say(node, asks and depth == max_depth)) is not None:
            texts[node] = text
        width, height = PANEL if text is None else text_size(text)
        heights[depth] = max(height, heights.get(depth, 0))
        places, outline = {node: (0.0, depth)}, [(-width / 2, width / 2)]
        if asks and depth < max_depth:
            left, left_edges = branch(nodes.children_left[node], depth + 1)
            right, right_edges = branch(nodes.children_right[node], depth + 1)
            both = min(len(left_edges), len(right_edges))
            shift = (max(left_edges[:both, 1] - right_edges[:both, 0]) + GAP) / 2
            places |= {child: (x - shift, d) for child, (x, d) in left.items()}
            places |= {child: (x + shift, d) for child, (x, d) in right.items()}
            left_edges, right_edges = left_edges - shift, right_edges + shift
            outline += zip(left_edges[:both, 0], right_edges[:both, 1], strict=True)
            outline += [*left_edges[both:], *right_edges[both:]]
        return places, np.array(outline)

    places, outline = branch(0, 0)
    start, width = outline.min() - GAP, np.ptp(outline) + 2 * GAP
    rows = np.array([heights[depth] for depth in range(len(heights))]) + 1
    ups = 1 - (rows.cumsum() - rows / 2) / rows.sum()
    centers = {int(node): ((x - start) / width, ups[d]) for node, (x, d) in places.items()}
    return Layout(centers, texts, width, rows.sum())
