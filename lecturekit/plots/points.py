"""Rows of a table as points in the plane."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lecturekit.plots.style import GREY, INK, axes_or_new, class_style


def plot_points(
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    size: float = 36,
    legend: bool = True,
) -> Axes:
    """Scatter a table of two columns: grey, or with a colour and a shape for each class of `y`."""
    points = np.asarray(X, dtype=float)
    if points.ndim != 2 or points.shape[1] != 2:
        raise ValueError(f"The plane shows two columns, but X has shape {points.shape}.")
    ax = axes_or_new(ax)
    look: dict[str, Any] = {"s": size, "edgecolors": "white", "linewidths": 0.5}
    if y is None:
        ax.scatter(*points.T, color=GREY, **look)
    else:
        classes, codes = np.unique(np.asarray(y), return_inverse=True)
        for k, name in enumerate(classes):
            label = name if isinstance(name, str) else f"class {name}"
            ax.scatter(
                points[codes == k, 0], points[codes == k, 1], label=label, **look, **class_style(k)
            )
        if legend:
            for text in ax.legend(handletextpad=0.1).get_texts():
                text.set_parse_math(False)  # a price class may be called "$$"
    return label_axes(X, ax=ax)


def label_axes(X: ArrayLike, *, ax: Axes) -> Axes:
    """Name the axes after a table's two columns."""
    across, up = getattr(X, "columns", ["$x_1$", "$x_2$"])
    ax.set(xlabel=across, ylabel=up)
    return ax


def mark_point(x: Sequence[float] | np.ndarray, *, ax: Axes, label: str | None = None) -> Axes:
    """Mark the one row that is being asked about with a star."""
    look = {"color": INK, "markeredgecolor": "white", "markersize": 20, "zorder": 5}
    ax.plot(*np.asarray(x, dtype=float), "*", label=label, **look)  # type: ignore[arg-type]
    return ax
