"""Three ways to keep only part of a grown tree. Optional reading: `textbook.py` prunes too.

A parent's number is lower than its children's, so counting down visits a tree bottom up.
"""

from copy import copy
from functools import wraps
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lecturekit.trees import textbook
from lecturekit.trees.search import TIE
from lecturekit.trees.structure import Tree, first_largest, tree_of


@wraps(textbook.chi2_test, assigned=())  # so that `show_source` lists the formula
def chi2_test(left: ArrayLike, right: ArrayLike) -> tuple[float, float]:
    """Return χ² = Σ (observed − expected)² / expected for two children, and its p-value."""
    if np.ndim(left) != 1 or np.shape(left) != np.shape(right):
        raise ValueError("Give each child one count for each class, such as [3, 0] and [2, 1].")
    table = np.array([left, right], dtype=float)
    if not (np.isfinite(table).all() and (table >= 0).all() and table.any(axis=1).all()):
        raise ValueError("Counts must be finite and not negative, and neither child may be empty.")
    present = table.any(axis=0)
    return textbook.chi2_test(*table[:, present]) if present.sum() > 1 else (0.0, 1.0)


def prune_chi2(tree: Any, significance: float = 0.05) -> Any:
    """Return a copy of a fitted classifier without the splits that chance could explain.

    From the bottom up, a split into two leaves goes if its p-value is above `significance`.
    """
    nodes = _classifier_nodes(tree, significance)
    is_leaf, counts = nodes.is_leaf, nodes.class_counts
    for node in np.flatnonzero(~is_leaf)[::-1]:
        left, right = nodes.children_left[node], nodes.children_right[node]
        if is_leaf[left] and is_leaf[right]:
            _, p_value = chi2_test(counts[left], counts[right])
            is_leaf[node] = p_value > significance
    pruned = copy(tree)
    pruned.tree_ = nodes.cut(is_leaf)
    return pruned


def _classifier_nodes(tree: Any, significance: float) -> Tree:
    nodes = tree_of(tree)
    if nodes is not tree.tree_ or not hasattr(tree, "classes_"):
        raise TypeError(
            "χ² pruning needs lecturekit's DecisionTreeClassifier. For other trees, set ccp_alpha."
        )
    if not 0 <= significance <= 1:
        raise ValueError(f"significance must be from 0 to 1, such as 0.05, not {significance!r}.")
    return nodes


def prune_cost_complexity(tree: Tree, alpha: float) -> Tree:
    """Return the smallest subtree with the least R + α × leaves. R is the leaves' total risk."""
    is_leaf = tree.is_leaf
    cost = tree.risks() + alpha  # starts as each node's cost as a leaf
    for node in np.flatnonzero(~is_leaf)[::-1]:
        as_branch = cost[tree.children_left[node]] + cost[tree.children_right[node]]
        if as_branch < cost[node] * (1 - TIE):
            cost[node] = as_branch
        else:
            is_leaf[node] = True
    return tree.cut(is_leaf)


def weakest_links(tree: Tree) -> tuple[np.ndarray, np.ndarray]:
    """Return the α at which each branch in turn is pruned, and the risk R once it is gone.

    A branch's α is the risk that its splits remove, divided by their number.
    """
    inner = np.flatnonzero(~tree.is_leaf)
    removed = tree.branch_totals(tree.decreases())[inner]
    splits = tree.branch_totals(~tree.is_leaf)[inner]
    last = inner + 2 * splits  # in preorder, a branch is the nodes from its top to `last`

    alphas, risks = [0.0], [tree.risks()[tree.is_leaf].sum()]
    while len(inner):
        weakest = int(first_largest(-removed / splits))
        alphas.append(max(alphas[-1], removed[weakest] / splits[weakest]))
        risks.append(risks[-1] + removed[weakest])
        above = np.flatnonzero(last[:weakest] >= last[weakest])
        removed[above] -= removed[weakest]
        splits[above] -= splits[weakest]
        stays = (inner < inner[weakest]) | (inner > last[weakest])
        inner, last, removed, splits = inner[stays], last[stays], removed[stays], splits[stays]
    return np.array(alphas), np.array(risks)


def keep_best_first(tree: Tree, max_leaves: int) -> Tree:
    """Keep `max_leaves` leaves, by always splitting the leaf that removes the most impurity."""
    decrease, is_leaf = tree.decreases(), tree.is_leaf
    stop = np.ones(tree.node_count, dtype=bool)
    on_offer = np.full(tree.node_count, -np.inf)
    on_offer[0] = decrease[0]
    for _ in range(min(max_leaves, tree.n_leaves) - 1):
        node = first_largest(on_offer)
        stop[node], on_offer[node] = False, -np.inf
        for child in tree.children_left[node], tree.children_right[node]:
            if not is_leaf[child]:
                on_offer[child] = decrease[child]
    return tree.cut(stop)
