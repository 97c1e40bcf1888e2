"""Permutation importance (Breiman 2001): how much the loss rises when a feature is shuffled."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_classifier

from lecturekit.explain.explanation import rounded
from lecturekit.explain.model_calls import Predict, evaluate, model_columns
from lecturekit.progress import blocks, progress
from lecturekit.tables.columns import Columns, Table
from lecturekit.trees import DecisionTreeClassifier, DecisionTreeRegressor

Loss = Callable[[np.ndarray, np.ndarray], float]  # of the targets and the predictions
LEAF_ROWS = 15  # the smallest leaf for within="tree"
MOST_CLASSES = 20  # integers with more different values than this are numbers, not labels


def mean_squared_error(y: np.ndarray, predictions: np.ndarray) -> float:
    return float(np.mean((y.astype(float) - predictions.astype(float)) ** 2))


def error_rate(y: np.ndarray, predictions: np.ndarray) -> float:
    return float(np.mean(y != predictions))


@dataclass(eq=False)
class _Shuffler:
    """Makes the shuffled tables. Each has its own seed, so it can be made again when needed."""

    columns: Columns
    groups: list[list[int]]
    cells: list[np.ndarray]  # for each group, rows swap values only if their numbers are equal
    seed: int

    def table(self, group: int, repeat: int) -> np.ndarray:
        X, cells = self.columns.data, self.cells[group]
        order = np.random.default_rng([self.seed, group, repeat]).permutation(len(X))
        donors = np.empty_like(order)
        donors[np.argsort(cells, kind="stable")] = order[np.argsort(cells[order], kind="stable")]
        Z = X.copy()
        Z[:, self.groups[group]] = X[:, self.groups[group]][donors]
        return Z

    def group_of(self, j: int) -> int:
        return next(g for g, group in enumerate(self.groups) if j in group)


@dataclass(repr=False, eq=False)
class Importances:
    """`rises` has the rise in the loss above `baseline`, for each feature and each shuffle."""

    rises: np.ndarray
    feature_names: list[str]
    baseline: float
    loss: str
    _shuffler: _Shuffler

    @property
    def values(self) -> np.ndarray:
        """Each feature's mean rise. The features of a group all have that group's value."""
        return self.rises.mean(axis=1)

    @property
    def standard_error(self) -> np.ndarray:
        """The uncertainty of `values` from the shuffling. It leaves out the choice of rows."""
        return pd.DataFrame(self.rises).sem(axis=1).to_numpy()

    @cached_property
    def queries(self) -> Table:
        """The rows at which the model was evaluated: `X`, and then each shuffled copy of it."""
        shuffler, columns = self._shuffler, self._shuffler.columns
        shuffles = np.ndindex(len(shuffler.groups), self.rises.shape[1])
        return columns.decode(np.vstack([columns.data, *(shuffler.table(*s) for s in shuffles)]))

    def shuffled(self, feature: Hashable) -> Table:
        """Return the first of the copies of `X` in which `feature` was shuffled."""
        shuffler, columns = self._shuffler, self._shuffler.columns
        return columns.decode(shuffler.table(shuffler.group_of(columns.position(feature)), 0))

    def to_series(self) -> pd.Series:
        """Return the values, labelled with their features."""
        return pd.Series(self.values, index=self.feature_names)

    def by_group(self) -> pd.DataFrame:
        """Return the value and standard error of each feature or group, the largest first."""
        groups = self._shuffler.groups
        names = [" + ".join(self.feature_names[j] for j in group) for group in groups]
        table = pd.DataFrame({"value": self.values, "standard_error": self.standard_error})
        table = table.iloc[[group[0] for group in groups]].set_axis(names)
        return table.sort_values("value", ascending=False, kind="stable")

    def __repr__(self) -> str:
        table = self.by_group()
        width = max(map(len, table.index))
        lines = [f"Rise in the {self.loss}, from {rounded(self.baseline)}"]
        for name, value, error in table.itertuples():
            spread = "" if np.isnan(error) else f" ± {rounded(error, 2)}"  # NaN for one shuffle
            lines.append(f"  {name:<{width}}  {rounded(value, sign='+')}{spread}")
        return "\n".join(lines)


def permutation_importance(
    predict: Predict,
    X: Table,
    y: ArrayLike,
    *,
    loss: Loss | None = None,
    n_repeats: int = 10,
    groups: Iterable[Iterable[Hashable]] | None = None,
    within: str | None = None,
    random_state: int | np.random.Generator | None = 0,
) -> Importances:
    """Shuffle each feature of the held-out rows `X`, and measure the rise in `loss(y, predicted)`.

    The default loss is the mean squared error, or the error rate if `y` holds labels. `groups`
    lists columns that are shuffled together. With `within="tree"`, a feature is shuffled only
    inside the leaves of a tree that predicts it from the other features.

    >>> X = np.c_[[0, 1] * 50, range(100)]
    >>> permutation_importance(lambda Z: 2 * Z[:, 0], X, 2.0 * X[:, 0]).values.round()
    array([2., 0.])
    """
    if not isinstance(n_repeats, int | np.integer) or n_repeats < 1:
        raise ValueError(f"n_repeats must be an integer of at least 1, not {n_repeats!r}.")
    if within not in (None, "tree"):
        raise ValueError(f'within must be None or "tree", not {within!r}.')
    _check_loss(loss)
    columns = model_columns(X)
    y, n = _targets(y, len(columns.data)), len(columns.data)
    if n < 2:
        raise ValueError("X has only one row, so shuffling changes nothing. Pass a whole test set.")
    predictions = evaluate(predict, columns, columns.data, labels=True)
    loss = loss or _default_loss(predict, y, predictions)
    baseline = float(loss(y, predictions))

    rng, together = np.random.default_rng(random_state), _all_groups(columns, groups)
    seed, halves = int(rng.integers(2**63)), rng.permutation(n) % 2
    cells = [_leaves(columns, g, halves) if within else np.zeros(n, np.int8) for g in together]
    shuffler = _Shuffler(columns, together, cells, seed)
    rises = np.empty((len(columns.names), n_repeats))
    for g in progress(range(len(together)), "Permutation importance"):
        for part in blocks(n_repeats, columns.data.size):
            Z = np.vstack([shuffler.table(g, repeat) for repeat in range(n_repeats)[part]])
            shuffled = evaluate(predict, columns, Z, labels=True).reshape(-1, n)
            rises[together[g], part] = [loss(y, one) - baseline for one in shuffled]
    name = loss.__name__.replace("_", " ") if loss in (mean_squared_error, error_rate) else "loss"
    return Importances(rises, columns.names, baseline, name, shuffler)


def _leaves(columns: Columns, group: list[int], halves: np.ndarray) -> np.ndarray:
    """Number each row by its leaf in a tree that predicts the group's first feature.

    Each half of the rows gets a tree that was fitted to the other half. On its own training rows,
    a tree would collect similar values even of an independent feature, and so lower its importance.
    """
    feature, others = columns.data[:, group[0]], np.delete(columns.data, group, axis=1)
    kind = DecisionTreeClassifier if columns.categorical[group[0]] else DecisionTreeRegressor
    cells = halves.copy()
    for own in (halves == 0, halves == 1):
        training = ~own & ~np.isnan(feature)
        if others.size and own.any() and training.any():
            tree = kind(min_samples_leaf=LEAF_ROWS).fit(others[training], feature[training])
            cells[own] += 2 * tree.apply(others[own])
    return cells


def _all_groups(columns: Columns, groups: Iterable[Iterable[Hashable]] | None) -> list[list[int]]:
    """Return the positions of each group's features, with a group of one for each other feature."""
    listed = [group for group in columns.groups(groups or ()) if group]
    grouped = {j for group in listed for j in group}
    return sorted(listed + [[j] for j in range(len(columns.names)) if j not in grouped])


def _check_loss(loss: Loss | None) -> None:
    if loss is not None and not callable(loss):
        raise TypeError(f"loss must be a function of y and the predictions, not {loss!r}.")
    name = getattr(loss, "__name__", "")
    if name.endswith("_score"):  # scikit-learn's name for a measure where higher is better
        raise ValueError(
            f"{name} is higher for better predictions, but a loss must be lower. "
            f"Pass loss=lambda y, predicted: -{name}(y, predicted)."
        )


def _targets(y: ArrayLike, n: int) -> np.ndarray:
    if np.shape(y) not in [(n,), (n, 1)]:
        raise ValueError(
            f"y needs one value for each of X's {n} rows, but has shape {np.shape(y)}."
        )
    y = np.asarray(y).reshape(n)
    if (missing := pd.isna(y) | (np.isinf(y) if y.dtype.kind == "f" else False)).any():
        raise ValueError(f"y is missing or infinite in row {missing.argmax()}. Drop such rows.")
    return y


def _default_loss(predict: Predict, y: np.ndarray, predictions: np.ndarray) -> Loss:
    """Choose the error rate for labels. Integers are labels if the model predicts a few of them."""
    kinds = [pd.Series(values).infer_objects().dtype.kind for values in (y, predictions)]
    y_is_text, predicts_text = (kind not in "biuf" for kind in kinds)
    if y_is_text != predicts_text:
        raise ValueError(
            f"y has values such as {y.tolist()[0]!r}, but the model predicts values such as "
            f"{predictions.tolist()[0]!r}. Pass model.predict, or a loss that compares the two."
        )
    model = getattr(predict, "__self__", None)
    classes = np.asarray(getattr(model, "classes_", [])).tolist()
    if classes and set(classes).isdisjoint(y.tolist()):
        raise ValueError(
            f"y has labels such as {y.tolist()[0]!r}, but the model's classes are {classes}. "
            "Write the labels as they were when the model was fitted."
        )
    if isinstance(model, BaseEstimator):
        return error_rate if is_classifier(model) else mean_squared_error
    few_integers = "f" not in kinds and len(pd.unique(y)) <= MOST_CLASSES
    return error_rate if y_is_text or few_integers else mean_squared_error
