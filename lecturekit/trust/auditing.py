"""Five measurements of how far to trust one prediction, and LIME's explanation of it."""

from copy import copy
from typing import Any

import numpy as np

from lecturekit.distances import Ruler
from lecturekit.explain.asking import Predict, model_columns
from lecturekit.explain.lime import Lime
from lecturekit.progress import progress
from lecturekit.tables.columns import Row, Table
from lecturekit.trust.dbscan import DBSCAN
from lecturekit.trust.ood_classifier import box
from lecturekit.trust.report import Report
from lecturekit.trust.robustness import neighbors, steepest

MIN_ROWS, MAX_ROWS = 10, 2000  # of a larger table, a random sample is the reference
QUERIES, REPEATS, NEIGHBORS, OTHER_ROWS = 500, 10, 5, 20


def audit(
    predict: Predict,
    X: Table,
    x: Row,
    *,
    n_samples: int = 2000,
    kernel_width: float | None = None,
    neighborhood: Any = "gaussian",
    random_state: int = 0,
) -> Report:
    """A report on the prediction for `x` by a model that was trained on the rows `X`.

    Is the row in distribution, and are LIME's queries? Does its explanation repeat, does it fit
    the model, and do nearby rows get a similar one? The options are those of `Lime`.

    >>> from lecturekit.datasets import iris_petals
    >>> X, _ = iris_petals()
    >>> report = audit(lambda Z: Z["petal width (cm)"] > 1.75, X, [3.0, 2.0])
    >>> report.prediction, report.in_distribution
    (1.0, False)
    """
    options = {"n_samples": n_samples, "kernel_width": kernel_width, "neighborhood": neighborhood}
    return Auditor(predict, X, random_state, **options)(x)


class Auditor:
    """The part of an audit that is the same for every row. Call it on a row for that row's report.

    All distances are Gower's, so that text, gaps and units need no preparation.
    """

    def __init__(self, predict: Predict, X: Table, random_state: int = 0, **options: Any) -> None:
        self.columns = model_columns(X)
        n = len(self.columns.data)
        if n < MIN_ROWS:
            raise ValueError(f"An audit needs at least {MIN_ROWS} rows to compare with, not {n}.")
        if not isinstance(random_state, int | np.integer):
            raise ValueError(f"random_state must be an integer, not {random_state!r}.")
        rng = np.random.default_rng(random_state)
        self.lime = Lime(predict, X, random_state=random_state, **options)
        self.seeds = rng.integers(2**32, size=REPEATS).tolist()
        self.rows = self.columns.data[np.sort(rng.permutation(n)[:MAX_ROWS])]
        reference = self.columns.decode(self.rows)
        self.ruler, self.detector = Ruler(reference, "gower"), fit_detector(reference)
        self._explained: dict[bytes, np.ndarray] = {}
        others = list(rng.permutation(self.rows)[:OTHER_ROWS])
        omegas = np.array([self._omega(z) for z in progress(others, "Audit")])
        self.other_omegas = omegas[~np.isnan(omegas)]

    def __call__(self, x: Row) -> Report:
        z = self.columns.encode_row(x)
        explanation = self.lime(x)
        self._explained[z.tobytes()] = explanation.values
        queries = self.columns.encode(explanation.queries)[1:]  # the first is the row itself
        return Report(
            explanation=explanation,
            in_distribution=bool(self._inside(z[np.newaxis])[0]),
            unseen=[self.columns.names[j] for j in np.flatnonzero(self._unseen(z))],
            queries_in_distribution=float(self._inside(queries[:QUERIES]).mean()),
            variation=variation(self._repeat(x)),
            omega=self._omega(z),
            other_omegas=self.other_omegas,
            eps=self.detector.eps,
            min_samples=self.detector.min_samples,
        )

    def _inside(self, Z: np.ndarray) -> np.ndarray:
        return (self.detector.predict(self.columns.decode(Z)) != -1) & ~self._unseen(Z).any(axis=1)

    def _unseen(self, Z: np.ndarray) -> np.ndarray:
        """Values far outside the data. Among many features, a mean distance would hide one."""
        data, categorical = self.columns.data, self.columns.categorical
        low, high = np.where(categorical, (np.fmin.reduce(data), np.fmax.reduce(data)), box(data))
        new_gap = np.isnan(Z) & ~np.isnan(data).any(axis=0)
        return (low > Z) | (high < Z) | new_gap

    def _repeat(self, x: Row) -> np.ndarray:
        lime, repeats = copy(self.lime), []
        for seed in self.seeds:
            lime.random_state = seed
            repeats.append(lime(x).values)
        return np.array(repeats)

    def _omega(self, z: np.ndarray) -> float:
        """ω̂ over the nearest few rows within ε."""
        d = self.ruler(self.columns.decode(z[np.newaxis]))[0]
        near = neighbors(d, self.detector.eps)
        near = near[np.argsort(d[near].round(12), kind="stable")]
        near = np.array(list({self.rows[i].tobytes(): i for i in near}.values()))[:NEIGHBORS]
        if len(near) == 0:
            return np.nan
        own = self._explain(z)
        value, worst = steepest(own, [self._explain(row) for row in self.rows[near]], d[near])
        only_rounding = value * d[near[worst]] <= 1e-9 * np.linalg.norm(own)
        return 0.0 if only_rounding else value

    def _explain(self, z: np.ndarray) -> np.ndarray:
        if z.tobytes() not in self._explained:
            self._explained[z.tobytes()] = self.lime(self.columns.decode(z[np.newaxis])).values
        return self._explained[z.tobytes()]


def fit_detector(X: Table) -> DBSCAN:
    """DBSCAN with m = 2D, kept between 4 and 20, and the least ε that makes 95% of rows core."""
    n, D = X.shape
    m = max(4, min(2 * D, 20, n // 10))
    radii = DBSCAN(min_samples=m, metric="gower").fit(X).k_distances()
    radii = radii[np.isfinite(radii)]  # a row full of gaps is core at no ε
    eps = np.quantile(radii, 0.95, method="higher") if len(radii) else 0
    return DBSCAN(max(float(eps), 1e-9), m, "gower").fit(X)  # ε must be above 0


def variation(repeats: np.ndarray) -> float:
    """How far repeated explanations typically lie from their mean, as a share of their size.

    >>> round(variation(np.array([[3.0, 1.0], [3.0, -1.0]])), 2)  # 1 / √10
    0.32
    """
    size = np.linalg.norm(repeats)
    return float(np.linalg.norm(repeats - repeats.mean(axis=0)) / size) if size else 0.0
