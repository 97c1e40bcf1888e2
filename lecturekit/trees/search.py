"""The search for one node's best split: try every feature and every threshold."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lecturekit.impurity import gini
from lecturekit.trees.checks import as_arrays

# Costs that differ by less than this fraction of the node's impurity are equal. Without it,
# rounding would decide ties, and a change of units could change the tree.
TIE = 1e-9

Impurity = Callable[[np.ndarray], float]


class Split(NamedTuple):
    """A split and its cost J. Rows with x[feature] ≤ threshold go left."""

    feature: int
    threshold: float
    cost: float


def gini_of_labels(y: np.ndarray) -> float:
    """Return the Gini impurity of a node whose rows have the labels `y`."""
    _classes, counts = np.unique(y, return_counts=True)
    return gini(counts)


def best_split(X: ArrayLike, y: ArrayLike, impurity: Impurity = gini_of_labels) -> Split | None:
    """Return the split of lowest cost, or None if all rows are equal. The first of a tie wins.

    `impurity` takes a node's targets: pass `np.var` for regression.

    >>> best_split([[1], [2], [3], [4]], ["a", "a", "b", "b"])
    Split(feature=0, threshold=2.5, cost=0.0)
    """
    X, y = as_arrays(X, y)
    best, margin = None, TIE * impurity(y)
    for j in range(X.shape[1]):
        for t in thresholds(X[:, j]):
            J = cost(y, X[:, j] <= t, impurity)
            if best is None or best.cost - J > margin:
                best = Split(j, float(t), J)
    return best


def cost(y: np.ndarray, goes_left: np.ndarray, impurity: Impurity = gini_of_labels) -> float:
    """Return the cost of a split, J = (n_left I_left + n_right I_right) / n.

    >>> cost(np.array(list("aababb")), np.array([1, 2, 4, 5, 7, 9]) <= 3)
    0.25
    """
    left, right = y[goes_left], y[~goes_left]
    return float(len(left) * impurity(left) + len(right) * impurity(right)) / len(y)


def thresholds(column: np.ndarray) -> np.ndarray:
    """Return the candidate thresholds: the midpoint of each pair of neighbouring values.

    >>> thresholds(np.array([3.0, 1.9, 3.0, 3.3])).tolist()
    [2.45, 3.15]
    """
    values = np.unique(column)
    return midpoints(values[:-1], values[1:])


def midpoints(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Return a threshold t halfway between each pair of values, always with low ≤ t < high.

    Floating point puts the middle of 1.6 and 1.7 just beside 1.65, and a row at 1.65 should go
    left. So where only rounding separates the middle from a shorter decimal, that is taken.
    """
    middle = low / 2 + high / 2
    decimal = np.array([float(f"{t:.14g}") for t in middle.tolist()])
    rounding = np.spacing(np.maximum(abs(low), abs(high)))
    middle = np.where(abs(decimal - middle) <= rounding, decimal, middle)
    return np.where((low <= middle) & (middle < high), middle, low)
