"""CART as the textbooks give it: grow by recursion, predict by walking down, prune upwards.

This is the version to read, after `search.py`. The estimators in `cart.py` grow the same trees
faster, and are tested against it. As on the sheets, a node is a dict and a tree is its root. Every
node has "samples", "impurity" and "value". A node that splits also has "feature", "threshold",
"left" and "right".
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import chdtrc

from lecturekit.trees.search import TIE, Impurity, best_split

Node = dict[str, Any]


def grow(X: np.ndarray, y: np.ndarray, value: Callable, impurity: Impurity, max_depth: int) -> Node:
    """Take the split of lowest cost J, then grow a tree on each side.

    `value` summarises a node's targets: as a count for each class, or as their mean.

    >>> X, y = np.array([[1], [2], [3], [4]]), np.array([1, 3, 8, 12])
    >>> tree = grow(X, y, np.mean, np.var, max_depth=1)
    >>> tree["threshold"], tree["right"]["impurity"], float(predict(tree, X[3]))
    (2.5, 4.0, 10.0)
    """
    node = {"samples": len(y), "impurity": float(impurity(y)), "value": value(y)}
    pure = len(set(y)) == 1
    split = None if pure or max_depth == 0 else best_split(X, y, impurity)
    if split is None:
        return node
    yes = X[:, split.feature] <= split.threshold
    node["feature"], node["threshold"] = split.feature, split.threshold
    node["left"] = grow(X[yes], y[yes], value, impurity, max_depth - 1)
    node["right"] = grow(X[~yes], y[~yes], value, impurity, max_depth - 1)
    return node


def is_leaf(node: Node) -> bool:
    """Return True if the node has no children."""
    return "left" not in node


def find_leaf(node: Node, x: np.ndarray) -> Node:
    """Return the leaf that the row `x` reaches, starting from `node`."""
    if is_leaf(node):
        return node
    j, t = node["feature"], node["threshold"]
    if x[j] <= t:
        return find_leaf(node["left"], x)
    return find_leaf(node["right"], x)


def predict(tree: Node, x: np.ndarray) -> Any:
    """Return the mean in the row's leaf, or the index of the leaf's most common class."""
    value = find_leaf(tree, x)["value"]
    return value if np.isscalar(value) else np.argmax(value)


def as_leaf(node: Node) -> Node:
    return {key: node[key] for key in ("samples", "impurity", "value")}


def prune(node: Node, is_needless: Callable[[Node], bool]) -> Node:
    """Return a copy in which, from the bottom up, each needless split has become a leaf."""
    if is_leaf(node):
        return node
    node = node | {side: prune(node[side], is_needless) for side in ("left", "right")}
    return as_leaf(node) if is_needless(node) else node


def chi2_test(left: np.ndarray, right: np.ndarray) -> tuple[float, float]:
    """Return χ² = Σ (observed − expected)² / expected and its p-value. No class may be absent.

    >>> [round(number, 3) for number in chi2_test([3, 0], [2, 1])]
    [1.2, 0.273]
    """
    observed = np.array([left, right])
    shares = observed.sum(axis=0) / observed.sum()
    expected = np.array([sum(left) * shares, sum(right) * shares])
    chi2 = np.sum((observed - expected) ** 2 / expected)
    return float(chi2), float(chdtrc(len(shares) - 1, chi2))


def prune_chi2(tree: Node, significance: float) -> Node:
    """Remove each split into two leaves whose p-value is above `significance`."""

    def could_be_chance(node: Node) -> bool:
        counts = np.array([node["left"]["value"], node["right"]["value"]])
        _, p_value = chi2_test(*counts[:, counts.any(axis=0)])  # only the classes present
        return is_leaf(node["left"]) and is_leaf(node["right"]) and p_value > significance

    return prune(tree, could_be_chance)


def prune_cost_complexity(tree: Node, alpha: float) -> Node:
    """Return the smallest subtree with the least R + α × leaves, where R = Σ n_leaf I_leaf / n.

    >>> tree = grow(np.array([[1], [2], [3], [4]]), np.array([1, 3, 8, 12]), np.mean, np.var, 1)
    >>> [is_leaf(prune_cost_complexity(tree, alpha)) for alpha in (15.9, 18.5 - 2.5)]
    [False, True]
    """

    def cost(node: Node) -> float:
        if is_leaf(node):
            return node["samples"] / tree["samples"] * node["impurity"] + alpha
        return cost(node["left"]) + cost(node["right"])

    return prune(tree, lambda node: cost(node) >= cost(as_leaf(node)) * (1 - TIE))
