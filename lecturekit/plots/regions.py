"""Plots of a model's predictions: regions for two features, and steps for one feature."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from numpy.typing import ArrayLike

from lecturekit.plots.points import limits_of, on_grid, plot_points
from lecturekit.plots.style import BLUE, GREY, INK, RED, axes_or_new, class_style
from lecturekit.plots.trees.table_axes import explain_places, place
from lecturekit.trees.encoding import Features
from lecturekit.trees.structure import Tree, first_largest, tree_of


def plot_regions(
    tree: Any, X: ArrayLike, y: ArrayLike | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw the rows of a two-column table, over the regions that a fitted model predicts.

    A tree's regions are its exact leaves, and a split's line is thinner the deeper it lies. Any
    other classifier, such as a forest, is evaluated on a grid. A paler colour means a lower
    probability. To see more of the plane, set the limits of `ax` first. A column of text is drawn
    with a strip for each category.
    """
    if hasattr(X, "columns") and hasattr(tree, "feature_names_in_"):
        X = X[tree.feature_names_in_]  # type: ignore[index]
    table, features = place(tree, X)
    classes = getattr(tree, "classes_", ())
    ax = plot_points(table, y if len(classes) else None, ax=ax, classes=classes)
    return shade_regions(tree, ax=explain_places(table, features, ax), features=features)


def shade_regions(model: Any, *, ax: Axes, features: Features | None = None) -> Axes:
    """Colour the visible part of `ax` by the model's predictions, and fix the axis limits."""
    if getattr(model, "n_features_in_", 2) != 2:
        raise ValueError(f"The plane shows 2 features, but this model has {model.n_features_in_}.")
    view = limits_of(ax)
    if hasattr(model, "get_n_leaves"):
        _shade_leaves(tree_of(model), np.sort(view), ax)
    else:
        _shade_grid(model, features, ax)
    ax.set(xlim=view[0], ylim=view[1])
    return ax


def boxes(nodes: Tree, view: np.ndarray) -> Iterator[tuple[int, int, np.ndarray]]:
    """Yield each node, its depth, and its box within `view`: a low and high end for each feature.

    A split on a set of categories can give a node several boxes, and each is yielded.
    """
    waiting = [(0, 0, view)]
    while waiting:
        yield (top := waiting.pop())
        node, depth, box = top
        if nodes.children_left[node] >= 0:
            waiting += [(child, depth + 1, part) for child, part in _parts(nodes, node, box)[::-1]]


def _parts(nodes: Tree, node: int, box: np.ndarray) -> list[tuple[int, np.ndarray]]:
    """Return the pieces into which a node cuts `box`, from low to high, each with its child."""
    j, members = nodes.feature[node], nodes.categories[node]
    (low, high), children = box[j], (nodes.children_left[node], nodes.children_right[node])
    if members is None:
        cuts, sides = [min(max(nodes.threshold[node], low), high)], [0, 1]
    else:
        strips = range(int(np.floor(low + 0.5)), int(np.floor(high + 0.5)) + 1)
        firsts = [k for k in strips[1:] if (k in members) != (k - 1 in members) and k - 0.5 < high]
        cuts, sides = [k - 0.5 for k in firsts], [k not in members for k in [strips[0], *firsts]]
    parts = np.repeat([box], len(sides), axis=0)
    parts[:, j] = list(pairwise([low, *cuts, high]))
    return [(children[side], part) for side, part in zip(sides, parts, strict=True)]


def corners(box: np.ndarray) -> list[tuple[float, float]]:
    (left, right), (bottom, top) = box
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def _shade_leaves(nodes: Tree, view: np.ndarray, ax: Axes) -> None:
    leaves, outlines, lines, widths = [], [], [], []
    for node, depth, box in boxes(nodes, view):
        if nodes.children_left[node] < 0:
            leaves.append(node)
            outlines.append(corners(box))
            continue
        j = nodes.feature[node]
        for _, line in _parts(nodes, node, box)[1:]:
            if box[j, 0] < line[j, 0] < box[j, 1]:
                line[j] = line[j, 0]
                lines.append(line.T)
                widths.append(max(0.6, 2.6 * 0.65**depth))
    values = nodes.value[leaves, 0]
    colors = _class_colors(values) if nodes.class_counts.size else _value_colors(values[:, 0])
    tiles = PolyCollection(outlines, facecolors=colors, linewidths=0, zorder=0)
    ax.add_collection(tiles, autolim=False)
    ax.add_collection(LineCollection(lines, colors=INK, linewidths=widths, zorder=0.5), False)


def _shade_grid(model: Any, features: Features | None, ax: Axes) -> None:
    if not hasattr(model, "predict_proba"):
        raise TypeError("Regions need a decision tree, or a classifier with predict_proba.")

    def shares(grid: Any) -> np.ndarray:
        if features:
            for j, categories in features.categories.items():
                grid[:, j] = grid[:, j].round().clip(0, len(categories) - 1)
            grid = features.decode(grid)
        elif hasattr(model, "feature_names_in_"):
            grid = pd.DataFrame(grid, columns=model.feature_names_in_)
        return model.predict_proba(grid)

    shade_shares(on_grid(shares, limits_of(ax), (240, 180))[2], ax=ax)


def shade_shares(shares: np.ndarray, *, ax: Axes) -> Axes:
    """Colour `ax` from a grid of class probabilities that covers it, bottom row first."""
    look: dict[str, Any] = {"origin": "lower", "interpolation": "nearest", "zorder": 0}
    extent = (*ax.get_xlim(), *ax.get_ylim())
    ax.imshow(_class_colors(shares), extent=extent, aspect=ax.get_aspect(), **look)
    return ax


def _class_colors(shares: np.ndarray) -> np.ndarray:
    palette = to_rgba_array([class_style(k)["color"] for k in range(shares.shape[-1])])
    colors = palette[first_largest(shares)]
    colors[..., 3] = 0.04 + 0.22 * shares.max(axis=-1) ** 3
    return colors


def _value_colors(values: np.ndarray) -> np.ndarray:
    colors = to_rgba_array([BLUE] * len(values))
    colors[:, 3] = 0.7 * (values - values.min()) / (np.ptp(values) or 1)
    return colors


def plot_steps(tree: Any, X: ArrayLike, y: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw the rows of a one-column table, and the steps that a regression tree fits to them."""
    table, features = place(tree, X)
    return draw_steps(tree, ax=explain_places(table, features, plot_targets(table, y, ax=ax)))


def plot_targets(X: ArrayLike, y: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Scatter the targets against a table's only column."""
    table = np.asarray(X, dtype=float)
    if table.ndim != 2 or table.shape[1] != 1:
        raise ValueError(f"Steps show one column, but X has shape {table.shape}.")
    ax = axes_or_new(ax)
    ax.scatter(table[:, 0], np.asarray(y), s=16, color=GREY, linewidths=0)
    ax.set(xlabel=getattr(X, "columns", ["$x$"])[0], ylabel=getattr(y, "name", None) or "$y$")
    return ax


def draw_steps(tree: Any, *, ax: Axes) -> Axes:
    """Draw a regression tree's exact prediction across the width of `ax`."""
    nodes, view = tree_of(tree), ax.get_xlim()
    if tree.n_features_in_ != 1 or hasattr(tree, "classes_"):
        raise ValueError("Steps show a regression tree with one feature.")
    is_leaf = nodes.is_leaf
    steps = [(node, box[0]) for node, _, box in boxes(nodes, np.sort([view])) if is_leaf[node]]
    leaves, ends = zip(*sorted(steps, key=lambda step: tuple(step[1])), strict=True)
    heights = nodes.value[list(leaves)].repeat(2)
    ax.plot(np.ravel(ends), heights, color=RED, linewidth=2.4 if len(ends) < 40 else 1.3)
    ax.set_xlim(view)
    return ax
