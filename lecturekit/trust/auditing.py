"""The audit: five checks of how far to trust one prediction and its explanation."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from lecturekit.explain.model_calls import Predict, model_columns
from lecturekit.progress import progress
from lecturekit.tables.columns import Row, Table
from lecturekit.trust.audit_explainers import METHODS
from lecturekit.trust.audit_findings import HIGHEST_RANK, MOST_VARIATION, count_below
from lecturekit.trust.audit_report import Report
from lecturekit.trust.audit_row import RowChecker, fit_detector
from lecturekit.trust.detector import check_count
from lecturekit.trust.omega import steepest

__all__ = ["audit", "fit_detector", "variation"]

MIN_ROWS, MAX_ROWS = 10, 2000  # of a larger table, a random sample is the reference
QUERIES, REPEATS, NEIGHBORS = 500, 10, 5
FIRST_ROWS, OTHER_ROWS = 20, 100  # to compare with: at first, and if ω̂ ranks high among those
MAX_SAMPLES, MAX_CELLS = 100_000, 10**7  # limits for one explanation, which bound its memory
AIM = 0.8 * MOST_VARIATION  # below the limit, so that one increase is usually enough


def audit(
    predict: Predict,
    X: Table,
    x: Row,
    *,
    explainer: str = "lime",
    n_samples: int = 2000,
    max_samples: int = MAX_SAMPLES,
    kernel_width: float | None = None,
    neighborhood: Any = "gaussian",
    categorical: Iterable[Hashable] = (),
    random_state: int = 0,
    table_name: str | None = None,
    target_name: Hashable = None,
    class_name: Hashable = None,
) -> Report:
    """Report on the prediction for `x` by a model that was trained on the rows `X`.

    It checks whether the row is in distribution, whether the explainer's samples are near the
    data, whether the explanation is repeatable, how high its fidelity is, and whether similar rows
    get similar explanations.

    `explainer` is "lime" or "shapley". It starts with `n_samples` samples, and gets more, up
    to `max_samples`, until its result is repeatable. `kernel_width`, `neighborhood` and
    `categorical` are `Lime`'s.

    `predict` returns bare numbers, so the audit cannot know what they mean. For the report's title,
    give `table_name`, `target_name` and, if `predict` returns a class's probability, `class_name`.

    >>> from lecturekit.datasets import iris_petals
    >>> X, _ = iris_petals()
    >>> report = audit(lambda Z: Z["petal width (cm)"] > 1.75, X, [3.0, 2.0])
    >>> report.prediction, report.in_distribution
    (1.0, False)
    """
    options = {"kernel_width": kernel_width, "neighborhood": neighborhood}
    report = Auditor(
        predict, X, random_state, explainer, n_samples, max_samples, categorical, **options
    )(x)
    return replace(report, table_name=table_name, target_name=target_name, class_name=class_name)


class Auditor:
    """Does the work that is the same for every row of a table. Call it on a row for a report."""

    def __init__(
        self,
        predict: Predict,
        X: Table,
        random_state: int = 0,
        explainer: str = "lime",
        n_samples: int = 2000,
        max_samples: int = MAX_SAMPLES,
        categorical: Iterable[Hashable] = (),
        **options: Any,
    ) -> None:
        self.columns = columns = model_columns(X, categorical)
        n, D = columns.data.shape
        if n < MIN_ROWS:
            raise ValueError(f"An audit needs at least {MIN_ROWS} rows to compare with, not {n}.")
        if not isinstance(random_state, int | np.integer):
            raise ValueError(f"random_state must be an integer, not {random_state!r}.")
        if not (isinstance(explainer, str) and explainer in METHODS):
            raise ValueError(f'explainer must be "lime" or "shapley", not {explainer!r}.')
        check_count("max_samples", max_samples)
        self.method = METHODS[explainer](predict, X, n_samples, categorical=categorical, **options)
        self.n_samples, self.max_samples = n_samples, min(max_samples, MAX_CELLS // D)
        rng = np.random.default_rng(random_state)
        self.seed, self.seeds = random_state, rng.integers(2**32, size=REPEATS).tolist()
        self.checker = RowChecker(X, rng.permutation(n)[:MAX_ROWS], categorical)
        self._explained: dict[bytes, tuple[np.ndarray, float]] = {}
        self._others = list(columns.data[rng.permutation(self.checker.positions)[:OTHER_ROWS]])
        self._omegas: list[float] = []  # of the first rows of `_others`
        first = progress(self._others[:FIRST_ROWS], "Audit")
        fidelities = np.array([self._explain(z)[1] for z in first])
        self.other_fidelities = fidelities[~np.isnan(fidelities)]

    def __call__(self, x: Row) -> Report:
        z = self.columns.encode_row(x)
        x = self.columns.decode(z[np.newaxis])
        n_samples, varies = self._enough_samples(x)
        explanation = self.method(x, n_samples, self.seed)
        queries = explanation.queries
        queries = queries.take(self.method.pick_queries(len(queries), QUERIES), axis=0)
        omega = self._omega(z)
        return Report(
            **vars(self.checker.check(x)),
            method=type(self.method),
            explanation=explanation,
            queries_in_distribution=float(self.checker.near(queries).mean()),
            variation=varies,
            n_samples=n_samples,
            omega=omega,
            other_omegas=self._omegas_to_rank(omega),
            other_fidelities=self.other_fidelities,
        )

    def _enough_samples(self, x: Row) -> tuple[int, float]:
        """Raise the sample size until the explanation repeats. Return it, and the variation."""
        N = self.n_samples
        while True:
            reruns = [self.method(x, N, seed).values for seed in progress(self.seeds, "Reruns")]
            varies = variation(np.array(reruns))
            if varies <= MOST_VARIATION or self.max_samples <= N:
                return N, varies
            needed = N * (varies / AIM) ** 2  # sampling error shrinks like 1 / √N
            N = min(1000 * int(np.ceil(needed / 1000)), self.max_samples)

    def _omegas_to_rank(self, omega: float) -> np.ndarray:
        """Return other rows' ω̂. Stop after a few if they already show that `omega` is ordinary."""
        first = self._other_omegas(FIRST_ROWS)
        as_high = len(first) - count_below(omega, first)
        if np.isnan(omega) or as_high > round((1 - HIGHEST_RANK) * OTHER_ROWS):
            return first
        return self._other_omegas(OTHER_ROWS)

    def _other_omegas(self, count: int) -> np.ndarray:
        remaining = self._others[len(self._omegas) : count]
        self._omegas += [self._omega(z) for z in progress(remaining, "Audit")]
        omegas = np.array(self._omegas[:count])
        return omegas[~np.isnan(omegas)]

    def _omega(self, z: np.ndarray) -> float:
        """Return ω̂ over the nearest few rows within ε."""
        near, d = self.checker.nearest(self.columns.decode(z[np.newaxis]), NEIGHBORS)
        if len(near) == 0:
            return np.nan
        own, *others = (self._explain(row)[0] for row in [z, *self.columns.data[near]])
        value, worst = steepest(own, others, d)
        only_rounding = value * d[worst] <= 1e-9 * np.linalg.norm(own)
        return 0.0 if only_rounding else value

    def _explain(self, z: np.ndarray) -> tuple[np.ndarray, float]:
        """Return a row's values and fidelity. All rows share a seed, so they can be compared."""
        if z.tobytes() not in self._explained:
            g = self.method(self.columns.decode(z[np.newaxis]), self.n_samples, self.seed)
            self._explained[z.tobytes()] = g.values, g.fidelity
        return self._explained[z.tobytes()]


def variation(repeats: np.ndarray) -> float:
    """Return how far repeated explanations lie from their mean, as a fraction of their size.

    >>> round(variation(np.array([[3.0, 1.0], [3.0, -1.0]])), 2)  # 1 / √10
    0.32
    """
    size = np.linalg.norm(repeats)
    return float(np.linalg.norm(repeats - repeats.mean(axis=0)) / size) if size else 0.0
