"""Exact explanations of one tree, as lecture 17 gives them, for numbers with no missing values.

This is the version to read. `TreeShapley` adds forests, categories, missing values and speed.
"""

from collections.abc import Iterator
from math import factorial
from typing import Any, NamedTuple

import numpy as np

from lecturekit.trees.structure import tree_of


class Box(NamedTuple):
    """A leaf. A row x reaches it if low[j] < x[j] <= high[j] for every feature j."""

    low: np.ndarray
    high: np.ndarray
    value: float


def leaf_boxes(model: Any, output: int = 0) -> Iterator[Box]:
    """Yield a box for each leaf. For a classifier, `value` is the share of class `output`."""
    tree, D = tree_of(model), model.n_features_in_
    if np.isnan(tree.threshold).any():
        raise ValueError("This tree splits on categories, so its leaves are not boxes of numbers.")
    waiting = [(0, np.full(D, -np.inf), np.full(D, np.inf))]  # the root holds every row
    while waiting:
        node, low, high = waiting.pop()
        if tree.is_leaf[node]:
            yield Box(low, high, float(tree.value[node, 0, output]))
        else:
            is_split = np.arange(D) == tree.feature[node]
            threshold = tree.threshold[node]
            waiting.append((tree.children_right[node], np.where(is_split, threshold, low), high))
            waiting.append((tree.children_left[node], low, np.where(is_split, threshold, high)))


def path_contributions(model: Any, x: np.ndarray, output: int = 0) -> np.ndarray:
    """Credit each split's feature with the change in the node's value along the path of x."""
    tree = tree_of(model)
    path, values = tree.path(x), tree.value[:, 0, output]
    contributions = np.zeros(len(x))
    for parent, child in zip(path[:-1], path[1:], strict=True):
        contributions[tree.feature[parent]] += values[child] - values[parent]
    return contributions


def leaf_shapley(box: Box, x: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Return one leaf's part of the Shapley values of the row x, for one background row z."""
    x_meets = (box.low < x) & (x <= box.high)
    z_meets = (box.low < z) & (z <= box.high)
    phi = np.zeros(len(x))
    if (~x_meets & ~z_meets).any():  # no mixed row reaches this leaf
        return phi
    is_entry, is_exit = x_meets & ~z_meets, z_meets & ~x_meets
    a, b = is_entry.sum(), is_exit.sum()
    if a > 0:
        phi[is_entry] = box.value * factorial(a - 1) * factorial(b) / factorial(a + b)
    if b > 0:
        phi[is_exit] = -box.value * factorial(a) * factorial(b - 1) / factorial(a + b)
    return phi


def tree_shapley(boxes: list[Box], x: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Add up the parts of all leaves, and take the mean over the background rows."""
    total = np.zeros(len(x))
    for z in background:
        for box in boxes:
            total += leaf_shapley(box, x, z)
    return total / len(background)


def nearest_in_boxes(boxes: list[Box], x: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Return the point in any of the boxes that is nearest to x, by Σ |change| / spread."""
    # A box does not include its low end, so take the next number above it.
    points = [np.clip(x, np.nextafter(box.low, np.inf), box.high) for box in boxes]
    distances = [np.sum(np.abs(point - x) / spread) for point in points]
    return points[np.argmin(distances)]
