"""The style of every figure: a colour-blind-safe palette, a marker for each class, large type."""

from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
from cycler import cycler
from matplotlib.axes import Axes

# Okabe and Ito's palette.
COLORS = ["#E69F00", "#0072B2", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442"]
ORANGE, BLUE, GREEN, PINK, SKY, RED, YELLOW = COLORS
INK, GREY = "#222222", "#8C8C8C"
MARKERS = ["o", "s", "^", "D", "v", "P", "h"]
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

STYLE: dict[Any, Any] = {
    "figure.figsize": (8, 4.4),
    "figure.dpi": 90,
    "figure.constrained_layout.use": True,
    "font.size": 13,
    "axes.titlesize": 14,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=COLORS),
    "lines.linewidth": 2.2,
    "legend.fontsize": 12,
    "legend.framealpha": 0.9,
}


def use_style() -> None:
    """Give every later figure the course's look."""
    mpl.rcParams.update(STYLE)


def class_style(k: int) -> dict[str, Any]:
    """Return the colour and marker of class or cluster `k`. The first 49 pairs all differ."""
    laps, place = divmod(k, len(COLORS))
    return {"color": COLORS[place], "marker": MARKERS[(place + laps) % len(MARKERS)]}


def axes_or_new(ax: Axes | None) -> Axes:
    """Return `ax`, or the Axes of a new figure if it is None."""
    return ax if ax is not None else plt.subplots()[1]
