"""ICE curves (Goldstein et al. 2015): vary one feature of a row, and hold the others fixed."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.explain.model_calls import Predict, evaluate, model_columns
from lecturekit.progress import blocks
from lecturekit.tables.columns import Columns, Table

GRID_POINTS = 50


@dataclass(repr=False, eq=False)
class IceCurves:
    """`values` has a row for each row of the table and a column for each point of `grid`."""

    values: np.ndarray
    feature: str
    grid: np.ndarray
    _columns: Columns
    _coded_grid: np.ndarray

    @cached_property
    def queries(self) -> Table:
        """The rows at which the model was evaluated, in the order of `values.ravel()`."""
        j = self._columns.names.index(self.feature)
        return self._columns.decode(sweep(self._columns.data, j, self._coded_grid))

    def __repr__(self) -> str:
        return f"{len(self.values)} ICE curves over {len(self.grid)} values of {self.feature}"


def ice(
    predict: Predict, X: Table, feature: Hashable, grid: Iterable[Any] | None = None
) -> IceCurves:
    """Return each row's predictions as `feature` (a name or a position) runs over `grid`.

    The default grid is every category, or up to 50 even steps from the least value to the greatest.

    >>> ice(lambda Z: 2 * Z[:, 0] + Z[:, 0] * Z[:, 1], [[1, 4], [1, 0]], 0, [0, 1, 2]).values
    array([[ 0.,  6., 12.],
           [ 0.,  2.,  4.]])
    """
    columns = model_columns(X)
    j = columns.position(feature)
    points = default_grid(columns, j) if grid is None else _given_grid(columns, j, grid)
    if len(points) == 0:
        raise ValueError(f"The grid for {columns.names[j]!r} has no values.")
    values = np.empty((len(columns.data), len(points)))
    for part in blocks(len(values), len(points) * len(columns.names), "ICE curves"):
        y = evaluate(predict, columns, sweep(columns.data[part], j, points))
        values[part] = y.reshape(-1, len(points))
    shown = np.asarray(columns.decode_column(j, points))
    return IceCurves(values, columns.names[j], shown, columns, points)


def sweep(rows: np.ndarray, j: int, grid: np.ndarray) -> np.ndarray:
    """Return a copy of each row for each grid point, with feature j set to that point."""
    Z = np.repeat(rows, len(grid), axis=0)
    Z[:, j] = np.tile(grid, len(rows))
    return Z


def default_grid(columns: Columns, j: int) -> np.ndarray:
    """Return values that cover the range of feature j. They are integers if the feature is."""
    seen = np.unique(columns.data[~np.isnan(columns.data[:, j]), j])
    if columns.categorical[j] or len(seen) < 2:
        return seen
    steps = np.linspace(seen[0], seen[-1], GRID_POINTS)
    return np.unique(steps.round()) if columns.whole[j] else steps


def _given_grid(columns: Columns, j: int, grid: Iterable[Any]) -> np.ndarray:
    if isinstance(grid, str) or not np.iterable(grid):
        raise ValueError(f"grid must list the values to try, but it is {grid!r}.")
    return columns.encode_column(j, pd.Series(list(grid)))
