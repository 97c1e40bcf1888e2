"""Reduce a table to the rows and features that a widget can show, and note what was left out."""

from collections.abc import Sequence
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from lecturekit.explain.model_calls import model_columns
from lecturekit.plots.points import plot_points
from lecturekit.plots.style import SUBSCRIPTS
from lecturekit.tables.columns import Table, dense
from lecturekit.widgets.core.controls import slider, slider_over

T = TypeVar("T")
Rows = tuple[np.ndarray, np.ndarray]  # X and y
Target = Literal["classes", "numbers", "optional", "unused"]
MOST_CLASSES = 12


class Source:
    """The checked X and y of a widget. `usable` lists the columns of numbers that vary.

    `rows` has the fewest rows that a picture needs, and the most, beyond which they are sampled.
    """

    def __init__(self, X: Table, y: Any, target: Target, rows: tuple[int, int], own: bool) -> None:
        X = X.to_frame() if isinstance(X, pd.Series) else X
        if isinstance(y, str):
            if y not in getattr(X, "columns", []):
                raise ValueError(f"y names the column {y!r}, which X does not have.")
            X, y = X.drop(columns=y), X[y]
        self.own, self.target, self.notes = own, target, list[str]()
        self.fewest, most = rows
        n = dense(X).shape[0] if dense(X).shape else 0
        self.y = None if target == "unused" else _targets(y, n, target)
        if n > most and len(dense(X).shape) == 2:
            kept = _sample(n, most, self.y if target == "classes" else None)
            X = X.iloc[kept] if isinstance(X, pd.DataFrame) else np.asarray(dense(X))[kept]
            self.y = None if self.y is None else self.y.iloc[kept]
            self.notes.append(f"A random sample of {most:,} of the {n:,} rows.")
        self.columns = model_columns(X)
        names = self.columns.names
        self.names = names if self.columns.named else [n.translate(SUBSCRIPTS) for n in names]
        self.usable = np.flatnonzero(self.columns.ranges > 0).tolist()


class Data:
    """The rows and features that a widget shows. The original values are `X * unit + origin`."""

    def __init__(self, source: Source, features: Sequence[int]) -> None:
        self.source, self.suffix = source, ""
        self.origin: Any = 0
        self.unit: Any = 1
        self.take(features)

    def take(self, features: Sequence[int]) -> None:
        """Keep the rows that have all of these features, and a target if there are targets."""
        source, self.features = self.source, list(features)
        X, self.names = source.columns.data[:, features], [source.names[j] for j in features]
        whole = ~np.isnan(X).any(axis=1) & (source.y is None or source.y.notna().to_numpy())
        if whole.sum() < source.fewest or not np.ptp(X[whole], axis=0).all():
            raise ValueError(
                f"This widget needs at least {source.fewest} rows with no gap, whose features "
                f"vary. Rows with no gap in {listed(self.names) or 'y'}: {whole.sum()}."
            )
        self.X, self.notes = X[whole], list(source.notes)
        self.y: Any = None if source.y is None else np.array(source.y[whole].tolist())
        if not whole.all():
            self.note(f"Rows left out for a gap: {np.sum(~whole)}.")

    def either(self, lectures: T, own: T) -> T:
        """Return `lectures` for the lecture's table, and `own` for a user's table."""
        return own if self.source.own else lectures

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def standardise(self, always: bool = True) -> None:
        """Standardise the features. Unless `always`, do so only if their spreads differ a lot."""
        spread = self.X.std(axis=0)
        if always or spread.max() > 4 * spread.min():
            self.origin, self.unit, self.suffix = self.X.mean(axis=0), spread, " (standardised)"
            self.X = (self.X - self.origin) / self.unit

    def split(self, lectures_test: Rows) -> dict[str, Rows]:
        """Return the "training" and "test" rows. A user's table holds out a random 30%."""
        if not self.source.own:
            return {"training": (self.X, self.y), "test": lectures_test}
        n, classes = len(self.X), pd.Series(self.y) if self.source.target == "classes" else None
        kept = np.isin(np.arange(n), _sample(n, round(0.7 * n), classes))
        self.note(f"Rows held out for the test: {np.sum(~kept)}.")
        return {"training": (self.X[kept], self.y[kept]), "test": (self.X[~kept], self.y[~kept])}

    def shuffled(self) -> np.ndarray:
        """Return the rows in a random order. The lectures' generated tables already have one."""
        return self.either(self.X, np.random.RandomState(0).permutation(self.X))

    def limits(self, margin: float = 0.1) -> np.ndarray:
        """Return each feature's low and high end, widened by the share `margin` of its range."""
        spare = margin * np.ptp(self.X, axis=0)
        return np.c_[self.X.min(axis=0) - spare, self.X.max(axis=0) + spare]

    def label(self, ax: Axes) -> Axes:
        """Name the axes after the features."""
        for j, axis in zip(self.features, [ax.xaxis, ax.yaxis], strict=False):
            if self.source.columns.named:
                axis.set_label_text(self.source.names[j] + self.suffix, parse_math=False)
            else:
                axis.set_label_text(f"$x_{{{j + 1}}}${self.suffix}")
        return ax

    def frame(self, ax: Axes, *lectures_limits: tuple[float, float]) -> Axes:
        """Label the axes and set their limits: the lecture's if given, or else to show all rows."""
        limits = self.either(lectures_limits, ()) or self.limits(0.15 if lectures_limits else 0.05)
        ax.set(**dict(zip(["xlim", "ylim"], map(tuple, limits), strict=False)))
        return self.label(ax)

    def plot(self, ax: Axes, rows: Rows | None = None, **look: Any) -> Axes:
        """Scatter `rows`, or all rows. Each class keeps its colour even if another is absent."""
        X, y = rows or (self.X, self.y)
        return self.frame(plot_points(X, y, ax=ax, classes=np.unique(self.y), **look))

    def point_sliders(self, **lectures: tuple[str, float, float, float, float]) -> dict[str, Any]:
        """Return two sliders for a point. On a user's table, it starts at the most central row."""
        if not self.source.own:
            return {name: slider(*settings) for name, settings in lectures.items()}
        offsets = (self.X - np.median(self.X, axis=0)) / self.X.std(axis=0)
        start = self.X[np.linalg.norm(offsets, axis=1).argmin()]
        each = zip(lectures, self.names, self.limits(), start, strict=True)
        return {name: slider_over(label, low, high, x) for name, label, (low, high), x in each}

    def table(self) -> pd.DataFrame:
        """Return the rows in their own units, with the target as the last column."""
        table = pd.DataFrame(self.X * self.unit + self.origin, columns=self.source_names())
        if self.y is not None:
            table.insert(table.shape[1], self.target_name(), self.y, allow_duplicates=True)
        return table

    def source_names(self) -> list[str]:
        return [self.source.columns.names[j] for j in self.features]

    def target_name(self) -> str:
        return str(getattr(self.source.y, "name", None) or "y")


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def _targets(y: Any, n: int, target: Target) -> pd.Series | None:
    if y is None:
        if target != "optional":
            raise ValueError(
                f"This widget needs y: the {target} to predict, or their column's name."
            )
        return None
    y = y.iloc[:, 0] if isinstance(y, pd.DataFrame) and y.shape[1] == 1 else y
    if np.shape(y) not in [(n,), (n, 1)]:
        raise ValueError(
            f"y needs one value for each of X's {n} rows, but has shape {np.shape(y)}."
        )
    values = np.asarray(y, dtype=object).ravel()
    y = pd.Series(values, name=getattr(y, "name", None)).convert_dtypes()
    if y.dtype == object:
        y = y.astype("string")
    if target == "numbers" and not (y.dtype.kind in "iuf" and np.isfinite(y.dropna()).all()):
        raise ValueError("This widget predicts a number, so y must hold finite numbers.")
    if target == "classes":
        require_classes(y)
    return y.astype("string") if target == "classes" and y.dtype.kind == "f" else y


def require_classes(y: pd.Series) -> None:
    if not 2 <= y.nunique() <= MOST_CLASSES:
        raise ValueError(
            f"This widget needs 2 to {MOST_CLASSES} classes, but the number of different values in "
            f"y is {y.nunique()}. To make classes of a measurement, use pandas.qcut(y, 3)."
        )


def _sample(n: int, size: int, classes: pd.Series | None) -> np.ndarray:
    """Draw `size` of n rows with a fixed seed, including at least one row of each class."""
    order = np.random.RandomState(0).permutation(n)
    if classes is not None:
        order = order[classes.iloc[order].duplicated().to_numpy().argsort(kind="stable")]
    return np.sort(order[:size])
