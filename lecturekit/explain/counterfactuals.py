"""Counterfactuals (Wachter, Mittelstadt and Russell 2017): a small change, another prediction."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lecturekit.explain.curves import default_grid, sweep
from lecturekit.explain.model_calls import Predict, evaluate, model_columns
from lecturekit.explain.one_hot import one_hot_groups
from lecturekit.progress import progress
from lecturekit.tables.columns import Columns, Row, Table

STARTS = 5  # candidates that are pulled back towards the row
MIXTURES = 2000  # random rows to try when nothing else gets the target
KEEP = np.r_[np.arange(1, 8) / 8, 1 - 0.5 ** np.arange(4, 11)]  # shares of a change that are tried


@dataclass(repr=False, eq=False)
class Counterfactual:
    """A row `point` that gets the target, or None. `changes` has each old and new value."""

    point: Row | None
    changes: dict[str, tuple[Any, Any]]
    distance: float
    queries: Table

    @property
    def found(self) -> bool:
        return self.point is not None

    def __bool__(self) -> bool:
        return self.found

    def __repr__(self) -> str:
        if not self.found:
            return f"None found: none of the {len(self.queries):,} rows tried gets the target."
        if not self.changes:
            return "The row already gets the target."
        lines = [f"  {name}: {_short(a)} → {_short(b)}" for name, (a, b) in self.changes.items()]
        return "\n".join([f"Counterfactual at distance {self.distance:.2f}", *lines])


def counterfactual(
    predict: Predict,
    x: Row,
    X: Table,
    target: Any,
    *,
    fixed: Iterable[Hashable] = (),
    groups: Iterable[Iterable[Hashable]] = (),
) -> Counterfactual:
    """Find a row near `x` whose prediction is `target`: a label, a number or a range (low, high).

    Distance is Σ |z_j − x_j| in standard deviations of `X`; a changed category counts 1. The
    features in `fixed` stay as they are. The search tries the rows of `X` and changes of a single
    feature, then moves the nearest successes back towards `x`. It may miss the nearest point.

    The one-hot columns of a category change together, to values that a row of `X` has, and
    count 1 in all. They are found in `X`. `groups` lists other columns to treat in that way.

    >>> counterfactual(lambda Z: Z[:, 0] > 1.5, [0], [[0], [1], [2], [3]], True)
    Counterfactual at distance 1.34
      x1: 0 → 1.501
    """
    search = _Search(predict, model_columns(X), x, target, fixed, groups)
    for candidates in (search.itself, search.rows_and_single_changes, search.mixtures):
        starts = search.nearest_successes(candidates(), STARTS)
        if len(starts):
            break
    pulled = [search.pull_back(z) for z in progress(list(starts), "Counterfactual")]
    return search.result(search.nearest_successes(np.reshape(pulled, starts.shape), 1))


class _Search:
    """The state of one search: the row, the target, and every point that was evaluated so far."""

    def __init__(
        self,
        predict: Predict,
        columns: Columns,
        x: Row,
        target: Any,
        fixed: Iterable[Hashable],
        groups: Iterable[Iterable[Hashable]],
    ) -> None:
        if np.shape(target) not in [(), (2,)]:
            raise ValueError(f"target is one prediction or a range (low, high), not {target!r}.")
        self.predict, self.columns, self.target = predict, columns, target
        self.x = columns.encode_row(x)
        self.together = _together(columns, groups)
        self.grouped = self.together.sum(axis=1) > 1
        self.free = ~self.together[columns.positions(fixed)].any(axis=0)
        self.asked: list[np.ndarray] = []

    def itself(self) -> np.ndarray:
        return self.x[np.newaxis]

    def rows_and_single_changes(self) -> np.ndarray:
        rows, alone = self._allowed(self.columns.data), np.flatnonzero(self.free & ~self.grouped)
        singles = [sweep(self.itself(), int(j), default_grid(self.columns, int(j))) for j in alone]
        groups = np.unique(self.together[self.grouped], axis=0)
        swaps = [np.unique(np.where(group, rows, self.x), axis=0) for group in groups]
        return np.vstack([rows, *singles, *swaps])

    def mixtures(self) -> np.ndarray:
        data = self.columns.data
        donors = np.random.default_rng(0).integers(len(data), size=(len(self.x), MIXTURES))
        donors = donors[self.together.argmax(axis=1)].T  # a group's columns come from one row
        return self._allowed(np.take_along_axis(data, donors, axis=0))

    def pull_back(self, z: np.ndarray) -> np.ndarray:
        """Move `z` towards the row one feature at a time, for as long as it keeps the target."""
        while True:
            parts = self.distances(z)
            for j in sorted(np.flatnonzero(parts).tolist(), key=lambda j: parts[j]):
                nearer = self.nearest_successes(self._steps_back(z, j), 1)
                z = nearer[0] if len(nearer) else z
            if self.distances(z).sum() >= parts.sum():
                return z

    def nearest_successes(self, Z: np.ndarray, count: int) -> np.ndarray:
        if len(Z) == 0:
            return Z
        self.asked.append(Z)
        if np.shape(self.target):
            y = evaluate(self.predict, self.columns, Z)
            Z = Z[(self.target[0] <= y) & (y <= self.target[1])]
        else:
            Z = Z[evaluate(self.predict, self.columns, Z, labels=True) == self.target]
        Z = np.unique(Z, axis=0)
        return Z[np.argsort(self.distances(Z).sum(axis=1), kind="stable")[:count]]

    def distances(self, Z: np.ndarray) -> np.ndarray:
        """Return each feature's contribution to the distance from the row."""
        changed = (self.x != Z) & ~(np.isnan(Z) & np.isnan(self.x))
        measured = ~self.columns.categorical & ~np.isnan(self.x) & (self.columns.spread > 0)
        sizes = np.abs(Z - self.x) / np.where(measured, self.columns.spread, 1)
        parts = np.where(measured, sizes, changed)
        if self.grouped.any():
            shares = changed / np.maximum(changed @ self.together.astype(float), 1)
            return np.where(self.grouped, shares, parts)
        return parts

    def result(self, best: np.ndarray) -> Counterfactual:
        columns = self.columns
        queries = columns.decode(np.vstack(self.asked))
        if len(best) == 0:
            return Counterfactual(None, {}, np.nan, queries)
        point, parts = columns.decode_row(best[0]), self.distances(best[0])
        features = zip(columns.names, columns.decode_row(self.x), point, parts, strict=True)
        changes = {name: (old, new) for name, old, new, part in features if part}
        return Counterfactual(point, changes, float(parts.sum()), queries)

    def _allowed(self, Z: np.ndarray) -> np.ndarray:
        """Put the row's own values back in place of fixed features and of missing values."""
        return np.where(self.free & ~(np.isnan(Z) @ self.together), Z, self.x)

    def _steps_back(self, z: np.ndarray, j: int) -> np.ndarray:
        """Return copies of `z` in which feature j is nearer to the row's value, and rounded."""
        columns, own, change = self.columns, self.x[j], z[j] - self.x[j]
        if columns.categorical[j] or self.grouped[j] or np.isnan(own):
            return np.where(self.together[[j]], self.x, z)
        digits = 0 if columns.whole[j] else 3 - int(np.floor(np.log10(columns.spread[j] or 1)))
        one_step_back = z[j] - np.sign(change) * 10.0**-digits
        values = np.r_[own, np.r_[own + KEEP * change, one_step_back].round(digits)]
        return sweep(z[np.newaxis], j, np.unique(values[np.abs(values - own) < abs(change)]))


def _together(columns: Columns, groups: Iterable[Iterable[Hashable]]) -> np.ndarray:
    """Return a matrix that says whether features j and k change together."""
    listed = columns.groups(groups)
    together = np.eye(len(columns.names), dtype=bool)
    found = one_hot_groups(columns, skip={j for group in listed for j in group})
    for group in listed + found:
        members = np.isin(np.arange(len(together)), group)
        together |= np.outer(members, members)
    return together


def _short(value: Any) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)
