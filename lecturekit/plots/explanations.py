"""Figures of a model's predictions, an explainer's samples, and the explanations."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike

from lecturekit.explain.curves import IceCurves
from lecturekit.explain.explanation import Explanation, rounded, shown
from lecturekit.explain.lime import LimeExplanation
from lecturekit.explain.model_calls import Predict
from lecturekit.plots.points import Grid, mark_point, on_grid, plot_points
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
    ax = plot_points(X, y, ax=ax, size=20 if np.shape(X)[0] <= 400 else 12, legend=False)
    if y is not None:
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), handletextpad=0.1, markerscale=2)
    grid = on_grid(predict, [(-reach, reach)] * 2, (120, 120))
    look: dict[str, Any] = {"cmap": SHADES, "vmin": 0, "vmax": 1, "alpha": 0.25, "zorder": 0}
    ax.imshow(grid[2], origin="lower", extent=(-reach, reach, -reach, reach), **look)
    plot_boundary(grid, ax=ax)
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach))
    ax.set(xlabel="$x_1$ (standardised)", ylabel="$x_2$ (standardised)")
    return ax


def plot_boundary(grid: Grid, *, ax: Axes) -> Axes:
    """Draw the line where a probability is 0.5, above any dots and with a white outline."""
    line = ax.contour(*grid, [0.5], colors=INK, linewidths=1.8, zorder=3)
    line.set_path_effects([withStroke(linewidth=4, foreground="white")])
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


def plot_waterfall(
    explanation: Explanation, label: str = "prediction", *, top: int = 8, ax: Axes | None = None
) -> Axes:
    """Draw Shapley values as bars that lead, one after another, from the base to the prediction.

    The `top` largest values get a bar each, and the others are added up in one last bar.
    """
    values, base, prediction = explanation.values, explanation.base, explanation.prediction
    if not np.isclose(values.sum(), prediction - base, atol=1e-9 * abs(base)):
        raise ValueError(
            "A waterfall needs values that add up to the prediction minus the base, as Shapley "
            "values do. Draw LIME's slopes with plot_explanations."
        )
    order = np.argsort(-np.abs(values), kind="stable")
    names = [f"{explanation.feature_names[j]} = {shown(explanation.row.iloc[j])}" for j in order]
    steps = values[order]
    if len(steps) > top + 1:
        names = [*names[:top], f"{len(steps) - top} other features"]
        steps = np.append(steps[:top], steps[top:].sum())
    totals, places = base + np.cumsum([0, *steps]), np.arange(len(steps))

    ax = axes_or_new(ax)
    colors = [BLUE if step > 0 else ORANGE for step in steps]
    ax.barh(places, steps, 0.6, left=totals[:-1], color=colors)
    ax.vlines(totals[1:-1], places[:-1] - 0.3, places[1:] + 0.3, color=INK, linewidth=0.8)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    for place, step, right in zip(places, steps, np.maximum(totals[:-1], totals[1:]), strict=True):
        look: dict[str, Any] = {"textcoords": "offset points", "va": "center", "bbox": backing}
        ax.annotate(rounded(step, 2, "+"), (right, place), (5, 0), **look)
    line: dict[str, Any] = {"color": INK, "linewidth": 1.2, "zorder": 0}
    ax.axvline(base, linestyle="--", label=f"base {rounded(base)}", **line)
    ax.axvline(prediction, label=f"prediction {rounded(prediction)}", **line)
    width = np.ptp(totals) or 1
    ax.set_yticks(places, names, parse_math=False)
    ax.set(xlabel=label, ylim=(len(steps) - 0.5, -0.5))
    ax.set_xlim(totals.min() - 0.05 * width, totals.max() + 0.2 * width)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return ax


def plot_ice(curves: IceCurves, own: IceCurves, *, ax: Axes | None = None) -> Axes:
    """Draw many rows' ICE curves, their mean, and the `own` curve of the row being explained."""
    ax = axes_or_new(ax)
    lines = ax.plot(curves.grid, curves.values.T, color=GREY, linewidth=0.7, alpha=0.6)
    lines[0].set_label("other rows")
    ax.plot(curves.grid, curves.values.mean(axis=0), "--", color=INK, label="their mean")
    ax.plot(own.grid, own.values[0], color=RED, linewidth=3.5, label="our row")
    ax.set(xlabel=f"value given to {curves.feature}", ylabel="prediction")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return ax
