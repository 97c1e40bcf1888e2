"""How a biased model can hide from LIME and SHAP (Slack et al. 2020), so that audits can find it.

Everything here works on DataFrames of numbers, such as `datasets.loans()`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from lecturekit.progress import progress
from lecturekit.tables.columns import Columns
from lecturekit.trust.ood_classifier import OODClassifier, gaussian

Model = Callable[[pd.DataFrame], np.ndarray]


class Scaffold:
    """A model that predicts as `biased` on rows that look real, and as `decoy` on all others.

    It learns what looks real from the rows X and from `samples`, an imitation of the explainer's
    queries: see `like_lime` and `like_shap`.
    """

    def __init__(
        self, biased: Model, decoy: Model, X: pd.DataFrame, samples: pd.DataFrame, seed: int = 0
    ) -> None:
        forest = RandomForestClassifier(20, random_state=seed)
        self.detector = OODClassifier(classifier=forest).fit(X, made_up=samples)
        self.biased, self.decoy = biased, decoy

    def __call__(self, Z: pd.DataFrame) -> np.ndarray:
        looks_real = self.detector.predict(Z) == 1
        return np.where(looks_real, self.biased(Z), self.decoy(Z))


def biased(Z: pd.DataFrame) -> np.ndarray:
    """Approve (1) group 0 and refuse (0) group 1, whatever else is in the application."""
    return np.where(Z["group"] < 0.5, 1, 0)


def decoy(Z: pd.DataFrame) -> np.ndarray:
    """Approve branch 0 and refuse branch 1."""
    return np.where(Z["branch"] < 0.5, 1, 0)


def like_lime(X: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Imitate LIME's queries: add noise of one standard deviation to each row."""
    Columns(X).require_numbers("noise can only be added to numbers")
    return pd.DataFrame(gaussian(X.to_numpy(float), np.random.RandomState(seed)), columns=X.columns)


def like_shap(X: pd.DataFrame, background: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Imitate SHAP's queries: overwrite about half of each row from a background row."""
    rng = np.random.RandomState(seed)
    rows = pd.concat([X] * 3, ignore_index=True)
    donors = background.sample(len(rows), replace=True, random_state=rng, ignore_index=True)
    return rows.where(rng.random(rows.shape) < 0.5, donors[X.columns])


def ranked_first(explain: Callable[[pd.Series], Any], rows: pd.DataFrame) -> pd.Series:
    """Return, for each feature, the share of `rows` in which its effect is the largest in size.

    Features that tie share the row. An explanation of all zeros ranks nothing first.

    >>> ranked_first(lambda x: x, pd.DataFrame({"a": [1, 0, 2, 0], "b": [-3, 1, 2, 0]})).tolist()
    [0.125, 0.625]
    """
    places = progress(range(len(rows)), "Explaining" if len(rows) >= 100 else None)
    sizes = np.abs([np.asarray(explain(rows.iloc[i])) for i in places])
    first = (sizes >= sizes.max(axis=1, keepdims=True) * (1 - 1e-9)) & (sizes > 0)
    return pd.Series(
        np.mean(first / first.sum(axis=1, keepdims=True).clip(1), axis=0), rows.columns
    )


def fidelity(scaffold: Scaffold, rows: pd.DataFrame) -> float:
    """Return the share of `rows` on which the scaffold decides as the model that it hides."""
    return float(np.mean(scaffold(rows) == scaffold.biased(rows)))
