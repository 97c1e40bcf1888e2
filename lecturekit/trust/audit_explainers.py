"""The explainers that can be audited, each as a function of a row, a sample size and a seed."""

from collections.abc import Hashable, Iterable
from copy import copy
from typing import Any

import numpy as np

from lecturekit.explain.lime import Lime, LimeExplanation
from lecturekit.explain.model_calls import Predict, evaluate, model_columns
from lecturekit.explain.shapley import EXACT_UP_TO, Shapley, ShapleyExplanation
from lecturekit.tables.columns import Row, Table
from lecturekit.trust.detector import check_count

ROWS_AN_ORDER = 16  # Shapley values gain more from background rows than from orders


class LimeMethod:
    """LIME with `n_samples` samples. The options are those of `Lime`."""

    name, score_name = "LIME", "fidelity"
    fits = "LIME's line follows the model's predictions around this row fairly well."
    misses = "LIME's line is a poor copy of the model near this row."
    effects = (
        "an effect is the change in the prediction when the feature rises by one standard "
        "deviation. For a category or a missing value, it is the change due to having that value"
    )

    def __init__(self, predict: Predict, X: Table, n_samples: int, **options: Any) -> None:
        self.lime = Lime(predict, X, n_samples, **options)

    def __call__(self, x: Row, n_samples: int, seed: int) -> LimeExplanation:
        lime = copy(self.lime)
        lime.n_samples, lime.random_state = n_samples, seed
        return lime(x)

    def pick_queries(self, count: int, most: int) -> np.ndarray:
        """Choose which queries to check. After the row itself, they are already in random order."""
        return np.arange(1, count)[:most]


class ShapleyMethod:
    """Shapley values from about `n_samples` queries, divided between orders and background rows.

    The seed also draws the background, so that a rerun shows both sources of variation. The draw is
    stratified by the model's prediction, which varies less than a simple random sample.
    """

    name, score_name = "Shapley", "additivity"
    fits = "One number per feature describes the model fairly well here."
    misses = "The features interact here, so one number per feature describes the model badly."
    effects = "the effects add up to this prediction minus the average prediction"

    def __init__(
        self,
        predict: Predict,
        X: Table,
        n_samples: int,
        *,
        kernel_width: float | None = None,
        neighborhood: Any = "gaussian",
        categorical: Iterable[Hashable] = (),
    ) -> None:
        if kernel_width is not None or neighborhood != "gaussian":
            raise ValueError("kernel_width and neighborhood are LIME's. Shapley values have none.")
        check_count("n_samples", n_samples)
        self.predict, self.columns = predict, model_columns(X, categorical)
        self.by_prediction = np.argsort(
            evaluate(predict, self.columns, self.columns.data), kind="stable"
        )

    def __call__(self, x: Row, n_samples: int, seed: int) -> ShapleyExplanation:
        (n, D), rng = self.columns.data.shape, np.random.default_rng(seed)
        walks = n_samples / (2 * D)  # orders × background rows, each walked both ways
        orders = max(2, round((walks / ROWS_AN_ORDER) ** 0.5), int(walks / n))
        exact = 2 * D * orders >= 2**D and D <= EXACT_UP_TO
        size = np.clip(n_samples // (2**D if exact else 2 * D * orders), 2, n)
        edges = np.arange(size + 1) * n // size
        rows = self.by_prediction[rng.integers(edges[:-1], edges[1:])]
        background = self.columns.decode(self.columns.data[rows])
        count = None if exact else orders
        return Shapley(self.predict, background, n_permutations=count, random_state=rng)(x)

    def pick_queries(self, count: int, most: int) -> np.ndarray:
        return np.random.default_rng(0).permutation(count)[:most]


Method = LimeMethod | ShapleyMethod
METHODS: dict[str, type[Method]] = {"lime": LimeMethod, "shapley": ShapleyMethod}
