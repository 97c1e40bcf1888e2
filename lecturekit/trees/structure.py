"""A fitted tree as a set of arrays, with one entry a node. Optional reading.

`textbook.py` has the same tree as nested dicts. Nothing here recurses, so depth has no limit.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.utils.validation import check_is_fitted

from lecturekit.trees.routing import LEAF, Router
from lecturekit.trees.search import TIE

UNDEFINED = -2  # a leaf's feature and threshold, as in scikit-learn


@dataclass(eq=False, repr=False)
class Tree:
    """A fitted tree. Nodes are numbered in preorder: a node, its left branch, its right branch."""

    children_left: np.ndarray
    children_right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    clearance: np.ndarray  # from the threshold to the nearest of the node's training values
    impurity: np.ndarray
    n_node_samples: np.ndarray
    weighted_n_node_samples: np.ndarray
    value: np.ndarray  # (nodes, 1, K) class shares, or (nodes, 1, 1) means
    class_counts: np.ndarray  # (nodes, K) weighted counts; K is 0 in a regression tree
    missing_go_to_left: Any = None  # by default, missing values go to the child with more rows
    met_gaps: Any = None  # whether missing values in the training rows decided that side
    categories: Any = None  # None, or the codes of the categories that go left

    def __post_init__(self) -> None:
        if self.met_gaps is None:
            rows = self.n_node_samples
            larger = rows[self.children_left] > rows[self.children_right]
            given = self.missing_go_to_left
            self.missing_go_to_left = larger if given is None else given.astype(bool)
            self.met_gaps = (self.missing_go_to_left != larger) | np.isinf(self.threshold)
        if self.categories is None:
            self.categories = np.full(self.node_count, None)

    def __repr__(self) -> str:
        return f"<Tree of {self.node_count} nodes>"

    @property
    def node_count(self) -> int:
        return len(self.feature)

    @property
    def is_leaf(self) -> np.ndarray:
        return self.children_left == LEAF

    @property
    def n_leaves(self) -> int:
        return int(self.is_leaf.sum())

    @property
    def max_depth(self) -> int:
        return int(self.depths().max())

    def depths(self) -> np.ndarray:
        """Return the number of splits above each node."""
        depths = np.zeros(self.node_count, dtype=np.intp)
        nodes = np.array([0])
        while len(parents := nodes[self.children_left[nodes] != LEAF]):
            nodes = np.concatenate([self.children_left[parents], self.children_right[parents]])
            depths[nodes] = depths[parents[0]] + 1
        return depths

    def branch_totals(self, values: np.ndarray) -> np.ndarray:
        """Return, for each node, the sum of `values` over it and all the nodes below it."""
        totals = values.tolist()
        for node in np.flatnonzero(~self.is_leaf)[::-1]:
            totals[node] += totals[self.children_left[node]] + totals[self.children_right[node]]
        return np.array(totals)

    def risks(self) -> np.ndarray:
        """Return each node's risk R: its share of the total weight × its impurity."""
        return self.weighted_n_node_samples / self.weighted_n_node_samples[0] * self.impurity

    def decreases(self) -> np.ndarray:
        """Return the impurity that each split removes, R − R_left − R_right. It is 0 at a leaf."""
        risk = self.risks()
        removed = risk - risk[self.children_left] - risk[self.children_right]
        return np.where(self.is_leaf | (removed <= TIE * risk), 0, removed)

    def path(self, x: np.ndarray) -> list[int]:
        """Return the nodes that the row `x` visits, from the root to its leaf."""
        return sorted(self.decision_path(np.array([x])).indices.tolist())

    def apply(self, X: np.ndarray) -> np.ndarray:
        """Return each row's leaf."""
        found = np.empty(len(X), dtype=np.intp)
        for rows, leaves in Router([self]).leaves(X):
            found[rows] = leaves[0]
        return found

    def decision_path(self, X: np.ndarray) -> csr_matrix:
        """Return a sparse table with a 1 where a row visits a node."""
        rows, node = np.arange(len(X)), np.zeros(len(X), dtype=np.intp)
        visits, goes_right = [], Router([self]).goes_right
        while len(rows):
            visits.append((rows, node))
            inner = self.children_left[node] != LEAF
            rows, node = rows[inner], node[inner]
            right = goes_right(node, X[rows, self.feature[node]])
            node = np.where(right, self.children_right[node], self.children_left[node])
        rows, node = np.hstack(visits)
        return csr_matrix((np.ones_like(node), (rows, node)), shape=(len(X), self.node_count))

    def cut(self, stop: np.ndarray) -> "Tree":
        """Return a copy, numbered in preorder, in which the nodes marked in `stop` are leaves."""
        is_leaf = stop | self.is_leaf
        kept = _preorder(self.children_left, self.children_right, is_leaf)
        number = np.empty(self.node_count, dtype=np.intp)
        number[kept] = np.arange(len(kept))
        tree = Tree(**{name: array[kept] for name, array in vars(self).items()})
        tree.children_left = np.where(is_leaf[kept], LEAF, number[tree.children_left])
        tree.children_right = np.where(is_leaf[kept], LEAF, number[tree.children_right])
        tree.feature[tree.is_leaf] = tree.threshold[tree.is_leaf] = UNDEFINED
        tree.categories[tree.is_leaf] = None
        return tree


def _preorder(left: np.ndarray, right: np.ndarray, is_leaf: np.ndarray) -> np.ndarray:
    lefts, rights, leaves = left.tolist(), right.tolist(), is_leaf.tolist()
    visited, waiting = [], [0]
    while waiting:
        visited.append(node := waiting.pop())
        if not leaves[node]:
            waiting += rights[node], lefts[node]
    return np.array(visited)


def first_largest(values: np.ndarray) -> np.ndarray:
    """Return the arg max along the last axis. The first of a tie wins, whatever the rounding."""
    largest = values.max(axis=-1, keepdims=True)
    return (values >= largest - TIE * abs(largest)).argmax(axis=-1)


def tree_of(model: Any) -> Tree:
    """Return the nodes of a fitted decision tree, ours or scikit-learn's."""
    if not hasattr(model, "get_n_leaves"):
        raise TypeError(
            f"Expected one decision tree, not a {type(model).__name__}. "
            "Take forest.estimators_[0] from a forest, or pipeline[-1] from a pipeline."
        )
    check_is_fitted(model)
    if isinstance(model.tree_, Tree):
        return model.tree_
    if model.n_outputs_ != 1:
        raise ValueError(f"This tree predicts {model.n_outputs_} targets. Fit it to one.")
    theirs = model.tree_
    counts = theirs.value[:, 0] * theirs.weighted_n_node_samples[:, None]
    shared = [name for name in Tree.__annotations__ if hasattr(theirs, name)]
    return Tree(
        **{name: getattr(theirs, name) for name in shared},
        clearance=abs(theirs.threshold) * 2e-7,  # not recorded, so assume float32's resolution
        class_counts=counts if hasattr(model, "classes_") else counts[:, :0],
    )
