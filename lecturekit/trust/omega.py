"""ω̂, the local robustness of an explanation (Alvarez-Melis and Jaakkola 2018), on any table.

Optional reading: the idea is in `textbook.py`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lecturekit.distances import Ruler
from lecturekit.progress import blocks, progress
from lecturekit.tables.columns import Row, Table, lined_up
from lecturekit.trust.textbook import within

Explain = Callable[[Row], Any]


@dataclass(frozen=True, repr=False, eq=False)
class OmegaHat:
    """ω̂ as `value`, and the worst `neighbor`, which is row number `index` of X."""

    value: float
    neighbor: Row | None
    index: int | None
    n_neighbors: int

    def __repr__(self) -> str:
        if self.index is None:
            return "ω̂ is undefined: no other row lies within ε"
        return (
            f"ω̂ = {self.value:.3g}, at row {self.index}, the worst of {self.n_neighbors} within ε"
        )


def omega_hat(
    explain: Explain,
    x: Row,
    X: Table,
    eps: float,
    metric: str = "euclidean",
    *,
    distances: ArrayLike | None = None,
) -> OmegaHat:
    """Return ω̂(x), the largest ‖g(x) − g(x')‖ / d(x, x') over rows x' with 0 < d(x, x') ≤ ε.

    `explain` is g: any function from a row to a vector or an explanation. With no such row, the
    value is NaN. `metric` is as in DBSCAN; with "precomputed", give x's `distances` to each row.

    >>> omega_hat(lambda x: x**2, [1], [[1], [0.5], [2], [9]], eps=1)
    ω̂ = 3, at row 2, the worst of 2 within ε
    """
    _check(eps, metric, distances, shape=(len(X),))
    x = as_row(x, X)
    d = Ruler(X, metric)(x)[0] if distances is None else np.asarray(distances, dtype=float)
    near = neighbors(d, eps)
    if len(near) == 0:
        return OmegaHat(np.nan, None, None, 0)
    own = vector(explain(x))
    others = [vector(explain(row_of(X, i))) for i in progress(near.tolist(), "Neighbours")]
    value, worst = steepest(own, others, d[near])
    return OmegaHat(value, row_of(X, near[worst]), int(near[worst]), len(near))


def omega_hat_all(
    explain: Explain,
    X: Table,
    eps: float,
    metric: str = "euclidean",
    *,
    distances: ArrayLike | None = None,
) -> np.ndarray:
    """Return ω̂ for every row of `X`, explaining each row at most once. `distances` is n × n.

    >>> omega_hat_all(lambda x: x**2, [[1], [0.5], [2], [9]], eps=1)
    array([3. , 1.5, 3. , nan])
    """
    n = len(X)
    _check(eps, metric, distances, shape=(n, n))
    ruler = Ruler(X if distances is None else distances, metric)
    g = cache(lambda i: vector(explain(row_of(X, i))))
    rows = (d for block in blocks(n, n) for d in ruler.measure(ruler.points[block]))
    values = np.full(n, np.nan)
    for i, d in zip(progress(range(n), "Rows"), rows, strict=True):
        near = neighbors(d, eps)
        if len(near):
            values[i], _ = steepest(g(i), [g(k) for k in near.tolist()], d[near])
    return values


def neighbors(d: np.ndarray, eps: float) -> np.ndarray:
    """Return the positions with 0 < d ≤ ε. At distance 0 the ratio is undefined."""
    return np.flatnonzero((d > 0) & within(d, eps))


def steepest(own: np.ndarray, others: list[np.ndarray], d: np.ndarray) -> tuple[float, int]:
    """Return the greatest ‖g(x) − g(x')‖ / d(x, x'), and which neighbour has it."""
    if any(other.shape != own.shape for other in others):
        raise ValueError("explain must return equally many numbers for every row.")
    ratios = np.linalg.norm(np.array(others) - own, axis=1) / d
    return float(ratios.max()), int(ratios.argmax())


def vector(explanation: Any) -> np.ndarray:
    """Convert an explanation to a flat array of finite numbers."""
    try:
        g = np.array(getattr(explanation, "values", explanation), dtype=float).ravel()
    except (TypeError, ValueError):
        kind = type(explanation).__name__
        raise TypeError(f"explain must return numbers or an explanation, not a {kind}.") from None
    if not np.isfinite(g).all():
        raise ValueError(f"explain returned NaN or infinity: {explanation}")
    return g


def row_of(X: Table, i: int) -> Row:
    """Return row i, as a Series if `X` is a DataFrame and otherwise as an array."""
    return X.iloc[i] if isinstance(X, pd.DataFrame) else _array(X[i])


def as_row(x: Row, X: Table) -> Row:
    """Convert `x` to the type of the rows of `X`, so that `explain` gets them all in one form."""
    named = isinstance(X, pd.DataFrame)
    x, D = lined_up(x, X.columns) if named else _array(x), row_of(X, 0).shape
    if x.shape not in [D, (1, *D)]:
        raise ValueError(f"x must be one row like those of X, of shape {D}, not {x.shape}.")
    return x.iloc[0].infer_objects() if named else x.reshape(D)


def _array(row: Row) -> np.ndarray:
    """Copy a row to an array, without letting its text turn its numbers into text."""
    array = np.array(row, ndmin=1)
    return np.array(row, dtype=object, ndmin=1) if array.dtype.kind == "U" else array


def _check(eps: float, metric: str, distances: Any, shape: tuple[int, ...]) -> None:
    if not eps >= 0:
        raise ValueError(f"eps must be 0 or more, not {eps!r}.")
    if 0 in shape:
        raise ValueError("X has no rows.")
    if (metric == "precomputed") != (distances is not None):
        raise ValueError('metric="precomputed" and distances= go together; X still holds the rows.')
    if distances is not None and (np.shape(distances) != shape or not np.min(distances) >= 0):
        raise ValueError(f"distances must have shape {shape}, and be neither negative nor NaN.")
