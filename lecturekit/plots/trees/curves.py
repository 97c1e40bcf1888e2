"""The curves of the tree lectures: impurity, the cost of each threshold, and scores."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from lecturekit.impurity import entropy, gini
from lecturekit.plots.style import BLUE, GREEN, INK, PINK, RED, axes_or_new
from lecturekit.trees.encoding import Features
from lecturekit.trees.search import Impurity, cost, gini_of_labels, thresholds

LINES = [(BLUE, "-"), (RED, "--"), (GREEN, "-."), (PINK, ":")]


def plot_curves(
    x: ArrayLike,
    curves: Mapping[str, ArrayLike],
    *,
    xlabel: str,
    ylabel: str,
    log: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Plot named curves over one x, each in its own colour and dash. `log` is "x", "y" or "xy"."""
    ax, x = axes_or_new(ax), np.asarray(x)
    marker = "o" if len(x) <= 25 else ""
    for k, (name, y) in enumerate(curves.items()):
        color, dash = LINES[k % len(LINES)]
        ax.plot(x, y, color=color, linestyle=dash, marker=marker, markersize=5, label=name)
    ax.set(xlabel=xlabel, ylabel=ylabel, **{f"{name}scale": "log" for name in log})
    for name in log:
        axis = ax.xaxis if name == "x" else ax.yaxis
        axis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
        axis.set_minor_formatter(NullFormatter())
    if x.dtype.kind == "i" and "x" not in log:
        ax.locator_params(axis="x", integer=True)
    if len(curves) > 1:
        ax.legend()
    return ax


def plot_impurities(*, ax: Axes | None = None) -> Axes:
    """Plot the Gini impurity and entropy of a two-class node against one class's proportion."""
    p = np.linspace(0, 1, 201)
    counts = np.column_stack([p, 1 - p])
    curves = {"Gini": gini(counts), "entropy (bits)": entropy(counts)}
    curves["entropy / 2"] = entropy(counts) / 2
    return plot_curves(
        p, curves, xlabel="proportion of the first class, $p_1$", ylabel="impurity", ax=ax
    )


def plot_costs(
    column: Any, y: ArrayLike, impurity: Impurity = gini_of_labels, *, ax: Axes | None = None
) -> Axes:
    """Plot the cost J of every threshold on one feature, with a dot on the lowest.

    If the feature has missing values, there is a curve for each side that they could go to, and a
    line for the split that separates them from all the other rows.
    """
    features, y = Features(table := pd.DataFrame(column)), np.asarray(y)
    features.require_numbers("only numbers have thresholds")
    values = features.encode(table).ravel()
    missing, ax = np.isnan(values), axes_or_new(ax)
    edges, candidates = np.unique(values[~missing]), thresholds(values[~missing])
    if not len(candidates):
        raise ValueError("This feature has one value, so it has no threshold.")
    sides: dict[str, Any] = {"": False}
    if missing.any():
        sides = {"missing values go right": False, "missing values go left": missing}
    points = []
    for (label, also), (color, dash) in zip(sides.items(), LINES, strict=False):
        costs = [cost(y, (values <= t) | also, impurity) for t in candidates]
        ax.stairs(costs, edges, baseline=None, color=color, ls=dash, linewidth=2.2, label=label)
        points.append((candidates[np.argmin(costs)], min(costs)))
    if missing.any():
        points.append((edges[-1], cost(y, ~missing, impurity)))
        ax.hlines(points[-1][1], edges[0], edges[-1], GREEN, ":", label="missing values alone")
        ax.legend()
    ax.plot(*min(points, key=lambda point: point[1]), "o", color=INK)
    name = getattr(column, "name", None) or "$x$"
    ax.set(xlabel=f"threshold on {name}", ylabel="cost $J$", ylim=(0, 1.1 * impurity(y) or 1))
    return ax
