"""DBSCAN's neighbourhoods, kinds of point, clusters and k-distance curve."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Circle
from numpy.typing import ArrayLike

from lecturekit.plots.points import label_axes, xy
from lecturekit.plots.style import BLUE, GREEN, GREY, INK, ORANGE, RED, axes_or_new, class_style
from lecturekit.trust import DBSCAN

KINDS = {"core": (GREEN, "o"), "border": (ORANGE, "s"), "noise": (INK, "X")}


def plot_neighborhoods(X: pd.DataFrame, model: DBSCAN, *, ax: Axes | None = None) -> Axes:
    """Draw a few points, named by X's index and marked by kind, each in its circle of radius ε."""
    ax = axes_or_new(ax)
    points = X.to_numpy(dtype=float)
    for name, point, kind in zip(X.index, points, model.kinds_, strict=True):
        color, core = KINDS[kind][0], kind == "core"
        fill = (color, 0.13 if core else 0)
        ax.add_patch(Circle(point, model.eps, fc=fill, ec=color, ls="-" if core else ":", lw=1.6))
        ax.annotate(name, point, (7, 6), textcoords="offset points", weight="bold")
    for kind, (color, marker) in KINDS.items():
        chosen = points[model.kinds_ == kind]
        ax.scatter(*xy(chosen), s=110, c=color, marker=marker, label=kind, zorder=3)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    ax.set(aspect="equal", xlabel=X.columns[0], ylabel=X.columns[1])
    return ax


def plot_clusters(
    X: ArrayLike, model: DBSCAN, *, ax: Axes | None = None, legend: bool = True
) -> Axes:
    """Draw core points filled, border points hollow and noise as crosses, and shade the clusters.

    The shading is a disc of radius ε round each core point, so it needs Euclidean distance.
    """
    ax = axes_or_new(ax)
    points = np.asarray(X, dtype=float)
    colors = np.array([to_rgb(class_style(k)["color"]) for k in model.labels_])
    core, border, noise = (model.kinds_ == kind for kind in KINDS)
    if model.metric == "euclidean":
        where = {"units": "xy", "offsets": points[core], "offset_transform": ax.transData}
        size, pale = 2 * model.eps, 0.8 + 0.2 * colors[core]  # opaque, so that the discs merge
        discs = EllipseCollection(size, size, 0, facecolors=pale, zorder=0, **where)  # type: ignore[arg-type]
        ax.add_collection(discs, autolim=False)
    markers = np.array([class_style(k)["marker"] for k in model.labels_])
    for marker in np.unique(markers[~noise]):
        chosen = ~noise & (markers == marker)
        fill = np.where(border[chosen, None], 1, colors[chosen])
        ax.scatter(
            *xy(points[chosen]), s=30, marker=marker, facecolors=fill, edgecolors=colors[chosen]
        )
    ax.scatter(*xy(points[noise]), s=36, c=INK, marker="x")
    if legend:
        kinds_legend(ax)
    ax.set_aspect("equal")
    return label_axes(X, ax=ax)


def kinds_legend(ax: Axes) -> None:
    """Add a legend for core, border and noise points."""
    looks = {"core": ("o", GREY), "border": ("o", "white"), "noise": ("x", INK)}
    handles = [
        Line2D([], [], ls="", marker=marker, mfc=fill, mec=INK, label=kind)
        for kind, (marker, fill) in looks.items()
    ]
    ax.legend(handles=handles, loc="lower right", ncols=3, handletextpad=0, columnspacing=0.6)


def plot_k_distances(model: DBSCAN, *, ax: Axes | None = None) -> Axes:
    """Draw the k-distance curve, and a line at ε. The rows below the line are core points."""
    ax = axes_or_new(ax)
    curve = model.k_distances()
    ax.plot(np.arange(1, len(curve) + 1), curve, color=BLUE)
    ax.axhline(model.eps, color=RED, ls="--")
    beside = {"xycoords": ax.get_yaxis_transform(), "textcoords": "offset points", "color": RED}
    ax.annotate(f"ε = {model.eps:g}", (0.02, model.eps), (0, 5), **beside)  # type: ignore[arg-type]
    ax.set(xlabel="rows, sorted by k-distance", ylabel="k-distance")
    ax.set_ylim(bottom=0)
    return ax
