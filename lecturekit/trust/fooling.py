"""How a biased model can hide from LIME and SHAP (Slack et al. 2020), so that audits can find it.

Everything here works on DataFrames of numbers, such as `numeric_arrests()` or `datasets.loans()`.
`biased` and `decoy` are models for the loans.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from lecturekit.datasets import arrests
from lecturekit.progress import progress
from lecturekit.tables.columns import Columns
from lecturekit.trust.ood_classifier import OODClassifier, gaussian

Model = Callable[[pd.DataFrame], np.ndarray]


class Scaffold:
    """A model that predicts as `biased` on rows that look real, and as `decoy` on all others.

    It learns what looks real from the rows X and from `samples`, an imitation of the explainer's
    samples: see `like_lime` and `like_shap`.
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


def numeric_arrests() -> tuple[pd.DataFrame, pd.Series]:
    """Return `datasets.arrests()` with 1 for yes and 0 for no, and with one generated column.

    That column, `coin`, is a coin toss. It says nothing about the person, so a decoy can use it.
    """
    table, released = arrests()
    columns = {
        "is_black": table["colour"] == "Black",
        "is_male": table["sex"] == "Male",
        "is_employed": table["employed"] == "Yes",
        "is_citizen": table["citizen"] == "Yes",
        **table[["age", "year", "checks"]],
        "coin": np.random.RandomState(0).randint(2, size=len(table)),
    }
    return pd.DataFrame(columns).astype(int), released


def biased(Z: pd.DataFrame) -> np.ndarray:
    """Approve (1) group 0 and refuse (0) group 1, whatever else is in the application."""
    return np.where(Z["group"] < 0.5, 1, 0)


def decoy(Z: pd.DataFrame) -> np.ndarray:
    """Approve branch 0 and refuse branch 1."""
    return np.where(Z["branch"] < 0.5, 1, 0)


def like_lime(X: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Imitate LIME's samples: add noise of one standard deviation to each row."""
    Columns(X).require_numbers("noise can only be added to numbers")
    return pd.DataFrame(gaussian(X.to_numpy(float), np.random.RandomState(seed)), columns=X.columns)


def like_shap(X: pd.DataFrame, background: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Imitate SHAP's samples: overwrite about half of each row from a background row."""
    rng = np.random.RandomState(seed)
    rows = pd.concat([X] * 3, ignore_index=True)
    donors = background.sample(len(rows), replace=True, random_state=rng, ignore_index=True)
    return rows.where(rng.random(rows.shape) < 0.5, donors[X.columns])


def ranked_first(explain: Callable[[pd.Series], Any], rows: pd.DataFrame) -> pd.Series:
    """Return, for each feature, the fraction of `rows` in which its absolute effect is largest.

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
    """Return the agreement: the fraction of `rows` that get the biased model's decision."""
    return float(np.mean(scaffold(rows) == scaffold.biased(rows)))
