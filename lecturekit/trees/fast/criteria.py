"""What a level's nodes predict, how impure they are, and the gain I − J of every cut.

Optional reading: `trees/textbook.py` and `trees/search.py` score one cut at a time.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from lecturekit.impurity import entropy, gini
from lecturekit.trees.fast.level import WHOLE, Level
from lecturekit.trees.search import TIE


class Criterion:
    """Each attribute has one entry a node."""

    value: np.ndarray  # the class shares, or the mean
    counts: np.ndarray  # the weight of each class
    impurity: np.ndarray
    mixed: np.ndarray  # whether the targets differ at all
    margin: np.ndarray  # gains that are closer than this are tied
    unit: np.ndarray | float = 1.0

    def gains(self, rows: np.ndarray) -> np.ndarray:
        """For some lines of the level: the gain of a cut after each place, in `unit`s."""
        raise NotImplementedError


class _Classes(Criterion):
    """`y` holds class numbers, from 0 to K − 1."""

    measure: Callable[..., Any]

    def __init__(self, level: Level, y: np.ndarray, K: int) -> None:
        self.level, self.y, self.K = level, y, K
        cells = level.node * K + y[level.rows]
        self.counts = np.bincount(cells, level.row_weights, len(level.sizes) * K).reshape(-1, K)
        self.value = self.counts / self.counts.sum(axis=1, keepdims=True)
        self.impurity = self.measure(self.counts)
        self.mixed = (self.counts > 0).sum(axis=1) > 1
        self.margin = TIE * self.impurity

    def left_counts(self, rows: np.ndarray, weights: np.ndarray) -> Iterator[np.ndarray]:
        """For one class after another, its weight to the left of every cut."""
        labels = self.y.take(rows)
        return (self.level.running_sum(weights * (labels == k)) for k in range(self.K))


class Gini(_Classes):
    """G − J = Σ_k (n_left,k − p_k n_left)² / (n_left n_right).

    The bracket is the left child's surplus of class k over its fair share.
    """

    measure = staticmethod(gini)

    def gains(self, rows: np.ndarray) -> np.ndarray:
        weights, left, right = self.level.weigh(rows)
        surpluses = (
            count - self.level.spread(p) * left
            for count, p in zip(self.left_counts(rows, weights), self.value.T, strict=True)
        )
        if self.K == 2:  # one class's surplus is the other's shortfall
            return next(surpluses) ** 2 * (2 / (left * right))
        return sum(surplus**2 for surplus in surpluses) / (left * right)


class Entropy(_Classes):
    """H − J = H + Σ_side Σ_k n_side,k log₂(n_side,k / n_side) / n."""

    measure = staticmethod(entropy)

    def gains(self, rows: np.ndarray) -> np.ndarray:
        weights, left, right = self.level.weigh(rows)
        level, total = self.level, np.zeros(rows.shape)
        for on_left in self.left_counts(rows, weights):
            on_right = level.spread(on_left[:, level.ends - 1]) - on_left
            for count, size in (on_left.astype(float), left), (on_right.astype(float), right):
                total += count * np.log2((count + 1e-9) / size)  # 1e-9 makes 0 log 0 come to 0
        return level.spread(self.impurity) + total / (left + right)


class SquaredError(Criterion):
    """MSE − J = (Σ_left (y − ŷ))² / (n_left n_right), where ŷ is the parent's mean.

    Each node's targets are first shifted and scaled into [−1, 1], so that their offset and unit
    cost no precision.
    """

    def __init__(self, level: Level, y: np.ndarray) -> None:
        self.level, targets = level, y[level.rows]
        offset = targets[level.starts]
        shifted = targets - level.spread(offset)
        reach = level.largest(abs(shifted))
        self.mixed = reach > 0
        scale = np.where(self.mixed, reach, 1)
        scaled = shifted / level.spread(scale)
        mean = level.total(level.shares * scaled)
        errors = scaled - level.spread(mean)
        mse = level.total(level.shares * errors**2)

        self.value = (offset + scale * mean)[:, None]
        self.counts = self.value[:, :0]
        self.unit = scale**2
        self.impurity = mse * self.unit
        # A large offset has already rounded the targets: 1e9 + 0.1 keeps 7 digits of the 0.1.
        blur = 8 * np.spacing(abs(offset)) / scale / level.sizes
        self.margin = mse * np.clip(blur, TIE, 1e-5)
        self.errors = level.by_row((level.shares * errors * WHOLE).astype(np.int64))

    def gains(self, rows: np.ndarray) -> np.ndarray:
        _, left, right = self.level.weigh(rows)
        surplus = self.level.running_sum(self.errors.take(rows)).astype(float)
        return surplus**2 / (left * right)
