"""The model that a widget explains: the user's own, or one that is fitted to the rows shown."""

import warnings
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from lecturekit.explain.model_calls import Predict, evaluate
from lecturekit.trees import RandomForestClassifier
from lecturekit.widgets.core.data import Data, listed, require_classes

MODELS = ["logistic", "network", "forest"]


def black_box(data: Data, model: Any, name: str = "network") -> Predict:
    """Return `model`, or else a fitted model of the kind `name`, as a function into 0 to 1."""
    if model is None:
        return _fitted(name, data.X.tobytes(), (data.y == last_class(data)).tobytes())
    f = as_shown(data, model)
    answers = f(data.X)
    low, high = answers.min(), answers.max()
    if low >= 0 and high <= 1:
        return f
    data.note(f"The model's answers, {low:.4g} to {high:.4g}, are scaled to run from 0 to 1.")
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
    its: Any = slice(None)  # the columns that it was fitted on
    if data.source.columns.named and hasattr(model, "feature_names_in_"):
        its = list(model.feature_names_in_)
        if absent := [name for name in its if name not in data.source.names]:
            raise ValueError(f"The model was fitted on features that X lacks: {listed(absent)}.")
    if not hasattr(model, "predict_proba"):
        return lambda Z: model.predict(Z[its])
    if hasattr(model, "classes_"):
        data.note(f"Explained: the probability of {model.classes_[-1]}.")
    return lambda Z: model.predict_proba(Z[its])[:, -1]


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
    model: Any = {
        "logistic": LogisticRegression(),
        "network": MLPClassifier((32, 32), "tanh", learning_rate_init=0.01, random_state=0),
        "forest": RandomForestClassifier(25, random_state=0),
    }[name]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(np.frombuffer(X).reshape(-1, 2), np.frombuffer(y, dtype=bool))
    return lambda Z: model.predict_proba(Z)[:, 1]
