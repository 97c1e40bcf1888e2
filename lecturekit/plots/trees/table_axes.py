"""Put categories and dates on a figure's axes. Category k has the strip from k − ½ to k + ½."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

from lecturekit.plots.style import INK
from lecturekit.plots.trees.labels import abridged
from lecturekit.trees.encoding import Features, needs_encoding


def place(model: Any, X: Any) -> tuple[Any, Features | None]:
    """Return `X` as coordinates, with rows spread over their strips, and its `Features`."""
    features = getattr(model, "_features", None) or (Features(X) if needs_encoding(X) else None)
    if features is None:
        return X, None
    table, rng = features.encode(X), np.random.default_rng(0)
    table[(table < 0) & features.categorical] = np.nan  # an unseen category has no strip
    table += rng.uniform(-0.3, 0.3, table.shape) * features.categorical
    if not hasattr(X, "columns"):
        return table, features
    return pd.DataFrame(table, columns=features.labels if features.named else X.columns), features


def show_dates(axis: Axis, most: int) -> None:
    """Label an axis of seconds with days."""
    axis.set_major_locator(MaxNLocator(most))
    axis.set_major_formatter(lambda seconds, _: str(np.datetime64(int(seconds // 86400), "D")))


def explain_places(table: Any, features: Features | None, ax: Axes) -> Axes:
    """Label the axes with categories and dates, and say how many rows could not be drawn."""
    for j, categories in features.categories.items() if features else []:
        step = 1 + len(categories) // 25
        names = [abridged(str(name), 20) for name in categories]
        crowded = len(names) * max(map(len, names), default=0) > 48
        look: dict[str, Any] = {"size": 9} if len(names) > 8 else {}
        if crowded and j == 0:
            look |= {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        axis = ax.yaxis if j else ax.xaxis
        axis.set_ticks(range(0, len(names), step), names[::step], parse_math=False, **look)
        (ax.set_ylim if j else ax.set_xlim)(-0.5, len(names) - 0.5)
    for j in np.flatnonzero(features.dates).tolist() if features else []:
        show_dates(ax.yaxis if j else ax.xaxis, 4)
    if lost := np.isnan(np.asarray(table, dtype=float)).any(axis=1).sum():
        note = f"not drawn: {lost} of {len(table)} rows, for a gap or an unseen category"
        ax.text(1, 1.01, note, size=10, color=INK, ha="right", va="bottom", transform=ax.transAxes)
    return ax
