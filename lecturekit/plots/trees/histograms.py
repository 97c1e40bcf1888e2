"""A tree with the data inside its nodes, after Parr and Grover's dtreeviz."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from lecturekit.plots.style import BLUE, INK, RED, class_style
from lecturekit.plots.trees.diagram import draw_nodes, inches, page
from lecturekit.plots.trees.labels import Labels, abridged
from lecturekit.plots.trees.layout import PANEL, lay_out
from lecturekit.plots.trees.table_axes import show_dates
from lecturekit.trees.encoding import features_of


def plot_tree_histograms(
    tree: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    ax: Axes | None = None,
    feature_names: Sequence[str] | None = None,
    x: ArrayLike | None = None,
    max_depth: int = 3,
) -> Axes:
    """Draw each split as a histogram of the rows that reach it, with a line at the threshold.

    A regression tree shows the rows' targets instead. The path of the row `x` is highlighted. A
    panel leaves out the rows that lack its feature.
    """
    if not 1 <= max_depth <= 4:
        raise ValueError(f"Histograms stay legible for a max_depth of 1 to 4, not {max_depth}.")
    labels = Labels(tree, feature_names, x)
    nodes, visits = labels.nodes, tree.decision_path(X).tocsc()
    table, targets = features_of(tree).encode(X), np.ravel(y)
    if len(targets) != len(table):
        raise ValueError(f"X has {len(table)} rows, but y has {len(targets)}.")

    def say(node: int, folded: bool) -> str | None:
        return labels.brief(node, folded) if folded or labels.is_leaf[node] else None

    centers, texts, width, height = layout = lay_out(nodes, max_depth, say)
    if ax is None:
        ax = plt.figure(figsize=page(width / 4, height / 5), layout="none").add_axes((0, 0, 1, 1))
    type_size = layout.type_size(inches(ax))
    draw_nodes(labels, layout, type_size, ax)
    for node, (across, up) in centers.items():
        if node in texts:
            continue
        title = labels.question(node, 30, " ")
        wide, high = 0.85 * PANEL[0] / width, 0.6 * PANEL[1] / height
        lost = min(3, title.count("\n")) * 1.1 / height  # the height of the title's extra lines
        panel = ax.inset_axes((across - wide / 2, up - high / 2, wide, high - lost))
        rows, j = visits[:, node].indices, nodes.feature[node]
        rows = rows[~np.isnan(table[rows, j])]
        _show_split(labels, node, table[rows, j], targets[rows], tree, panel)
        panel.set_ylabel("rows" if labels.classes else "target", size=0.9 * type_size, labelpad=2)
        if not labels.classes:  # all panels share one scale
            panel.update_datalim([(0, targets.min()), (0, targets.max())], updatex=False)
        _frame(panel, title, type_size, lit=node in labels.path)
    if labels.classes:
        _key(labels.classes, type_size, ax, "upper left" if centers[0][0] > 0.5 else "upper right")
    return ax


def _show_split(
    labels: Labels, node: int, values: np.ndarray, targets: np.ndarray, tree: Any, ax: Axes
) -> None:
    """Draw a node's rows along the feature that it splits on, with a line at the split."""
    cut = labels.nodes.threshold[node]
    if labels.nodes.categories[node] is None:
        ax.locator_params(axis="x", nbins=4)
    else:
        values, cut = _listed_first(labels, node, values, ax)
    if features_of(tree).dates[labels.nodes.feature[node]]:
        show_dates(ax.xaxis, 2)
    _show_rows(values, targets, getattr(tree, "classes_", None), ax)
    if np.isfinite(cut):
        ax.axvline(cut, color=INK, linestyle="--", linewidth=1.5)


def _listed_first(
    labels: Labels, node: int, codes: np.ndarray, ax: Axes
) -> tuple[np.ndarray, float]:
    """Order a categorical axis with the node's set first. Return the rows' places and the cut."""
    members = labels.nodes.categories[node]
    shown = [*members, *np.setdiff1d(codes[codes >= 0], members).astype(int)]
    places = {code: place for place, code in enumerate(shown)}
    names = labels.category_names(labels.nodes.feature[node], shown) if len(shown) <= 6 else []
    names = [abridged(name, 30 // len(names)) for name in names]
    ax.set_xticks(range(len(names)), names, parse_math=False)
    ax.set_xlim(-0.6, len(shown) - 0.4 + (codes < 0).any())
    return np.array([places.get(code, len(shown)) for code in codes]), len(members) - 0.5


def _show_rows(
    values: np.ndarray, targets: np.ndarray, classes: np.ndarray | None, ax: Axes
) -> None:
    if classes is None:
        ax.scatter(values, targets, s=6, color=BLUE)
    elif len(values):
        distinct = np.unique(values)
        step = np.diff(distinct).min() if len(distinct) > 1 else 1
        # Bins span whole steps between values, or some bars would hold more values than others.
        step *= max(1, np.ceil(np.ptp(distinct) / step / 30))
        edges = np.arange(distinct[0] - step * 0.499, distinct[-1] + step, step).tolist()
        colors = [class_style(k)["color"] for k in range(len(classes))]
        by_class = [values[targets == name] for name in classes]
        ax.hist(by_class, edges, stacked=True, color=colors, histtype="stepfilled")


def _frame(panel: Axes, title: str, type_size: float, lit: bool) -> None:
    backing = {"fc": "white", "ec": "none", "pad": 1}  # hides the edges that pass behind
    panel.set_title(title, size=type_size, pad=5, bbox=backing, parse_math=False)
    panel.tick_params(labelsize=0.9 * type_size, length=2, pad=2)
    panel.set_yticks([])
    plt.setp(panel.get_xticklabels(), bbox=backing)
    panel.spines[:].set(visible=True, color=RED if lit else INK, linewidth=2.5 if lit else 0.8)


def _key(classes: list[str], type_size: float, ax: Axes, corner: Any) -> None:
    patches = [Patch(color=class_style(k)["color"]) for k in range(len(classes))]
    legend = ax.legend(patches, classes, loc=corner, fontsize=type_size, frameon=False)
    plt.setp(legend.get_texts(), parse_math=False)
