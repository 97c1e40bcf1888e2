"""Compute the value and impurity of a level's nodes, and the gain I − J of every cut.

Optional reading: `trees/textbook.py` and `trees/search.py` score one cut at a time.
"""

from collections.abc import Callable, Iterable

import numpy as np

from lecturekit.impurity import entropy
from lecturekit.trees.fast.level import WHOLE, Level
from lecturekit.trees.search import TIE

Spread = Callable[[np.ndarray], np.ndarray]  # repeats each node's value for each of its cuts


class Criterion:
    """An impurity measure, applied to one level. Each attribute has one entry for each node.

    A cut is scored from its left child's sums: each class's weight, or the weighted errors.
    """

    value: np.ndarray  # the class shares, or the mean
    counts: np.ndarray  # the weight of each class
    impurity: np.ndarray
    mixed: np.ndarray  # whether the targets differ at all
    totals: np.ndarray  # the sums over the whole node
    margin: np.ndarray  # gains that are closer than this are tied
    unit: np.ndarray | float = 1.0

    def running_sums(self, rows: np.ndarray, weights: np.ndarray) -> Iterable[np.ndarray]:
        """Return the sums to the left of a cut after each place of some lines."""
        raise NotImplementedError

    def tally(self, bins: np.ndarray, count: int) -> np.ndarray:
        """Return each bin's weight in row 0 and its sums below. `bins` is in line 0's order."""
        raise NotImplementedError

    def gains(
        self, sums: Iterable[np.ndarray], left: np.ndarray, right: np.ndarray, spread: Spread
    ) -> np.ndarray:
        """Return each cut's gain, in `unit`s. `left` and `right` are its children's weights."""
        raise NotImplementedError


class _Classes(Criterion):
    """A criterion for classification. `y` holds class numbers, from 0 to K − 1."""

    def __init__(self, level: Level, y: np.ndarray, K: int) -> None:
        self.level, self.y, self.K = level, y, K
        self.labels = y.take(level.rows)
        size = len(level.sizes) * K
        cells = level.spread(np.arange(0, size, K)) + self.labels
        self.counts = np.bincount(cells, level.row_weights, size).reshape(-1, K) * 1.0
        self.totals = _sums(cells, level.units, size).reshape(-1, K).T
        self.value = self.counts / np.add.reduce(self.counts, axis=1, keepdims=True)
        self.impurity = self._impurity()
        self.mixed = np.add.reduce(self.counts > 0, axis=1) > 1
        self.margin = TIE * self.impurity

    def _impurity(self) -> np.ndarray:
        raise NotImplementedError

    def running_sums(self, rows: np.ndarray, weights: np.ndarray) -> Iterable[np.ndarray]:
        labels = self.y.take(rows)
        for k, totals in enumerate(self.totals):
            yield self.level.running_sum(weights * (labels == k), totals)

    def tally(self, bins: np.ndarray, count: int) -> np.ndarray:
        cells = bins + (1 + self.labels.astype(np.intp)) * count
        sums = _sums(cells, self.level.units, (1 + self.K) * count).reshape(-1, count)
        sums[1:].sum(axis=0, out=sums[0])
        return sums


class Gini(_Classes):
    """G − J = Σ_k (n_left,k − p_k n_left)² / (n_left n_right).

    The bracket is the left child's count of class k, less the count expected from its size.
    """

    def _impurity(self) -> np.ndarray:
        return np.add.reduce(self.value * (1 - self.value), axis=1)  # `gini`, without its checks

    def gains(
        self, sums: Iterable[np.ndarray], left: np.ndarray, right: np.ndarray, spread: Spread
    ) -> np.ndarray:
        if isinstance(sums, np.ndarray):  # few enough cuts to take all the classes at once
            surpluses = spread(self.value.T) * left
            surpluses -= sums
            return np.einsum("kc,kc->c", surpluses, surpluses) / (left * right)
        squares = (
            (count - spread(p) * left) ** 2 for count, p in zip(sums, self.value.T, strict=True)
        )
        if self.K == 2:  # one class's surplus is the other's shortfall
            return next(squares) * (2 / (left * right))
        return sum(squares) / (left * right)


class Entropy(_Classes):
    """H − J = H + Σ_side Σ_k n_side,k log₂(n_side,k / n_side) / n."""

    def _impurity(self) -> np.ndarray:
        return entropy(self.counts)

    def gains(
        self, sums: Iterable[np.ndarray], left: np.ndarray, right: np.ndarray, spread: Spread
    ) -> np.ndarray:
        total = 0.0
        for on_left, in_node in zip(sums, self.totals, strict=True):
            on_right = spread(in_node) - on_left
            for count, size in (on_left.astype(float), left), (on_right.astype(float), right):
                shares = (count + 1e-9) / size  # 1e-9 makes 0 log 0 come to 0
                total += np.log2(shares, out=shares) * count
        return spread(self.impurity) + total / (left + right)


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
        self.errors = (level.shares * errors * WHOLE).astype(np.int64)
        self._errors_by_row, self.totals = level.by_row(self.errors), level.total(self.errors)

    def running_sums(self, rows: np.ndarray, weights: np.ndarray) -> Iterable[np.ndarray]:
        return [self.level.running_sum(self._errors_by_row.take(rows), self.totals)]

    def tally(self, bins: np.ndarray, count: int) -> np.ndarray:
        return np.array([_sums(bins, values, count) for values in (self.level.units, self.errors)])

    def gains(
        self, sums: Iterable[np.ndarray], left: np.ndarray, right: np.ndarray, spread: Spread
    ) -> np.ndarray:
        (surplus,) = sums
        return surplus.astype(float) ** 2 / (left * right)


def _sums(bins: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """Add up `values` by bin, as `np.bincount` does, but exactly and for several lines at once."""
    sums = np.zeros(count, dtype=np.int64)
    np.add.at(
        sums, bins.ravel(), values if bins.ndim == 1 else np.concatenate([values] * len(bins))
    )
    return sums
