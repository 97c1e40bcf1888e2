"""Defences against the attack in `fooling.py`. All but `flip_test` are a LIME `neighborhood`."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.trust.fooling import Model

Neighborhood = Callable[[pd.DataFrame, pd.Series], pd.DataFrame]


def rounded(X: pd.DataFrame) -> Neighborhood:
    """Make each sample valid: clip it to the ranges of X, and round the integer features."""
    low, high, whole = X.min(), X.max(), (X % 1 == 0).all()
    return lambda Z, x: Z.mask(np.tile(whole, (len(Z), 1)), Z.round()).clip(low, high, axis=1)


def resampled(X: pd.DataFrame, seed: int = 0) -> Neighborhood:
    """Draw each feature independently from the values that it takes in X."""

    def draw(Z: pd.DataFrame, x: pd.Series) -> pd.DataFrame:
        rng = np.random.RandomState(seed)
        return pd.DataFrame({name: rng.choice(column, len(Z)) for name, column in X.items()})

    return draw


def filtered(detector: Any) -> Neighborhood:
    """Keep only the samples that a fitted detector accepts."""
    return lambda Z, x: Z[detector.predict(Z) != -1]


def shrunk(factor: float) -> Neighborhood:
    """Scale the noise down by `factor`."""
    return lambda Z, x: x + factor * (Z - x)


def flip_test(model: Model, rows: pd.DataFrame, feature: str) -> float:
    """Return the fraction of `rows` whose decision changes when one 0/1 feature is flipped.

    >>> flip_test(lambda Z: Z["a"] * Z["b"], pd.DataFrame({"a": [0, 1], "b": [1, 0]}), "a")
    0.5
    """
    if not rows[feature].isin([0, 1]).all():
        raise ValueError(f"Only 0 and 1 can be flipped, but {feature!r} holds other values.")
    return float(np.mean(model(rows) != model(rows.assign(**{feature: 1 - rows[feature]}))))
