"""Live figures for choosing a split and growing a tree."""

from copy import copy

import ipywidgets as w
import numpy as np
from matplotlib.patches import Polygon

from lecturekit.datasets import iris_petals, moons, parabola
from lecturekit.impurity import gini, split_cost
from lecturekit.plots.points import plot_points
from lecturekit.plots.regions import boxes, corners, draw_steps, plot_targets, shade_regions
from lecturekit.plots.style import COLORS, RED
from lecturekit.plots.trees.curves import plot_costs
from lecturekit.plots.trees.diagram import plot_tree
from lecturekit.trees import DecisionTreeClassifier, DecisionTreeRegressor
from lecturekit.trees.pruning import keep_best_first
from lecturekit.trees.structure import Tree
from lecturekit.widgets.base import LiveFigure, panels, slider


def threshold_explorer() -> LiveFigure:
    """A threshold on petal length, with the two children it makes and its cost."""
    X, y = iris_petals()
    length, codes = X.iloc[:, 0], np.unique(y, return_inverse=True)[1]
    plane, children, curve = panels(3, (11, 4), width_ratios=[4, 3, 4])
    plot_points(X, y, ax=plane, size=24)
    plot_costs(length, y, ax=curve)
    children.set_xticks([0, 1], ["left", "right"])
    children.set(xlim=(-0.6, 1.6), ylim=(0, 165), ylabel="flowers")

    def draw(t: float) -> str:
        left, right = (np.bincount(codes[side], minlength=3) for side in (length <= t, length > t))
        J = split_cost(left, right)
        plane.axvline(t, color=RED)
        for place, counts in enumerate([left, right]):
            children.bar(place, counts, 0.7, bottom=counts.cumsum() - counts, color=COLORS[:3])
            children.text(place, counts.sum() + 3, f"G = {gini(counts):.2f}", ha="center")
        curve.plot(t, J, "o", color=RED, markersize=12)
        terms = [f"{counts.sum()}/{len(y)} × {gini(counts):.3f}" for counts in (left, right)]
        return f"length ≤ {t:.2f}: J = {' + '.join(terms)} = {J:.3f}"

    threshold = slider("threshold (cm)", 1.05, 6.85, 4.05, 0.1)
    threshold.readout_format = ".2f"
    return LiveFigure([plane, children, curve], draw, t=threshold)


def growth_explorer() -> LiveFigure:
    """A tree on the moons after each split, grown in one of three orders."""
    X, y = moons()
    grown = DecisionTreeClassifier(max_depth=4).fit(X, y)
    plane, diagram = panels(2, (11, 4.6), width_ratios=[5, 6])
    plot_points(X, y, ax=plane)
    view = np.array([plane.get_xlim(), plane.get_ylim()])

    def draw(splits: int, order: str) -> str:
        tree = copy(grown)
        tree.tree_ = _first_splits(grown.tree_, splits, order)
        shade_regions(tree, ax=plane)
        plot_tree(tree, ax=diagram)
        if splits:
            box = _newest_box(_first_splits(grown.tree_, splits - 1, order), tree.tree_, view)
            plane.add_patch(Polygon(corners(box), fill=False, edgecolor=RED, linewidth=3.5))
        impurity = tree.tree_.risks()[tree.tree_.is_leaf].sum()
        return f"splits {splits}: leaves' Gini {impurity:.3f}, accuracy {tree.score(X, y):.3f}"

    return LiveFigure(
        [plane, diagram],
        draw,
        splits=slider("splits", 0, grown.get_n_leaves() - 1, 3),
        order=w.Dropdown(
            options=["depth first", "level by level", "best first"], description="order"
        ),
    )


def _first_splits(nodes: Tree, splits: int, order: str) -> Tree:
    if order == "best first":
        return keep_best_first(nodes, splits + 1)
    inner = np.flatnonzero(~nodes.is_leaf)  # preorder is depth first
    if order == "level by level":
        inner = inner[nodes.depths()[inner].argsort(kind="stable")]
    return nodes.cut(~np.isin(np.arange(nodes.node_count), inner[:splits]))


def _newest_box(before: Tree, after: Tree, view: np.ndarray) -> np.ndarray:
    """The region of the one leaf of `before` that `after` has split."""
    newest = np.argmax(before.is_leaf != after.is_leaf[: before.node_count])
    return next(box for node, _, box in boxes(after, view) if node == newest)


def steps_explorer() -> LiveFigure:
    """A regression tree's staircase, over its training rows and over fresh ones."""
    samples = {"training": parabola(), "test": parabola(1000, seed=43)}
    axes = panels(2, sharex=True, sharey=True)
    for ax, (X, y) in zip(axes, samples.values(), strict=True):
        plot_targets(X, y, ax=ax)

    def draw(depth: int, leaf: int) -> str:
        tree = DecisionTreeRegressor(max_depth=depth, min_samples_leaf=leaf)
        tree.fit(*samples["training"])
        errors = []
        for ax, (name, (X, y)) in zip(axes, samples.items(), strict=True):
            errors.append(f"{name} MSE {np.mean((tree.predict(X) - y) ** 2):.5f}")
            draw_steps(tree, ax=ax).set_title(errors[-1])
        return f"{tree.get_n_leaves()} leaves, " + ", ".join(errors)

    return LiveFigure(
        axes, draw, depth=slider("max_depth", 1, 20, 2), leaf=slider("min_samples_leaf", 1, 60, 1)
    )
