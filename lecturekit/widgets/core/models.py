"""The model that a widget explains: the user's own, or one that is fitted to the rows shown."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

from lecturekit.explain.model_calls import Predict, evaluate
from lecturekit.trees import DecisionTreeClassifier, RandomForestClassifier
from lecturekit.widgets.core.data import Data, listed, require_classes

MODELS = ["linear model", "forest", "single tree"]  # those that lecture 11 compares


def black_box(data: Data, model: Any, name: str = "forest") -> Predict:
    """Return `model` scaled to predict from 0 to 1, or else a fitted model of the kind `name`."""
    if model is None:
        return _fitted(name, data.X.tobytes(), (data.y == last_class(data)).tobytes())
    f = as_shown(data, model)
    predictions = f(data.X)
    low, high = predictions.min(), predictions.max()
    if low >= 0 and high <= 1:
        return f
    data.note(f"The predictions, {low:.4g} to {high:.4g}, are scaled to run from 0 to 1.")
    return lambda Z: (f(Z) - low) / ((high - low) or 1)


def as_shown(data: Data, model: Any) -> Predict:
    """Wrap `model` as a function of the features shown, with the others held at typical values."""
    columns, predict = data.source.columns, _predict(data, model)
    table = pd.DataFrame(columns.data)
    middle = table.quantile(0.5, interpolation="lower")
    typical = np.where(columns.categorical, table.mode().iloc[0], middle)
    if len(typical) > len(data.features):
        data.note("The model's other features are held at their median or commonest value.")

    def f(Z: np.ndarray) -> np.ndarray:
        rows = np.tile(typical, (len(Z), 1))
        rows[:, data.features] = np.asarray(Z) * data.unit + data.origin
        return evaluate(predict, columns, rows)

    return f


def _predict(data: Data, model: Any) -> Predict:
    if not hasattr(model, "predict"):
        if not callable(model):
            kind = type(model).__name__
            raise TypeError(f"model must be a fitted model or a function of a table, not a {kind}.")
        return model
    needed: Any = slice(None)  # the columns that the model was fitted on
    if data.source.columns.named and hasattr(model, "feature_names_in_"):
        needed = list(model.feature_names_in_)
        if absent := [name for name in needed if name not in data.source.names]:
            raise ValueError(f"The model was fitted on features that X lacks: {listed(absent)}.")
    if not hasattr(model, "predict_proba"):
        return lambda Z: model.predict(Z[needed])
    if hasattr(model, "classes_"):
        data.note(f"Explained: the probability of {model.classes_[-1]}.")
    return lambda Z: model.predict_proba(Z[needed])[:, -1]


def last_class(data: Data) -> Any:
    """Return the last class, whose probability is explained if the user gives no model."""
    if data.y is None:
        raise ValueError("Give a model to explain, or the classes y to fit one to.")
    require_classes(pd.Series(data.y))
    last = np.unique(data.y)[-1]
    if data.source.own:
        data.note(f"Explained: the probability of {last}, fitted to these two features.")
    return last


@lru_cache(maxsize=12)
def _fitted(name: str, X: bytes, y: bytes) -> Predict:
    """Fit a model. X and y come as bytes, so that widgets with the same rows share one fit."""
    rows, classes = np.frombuffer(X).reshape(-1, 2), np.frombuffer(y, dtype=bool)
    if name == "linear model":
        return LinearRegression().fit(rows, classes).predict
    model: Any = {
        "forest": RandomForestClassifier(25, random_state=0),
        "single tree": DecisionTreeClassifier(),
    }[name]
    model.fit(rows, classes)
    return lambda Z: model.predict_proba(Z)[:, 1]
