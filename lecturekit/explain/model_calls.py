"""Evaluate a user's model in batches of bounded size, and check its predictions."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.progress import blocks
from lecturekit.tables.columns import Columns, Table

Predict = Callable[[Table], Any]


def model_columns(X: Table, categorical: Iterable[Hashable] = ()) -> Columns:
    """Learn the columns of `X`, so that each value reaches the model in its original type."""
    kinds = ["boolean", "date", "duration", "long integer"]
    columns = Columns(
        X, categorical, categorical_kinds=kinds, gap_is_category=True, add_unseen=True
    )
    columns.refuse(columns.labels.duplicated(), "appears twice. Rename one")
    return columns


def row_values(columns: Columns, z: np.ndarray) -> pd.Series:
    """Decode a row into a Series with the features' names, each value in its column's type."""
    values = [columns.decode_column(j, z[j : j + 1])[0] for j in range(len(z))]
    return pd.Series(values, columns.names, dtype=object)


def evaluate(
    predict: Predict, columns: Columns, Z: np.ndarray, *, labels: bool = False
) -> np.ndarray:
    """Return the model's prediction for each row: a finite number, or any label if `labels`."""
    if not callable(predict):
        raise TypeError(
            f"predict must be a function, not a {type(predict).__name__}. "
            "Pass model.predict, or lambda Z: model.predict_proba(Z)[:, 1]."
        )
    answers = []
    for part in blocks(len(Z), Z.shape[1], "Evaluating the model"):
        y = _one_a_row(predict(columns.decode(Z[part])), len(Z[part]))
        y = y if labels else _numbers(y)
        bad = ~np.isfinite(y) if y.dtype.kind == "f" else pd.isna(y)
        if bad.any():
            first = dict(zip(columns.names, columns.decode_row(Z[part][bad][0]), strict=True))
            raise ValueError(
                f"The model returned NaN or infinity for {bad.sum()} of {len(y)} rows, first at "
                f"{', '.join(f'{name} = {value}' for name, value in first.items())}. "
                "Explainers also evaluate it at made-up rows, so it must predict there too."
            )
        answers.append(y)
    return np.concatenate(answers)


def _one_a_row(answer: Any, n: int) -> np.ndarray:
    y = np.asarray(answer)
    if y.shape in [(n,), (n, 1)]:
        return y.reshape(n)
    hint = " Pick one class: lambda Z: model.predict_proba(Z)[:, 1]." if y.ndim == 2 else ""
    got = "None" if answer is None else f"shape {y.shape}"
    raise ValueError(f"The model must return one number a row, shape ({n},), but gave {got}.{hint}")


def _numbers(y: np.ndarray) -> np.ndarray:
    try:
        return y.astype(float)
    except (TypeError, ValueError):
        raise ValueError(
            f"The model must return numbers, but gave labels such as {str(y[0])!r}. "
            "Explain one class's probability: lambda Z: model.predict_proba(Z)[:, 1]."
        ) from None
