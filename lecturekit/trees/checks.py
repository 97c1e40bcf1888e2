"""Refuse bad data and bad hyperparameters, and say what to do about them."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.random import Generator, RandomState
from numpy.typing import ArrayLike
from pandas import DataFrame, isna
from sklearn.base import is_regressor
from sklearn.utils.validation import check_is_fitted, check_X_y, validate_data

from lecturekit.trees.encoding import Features, features_of, needs_encoding

AS_FLOATS = {"dtype": np.float64, "ensure_all_finite": False}  # missing values are allowed

Kind = tuple[str, Callable[[Any], bool]]  # a kind of value: in words, and as a test


def _number(words: str, fits: Callable[[Any], bool]) -> Kind:
    return words, lambda v: isinstance(v, Real) and not isinstance(v, bool) and fits(v)


def _whole(least: int) -> Kind:
    words = f"a whole number from {least}"
    return _number(words, lambda v: isinstance(v, Integral) and int(v) >= least)


NONE: Kind = "None", lambda v: v is None
FLAG: Kind = "True or False", lambda v: isinstance(v, bool | np.bool_)
NAMED: Kind = "'sqrt', 'log2'", lambda v: str(v) in ("sqrt", "log2")
GENERATOR: Kind = "a NumPy random generator", lambda v: isinstance(v, RandomState | Generator)
SHARE = _number("a share such as 0.05", lambda v: 0 < v <= 1 and not isinstance(v, Integral))
AMOUNT = _number("a number from 0", lambda v: v >= 0)
RULES = {
    "max_depth": [NONE, _whole(1)],
    "max_leaf_nodes": [NONE, _whole(2)],
    "max_features": [NONE, NAMED, _whole(1), SHARE],
    "min_samples_split": [_whole(2), SHARE],
    "min_samples_leaf": [_whole(1), _number("a share below 1 such as 0.05", lambda v: 0 < v < 1)],
    "min_weight_fraction_leaf": [_number("a share from 0 to 0.5", lambda v: 0 <= v <= 0.5)],
    "min_impurity_decrease": [AMOUNT],
    "ccp_alpha": [AMOUNT],
    "random_state": [NONE, _whole(0), GENERATOR],
    "n_estimators": [_whole(1)],
    "bootstrap": [FLAG],
    "oob_score": [FLAG],
    "max_samples": [NONE, _whole(1), SHARE],
}


def check_hyperparameters(model: Any) -> None:
    for name, value in vars(model).items():
        if name in RULES and not any(fits(value) for _, fits in RULES[name]):
            *others, last = (words for words, _ in RULES[name])
            allowed = f"{', '.join(others)}, or {last}" if others else last
            raise ValueError(f"{name} must be {allowed}, not {value!r}.")
    criteria = ["squared_error"] if is_regressor(model) else ["gini", "entropy", "log_loss"]
    if model.criterion not in criteria:
        allowed = " or ".join(map(repr, criteria))
        raise ValueError(f"criterion must be {allowed}, not {model.criterion!r}.")


def check_training(
    model: Any, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Return the table, targets and weights as arrays, and record the features in `model`."""
    check_hyperparameters(model)
    if y is not None:
        _no_missing_targets(y)
    features = Features(X) if needs_encoding(X) else None
    numbers = features.encode(X) if features else X
    table, targets = _converted(X, lambda: check_X_y(numbers, y, estimator=model, **AS_FLOATS))
    validate_data(model, X, y, skip_check_array=True)
    if features:
        _refuse_identifiers(features, len(table))
    elif isinstance(X, DataFrame) and not hasattr(model, "feature_names_in_"):
        features = Features(X.head(1))  # scikit-learn ignores names that are not text
    model._features = features
    weights = None if sample_weight is None else check_weights(sample_weight, len(table))
    return _no_infinity(table, X), targets, weights


def _refuse_identifiers(features: Features, n: int) -> None:
    """Refuse a column with a category for nearly every row, since it can fit any target."""
    for j, categories in features.categories.items():
        if n >= 20 and len(categories) > 0.75 * n:
            raise ValueError(
                f"Column {features.names[j]!r} looks like an identifier: it has {len(categories)} "
                f"different values in {n} rows, so a tree would memorise the rows by it. Drop it. "
                "If it holds dates or numbers as text, convert it with pandas first."
            )


def check_query(model: Any, X: ArrayLike) -> np.ndarray:
    """Return the rows to predict, as an array of the features that `model` was fitted on."""
    check_is_fitted(model)
    if needs_encoding(X) or (getattr(model, "_features", None) and np.ndim(X) == 2):
        return features_of(model).encode(
            validate_data(model, X, reset=False, skip_check_array=True)
        )
    return _no_infinity(_converted(X, lambda: validate_data(model, X, reset=False, **AS_FLOATS)), X)


def as_arrays(X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return X and y as arrays for `best_split`, which takes no text and no missing values."""
    _no_missing_targets(y)
    advice = "best_split compares numbers. DecisionTreeClassifier and -Regressor take it as it is"
    if needs_encoding(X):
        features = Features(X)
        features.require_numbers(advice)
        X = features.encode(X)
    table, targets = _converted(X, lambda: check_X_y(X, y, **AS_FLOATS))
    _refuse(np.isnan(table), X, "a missing value (NaN)", advice)
    return _no_infinity(table, X), targets


def _converted(X: Any, convert: Callable[[], Any]) -> Any:
    """Run scikit-learn's conversion. If it fails for a common reason, say what to do."""
    try:
        return convert()
    except (TypeError, ValueError) as error:
        cells = np.asarray(X, dtype=object)
        if cells.shape[:1] == (0,):
            raise ValueError("X has no rows. Did a filter or dropna() remove them all?") from error
        if cells.ndim == 1 and any(isinstance(cell, str) for cell in cells):
            raise ValueError(
                "X must be a table: X.iloc[[i]] is one row, X[[name]] one column."
            ) from error
        raise


def _no_infinity(table: np.ndarray, X: Any) -> np.ndarray:
    _refuse(
        np.isinf(table), X, "infinity", "Replace it with a number, or with NaN for a missing value"
    )
    return table


def _refuse(cells: np.ndarray, X: Any, fault: str, advice: str) -> None:
    if cells.any():
        i, j = np.argwhere(cells)[0]
        column = repr(X.columns[j]) if hasattr(X, "columns") else j
        raise ValueError(f"Column {column} of X has {fault} in row {i}, counting from 0. {advice}.")


def _no_missing_targets(y: Any) -> None:
    targets = np.asarray(y)
    is_float = targets.dtype.kind == "f"
    missing = ~np.isfinite(targets) if is_float else isna(np.asarray(y, dtype=object))
    if np.any(missing):
        row = np.argwhere(np.atleast_1d(missing))[0, 0]
        raise ValueError(
            f"y is missing (NaN) or infinite in row {row}, counting from 0. "
            "Drop such rows from both X and y."
        )


def check_weights(sample_weight: ArrayLike, n: int) -> np.ndarray:
    try:
        weights = np.array(sample_weight, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError("sample_weight must hold numbers, one for each row.") from error
    if weights.ndim == 0:
        weights = np.full(n, weights)
    if weights.shape != (n,):
        raise ValueError(f"sample_weight has shape {weights.shape}: give one for each of {n} rows.")
    if not ((weights >= 0) & (weights <= 1e150)).all():
        raise ValueError("Each sample_weight must be from 0 to 1e150: not negative, NaN or inf.")
    if not weights.any():
        raise ValueError("Every sample_weight is zero. Give at least one row a positive weight.")
    return weights
