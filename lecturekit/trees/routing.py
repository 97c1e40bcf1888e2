"""Send rows down one or many fitted trees at once. Optional reading."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

LEAF = -1  # a leaf's children, as in scikit-learn
BATCH = 16_384  # pairs of a row and a tree that step down together. They fit the CPU's cache.


class Router:
    """The nodes of several `Tree`s in one set of arrays. `roots` has each tree's first node.

    `children` has a left and a right column. A leaf is its own child, so a row stays there.
    """

    def __init__(self, trees: Sequence[Any]) -> None:
        def joined(name: str) -> np.ndarray:
            return np.concatenate([getattr(tree, name) for tree in trees])

        sizes = [tree.node_count for tree in trees]
        self.roots = np.cumsum([0, *sizes[:-1]])
        left, right = joined("children_left"), joined("children_right")
        self.is_leaf = left == LEAF
        offsets, leaves = np.repeat(self.roots, sizes), np.flatnonzero(self.is_leaf)
        self.children = np.column_stack([left + offsets, right + offsets])
        self.children[leaves] = leaves[:, np.newaxis]
        self.feature, self.threshold = np.maximum(joined("feature"), 0), joined("threshold")
        self.value, self._missing_go_right = joined("value")[:, 0], ~joined("missing_go_to_left")
        self._splits_categories = np.isnan(self.threshold)
        self._going_left = None  # one number for each pair of a node and a category
        if nodes := np.flatnonzero(self._splits_categories).tolist():
            categories = joined("categories")
            self._going_left = pd.Index([i + len(left) * k for i in nodes for k in categories[i]])

    def goes_right(self, node: np.ndarray, x: np.ndarray, any_missing: bool = True) -> np.ndarray:
        """Return whether each value `x` of a `node`'s feature goes to that node's right child."""
        right = x > self.threshold.take(node, mode="wrap")  # "wrap" skips a check of the range
        if self._going_left is not None:
            at = self._splits_categories.take(node) & ~np.isnan(x)
            pairs = np.broadcast_to(node, x.shape)[at] + len(self.is_leaf) * x[at].astype(np.intp)
            right[at] = self._going_left.get_indexer(pairs) < 0
        if any_missing:
            right |= np.isnan(x) & self._missing_go_right.take(node)
        return right

    def leaves(self, X: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield a slice of the rows, and their leaves in a few of the trees, as trees × rows."""
        for start in range(0, len(X), BATCH):
            rows = slice(start, start + BATCH)
            batch = np.ascontiguousarray(X[rows])
            any_missing, together = bool(np.isnan(batch.min())), BATCH // len(batch)
            for first in range(0, len(self.roots), together):
                yield rows, self._descend(batch, self.roots[first : first + together], any_missing)

    def _descend(self, X: np.ndarray, roots: np.ndarray, any_missing: bool) -> np.ndarray:
        node = np.repeat(roots, len(X))
        row_starts = np.tile(np.arange(0, X.size, X.shape[1]), len(roots))
        leaves, places = np.empty_like(node), np.arange(len(node))
        while len(node):
            for _ in range(4):  # to find the rows that have arrived costs as much as one step
                cells = self.feature.take(node, mode="wrap")
                cells += row_starts
                right = self.goes_right(node, X.take(cells, mode="wrap"), any_missing)
                node += node
                node += right
                node = self.children.take(node, mode="wrap")
            arrived = self.is_leaf.take(node, mode="wrap")
            if 4 * np.count_nonzero(arrived) > len(node):  # enough of them to be worth dropping
                leaves[places] = node
                rest = np.flatnonzero(~arrived)
                node, places, row_starts = node.take(rest), places.take(rest), row_starts.take(rest)
        return leaves.reshape(len(roots), len(X))

    def mean_value(self, X: np.ndarray) -> np.ndarray:
        """Return the mean over the trees of the value in each row's leaf."""
        total = np.zeros((len(X), self.value.shape[1]))
        for rows, leaves in self.leaves(X):
            values = self.value.take(leaves, axis=0, mode="wrap")
            # Add tree after tree, so that a row's prediction is rounded alike in any batch.
            # For a single row, `sum` would add in another order.
            values[0] += total[rows]
            total[rows] = values.cumsum(0)[-1] if leaves.shape[1] == 1 else values.sum(0)
        return total / len(self.roots)
