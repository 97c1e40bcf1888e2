"""A figure that shows why the audit finds that a row's values rarely occur together."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lecturekit.plots.points import mark_point, plot_points
from lecturekit.plots.style import BLUE, ORANGE
from lecturekit.trust.pairs import alike


def plot_alike(X: ArrayLike, x: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Scatter two columns, with a band for each over the rows whose value is close to x's."""
    ax = plot_points(X, ax=ax)
    rows, x = np.asarray(X, dtype=float), np.asarray(x, dtype=float)
    likes = alike(rows, x)
    bands: list[Any] = [(ax.axvspan, BLUE, ax.get_xlabel()), (ax.axhspan, ORANGE, ax.get_ylabel())]
    for j, (band, color, name) in enumerate(bands):
        values = np.r_[rows[likes[:, j], j], x[j]]
        label = f"{likes[:, j].sum()} of {len(rows)} similar in {name}"
        band(values.min(), values.max(), color=color, alpha=0.2, zorder=0, label=label)
    ax.legend(loc="lower right")
    return mark_point(x, ax=ax)
