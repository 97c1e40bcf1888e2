"""All the nodes at one depth, laid side by side so that NumPy can treat them at once.

Optional reading: `trees/textbook.py` takes one node at a time.

Line j of `order` lists the level's rows node after node, and inside each node sorted by
feature j. For two nodes, of 3 rows and 2:

    order[0]    4 0 2 | 1 3        sizes    3 2
    order[1]    2 4 0 | 3 1        starts   0 3

A cut after some place in line j is a split on feature j, and a running sum along the line
gives the left child's total for every cut at once.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lecturekit.trees.search import TIE

# Running sums use whole numbers, in units of 1 / WHOLE of the node's weight. They are exact, so
# no rounding leaks from a node into the next, and none depends on the order of the rows.
WHOLE = 2.0**60
LEFT, RIGHT, FINISHED = np.int8(0), np.int8(1), np.int8(2)  # where a row goes next


class Limits(NamedTuple):
    """The hyperparameters that stop growth, as absolute numbers of rows and weight.

    They are numbers for one tree, and arrays with one entry a node for a level.
    """

    max_depth: Any
    max_features: Any
    min_samples_split: Any
    min_samples_leaf: Any
    min_leaf_weight: Any
    min_weighted_gain: Any


class Level:
    """The nodes at one depth. `weights` has an entry for each row, or is None if all are 1.

    Several trees can share a level: `tree` says whose each node is. Tree t then calls the rows of
    a table of n rows t × n, t × n + 1, and so on.
    """

    def __init__(
        self, order: np.ndarray, sizes: np.ndarray, weights: np.ndarray | None, tree: np.ndarray
    ) -> None:
        self.order, self.sizes, self.weights, self.tree = order, sizes, weights, tree
        self.rows = order[0]
        self._row_count = np.maximum.reduce(self.rows) + 1
        self.ends = sizes.cumsum()
        self.starts = self.ends - sizes
        self.places = np.arange(len(self.rows))
        self.row_weights = None if weights is None else weights.take(self.rows)
        if self.row_weights is None:
            self.node_weights = sizes.astype(float)
            self.shares = self.spread(1 / self.node_weights)
        else:
            self.node_weights = self.total(self.row_weights)
            self.shares = self.row_weights / self.spread(self.node_weights)
        self.units = (self.shares * WHOLE).astype(np.int64) + 1
        self.node_units = self.total(self.units)

    def spread(self, per_node: np.ndarray) -> np.ndarray:
        """Repeat each node's value at all of its places."""
        return per_node.repeat(self.sizes, axis=-1)

    def total(self, values: np.ndarray) -> np.ndarray:
        """Return the sum over each node's places."""
        return np.add.reduceat(values, self.starts, axis=-1)

    def largest(self, values: np.ndarray) -> np.ndarray:
        """Return the maximum over each node's places."""
        return np.maximum.reduceat(values, self.starts, axis=-1)

    def running_sum(self, values: np.ndarray, totals: np.ndarray) -> np.ndarray:
        """Return the cumulative sum, restarted at each node. This overwrites `values`."""
        values.cumsum(axis=-1, out=values)  # any overflow cancels in the subtraction below
        values -= self.spread(totals.cumsum() - totals)
        return values

    def by_row(self, values: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """Move values from the places of line 0, or of `rows`, to a table indexed by row."""
        table = np.empty(self._row_count, dtype=values.dtype)
        table[self.rows if rows is None else rows] = values
        return table

    def weigh(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the weight at each place of some lines, and on each side of a cut after it."""
        if self.weights is None:
            return self._equal_weights
        return self._with_sides(self._units_by_row.take(rows))

    def _with_sides(self, units: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        left = self.running_sum(units.copy(), self.node_units)
        right = np.maximum(self.spread(self.node_units) - left, 1)  # no 0 / 0 after the last row
        return units, left.astype(float), right.astype(float)

    @cached_property
    def _equal_weights(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self._with_sides(self.units)  # the same for every line

    @cached_property
    def _units_by_row(self) -> np.ndarray:
        return self.by_row(self.units)

    def least_units(self, limits: Limits) -> np.ndarray:
        """Return the least weight that each node's children must have, in integer units."""
        return (1 - TIE) * WHOLE * (limits.min_leaf_weight / self.node_weights)

    def below(self, splits: np.ndarray, go_right: np.ndarray) -> "Level":
        """Build the next level: the left children of the nodes in `splits`, then the right ones.

        `go_right` is indexed by row. Picking rows out of a sorted line leaves them sorted, so
        nothing is sorted again.
        """
        answers = np.where(self.spread(splits), go_right.take(self.rows), FINISHED)
        side, right_sizes = self.by_row(answers), self.total(answers == RIGHT)[splits]
        left_sizes = self.sizes[splits] - right_sizes
        middle, end = np.count_nonzero(answers == LEFT), np.count_nonzero(answers != FINISHED)
        order = np.empty((len(self.order), end), dtype=np.intp)
        for block in self.blocks(len(order)):
            lines = self.order[block]
            sides = side.take(lines).ravel()
            order[block, :middle] = lines.compress(sides == LEFT).reshape(len(lines), -1)
            order[block, middle:] = lines.compress(sides == RIGHT).reshape(len(lines), -1)
        sizes, tree = np.concatenate([left_sizes, right_sizes]), self.tree[splits]
        return Level(order, sizes, self.weights, np.concatenate([tree, tree]))

    def blocks(self, lines: int) -> list[slice]:
        """Group the lines so that each group's arrays fit the CPU's cache."""
        step = max(1, 30_000 // len(self.rows))
        return [slice(start, start + step) for start in range(0, lines, step)]
