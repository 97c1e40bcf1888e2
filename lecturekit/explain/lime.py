"""LIME (Ribeiro, Singh and Guestrin 2016) on any table. Optional reading: see `textbook.py`."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from lecturekit.explain.explanation import Explanation, rounded
from lecturekit.explain.model_calls import Predict, evaluate, model_columns, row_values
from lecturekit.explain.textbook import fit_line, kernel
from lecturekit.tables.columns import Row, Table


@dataclass(repr=False, eq=False)
class LimeExplanation(Explanation):
    """`values` are the β_j and `base` is β_0. `weights` has a w_i for each of the `queries`.

    `fidelity` is the line's weighted R² on them: NaN if all the predictions are equal.
    """

    weights: np.ndarray
    fidelity: float

    def _headline(self) -> str:
        fidelity = "undefined" if np.isnan(self.fidelity) else f"R² = {self.fidelity:.2f}"
        return f"LIME for the prediction {rounded(self.prediction)}, fidelity {fidelity}"


class Lime:
    """Explains f(x) by the line that minimises Σ w_i (f(z_i) − β_0 − β·z_i)² over samples z_i.

    β_j is the effect of one standard deviation of feature j in `X`. For a category, it is the
    effect of having the row's own category and not another. Text and true/false features are
    categories, as are those named in `categorical`.

    `kernel_width` is σ, in standard deviations; the default is 0.75 √D. `neighborhood` is
    "gaussian" (the row plus noise), "real" (rows of `X`), or a function `(samples, x)` that
    gets the Gaussian samples and returns the table to use instead. With an integer
    `random_state` every call draws the same random numbers; with None or a NumPy Generator,
    fresh ones.

    >>> lime = Lime(lambda Z: Z[:, 0] ** 2, [[-1.0], [1.0]])
    >>> lime([4.0]).values.round(1)  # the slope of x² at 4
    array([8.])
    """

    def __init__(
        self,
        predict: Predict,
        X: Table,
        n_samples: int = 5000,
        random_state: int | np.random.Generator | None = 0,
        *,
        kernel_width: float | None = None,
        neighborhood: str | Callable[[Table, Row], Table] = "gaussian",
        categorical: Iterable[Hashable] = (),
    ) -> None:
        self._columns = model_columns(X, categorical)
        D = len(self._columns.names)
        if not isinstance(n_samples, int | np.integer) or n_samples < D + 2:
            raise ValueError(f"n_samples must be an integer of at least {D + 2}, not {n_samples}.")
        if kernel_width is not None and not kernel_width > 0:
            raise ValueError(f"kernel_width must be above 0, not {kernel_width}.")
        if not callable(neighborhood) and neighborhood not in ("gaussian", "real"):
            raise ValueError(f'neighborhood is "gaussian", "real" or a function: {neighborhood!r}.')
        self.predict, self.n_samples, self.random_state = predict, n_samples, random_state
        self.kernel_width, self.neighborhood = kernel_width or 0.75 * D**0.5, neighborhood

    def __call__(self, x: Row) -> LimeExplanation:
        columns = self._columns
        x = columns.encode_row(x)
        Z = np.vstack([x, self._sample(x)])  # 1. sample
        y = evaluate(self.predict, columns, Z)
        offsets = self._offsets(Z, x)
        weights = kernel(np.linalg.norm(offsets, axis=1), self.kernel_width)  # 2. weight
        if weights.max() > (1 - 1e-9) * weights.sum():
            raise ValueError(
                "No sample is near enough to the row to carry weight, so no line can be fitted. "
                "Widen kernel_width, or sample nearer to the row."
            )
        base, slopes, fidelity = fit_line(offsets, y, weights)  # 3. fit
        row, queries = partial(row_values, columns, x), partial(columns.decode, Z)
        return LimeExplanation(
            slopes, columns.names, float(y[0]), base, row, queries, weights, fidelity
        )

    def _sample(self, x: np.ndarray) -> np.ndarray:
        """Draw the N − 1 samples that are used together with the row itself."""
        columns, count = self._columns, self.n_samples - 1
        rng = np.random.default_rng(self.random_state)
        if self.neighborhood == "real":
            return columns.data[rng.permutation(len(columns.data))[:count]]
        Z = x + columns.spread * rng.standard_normal((count, len(x)))
        for j in np.flatnonzero(self._discrete(x)):
            Z[:, j] = rng.choice(columns.data[:, j], count)
        for j in np.flatnonzero(self._discrete(x)):
            # A missing value or a new category must be sampled too.
            if x[j] not in columns.data[:, j]:
                Z[rng.random(count) < 0.5, j] = x[j]
        if callable(self.neighborhood):
            return columns.encode(self.neighborhood(columns.decode(Z), columns.decode_row(x)))
        return Z

    def _offsets(self, Z: np.ndarray, x: np.ndarray) -> np.ndarray:
        """Return z − x in standard deviations. A category gives 0 if it equals x's, else −1."""
        columns, gaps = self._columns, np.isnan(Z)
        filled = np.where(gaps, columns.mean, Z) if gaps.any() else Z
        offsets = (filled - x) / np.where(columns.spread > 0, columns.spread, np.inf)
        for j in np.flatnonzero(self._discrete(x)):
            offsets[:, j] = (gaps[:, j] if np.isnan(x[j]) else Z[:, j] == x[j]) - 1.0
        return offsets

    def _discrete(self, x: np.ndarray) -> np.ndarray:
        """Mark the features that cannot take noise: categories, and those that the row lacks."""
        return self._columns.categorical | np.isnan(x)
