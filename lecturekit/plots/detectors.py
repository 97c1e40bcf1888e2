"""Figures for out-of-distribution detectors and for the attack on explainers."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from lecturekit.plots.points import Grid, label_axes, on_grid, xy
from lecturekit.plots.style import BLUE, GREEN, INK, ORANGE, RED, axes_or_new
from lecturekit.trust.ood_classifier import box

HISTOGRAMS: list[dict[str, Any]] = [  # the second is hatched, so an overlap makes no third colour
    {"color": BLUE, "alpha": 0.6},
    {"facecolor": "none", "edgecolor": ORANGE, "hatch": "///", "linewidth": 2},
]


def plot_origins(
    real: ArrayLike,
    made_up: ArrayLike,
    *,
    ax: Axes | None = None,
    size: float = 14,
    legend: bool = True,
) -> Axes:
    """Draw real rows as dots, on top of made-up rows as crosses."""
    ax = axes_or_new(ax)
    ax.scatter(*xy(made_up), s=18, c=ORANGE, marker="x", linewidths=1.2, label="made up")
    ax.scatter(*xy(real), s=size, c=BLUE, linewidths=0, label="real")
    return _labelled(ax, real, legend)


def plot_flagged(
    X: ArrayLike,
    queries: ArrayLike,
    flagged: np.ndarray,
    *,
    ax: Axes | None = None,
    size: float = 18,
    legend: bool = True,
) -> Axes:
    """Draw queries over the data: as crosses where `flagged` is true, and otherwise as dots."""
    ax = axes_or_new(ax)
    points, width = np.asarray(queries, dtype=float), np.sqrt(size) / 4
    ax.scatter(*xy(X), s=14, c="#CCCCCC", linewidths=0, label="data")
    ax.scatter(*xy(points[~flagged]), s=size, c=GREEN, linewidths=0, label="accepted")
    ax.scatter(*xy(points[flagged]), s=size, c=RED, marker="x", linewidths=width, label="flagged")
    return _labelled(ax, X, legend)


def plot_scores(
    score: Callable[[np.ndarray], np.ndarray],
    X: ArrayLike,
    *,
    threshold: float,
    label: str | None = None,
    limits: tuple[float, float] = (0, 1),
    ax: Axes | None = None,
) -> Axes:
    """Draw a map of `score` around the rows of X, with a line where it equals `threshold`.

    With a `label`, it gets a colour bar.
    """
    ax = axes_or_new(ax)
    image = draw_scores(score_grid(score, X), threshold, limits, ax=ax)
    if label:
        ax.figure.colorbar(image, ax=ax, label=label)
    ax.scatter(*xy(X), s=7, c=INK, linewidths=0)
    return _labelled(ax, X, legend=False)


def score_grid(score: Callable[[np.ndarray], np.ndarray], X: ArrayLike) -> Grid:
    """Evaluate `score` on a grid that fills the box around X."""
    low, high = box(np.asarray(X, dtype=float))
    inside = np.linspace(low, high, 102)[[1, -2]]  # on the edge itself, a score may drop to 0
    return on_grid(score, inside.T, (100, 100))


def draw_scores(grid: Grid, threshold: float, limits: tuple[float, float], *, ax: Axes) -> Any:
    """Shade the grid by its scores, outline the threshold, and return the image."""
    across, up, scores = grid
    extent = (across.min(), across.max(), up.min(), up.max())
    look: dict[str, Any] = {"cmap": "Blues", "alpha": 0.55, "origin": "lower", "aspect": "auto"}
    image = ax.imshow(scores, extent=extent, vmin=limits[0], vmax=limits[1], **look)
    if scores.min() < threshold < scores.max():
        ax.contour(across, up, scores, [threshold], colors=RED, linewidths=2, linestyles="-")
    return image


def plot_shares(shares: pd.Series, label: str, *, ax: Axes | None = None, mark: str = "") -> Axes:
    """Draw a bar for each share, with its percentage, and highlight the one named `mark`."""
    ax = axes_or_new(ax)
    colors = [RED if name == mark else BLUE for name in shares.index]
    bars = ax.barh(list(shares.index), shares, color=colors)
    ax.bar_label(bars, [f"{share:.0%}" for share in shares], padding=3)
    ax.set(xlim=(0, 1.2), xticks=[0, 0.5, 1], xlabel=label, ylim=(len(shares) - 0.4, -0.6))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    return ax


def draw_histograms(
    real: np.ndarray, other: np.ndarray, bins: int, limits: tuple[float, float], *, ax: Axes
) -> None:
    """Overlay the histograms of real rows' values and of other rows', as shares of each."""
    for values, look in zip([real, other], HISTOGRAMS, strict=True):
        counts, edges = np.histogram(np.clip(values, *limits), bins, limits)
        ax.stairs(counts / len(values), edges, fill=True, **look)


def histograms_legend(other: str, *, ax: Axes) -> None:
    """Add the legend for `draw_histograms`. `other` names the rows that are not real."""
    for label, look in zip(["new real rows", other], HISTOGRAMS, strict=True):
        ax.fill([], [], label=label, **look)
    ax.legend(loc="upper right")


def _labelled(ax: Axes, X: ArrayLike, legend: bool) -> Axes:
    label_axes(X, ax=ax)
    if legend:
        ax.legend(loc="upper right", handletextpad=0, markerscale=1.6)
    return ax
