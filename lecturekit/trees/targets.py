"""Turn a classifier's labels, or a regressor's targets, into the numbers that the grower uses."""

from typing import Any

import numpy as np
from sklearn.base import is_regressor
from sklearn.utils.multiclass import check_classification_targets


def encode_targets(model: Any, y: np.ndarray) -> np.ndarray:
    """A regressor's floats, or each row's place in the sorted `classes_` that a classifier gets."""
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
    """Regression targets as floats, small enough to be squared."""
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
