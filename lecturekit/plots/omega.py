"""Figures of ω̂, and of how much explanations vary between runs and between nearby rows."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from numpy.typing import ArrayLike

from lecturekit.plots.style import BLUE, GREEN, GREY, INK, RED, axes_or_new, class_style

OMEGA_SHADES, OMEGA_LIMIT = "magma_r", 6


def plot_repeats(repeats: pd.DataFrame, label: str, *, ax: Axes | None = None) -> Axes:
    """Draw a strip of dots for each column of repeated values."""
    ax = axes_or_new(ax)
    for k, values in enumerate(repeats.to_numpy().T):
        heights = np.random.RandomState(0).uniform(-0.2, 0.2, len(values))  # to keep dots apart
        ax.scatter(values, k + heights, 30, BLUE, alpha=0.7)
    ax.set_yticks(range(repeats.shape[1]), list(repeats))
    ax.set(xlabel=label, ylim=(repeats.shape[1] - 0.5, -0.5))
    ax.grid(axis="x", alpha=0.3)
    return ax


def plot_cone(
    g: Callable[[np.ndarray], np.ndarray], x: float, omega: float, *, ax: Axes | None = None
) -> Axes:
    """Draw g within 1 of `x`, over the double cone of slope `omega`. Highlight where it leaves."""
    ax = axes_or_new(ax)
    steps = x + np.linspace(-1, 1, 401)
    values, own, room = g(steps), g(np.array(x)), omega * np.abs(steps - x)
    outside = np.abs(values - own) > room + 1e-9
    ax.fill_between(steps, own - room, own + room, color=GREEN, alpha=0.2, linewidth=0)
    ax.plot(steps, np.where(outside, np.nan, values), color=INK)
    ax.plot(steps, np.where(outside, values, np.nan), color=RED, linewidth=4)
    ax.plot(x, own, "o", color=INK)
    ax.set(xlabel="$x$", ylabel="$g(x)$")
    return ax


def plot_ratios(ratios: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Plot each column of ratios against the distances in the index, on logarithmic axes."""
    ax = axes_or_new(ax)
    for k, (name, column) in enumerate(ratios.items()):
        ax.loglog(column, label=name, markersize=8, **class_style(k))
    ax.set(xlabel="distance between the two points", ylabel="change ÷ distance")
    ax.legend()
    return ax


def plot_omegas(X: ArrayLike, omegas: np.ndarray, *, ax: Axes) -> Axes:
    """Draw rows shaded by ω̂, with the highest on top, and crosses where ω̂ is undefined."""
    (across, up), undefined = np.asarray(X).T, np.isnan(omegas)
    order = np.argsort(omegas)[: (~undefined).sum()]
    shades = omega_scale().to_rgba(omegas[order])
    ax.scatter(across[order], up[order], 55, shades, edgecolors=GREY, linewidths=0.5)
    ax.scatter(across[undefined], up[undefined], 40, GREY, marker="x")
    return ax


def omega_scale() -> ScalarMappable:
    """Return the colour scale of `plot_omegas`, for a colour bar."""
    return ScalarMappable(Normalize(0, OMEGA_LIMIT), OMEGA_SHADES)
