"""Lecture 17: test three explainers against the exact explanations of a tree."""

from typing import Any

import ipywidgets as w
import numpy as np
from matplotlib.axes import Axes

from lecturekit.datasets import wine
from lecturekit.explain import Lime, Shapley, TreeShapley, counterfactual
from lecturekit.explain.textbook_trees import leaf_boxes, nearest_in_boxes
from lecturekit.plots.explanations import SHADES
from lecturekit.plots.points import mark_point, on_grid
from lecturekit.plots.style import BLUE, GREEN, GREY, INK, RED
from lecturekit.trees import DecisionTreeClassifier
from lecturekit.widgets.core import Data, Scene, panels, slider_over, takes_table

MOST_FEATURES, BACKGROUND = 13, 18
BUDGETS = [1000, 3000, 10_000, 30_000]


@takes_table(wine, rows=(20, 1000), start=("colour", "proline"))
def truth_explorer(data: Data) -> Scene:
    """Compare LIME, sampled Shapley values and the counterfactual search with a tree's truth.

    A tree of depth 5 predicts whether a row has the most common class. The default is the wines.
    """
    plane, slopes, values = panels(3, (12, 4.6), width_ratios=[4, 3, 3])
    data.label(plane)
    chosen, others = data.features, [j for j in data.source.usable if j not in data.features]
    data.take(sorted([*chosen, *others][:MOST_FEATURES]))  # the order decides between tied splits
    shown = [data.features.index(j) for j in chosen]
    X, (n, D), spread = data.X, data.X.shape, data.X.std(axis=0)
    classes, counts = np.unique(data.y, return_counts=True)
    label = classes[counts.argmax()]
    if not 0 < counts.max() < n:
        raise ValueError("This widget needs two classes among the rows with no missing value.")
    if data.source.own:
        data.note(f"Explained: the probability of {label}, from {D} features.")
    tree = DecisionTreeClassifier(max_depth=5).fit(X, data.y == label)
    unused = ~np.isin(np.arange(D), tree.tree_.feature)
    background, boxes = X[:: -(-n // BACKGROUND)], list(leaf_boxes(tree, 1))
    exact = TreeShapley(tree, background)
    members = X[data.y == label]  # the star starts at the most central of them
    row = members[(np.abs(members - np.median(members, axis=0)) / spread).sum(axis=1).argmin()]

    def f(Z: np.ndarray) -> np.ndarray:
        return tree.predict_proba(Z)[:, 1]

    def moved(points: Any) -> np.ndarray:
        rows = np.tile(row, (len(points), 1))
        rows[:, shown] = points
        return rows

    limits = data.limits(0.05)[shown].tolist()
    grid = on_grid(lambda points: f(moved(points)), limits, (200, 200))
    look: dict[str, Any] = {"cmap": SHADES, "vmin": 0, "vmax": 1, "alpha": 0.35, "aspect": "auto"}
    plane.imshow(grid[2], origin="lower", extent=(*limits[0], *limits[1]), **look)
    _frame_bars(slopes, values, data.names, unused)

    def draw(across_value: float, up_value: float, budget: int) -> str:
        [x] = moved([[across_value, up_value]])
        mark_point(x[shown], ax=plane)
        plane.set_title(f"probability {f(x[np.newaxis])[0]:.2f}")

        lime = np.abs(Lime(f, X, budget)(x).values)
        shares = 100 * lime / (lime.sum() or 1)
        slopes.barh(range(D), shares, color=np.where(unused, RED, BLUE).tolist())

        truth, orders = exact(x).values, max(2, budget // (2 * D * len(background)))
        sampled = Shapley(f, background, n_permutations=orders)(x).values
        values.barh(range(D), truth, color=GREEN)
        values.scatter(sampled, range(D), 35, INK, marker="D", zorder=3)
        error = np.abs(sampled - truth).sum() / (np.abs(truth).sum() or 1)

        side = bool(f(x[np.newaxis])[0] <= 0.5)
        found = counterfactual(lambda Z: f(Z) > 0.5, x, X, side)
        nearest = "no counterfactual exists"
        if wanted := [box for box in boxes if (box.value > 0.5) == side]:
            least = np.sum(np.abs(nearest_in_boxes(wanted, x, spread) - x) / spread)
            searched = f"one at {found.distance:.2f}" if found else "none"
            nearest = f"the nearest is at distance {least:.2f}, and the search finds {searched}"
        return (
            f"LIME gives {shares[unused].sum():.0f}% of its total to unused features. Sampled "
            f"Shapley values are wrong by {error:.0%}. Counterfactuals: {nearest}."
        )

    across, up = (
        slider_over(data.names[j], low, high, row[j])
        for j, (low, high) in zip(shown, limits, strict=True)
    )
    return Scene(
        [plane, slopes, values],
        draw,
        drag={plane: ("across_value", "up_value")},
        across_value=across,
        up_value=up,
        budget=w.SelectionSlider(options=BUDGETS, description="samples"),
    )


def _frame_bars(slopes: Axes, values: Axes, names: list[str], unused: np.ndarray) -> None:
    slopes.set_yticks(range(len(names)), names, parse_math=False)
    for tick, is_unused in zip(slopes.get_yticklabels(), unused, strict=True):
        tick.set(color=GREY if is_unused else INK, fontstyle="italic" if is_unused else "normal")
    rows = (len(names) - 0.5, -0.5)
    slopes.set(xlim=(0, 70), ylim=rows, xlabel="LIME's slope (% of the total)")
    slopes.barh(0, 0, color=BLUE, label="used")
    slopes.barh(0, 0, color=RED, label="unused")
    values.set(xlim=(-0.8, 0.8), ylim=rows, yticks=[], xlabel="Shapley value")
    values.axvline(0, color=GREY, linewidth=1)
    values.barh(0, 0, color=GREEN, label="exact")
    values.scatter([], [], 35, INK, marker="D", label="sampled")
    for ax in slopes, values:
        spacing: dict[str, Any] = {"columnspacing": 0.8, "handletextpad": 0.3, "frameon": False}
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), ncols=2, **spacing)
