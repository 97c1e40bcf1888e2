"""A fitted tree as a diagram."""

import io
import math
from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from lecturekit.plots.style import GREY, INK, RED
from lecturekit.plots.trees.fast_text import Label, text_size
from lecturekit.plots.trees.labels import GLYPHS, Labels
from lecturekit.plots.trees.layout import Layout, lay_out

PAGE = (11, 6)  # inches


def plot_tree(
    tree: Any,
    *,
    ax: Axes | None = None,
    feature_names: Sequence[str] | None = None,
    x: ArrayLike | None = None,
    max_depth: int = 5,
) -> Axes:
    """Draw a fitted tree, ours or scikit-learn's, and highlight the path of the row `x`.

    Nodes show less when room is short. Branches below `max_depth`, or that would be too small to
    read, are folded into a dashed box that counts their leaves.
    """
    labels = Labels(tree, feature_names, x)
    layout, size = _fit(labels, max_depth, PAGE if ax is None else inches(ax))
    if ax is None:
        ax = plt.figure(figsize=_page_for(layout, size), layout="none").add_axes((0, 0, 1, 1))
    return _draw(labels, layout, size, ax)


def tree_png(tree: Any) -> bytes:
    """Return the picture that a fitted tree shows in a notebook."""
    labels, png = Labels(tree), io.BytesIO()
    layout, size = _fit(labels, 5, PAGE)
    figure = Figure(figsize=_page_for(layout, size))
    figure.set_layout_engine("none")
    _draw(labels, layout, size, figure.add_axes((0, 0, 1, 1)))
    figure.savefig(png, format="png")
    return png.getvalue()


def inches(ax: Axes) -> tuple[float, float]:
    """Hide the frame of `ax`, and return its width and height in inches."""
    ax.set_axis_off()
    figure: Any = ax.get_figure(root=True)
    if figure.get_constrained_layout():
        figure.get_layout_engine().execute(figure)
    return ax.bbox.width / figure.dpi, ax.bbox.height / figure.dpi


def _fit(labels: Labels, max_depth: int, room: tuple[float, float]) -> tuple[Layout, float]:
    """Return the deepest layout that is legible, in as much detail as fits, and its font size."""
    if max_depth < 0:
        raise ValueError(f"max_depth cannot be negative, but it is {max_depth}.")
    deepest = min(max_depth, labels.nodes.max_depth, int(room[1] * 72 / 30))
    for depth in range(deepest, -1, -1):
        for detail, smallest_type in (labels.full, 10), (labels.brief, 9.5), (labels.tiny, 7.5):
            layout = lay_out(labels.nodes, depth, detail)
            if (size := layout.type_size(room)) >= smallest_type:
                return layout, size
    return layout, size


def _page_for(layout: Layout, size: float) -> tuple[float, float]:
    em = size / 72
    return page(1.25 * layout.width * em, 1.15 * layout.height * em)


def page(width: float, height: float) -> tuple[float, float]:
    """Round a figure's size up to half inches, so that it does not vary with the system's fonts."""
    return min(math.ceil(2 * width) / 2, PAGE[0]), min(math.ceil(2 * height) / 2, PAGE[1])


def _draw(labels: Labels, layout: Layout, size: float, ax: Axes) -> Axes:
    draw_nodes(labels, layout, size, ax)
    if len(layout.centers) > 1:
        _say_yes_and_no(layout, size, ax)
    if any(text in GLYPHS.values() for text in layout.texts.values()):
        corner, side = (0.01, "left") if layout.centers[0][0] > 0.5 else (0.99, "right")
        key = ax.text(corner, 0.99, labels.key(), size=10, transform=ax.transAxes, parse_math=False)
        key.set(ha=side, va="top", ma="left", in_layout=False)
    return ax


def _say_yes_and_no(layout: Layout, size: float, ax: Axes) -> None:
    """Write "yes" and "no" beside the root, to show that rows which pass its test go left."""
    across, up = layout.centers[0]
    width, height = text_size(layout.texts[0])
    em = size / 72 * ax.figure.dpi
    reach, rise = (width / 2 + 1.4) * em / ax.bbox.width, (height / 2 - 1) * em / ax.bbox.height
    for word, place in ("yes", across - reach), ("no", across + reach):
        _write(ax, (place, up + rise), word, size=size)


def draw_nodes(labels: Labels, layout: Layout, size: float, ax: Axes) -> None:
    """Draw the edges and the nodes' boxes, and highlight those on the row's path."""
    ax.set_axis_off()
    nodes, centers, path = labels.nodes, layout.centers, labels.path
    edges = [
        (parent, child)
        for parent in centers
        for child in (nodes.children_left[parent], nodes.children_right[parent])
        if child in centers
    ]
    lines = LineCollection(
        [(centers[parent], centers[child]) for parent, child in edges],
        colors=[RED if child in path else GREY for _, child in edges],
        linewidths=[4 if child in path else 1.3 for _, child in edges],
        transform=ax.transAxes,
    )
    ax.add_collection(lines, autolim=False)
    for node, text in layout.texts.items():
        folded = not labels.is_leaf[node] and nodes.children_left[node] not in centers
        edge = {"ec": RED, "lw": 3} if node in path else {"ec": INK, "lw": 0.8}
        box = {"boxstyle": "round,pad=0.3", "fc": labels.color(node), "ls": "--" if folded else "-"}
        _write(ax, centers[node], text, size=size, bbox={**box, **edge})


def _write(ax: Axes, place: tuple[float, float], text: str, **look: Any) -> None:
    """Write text at a position that is given in fractions of the Axes."""
    look |= {"ha": "center", "va": "center", "parse_math": False, "in_layout": False}
    ax.add_artist(Label(*place, text, color=INK, transform=ax.transAxes, clip_on=False, **look))
