"""Convert features and targets to the numbers that a tree works on. Optional reading."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_hashable
from sklearn.base import is_regressor
from sklearn.utils.multiclass import check_classification_targets

from lecturekit.tables.columns import KINDS, Columns, dense


class Features(Columns):
    """A tree's columns. Categories are sorted, so the order of the rows does not matter."""

    def __init__(self, X: Any) -> None:
        table = X if isinstance(X, pd.DataFrame) else pd.DataFrame(np.asarray(dense(X)))
        columns = [_numerals_as_numbers(column) for _, column in table.items()]
        super().__init__(pd.concat(columns, axis=1))
        self.named = isinstance(X, pd.DataFrame)
        self.dates = [KINDS.get(infer_dtype(column)) == "date" for column in columns]
        self.categories = {j: _sorted(seen) for j, seen in self.categories.items()}
        del self.data  # a model should not carry its training rows around


def features_of(model: Any) -> Features:
    """Return the `Features` that encode rows for a fitted model, ours or scikit-learn's."""
    if known := getattr(model, "_features", None):
        return known
    return _numbers(model.n_features_in_, tuple(getattr(model, "feature_names_in_", ())))


@lru_cache(maxsize=16)  # a widget calls this at every move of a slider
def _numbers(D: int, names: tuple[str, ...]) -> Features:
    return Features(pd.DataFrame(np.zeros((1, D)), columns=names) if names else np.zeros((1, D)))


def categorical(model: Any) -> np.ndarray:
    """Mark which of a fitted model's features hold categories."""
    known = getattr(model, "_features", None)
    return known.categorical if known else np.zeros(model.n_features_in_, dtype=bool)


def needs_encoding(X: Any) -> bool:
    """Return whether `X` is a table that holds anything other than numbers and NaN."""
    if not isinstance(X, pd.DataFrame | np.ndarray):
        X = np.asarray(X)
    types = X.dtypes if isinstance(X, pd.DataFrame) else [X.dtype]
    return X.ndim == 2 and X.size > 0 and any(kind.kind not in "biufc" for kind in types)


def _numerals_as_numbers(column: pd.Series) -> pd.Series:
    """Convert text that is all numerals to numbers, unless it is an unordered `category`."""
    if column.dtype.kind != "O" or not getattr(column.dtype, "ordered", True):
        return column
    known = column.dropna().astype(object)
    with suppress(TypeError, ValueError):
        known.astype(float)
        return column.astype(object).where(column.notna(), np.nan).astype(float)
    values = pd.Series(known.astype(str).unique())
    words = values[pd.to_numeric(values, errors="coerce").isna()]
    if 0 < len(words) < len(values) / 10 and known.map(is_hashable).all():
        raise ValueError(
            f"Column {column.name!r} is nearly all numbers, but it also holds {words.iloc[0]!r}. "
            'If that marks a missing value, use pandas.to_numeric(column, errors="coerce"). '
            'If the numbers are codes, use column.astype("category").'
        )
    return column


def _sorted(categories: pd.Series) -> pd.Series:
    try:
        return categories.sort_values()
    except TypeError:  # text and numbers are mixed
        return categories.sort_values(key=lambda values: values.map(repr))


def encode_targets(model: Any, y: np.ndarray) -> np.ndarray:
    """Return a regressor's targets as floats, or a classifier's as positions in `classes_`."""
    if is_regressor(model):
        return _as_numbers(y)
    if y.dtype.kind == "f" and (y != y.round()).any():
        raise ValueError(
            "Unknown label type: y is continuous, and a classifier needs classes. "
            "To predict a number, use DecisionTreeRegressor or RandomForestRegressor."
        )
    try:
        model.classes_, codes = np.unique(y, return_inverse=True)
    except TypeError as error:
        raise ValueError("y mixes text and numbers. Use one kind, with y.astype(str).") from error
    if y.dtype.kind == "O":
        check_classification_targets(model.classes_[:2])
    return codes.astype(np.min_scalar_type(len(model.classes_)))


def _as_numbers(y: np.ndarray) -> np.ndarray:
    """Convert regression targets to floats, and check that their squares do not overflow."""
    try:
        numbers = y.astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(
            "y holds text, and a regressor needs numbers. "
            "To predict a class, use DecisionTreeClassifier or RandomForestClassifier."
        ) from error
    if not (abs(numbers) <= 1e150).all():
        raise ValueError("y has NaN, or values beyond ±1e150 whose squares overflow. Rescale it.")
    return numbers
