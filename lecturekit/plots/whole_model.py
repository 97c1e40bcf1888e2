"""Figures that describe a model on a whole table: importances, effects and many Shapley values."""

from collections.abc import Hashable
from typing import Any

import matplotlib.pyplot as plt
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
MOST_COLOUR_LABELS = 10
MOST_LETTERS = 50  # of category names that fit side by side under a plot
SLANTED = {"rotation": 35, "horizontalalignment": "right", "rotation_mode": "anchor"}
INCHES_PER_BAR = 0.3


def plot_importances(importances: Importances, *, ax: Axes | None = None) -> Axes:
    """Draw a bar for each feature or group, with an error bar of two standard errors."""
    table = importances.by_group()
    if ax is None:
        width, height = plt.rcParams["figure.figsize"]
        _, ax = plt.subplots(figsize=(width, max(height, INCHES_PER_BAR * len(table))))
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
    ax = axes_or_new(ax)
    grid, values = _feature_axis(ax, curves.feature, curves.grid), curves.values
    if grid.dtype != object:  # dates come in the order of the table's rows
        grid, values = np.sort(grid), values[:, np.argsort(grid)]
    some = values[:: -(-len(values) // MOST_CURVES)]
    ax.plot(grid, some.T, color=GREY, linewidth=0.7, alpha=0.5)[0].set_label("ICE curves")
    ax.plot(grid, values.mean(axis=0), color=GREEN, linewidth=4, label="partial dependence")
    ax.set_ylabel(label)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return ax


def plot_ale(effect: AccumulatedEffects, label: str = "effect", *, ax: Axes | None = None) -> Axes:
    """Draw accumulated local effects, with a dot at each edge of a bin."""
    ax = axes_or_new(ax)
    ax.axhline(0, color=GREY, linewidth=1)
    grid = _feature_axis(ax, effect.feature, effect.grid)
    ax.plot(grid, effect.values, "o-", color=BLUE, label="ALE")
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
    column = pd.Series(columns.decode_column(j, columns.data[:, j]))
    if isinstance(column.dtype, pd.CategoricalDtype):  # keep the categories' own order
        _feature_axis(ax, columns.names[j], column.sort_values())
    across = _feature_axis(ax, columns.names[j], column)
    ax.axhline(0, color=GREY, linewidth=1)
    if color is None:
        ax.scatter(across, values[:, j], 16, BLUE, linewidths=0)
    else:
        k = columns.position(color)
        shades = columns.data[:, k]
        if columns.categorical[k]:
            in_order = pd.Categorical(columns.decode_column(k, shades)).remove_unused_categories()
            shades, names = np.where(in_order.isna(), np.nan, in_order.codes), in_order.categories
        look: dict[str, Any] = {"cmap": LOW_TO_HIGH, "linewidths": 0, "plotnonfinite": True}
        dots = ax.scatter(across, values[:, j], 16, shades, **look)
        bar = ax.figure.colorbar(dots, ax=ax, aspect=30)
        bar.set_label(columns.names[k], parse_math=False)
        if columns.categorical[k]:
            step = 1 + len(names) // MOST_COLOUR_LABELS
            labels = list(_as_text(pd.Series(names)))
            bar.set_ticks(range(0, len(names), step), labels=labels[::step])
    ax.set_ylabel(label)
    return ax


def _checked(values: ArrayLike, X: Table) -> tuple[np.ndarray, Columns]:
    values, columns = np.asarray(values, dtype=float), model_columns(X)
    if values.shape != columns.data.shape:
        raise ValueError(f"values has shape {values.shape}, but X has shape {columns.data.shape}.")
    return values, columns


def _feature_axis(ax: Axes, name: str, values: np.ndarray | pd.Series) -> np.ndarray:
    """Label the horizontal axis, and return `values` as numbers, dates or text to draw on it."""
    column = pd.Series(values).infer_objects()
    if column.dtype.kind == "m":
        column, name = column / pd.Timedelta(days=1), f"{name} (days)"
    elif column.dtype.kind == "M":
        column = column.dt.tz_localize(None)
        plt.setp(ax.get_xticklabels(), **SLANTED)
    ax.set_xlabel(name, parse_math=False)
    if column.dtype.kind in "iufM":
        return column.to_numpy()
    text = _as_text(column)
    ax.xaxis.update_units(text)
    if len(set(text)) * max(map(len, text)) > MOST_LETTERS:
        plt.setp(ax.get_xticklabels(), **SLANTED)
    return text


def _as_text(column: pd.Series) -> np.ndarray:
    text = column.astype(str).str.replace("$", r"\$", regex=False)
    return np.where(column.isna(), "missing", text.to_numpy(object))


def _swarm(values: np.ndarray, width: float) -> np.ndarray:
    """Return a height for each dot, so that dots within `width` of each other form a pile."""
    turn = pd.Series(values).groupby(np.round(values / width)).cumcount().to_numpy()
    heights = (turn + 1) // 2 * (-1) ** turn  # 0, −1, 1, −2, 2 and so on
    return 0.4 * heights / max(np.abs(heights).max(), 5)
