"""Figures that describe a model on a whole table: importances, effects and many Shapley values."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from numpy.typing import ArrayLike

from lecturekit.explain.accumulated_effects import AccumulatedEffects
from lecturekit.explain.curves import IceCurves
from lecturekit.explain.importance import Importances
from lecturekit.explain.model_calls import model_columns
from lecturekit.plots.style import BLUE, GREEN, GREY, INK, axes_or_new
from lecturekit.tables.columns import Columns, Table

LOW_TO_HIGH = colormaps["viridis"].with_extremes(bad=GREY)  # grey for a missing value
MOST_CURVES = 100


def plot_importances(importances: Importances, *, ax: Axes | None = None) -> Axes:
    """Draw a bar for each feature or group, with an error bar of two standard errors."""
    ax, table = axes_or_new(ax), importances.by_group()
    places = np.arange(len(table))
    ax.barh(places, table["value"], xerr=2 * table["standard_error"], color=BLUE, capsize=4)
    ax.axvline(0, color=INK, linewidth=1)
    ax.set_yticks(places, table.index, parse_math=False)
    ax.set(xlabel=f"rise in the {importances.loss}", ylim=(len(table) - 0.4, -0.6))
    return ax


def plot_partial_dependence(
    curves: IceCurves, label: str = "prediction", *, ax: Axes | None = None
) -> Axes:
    """Draw the ICE curves of up to 100 rows, and the mean of all the curves."""
    ax, grid = axes_or_new(ax), _positions(curves.grid)
    some = curves.values[:: -(-len(curves.values) // MOST_CURVES)]
    ax.plot(grid, some.T, color=GREY, linewidth=0.7, alpha=0.5)[0].set_label("ICE curves")
    ax.plot(grid, curves.values.mean(axis=0), color=GREEN, linewidth=4, label="partial dependence")
    ax.set_xlabel(curves.feature, parse_math=False)
    ax.set_ylabel(label)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return ax


def plot_ale(effect: AccumulatedEffects, label: str = "effect", *, ax: Axes | None = None) -> Axes:
    """Draw accumulated local effects, with a dot at each edge of a bin."""
    ax = axes_or_new(ax)
    ax.axhline(0, color=GREY, linewidth=1)
    ax.plot(_positions(effect.grid), effect.values, "o-", color=BLUE, label="ALE")
    ax.set_xlabel(effect.feature, parse_math=False)
    ax.set_ylabel(label)
    return ax


def plot_beeswarm(
    values: ArrayLike,
    X: Table,
    label: str = "Shapley value",
    *,
    top: int = 10,
    ax: Axes | None = None,
) -> Axes:
    """Draw a dot for each row and feature, coloured by the rank of the row's value of the feature.

    `values` is rows × features. Categories and missing values are grey.
    """
    ax, (values, columns) = axes_or_new(ax), _checked(values, X)
    order = np.argsort(-np.abs(values).mean(axis=0), kind="stable")[:top]
    ranks = pd.DataFrame(np.where(columns.categorical, np.nan, columns.data)).rank(pct=True)
    shades = ScalarMappable(cmap=LOW_TO_HIGH)
    shades.set_clim(0, 1)
    width = np.ptp(values) / 100 or 1
    for place, j in enumerate(order):
        colors = LOW_TO_HIGH(ranks[j].to_numpy())
        ax.scatter(values[:, j], place + _swarm(values[:, j], width), 12, colors, linewidths=0)
    ax.axvline(0, color=INK, linewidth=1, zorder=0)
    ax.set_yticks(range(len(order)), [columns.names[j] for j in order], parse_math=False)
    ax.set(xlabel=label, ylim=(len(order) - 0.5, -0.5))
    bar = ax.figure.colorbar(shades, ax=ax, label="the row's value of the feature", aspect=30)
    bar.set_ticks([0, 1], labels=["low", "high"])
    return ax


def plot_dependence(
    values: ArrayLike,
    X: Table,
    feature: Hashable,
    label: str = "Shapley value",
    *,
    color: Hashable = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each row's Shapley value of `feature` against the feature, coloured by another one."""
    ax, (values, columns) = axes_or_new(ax), _checked(values, X)
    j = columns.position(feature)
    across = _positions(np.asarray(columns.decode_column(j, columns.data[:, j])))
    ax.axhline(0, color=GREY, linewidth=1)
    if color is None:
        ax.scatter(across, values[:, j], 16, BLUE, linewidths=0)
    else:
        k = columns.position(color)
        look: dict[str, Any] = {"cmap": LOW_TO_HIGH, "linewidths": 0, "plotnonfinite": True}
        dots = ax.scatter(across, values[:, j], 16, columns.data[:, k], **look)
        bar = ax.figure.colorbar(dots, ax=ax, aspect=30)
        bar.set_label(columns.names[k], parse_math=False)
        if columns.categorical[k]:
            names = _positions(columns.categories[k].to_numpy(object))
            bar.set_ticks(range(len(names)), labels=names)
    ax.set_xlabel(columns.names[j], parse_math=False)
    ax.set_ylabel(label)
    return ax


def _checked(values: ArrayLike, X: Table) -> tuple[np.ndarray, Columns]:
    values, columns = np.asarray(values, dtype=float), model_columns(X)
    if values.shape != columns.data.shape:
        raise ValueError(f"values has shape {values.shape}, but X has shape {columns.data.shape}.")
    return values, columns


def _positions(grid: np.ndarray) -> list:
    """Return numbers and dates as they are, and categories as plain text."""
    if grid.dtype.kind in "iufM":
        return list(grid)
    return ["missing" if pd.isna(one) else str(one).replace("$", r"\$") for one in grid]


def _swarm(values: np.ndarray, width: float) -> np.ndarray:
    """Return a height for each dot, so that dots within `width` of each other form a pile."""
    turn = pd.Series(values).groupby(np.round(values / width)).cumcount().to_numpy()
    heights = (turn + 1) // 2 * (-1) ** turn  # 0, −1, 1, −2, 2 and so on
    return 0.4 * heights / max(np.abs(heights).max(), 5)
