"""Figures of a model's predictions, an explainer's queries, and the explanations."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from numpy.typing import ArrayLike

from lecturekit.explain.curves import IceCurves
from lecturekit.explain.explanation import Explanation
from lecturekit.explain.lime import LimeExplanation
from lecturekit.explain.model_calls import Predict
from lecturekit.plots.points import mark_point, on_grid, plot_points
from lecturekit.plots.style import BLUE, GREEN, GREY, INK, ORANGE, PINK, RED, axes_or_new

SHADES = LinearSegmentedColormap.from_list("probability", [ORANGE, "white", BLUE])
BARS = [{"color": GREEN}, {"color": PINK, "hatch": "//"}, {"color": GREY, "hatch": ".."}]


def plot_surface(
    predict: Predict,
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    reach: float = 3,
    ax: Axes | None = None,
) -> Axes:
    """Draw standardised rows over a probability: orange for 0, blue for 1, and a line at 0.5."""
    ax = plot_points(X, y, ax=ax, size=20)
    across, up, answers = on_grid(predict, [(-reach, reach)] * 2, (120, 120))
    look: dict[str, Any] = {"cmap": SHADES, "vmin": 0, "vmax": 1, "alpha": 0.25, "zorder": 0}
    ax.imshow(answers, origin="lower", extent=(-reach, reach, -reach, reach), **look)
    ax.contour(across, up, answers, [0.5], colors=INK, linewidths=1.4, zorder=2)
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach))
    ax.set(xlabel="$x_1$ (standardised)", ylabel="$x_2$ (standardised)")
    return ax


def plot_lime(explanation: LimeExplanation, *, ax: Axes) -> Axes:
    """Draw LIME's samples, sized by their weights, and an arrow from the row along the slopes."""
    Z, slopes = np.asarray(explanation.queries), explanation.values
    ax.scatter(Z[:, 0], Z[:, 1], 1 + 20 * explanation.weights, GREEN, alpha=0.5, linewidths=0)
    tip = Z[0] + 1.6 * slopes / (np.linalg.norm(slopes) or 1)
    arrow = {"facecolor": RED, "edgecolor": "white", "width": 6, "headwidth": 17}
    ax.annotate("", tuple(tip), tuple(Z[0]), arrowprops=arrow, annotation_clip=False, zorder=4)
    return mark_point(Z[0], ax=ax)


def plot_explanations(
    explanations: Mapping[str, Explanation], label: str, *, ax: Axes | None = None
) -> Axes:
    """Draw a bar for each feature of up to three named explanations, side by side."""
    ax = axes_or_new(ax)
    names = next(iter(explanations.values())).feature_names
    places, height = np.arange(len(names)), 0.7 / len(explanations)
    for k, (name, explanation) in enumerate(explanations.items()):
        look: dict[str, Any] = {"edgecolor": "white", **BARS[k]}
        bars = ax.barh(places - 0.35 + (k + 0.5) * height, explanation.values, height, **look)
        bars.set_label(name)
        ax.bar_label(bars, fmt="%+.2f", padding=3)
    ax.axvline(0, color=INK, linewidth=1)
    reach = 1.45 * max(np.abs(e.values).max() for e in explanations.values()) or 1
    headroom = 0.6 if len(explanations) > 1 else 0
    ax.set_yticks(places, names, parse_math=False)
    ax.set(xlabel=label, xlim=(-reach, reach), ylim=(len(names) - 0.5, -0.5 - headroom))
    if headroom:
        ax.legend(loc="upper center", ncols=3, columnspacing=1, handletextpad=0.4)
    return ax


def plot_ice(curves: IceCurves, own: IceCurves, *, ax: Axes | None = None) -> Axes:
    """Draw many rows' ICE curves, their mean, and the `own` curve of the row being explained."""
    ax = axes_or_new(ax)
    lines = ax.plot(curves.grid, curves.values.T, color=GREY, linewidth=0.7, alpha=0.6)
    lines[0].set_label("other rows")
    ax.plot(curves.grid, curves.values.mean(axis=0), "--", color=INK, label="their mean")
    ax.plot(own.grid, own.values[0], color=RED, linewidth=3.5, label="our row")
    ax.set(xlabel=f"value given to {curves.feature}", ylabel="the model's answer")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return ax
