"""Lectures 03 and 05: widgets for choosing a split and growing a tree."""

from copy import copy

import ipywidgets as w
import numpy as np
from matplotlib.patches import Polygon

from lecturekit.datasets import iris_petals, moons, parabola
from lecturekit.impurity import gini, split_cost
from lecturekit.plots.points import limits_of
from lecturekit.plots.regions import boxes, corners, draw_steps, plot_targets, shade_regions
from lecturekit.plots.style import BLUE, RED, class_style
from lecturekit.plots.trees.diagram import plot_tree
from lecturekit.trees import DecisionTreeClassifier, DecisionTreeRegressor
from lecturekit.trees.pruning import keep_best_first
from lecturekit.trees.structure import Tree
from lecturekit.widgets.core import Data, Scene, panels, slider, slider_over, takes_table


@takes_table(iris_petals)
def threshold_explorer(data: Data) -> Scene:
    """Show a threshold's two children and its cost. The default table is the irises."""
    x, (classes, codes) = data.X[:, 0], np.unique(data.y, return_inverse=True)
    K, n = len(classes), len(x)
    colors = [class_style(k)["color"] for k in range(K)]
    plane, children, curve = panels(3, (11, 4), width_ratios=[4, 3, 4])
    data.plot(plane, size=24)
    children.set_xticks([0, 1], ["left child", "right child"])
    children.set(xlim=(-0.6, 1.6), ylim=(0, 1.1 * n), ylabel="rows")
    curve.set(xlim=plane.get_xlim(), ylim=(0, 1.1 * gini(np.bincount(codes))), ylabel="cost $J$")
    curve.set_xlabel(data.either("threshold (cm)", "threshold"))
    values = np.unique(x)
    below = np.array([np.bincount(codes[x <= value], minlength=K) for value in values])
    costs = split_cost(below[:-1], below[-1] - below[:-1])

    def draw(t: float, every: bool) -> str:
        left, right = (np.bincount(codes[side], minlength=K) for side in (x <= t, x > t))
        J = split_cost(left, right)
        plane.axvline(t, color=RED)
        for place, counts in enumerate([left, right]):
            children.bar(place, counts, 0.7, bottom=counts.cumsum() - counts, color=colors)
            children.text(place, counts.sum() + n / 50, f"G = {gini(counts):.2f}", ha="center")
        if every:
            curve.stairs(costs, values, baseline=None, color=BLUE, linewidth=2.2)
        curve.plot(t, J, "o", color=RED, markersize=12)
        terms = [f"{counts.sum()}/{n} × {gini(counts):.3f}" for counts in (left, right)]
        test = data.either(f"length ≤ {t:.2f}", f"{data.names[0]} ≤ {t:.12g}")
        return f"{test}: J = {' + '.join(terms)} = {J:.3f}"

    return Scene(
        [plane, children, curve],
        draw,
        drag={plane: ("t", ""), curve: ("t", "")},
        t=data.either(
            slider("threshold (cm)", 1.05, 6.85, 4.05, 0.1),
            slider_over("threshold", x.min(), x.max(), np.median(x)),
        ),
        every=w.Checkbox(False, description="show every threshold's cost", indent=False),
    )


@takes_table(moons)
def growth_explorer(data: Data) -> Scene:
    """Show a tree after each split, grown in one of three orders. The default is the moons."""
    X, y = data.X, data.y
    grown = DecisionTreeClassifier(max_depth=4).fit(X, y)
    plane, diagram = panels(2, (11, 4.6), width_ratios=[5, 6])
    data.plot(plane)
    view = limits_of(plane)

    def draw(splits: int, order: str) -> str:
        tree = copy(grown)
        tree.tree_ = _first_splits(grown.tree_, splits, order)
        shade_regions(tree, ax=plane)
        plot_tree(tree, ax=diagram, feature_names=data.names)
        if splits:
            box = _newest_box(_first_splits(grown.tree_, splits - 1, order), tree.tree_, view)
            plane.add_patch(Polygon(corners(box), fill=False, edgecolor=RED, linewidth=3.5))
        impurity = tree.tree_.risks()[tree.tree_.is_leaf].sum()
        return f"splits {splits}: tree's impurity {impurity:.3f}, accuracy {tree.score(X, y):.3f}"

    return Scene(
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
    """Return the region of the one leaf of `before` that `after` has split."""
    newest = np.argmax(before.is_leaf != after.is_leaf[: before.node_count])
    return next(box for node, _, box in boxes(after, view) if node == newest)


@takes_table(parabola, "numbers", roles=["across"])
def steps_explorer(data: Data) -> Scene:
    """Show a regression tree's steps over training and test rows. The default is a parabola."""
    samples = data.split(parabola(1000, seed=43))
    axes = panels(2, sharex=True, sharey=True)
    for ax, (X, y) in zip(axes, samples.values(), strict=True):
        plot_targets(X, y, ax=ax)
        if data.source.own:
            data.frame(ax).set_ylabel(data.target_name(), parse_math=False)
    digits = data.either(".5f", ",.6g")

    def draw(depth: int, leaf: int) -> str:
        tree = DecisionTreeRegressor(max_depth=depth, min_samples_leaf=leaf)
        tree.fit(*samples["training"])
        errors = []
        for ax, (name, (X, y)) in zip(axes, samples.items(), strict=True):
            errors.append(f"{name} MSE {np.mean((tree.predict(X) - y) ** 2):{digits}}")
            draw_steps(tree, ax=ax).set_title(errors[-1])
        return f"{tree.get_n_leaves()} leaves, " + ", ".join(errors)

    return Scene(
        axes, draw, depth=slider("max_depth", 1, 20, 2), leaf=slider("min_samples_leaf", 1, 60, 1)
    )
