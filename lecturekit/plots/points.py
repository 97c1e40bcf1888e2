"""Rows of a table as points in the plane."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lecturekit.plots.style import GREY, INK, axes_or_new, class_style

Grid = tuple[np.ndarray, np.ndarray, np.ndarray]  # each point's two coordinates, and its value


def plot_points(
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    size: float = 36,
    legend: bool = True,
    classes: ArrayLike = (),
) -> Axes:
    """Scatter a table of two columns: grey, or with a colour and a shape for each class of `y`.

    Give all the `classes` if `y` may lack some, so that each class keeps its usual colour.
    """
    points = np.asarray(X, dtype=float)
    if points.ndim != 2 or points.shape[1] != 2:
        raise ValueError(f"The plane shows two columns, but X has shape {points.shape}.")
    ax = axes_or_new(ax)
    look: dict[str, Any] = {"s": size, "edgecolors": "white", "linewidths": 0.5}
    if y is None:
        ax.scatter(*points.T, color=GREY, **look)
    else:
        y = np.asarray(y)
        names = np.union1d(y, classes) if np.size(classes) else np.unique(y)
        for k, name in enumerate(names):
            label = name if isinstance(name, str) else f"class {name}"
            across, up = xy(points[names.searchsorted(y) == k])
            ax.scatter(across, up, label=label, **look, **class_style(k))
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
    """Mark one row with a star."""
    look = {"color": INK, "markeredgecolor": "white", "markersize": 20, "zorder": 5}
    ax.plot(*np.asarray(x, dtype=float), "*", label=label, **look)  # type: ignore[arg-type]
    return ax


def xy(points: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return the two columns of a table."""
    across, up = np.asarray(points, dtype=float).T
    return across, up


def on_grid(f: Callable[[np.ndarray], Any], limits: Any, size: tuple[int, int]) -> Grid:
    """Evaluate `f` on an even grid. `limits` and `size` give the horizontal axis first."""
    steps = [np.linspace(low, high, n) for (low, high), n in zip(limits, size, strict=True)]
    across, up = np.meshgrid(*steps)
    values = np.asarray(f(np.column_stack([across.ravel(), up.ravel()])))
    return across, up, values.reshape(*across.shape, *values.shape[1:])


def limits_of(ax: Axes) -> np.ndarray:
    """Return the low and high end of each axis, as a 2 × 2 array."""
    return np.array([ax.get_xlim(), ax.get_ylim()])
