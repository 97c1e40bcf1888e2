"""Accumulated local effects (Apley and Zhu 2020): a feature's effect, measured near the data."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lecturekit.explain.model_calls import Predict, evaluate, model_columns
from lecturekit.tables.columns import Columns, Table


@dataclass(repr=False, eq=False)
class AccumulatedEffects:
    """`values` has the feature's effect at each point of `grid`. Its mean over the rows is 0."""

    values: np.ndarray
    feature: str
    grid: np.ndarray
    _columns: Columns
    _coded_queries: np.ndarray

    @cached_property
    def queries(self) -> Table:
        """The rows moved to the lower edge of their bins, and then moved to the upper edge."""
        return self._columns.decode(self._coded_queries)

    def __repr__(self) -> str:
        return f"Accumulated local effects at {len(self.grid)} values of {self.feature}"


def ale(predict: Predict, X: Table, feature: Hashable, *, bins: int = 20) -> AccumulatedEffects:
    """Move each row across its own bin of `feature`, and add up the bins' mean changes.

    The bins hold about equally many rows. Rows that lack the feature are left out. For categories,
    each step goes from one category to the next, and uses the rows of both.

    >>> effect = ale(lambda Z: Z[:, 0] ** 2 + Z[:, 1], [[0, 5], [1, 7], [2, 9]], 0)
    >>> effect.grid, effect.values - effect.values[0]
    (array([0., 1., 2.]), array([0., 1., 4.]))
    """
    if not isinstance(bins, int | np.integer) or bins < 1:
        raise ValueError(f"bins must be an integer of at least 1, not {bins!r}.")
    if not isinstance(feature, Hashable):
        raise TypeError(f"feature must be the name or position of one column, not {feature!r}.")
    columns = model_columns(X)
    j = columns.position(feature)
    rows = columns.data[~np.isnan(columns.data[:, j])]
    if len(rows) == 0:
        raise ValueError(f"Column {columns.names[j]!r} has no values.")
    if columns.categorical[j]:
        grid = _categories_in_order(predict, columns, j)
        place = np.argsort(grid)[rows[:, j].astype(int)]  # each row's position in the grid
        steps, rows = np.r_[place - 1, place], np.vstack([rows, rows])
    else:
        grid = np.unique(np.quantile(rows[:, j], np.linspace(0, 1, bins + 1), method="nearest"))
        place = np.interp(rows[:, j], grid, np.arange(len(grid)))
        steps = np.maximum(np.searchsorted(grid, rows[:, j]) - 1, 0)
    inside = (steps >= 0) & (steps < len(grid) - 1)
    steps, queries = steps[inside], np.vstack([rows[inside], rows[inside]])
    queries[:, j] = grid[np.r_[steps, steps + 1]]

    values = np.zeros(len(grid))
    if len(steps):  # a constant feature has no step
        lower, upper = np.split(evaluate(predict, columns, queries), 2)
        values[1:] = np.cumsum(np.bincount(steps, upper - lower) / np.bincount(steps))
    values -= np.interp(place, np.arange(len(grid)), values).mean()
    shown = np.asarray(columns.decode_column(j, grid))
    return AccumulatedEffects(values, columns.names[j], shown, columns, queries)


def _categories_in_order(predict: Predict, columns: Columns, j: int) -> np.ndarray:
    """Return the categories' codes in their own order, or else by their rows' mean prediction."""
    keys = columns.categories[j]
    if keys.dtype.kind not in "biufmM" and not getattr(keys.dtype, "ordered", False):
        predictions = pd.Series(evaluate(predict, columns, columns.data))
        keys = predictions.groupby(columns.data[:, j]).mean()
    return keys.reset_index(drop=True).sort_values(kind="stable").index.to_numpy(float)
