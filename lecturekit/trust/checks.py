"""Check the detectors' parameters, and the rows that they are asked to score."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from lecturekit.tables.columns import dense


def check_positive(name: str, value: Any, below: float = np.inf) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < below):
        raise ValueError(f"{name} must be a number above 0 and below {below}, not {value!r}.")


def check_count(name: str, value: Any) -> None:
    if not (isinstance(value, Integral) and int(value) >= 1):
        raise ValueError(f"{name} must be a whole number, 1 or more, not {value!r}.")


def check_rows(detector: Any, X: Any) -> None:
    """Check that the detector is fitted, and X is a named row or a table of the right width."""
    check_is_fitted(detector)
    if isinstance(X, pd.Series | dict):
        return
    if len(size := dense(X).shape) != 2:
        raise ValueError("Reshape your data into a table: one row is written [[3.0, 2.0]].")
    if size[1] != detector.n_features_in_:
        expected = f"{type(detector).__name__} is expecting {detector.n_features_in_} features"
        raise ValueError(f"X has {size[1]} features, but {expected} as input.")
